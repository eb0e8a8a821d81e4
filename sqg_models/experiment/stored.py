"""What an experiment's folder already holds, and whether it still serves."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import write_text
from sqg_data.records import Split
from sqg_models.generation import generate
from sqg_models.linguistics.masked_lm import DISTILBERT
from sqg_models.runs.run import Checkpoint, Run, is_run
from sqg_models.settings.training import BUDGET_SETTINGS
from sqg_models.training.launch import unresumable_change

_REMEDY = "Give the run another name in the file, delete its folder, or use another -o."
# Release 0.1.0's defaults, where today's differ.
_FORMER_DIALOGUE: dict[str, object] = {
    "word_vectors": None,
    "freeze_word_vectors": False,
    "embedding_size": 128,
    "history_turns": 3,
    "dropout": 0.3,
    "label_smoothing": 0.0,
    "select_by": "bleu_3+rouge_l",
    "length_penalty": 1.0,
    "no_repeat_ngram": 2,
}
_FORMER_DEFAULTS: dict[str, dict[str, object]] = {
    "dual-graph": {
        "embedding_size": 128,
        "epochs": 10,
        "weight_decay": 0.0,
        "dropout": 0.1,
        "label_smoothing": 0.0,
        "beam_size": 1,
        "length_penalty": 1.0,
        "pronoun_model": DISTILBERT,
    },
    "vhred": _FORMER_DIALOGUE | {"epochs": 12, "learning_rate": 2e-3, "kl_annealing": 0.5},
    "hran": _FORMER_DIALOGUE | {"epochs": 8},
}


def defaults_of_their_release(folders: Iterable[Path]) -> dict[str, Any]:
    """For runs that an earlier release started: its defaults, and later settings at the values that behave as it did.

    Today's defaults would not match such a run, and would make its seeds differ in more than the seed.
    """
    for folder in filter(is_run, folders):
        run = Run(folder)
        stored, former = run.record.settings, _FORMER_DEFAULTS.get(run.record.model, {})
        if added := {key: value for key, value in run.settings.model_dump().items() if key not in stored}:
            return added | {key: value for key, value in former.items() if stored.get(key) == value}
    return {}


def require_resumable(folder: Path, model: str, planned: Mapping[str, Any]) -> None:
    """A stored run can be trained for longer, but not for less than it already was, nor in another way."""
    if not is_run(folder):
        return
    run = Run(folder)
    if run.record.model != model:
        raise SqgError(f"{folder} is a run of {run.record.model}, not of {model}. {_REMEDY}")
    for key in BUDGET_SETTINGS:
        if (planned[key] or math.inf) < (getattr(run.settings, key) or math.inf):
            raise SqgError(f"{folder} has a larger budget than {key}={planned[key]}. {_REMEDY}")
    if changed := unresumable_change(run, planned):
        raise SqgError(f"{folder} has {changed}={getattr(run.settings, changed)}, not {planned[changed]}. {_REMEDY}")


def generate_once(run: Run, checkpoint: Checkpoint, data: Dataset, split: Split, file: Path, device: object) -> None:
    """Generate, unless the file is there and came from these settings, weights and passages."""
    digest = hashlib.sha256(f"{run.record.model_dump_json()} {run.weights_sha256(checkpoint)}".encode())
    for passage in data.passages(split):
        digest.update(ascii(passage).encode())
    stamp = file.with_suffix(".sha256")
    if not (file.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == digest.hexdigest()):
        generate(run.path, data.path, split=split, output=file, checkpoint=checkpoint, settings={"device": device})
        write_text(stamp, digest.hexdigest())
