"""Building a dataset from QuAC."""

from functools import partial
from pathlib import Path
from typing import Unpack

from sqg_data.dataset.build import BuildOptions, BuildReport, Paths, Source, build_dataset
from sqg_data.dataset.given_spans import keep_given_spans
from sqg_data.records import Conversation, Decision, Split
from sqg_data.relabel import repair_questions
from sqg_data.sources.quac import read_quac

_ORIGIN = """\
Built from the files listed under Inputs, and bound by their licences. Where they are QuAC (Choi et al. 2018), the \
passages are from Wikipedia, its crowd workers wrote the questions and chose the answers, and the licence is \
CC BY-SA 4.0."""


def build_from_quac(
    files: Paths = (),
    *,
    test: Paths = (),
    output: str | Path = "sqg-dataset",
    rewrite: bool = True,
    **options: Unpack[BuildOptions],
) -> BuildReport:
    """Like `build_from_coqa`, for QuAC. Unanswerable turns go, and so do those that QuAC marks as yes or no."""
    source = Source("quac", read_quac, partial(_decide, rewrite=rewrite), _ORIGIN, settings={"rewrite": rewrite})
    return build_dataset(source, files, test, output, **options)


def _decide(conversation: Conversation, split: Split, *, rewrite: bool) -> list[Decision]:
    return repair_questions(conversation, keep_given_spans(conversation, split), rewrite=rewrite)
