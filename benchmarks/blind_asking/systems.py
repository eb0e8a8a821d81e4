"""The systems under study. Each turns a passage into its turns."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqg_data import SqgError
from sqg_models import Asker, Exchange
from sqg_models.models.pretrained.model import Pretrained
from sqg_models.runs.run import Run

System = Callable[[str], Sequence[Exchange]]


@contextmanager
def current(run: str, **settings: object) -> Iterator[System]:
    asker = Asker(run, settings=settings)
    yield lambda text: next(asker.ask_each([text])).turns


@contextmanager
def released(run: str, source: Path) -> Iterator[System]:
    """The release in the folder `source`, with its own defaults but the same weights, so only the pipeline differs."""
    with tempfile.TemporaryDirectory() as folder:
        _write_merged(Run(run), Path(folder, "run"))
        with subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("released_worker.py").resolve(), "run"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(source.resolve())},
        ) as worker:

            def ask(text: str) -> list[Exchange]:
                print(json.dumps(text), file=worker.stdin, flush=True)
                if not (reply := worker.stdout.readline()):
                    raise SqgError(f"The release in {source} stopped. Its own error is above.")
                return [Exchange(**turn) for turn in json.loads(reply)]

            yield ask


def _write_merged(run: Run, folder: Path) -> None:
    """The release knows no adapters."""
    whole = Pretrained(run.settings.model_copy(update={"adapter_rank": None}), run.load_model().merged())
    Run.create(folder, "pretrained", whole, data_sha256="")
