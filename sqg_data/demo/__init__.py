"""A small sample in the official CoQA layout, for trying the toolkit with no download."""

from pathlib import Path

TRAIN = Path(__file__).with_name("train.json")
TEST = Path(__file__).with_name("test.json")

ORIGIN = """\
Built from the demo sample that ships with sqg-toolkit, under the toolkit's own terms. The sample is model-written: a \
language model invented its passages, questions and answers in the style of CoQA. It holds no CoQA text, its people \
and places are fictional, and it is too small to train or judge a model on."""
