import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import httpx
import psutil
import pytest

from tests.annotation.channels.label_studio.gateway import free_port

MODEL, REVISION = "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
SECONDS_TO_START = 600


class RealServer(NamedTuple):
    url: str
    model: str


@pytest.fixture(scope="session")
def real_server(tmp_path_factory):
    """`transformers serve` with a very weak model. Its tests share one file, and so one worker and one server."""
    from huggingface_hub import snapshot_download

    folder, port = tmp_path_factory.mktemp("chat"), free_port()
    files = ["*.json", "merges.txt", "model.safetensors"]
    (folder / "smol").symlink_to(snapshot_download(MODEL, revision=REVISION, allow_patterns=files))
    options = f"serve smol --host 127.0.0.1 --port {port} --device cpu --dtype float32"
    with (folder / "log").open("wb") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "transformers.cli.transformers", *options.split()],
            cwd=folder,
            env={**os.environ, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        deadline = time.monotonic() + SECONDS_TO_START
        while not _is_up(port):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.5)
        yield RealServer(f"http://127.0.0.1:{port}/v1", "smol")
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:  # the model runs in a process of its own
                each.kill()
        process.wait()


def _is_up(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False
