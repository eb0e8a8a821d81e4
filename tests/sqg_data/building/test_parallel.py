import gc
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from itertools import count

import pytest

from sqg_data.building.parallel import parallel_map
from sqg_data.building.worker import prepare
from sqg_data.errors import SqgError
from sqg_data.records import Conversation, SourceTurn
from sqg_data.relabel import relabel


def test_a_pool_keeps_order_and_reads_only_a_little_ahead():
    numbers = count()
    with closing(parallel_map(str, numbers, workers=2)) as results:
        assert [next(results) for _ in range(1000)] == [str(number) for number in range(1000)]
        time.sleep(0.2)  # a slow consumer, during which `joblib.Parallel` would read on
    assert next(numbers) < 2000


def test_a_short_stream_stays_in_this_process():
    assert set(parallel_map(lambda _: os.getpid(), range(10))) == {os.getpid()}


def test_the_garbage_collector_is_left_as_it_was_found():
    thresholds = gc.get_threshold()
    with closing(parallel_map(str, count(), workers=1)) as results:
        next(results)
    assert gc.get_threshold() == thresholds


def test_a_worker_that_relabels_imports_no_heavy_library():
    conversation = Conversation("p", "test", "Ann ran.", (SourceTurn(1, "Who ran?", "ann"),))
    task = pickle.dumps(partial(prepare, relabel, (conversation, "train")))
    script = "import pickle, sys; [decision] = pickle.load(sys.stdin.buffer)()[2]; print(decision.end, *sys.modules)"
    end, *loaded = subprocess.check_output([sys.executable, "-c", script], input=task).decode().split()
    assert end == "3"
    assert not {"nltk", "pandas", "pyarrow", "pydantic", "scipy"}.intersection(loaded)


def test_a_dead_worker_is_one_line():
    with pytest.raises(SqgError, match="fewer --workers"):
        list(parallel_map(os._exit, [1], workers=2))


@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_an_unguarded_script_runs_once_and_leaves_no_worker(tmp_path, stop):
    script = tmp_path / "script.py"
    script.write_text(
        "import itertools, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job starts with it ignored
        "from sqg_data.building.parallel import parallel_map\n"
        "try:\n"
        "    for number in parallel_map(abs, itertools.count(), workers=2):\n"
        "        if number == 0:\n"
        "            print('started', flush=True)\n"
        "except KeyboardInterrupt:\n"
        "    print('stopped')\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, script], start_new_session=True, **pipes) as process:
        assert process.stdout.readline() == "started\n"
        if stop == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        output, errors = process.communicate(timeout=120)  # the pipes close only once every worker has gone
    assert "Traceback" not in errors
    assert output == ("stopped\n" if stop == "ctrl-c" else "")
