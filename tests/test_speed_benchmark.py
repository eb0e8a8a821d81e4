import sys

import click
import pytest

from benchmarks.targets import corpus
from benchmarks.targets.figures import Figure
from benchmarks.targets.processes import cost_of
from sqg_data import demo, read_coqa
from sqg_data.relabel import relabel


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".parquet"])
def test_copies_of_a_corpus_are_distinct_but_as_hard(tmp_path, suffix):
    originals = list(read_coqa(demo.TRAIN))
    file = corpus.write(corpus.conversations([demo.TRAIN], 3 * len(originals)), tmp_path / f"corpus{suffix}")
    copies = list(read_coqa(file))
    assert len({copy.passage.rpartition(" This is")[0] for copy in copies}) > 2 * len(originals)
    assert len({copy.passage for copy in copies}) == 3 * len(originals)
    same = [
        (one.start, one.end) == (other.start, other.end)
        for original, copy in zip(3 * originals, copies, strict=True)
        for one, other in zip(relabel(original, "train"), relabel(copy, "train"), strict=False)
    ]
    assert sum(same) > 0.97 * len(same)


def test_memory_counts_the_processes_that_a_command_starts():
    child = "import time; held = b'x' * 200_000_000; time.sleep(2)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert 0.2 < cost_of([sys.executable, "-c", parent]).gigabytes < 0.4


def test_a_failed_command_gives_no_figure():
    with pytest.raises(click.ClickException, match="failed: broken"):
        cost_of([sys.executable, "-c", "raise SystemExit('broken')"])


@pytest.mark.parametrize(("at_most", "ending"), [(30, "<= 30x  MISSED"), (31, "<= 31x  met"), (None, "31x")])
def test_a_figure_stands_beside_its_target(at_most, ending):
    assert Figure("Time", 31, "{:.0f}x", at_most=at_most).line().endswith(ending)
