"""Stored runs of every model, without their weights: each tensor is its name and shape, and is drawn from those.

`python -m tests.released.runs FILE` adds the models that FILE lacks, trained for a step on the dataset beside FILE.
"""

import gzip
import json
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from transformers import AutoTokenizer

import sqg_models
from sqg_data import Dataset
from sqg_models.models import MODELS
from sqg_models.runs.checkpoints import CHECKSUMS
from sqg_models.runs.run import Run
from tests.sqg_models.tiny import loss_of, tiny_settings

# Fetched, so not ours to store.
TOKENIZER = "google/flan-t5-small"


def read(file):
    return json.loads(gzip.decompress(file.read_bytes()))


def rebuild(recorded, folder):
    (folder / "assets").mkdir(parents=True)
    for name, content in recorded["files"].items():
        (folder / name).write_text(content, encoding="utf-8")
    for name, stored in recorded["checkpoints"].items():
        save_file({key: draw(key, shape) for key, shape in stored["shapes"].items()}, folder / name, stored["metadata"])
    if "assets/backbone.json" in recorded["files"]:
        AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder / "assets")
    return folder


def draw(key, shape):
    values = np.random.RandomState(zlib.crc32(key.encode())).uniform(-0.5, 0.5, shape)  # a stream that never changes
    return np.asarray(abs(values) if key.startswith("optimizer/") else values, dtype=np.float32)


def loss(run, dataset):
    model = Run(run).load_model()
    model.settings = model.settings.for_validation()
    return loss_of(model, list(Dataset(dataset).passages("test"))).item()


def record(name, dataset, folder):
    settings = tiny_settings(name, max_steps=1, select_by="loss", beam_size=1, max_question_length=6)
    run = sqg_models.train(dataset, model=name, output=folder / "trained", settings=settings).run
    is_fetched = "backbone" in settings
    texts = [file for file in run.rglob("*.json*") if not (is_fetched and "token" in file.name)]
    folder_name = settings.get("backbone") or settings.get("bert_model") or "tiny"
    recorded = {
        "files": {
            file.relative_to(run).as_posix(): file.read_text(encoding="utf-8").replace(folder_name, "tiny")
            for file in texts
        },
        "checkpoints": {file.name: describe(file) for file in run.glob("*.safetensors")},
    }
    return recorded | {"loss": loss(rebuild(recorded, folder / "rebuilt"), dataset)}


def describe(checkpoint):
    with safe_open(checkpoint, framework="np") as file:
        keys = file.keys()
        metadata = {key: value for key, value in file.metadata().items() if key != CHECKSUMS}  # other weights are drawn
        return {"metadata": metadata, "shapes": {key: file.get_slice(key).get_shape() for key in keys}}


if __name__ == "__main__":
    output = Path(sys.argv[1])
    runs = read(output) if output.exists() else {}
    with tempfile.TemporaryDirectory() as work:
        for name in [name for name in MODELS if name not in runs]:
            runs[name] = record(name, output.with_name("dataset"), Path(work, name))
    output.write_bytes(gzip.compress(json.dumps(runs).encode(), mtime=0))
