"""A run that has learned the tiny corpus by heart, trained once for all the tests that ask with it."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import sqg_models
from tests.helpers import make_dataset
from tests.sqg_models.tiny import PASSAGES, tiny_settings


@cache
def memorising_run():
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    dataset = make_dataset(folder / "dataset", PASSAGES, PASSAGES, PASSAGES)
    settings = tiny_settings("copynet", epochs=120, validate_every=120, beam_size=1, max_question_length=8)
    return sqg_models.train(dataset, model="copynet", output=folder / "run", settings=settings).run
