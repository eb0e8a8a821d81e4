"""`--help` of both commands against a bare start of Python. `tests/test_startup.py` checks what it imports."""

from collections.abc import Iterator

from benchmarks.targets.figures import Figure, Inputs
from benchmarks.targets.processes import PYTHON, SQG, SQG_DATA, median_costs

_MOST_STARTS, _SECONDS_ALWAYS_ALLOWED = 5, 0.3
_RUNS_PER_REPEAT = 5  # they are short, and so noisy


def startup(inputs: Inputs) -> Iterator[Figure]:
    programs = (SQG_DATA, SQG)
    commands = [[PYTHON, "-c", "pass"], *([program, "--help"] for program in programs)]
    bare, *helps = (cost.seconds for cost in median_costs(commands, _RUNS_PER_REPEAT * inputs.repeats))
    limit = max(_MOST_STARTS, _SECONDS_ALWAYS_ALLOWED / bare)
    for program, seconds in zip(programs, helps, strict=True):
        basis = f"{seconds:.3f} s / {bare:.3f} s; the limit is {_MOST_STARTS}x, or {_SECONDS_ALWAYS_ALLOWED} s"
        yield Figure(f"{program.name} --help, against python", seconds / bare, "{:.1f}x", basis, at_most=limit)
