"""Trying the models on a device, in a temporary folder that holds their runs and their cache."""

import io
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

import torch

from sqg_data.progress import note
from sqg_models.doctor.checks import check_model
from sqg_models.doctor.corpus import synthetic_passages, write_corpus
from sqg_models.doctor.records import ModelCheck, Timing
from sqg_models.doctor.stand_ins import TINY_VOCABULARY, StandIns
from sqg_models.doctor.timing import time_model
from sqg_models.models import model_class

TIMED = ("dual-graph", "ignd")
TINY_PASSAGES = synthetic_passages(3, sentences=3, words=6, turns=3, vocabulary=TINY_VOCABULARY)


def try_models(names: Sequence[str], device: torch.device, *, timed: bool) -> tuple[list[ModelCheck], list[Timing]]:
    checks, timings = [], []
    with tempfile.TemporaryDirectory(prefix="sqg-doctor-") as temporary, _own_cache(temporary):
        folder = Path(temporary)
        stand_ins, dataset = StandIns(folder), write_corpus(folder / "dataset", TINY_PASSAGES)
        for number, name in enumerate(names, 1):
            with _announced(f"Checking {name} ({number} of {len(names)})"):
                checks.append(check_model(name, device, dataset, stand_ins, folder / f"runs-{number}"))
        for name in (name for name in names if timed and name in TIMED):
            with _announced(f"Timing {name}"):
                paper = dict(model_class(name).preset("paper"))
                if "contextual_model" in paper:
                    paper |= {"contextual_model": stand_ins.bert_large(), "spacy_model": stand_ins.parser}
                timings.append(time_model(name, device, paper))
    return checks, timings


@contextmanager
def _announced(work: str) -> Iterator[None]:
    """One line, in place of the many that each training prints."""
    note(work)
    with redirect_stderr(io.StringIO()):
        yield


@contextmanager
def _own_cache(folder: str) -> Iterator[None]:
    usual, os.environ["SQG_CACHE"] = os.environ.get("SQG_CACHE", ""), folder
    try:
        yield
    finally:
        os.environ["SQG_CACHE"] = usual
