"""`status`, `agreement`, `audit` and `pay` on simulated work of the paper's size: 117,000 turns and 351,000 votes.

Each command runs in a process of its own. The baseline is one that only reads the answers with `pandas.read_sql`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from pathlib import Path
from statistics import median

import click

TURNS_PER_PASSAGE = 15
FILLER = " It is made of oak, and nobody has dusted it for years." * 24  # a CoQA passage has about 270 words
ANNOTATORS = dict.fromkeys(["a1", "a2", "a3", "a4", "a5", "a6"], 0.01)  # their error rates
RATES = ["--rate", "vote=0.02", "--rate", "span=0.05"]

BASELINE = "import sqlite3, sys, pandas; pandas.read_sql('SELECT * FROM answers', sqlite3.connect(sys.argv[1]))"
SQG_DATA = [sys.executable, "-c", "import cli; cli.sqg_data()"]


def simulate(folder: Path, passages: int, days: int) -> None:
    """Leave two projects with all their work done: `fresh`, never audited, and `audited`."""
    from annotation import create_project
    from tests.annotation.simulation import MONDAY, audit_against_the_truth, make_shelves, work_a_day

    dataset = make_shelves(folder / "dataset", passages, TURNS_PER_PASSAGE, FILLER)
    create_project(folder / "fresh", dataset, list(ANNOTATORS))
    turns_a_day = passages * TURNS_PER_PASSAGE * 3 // len(ANNOTATORS) // days + 1
    for day in range(days + 1):
        work_a_day(folder / "fresh", MONDAY + timedelta(day), turns_a_day, ANNOTATORS)
    audit_against_the_truth(shutil.copytree(folder / "fresh", folder / "audited"))


def measure(command: list[object], project: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of one run, on a copy of `project`, for which `command` has {}."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(project, Path(scratch, "project"))
        started = time.perf_counter()
        arguments = [str(part).replace("{}", str(copy)) for part in command]
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        _, status, usage = os.wait4(subprocess.Popen(arguments, **quiet).pid, 0)
        if status:
            raise click.ClickException(f"{' '.join(arguments)} failed")
        return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


@click.command(help=__doc__)
@click.option("--passages", default=7800, show_default=True)
@click.option("--days", default=20, show_default=True)
@click.option("--repeats", default=3, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the projects in this folder, and reuse them.")
def main(passages: int, days: int, repeats: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        if not (folder / "audited").exists():
            with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
                apart.submit(simulate, folder, passages, days).result()
        runs = {
            "baseline": ([sys.executable, "-c", BASELINE, "{}/project.sqlite"], "audited"),
            "project status": ([*SQG_DATA, "project", "status", "{}"], "audited"),
            "agreement": ([*SQG_DATA, "agreement", "{}"], "audited"),
            "audit, all judged": ([*SQG_DATA, "audit", "{}", "--sample", "0.1"], "audited"),
            "audit, none drawn yet": ([*SQG_DATA, "audit", "{}", "--sample", "0.1"], "fresh"),
            "project pay": ([*SQG_DATA, "project", "pay", "{}", *RATES, "--close"], "audited"),
            "audit --final, first": ([*SQG_DATA, "audit", "{}", "--final"], "dataset"),
            "project plan": ([*SQG_DATA, "project", "plan", "{}", "--hours", "40"], "dataset"),
        }
        click.echo(f"{'':22}{'seconds':>9}{'CPU s':>7}{'peak MB':>9}{'x baseline':>12}")
        baseline = None
        for name, (command, project) in runs.items():
            samples = [measure(command, folder / project) for _ in range(repeats)]
            seconds, cpu, megabytes = map(median, zip(*samples, strict=True))
            baseline = baseline or seconds
            click.echo(f"{name:22}{seconds:9.2f}{cpu:7.2f}{megabytes:9.0f}{seconds / baseline:12.2f}")


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[1]))  # the simulated annotators are in `tests`
    main()
