"""`build-from-coqa` at CoQA's size against `json.load`, and at ten times that size against itself."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import cpu_count

from benchmarks.targets import corpus
from benchmarks.targets.figures import Figure, Inputs
from benchmarks.targets.processes import PYTHON, SQG_DATA, Command, cost_of, median_costs
from sqg_data import SqgError, measure

GROWTH = 10
_JSON_LOAD = "import json, sys; json.load(open(sys.argv[1], encoding='utf-8'))"
_FORMATS = {"JSON": ".json", "JSON Lines": ".jsonl", "Parquet": ".parquet"}


def build(inputs: Inputs) -> Iterator[Figure]:
    passages = _passages(inputs)
    with TemporaryDirectory() as folder:
        file = _corpus_file(inputs, passages, Path(folder, "coqa.json"))
        loading, building = median_costs([[PYTHON, "-c", _JSON_LOAD, file], _build_command(file)], inputs.repeats)
        turns = _turns_built(file, passages)
    basis = f"{building.seconds:.1f} s / {loading.seconds:.2f} s; {passages:,} passages, {turns:,} turns"
    yield Figure("Time, against json.load", building.seconds / loading.seconds, "{:.1f}x", basis, at_most=14)
    yield Figure("Memory, over all processes", building.gigabytes, "{:.2f} GB", at_most=1.5)
    yield Figure("Cores kept busy", building.cpu_seconds / building.seconds, "{:.2f}", f"of {cpu_count()}")


def growth(inputs: Inputs) -> Iterator[Figure]:
    """The large build runs once. It is long enough to even out the noise that the small one needs a median for."""
    passages = _passages(inputs)
    for name, suffix in _FORMATS.items():
        with TemporaryDirectory() as folder:
            file = Path(folder, f"coqa{suffix}")
            [small] = median_costs([_build_command(_corpus_file(inputs, passages, file))], inputs.repeats)
            large = cost_of(_build_command(_corpus_file(inputs, GROWTH * passages, file)))
            turns = _turns_built(file, GROWTH * passages)
        basis = f"{large.seconds:.1f} s / {small.seconds:.1f} s; {GROWTH * passages:,} passages, {turns:,} turns"
        yield Figure(f"{name}: time", large.seconds / small.seconds, "{:.1f}x", basis, at_most=11)
        basis = f"{large.gigabytes:.2f} GB / {small.gigabytes:.2f} GB"
        limit = None if suffix == ".json" else 2  # one JSON document is read whole
        yield Figure(f"{name}: memory", large.gigabytes / small.gigabytes, "{:.2f}x", basis, at_most=limit)


def _passages(inputs: Inputs) -> int:
    return max(round(inputs.scale * corpus.PASSAGES), 1)


def _corpus_file(inputs: Inputs, passages: int, path: Path) -> Path:
    return corpus.write(corpus.conversations(inputs.coqa, passages), path)


def _build_command(file: Path) -> Command:
    return [SQG_DATA, "build-from-coqa", file, "--output", file.with_name("dataset")]


def _turns_built(file: Path, passages: int) -> int:
    """A build that left passages out as repeats would be quick for no good reason."""
    total = measure(file.with_name("dataset")).total
    if total.passages != passages:
        raise SqgError(f"The build stored {total.passages:,} of {passages:,} passages, so its time says nothing.")
    return total.decided_by.total()
