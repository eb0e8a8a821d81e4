"""Training in real processes: killed, interrupted, or two at once."""

import os
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

import cli
from sqg_data.predictions import read_predictions
from sqg_models.runs.checkpoints import load_state
from tests.helpers import run
from tests.sqg_models.tiny import set_options, tiny_settings

SQG = [sys.executable, "-c", "import cli; cli.sqg()"]
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
STEPS = 120

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="compares with a run in this process, on the CPU")


def training(dataset, output, **changes):
    settings = {"batch_size": 2, "dropout": 0.2, "epochs": STEPS // 4, "patience": None, "validate_every": 25} | changes
    return [
        "train",
        str(dataset),
        "--model",
        "copynet",
        "-o",
        str(output),
        *set_options(tiny_settings("copynet", **settings)),
    ]


def saved_step(folder):
    return load_state(folder / "last.safetensors").step if folder.exists() else 0


@pytest.mark.parametrize(("stop", "checkpoint_minutes"), [([signal.SIGKILL], 0), ([signal.SIGINT, signal.SIGTERM], 99)])
def test_a_run_stopped_midway_and_resumed_equals_an_unbroken_one(tiny_dataset, tmp_path, stop, checkpoint_minutes):
    """Under `accelerate launch`, SIGTERM follows Ctrl-C at once."""
    run(cli.sqg, *training(tiny_dataset, tmp_path / "unbroken"))
    command = training(tiny_dataset, tmp_path / "broken", checkpoint_minutes=checkpoint_minutes)
    with subprocess.Popen(
        SQG + command,
        env=ONE_THREAD,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while process.poll() is None and saved_step(tmp_path / "broken") < 22:
            time.sleep(0.005)
        for each in stop:
            process.send_signal(each)
            time.sleep(0.001)
        errors = process.stderr.read()
    assert 22 <= saved_step(tmp_path / "broken") < STEPS, errors
    assert "Traceback" not in errors
    assert ("--resume" in errors) == (signal.SIGINT in stop)

    run(cli.sqg, *command, "--resume")

    assert saved_step(tmp_path / "broken") == STEPS
    for file in ("last.safetensors", "best.safetensors"):
        broken, unbroken = load_file(tmp_path / "broken" / file), load_file(tmp_path / "unbroken" / file)
        torch.testing.assert_close(broken, unbroken, rtol=0, atol=0)


def in_two_processes(command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # --multi_gpu is what makes accelerate start several processes itself; without a GPU they use the CPU.
    options = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port} --no_python"
    launched = subprocess.run(
        [sys.executable, "-m", "accelerate.commands.launch", *options.split(), *SQG, *command],
        env=ONE_THREAD | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert launched.returncode == 0, launched.stderr
    return launched.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_take_the_same_steps_as_one_and_write_each_prediction_once(tiny_dataset, tmp_path):
    # Seven turns in batches of three leave the second process idle once in each epoch.
    settings = {"dropout": 0, "batch_size": 3, "optimizer": "sgd", "learning_rate": 0.5}
    for epochs in (2, 3):  # the second round resumes the first
        run(cli.sqg, *training(tiny_dataset, tmp_path / "one", epochs=epochs, **settings), "--resume")
        # In the second, one process accumulates two micro-batches, and the other has one.
        in_two = training(tiny_dataset, tmp_path / "two", epochs=epochs, micro_batch_size=4 - epochs, **settings)
        output = in_two_processes([*in_two, "--resume"])
        assert output.count("Trained") == 1
    assert saved_step(tmp_path / "two") == 9
    torch.testing.assert_close(
        load_file(tmp_path / "two/last.safetensors"), load_file(tmp_path / "one/last.safetensors")
    )

    run(cli.sqg, "generate", tmp_path / "two", tiny_dataset, "-o", tmp_path / "one.jsonl")
    in_two_processes(["generate", str(tmp_path / "two"), str(tiny_dataset), "-o", str(tmp_path / "two.jsonl")])
    assert read_predictions(tmp_path / "two.jsonl") == read_predictions(tmp_path / "one.jsonl")
