"""Building a dataset from the files of any source: read, admit, decide, write."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from sqg_data.dataset.card import plain_markdown
from sqg_data.dataset.intake import Intake
from sqg_data.dataset.manifest import InputFile, Manifest
from sqg_data.dataset.prepare import Decide, prepare
from sqg_data.dataset.splits import DEFAULT_SHARE, Splitter
from sqg_data.dataset.statistics import Statistics
from sqg_data.dataset.store import Dataset
from sqg_data.dataset.writer import write_dataset
from sqg_data.errors import SqgError
from sqg_data.parallel import parallel_map
from sqg_data.progress import ProgressBar, note
from sqg_data.records import Conversation, Split
from sqg_data.terminal import printable

_IDS_NAMED = 5


@dataclass(frozen=True)
class Source:
    """An outside format: how its files are read, how its turns are decided, and what the card says of its text."""

    name: str
    read: Callable[[Path], Iterable[Conversation]]
    decide: Decide
    origin: str


@dataclass(frozen=True)
class BuildReport:
    """A dataset just built. `also_in_test` holds the ids of the passages left out because the test split has them."""

    dataset: Dataset
    statistics: Statistics
    also_in_test: tuple[str, ...]
    warnings: tuple[str, ...]


def build_dataset(
    source: Source,
    files: Sequence[Path],
    test_files: Sequence[Path],
    output: Path,
    *,
    validation_share: float = DEFAULT_SHARE,
    test_share: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> BuildReport:
    """Divide `files` into train and validation, and into test too unless there are `test_files`."""
    if workers is not None and workers < 1:
        raise SqgError(f"{workers} workers can do no work. Ask for 1 or more.")
    splitter = Splitter(float(validation_share), _test_share(test_share, test_files), seed)
    intake = Intake(splitter)
    manifest = _manifest(source, files, test_files, splitter)
    admitted = intake.admit(*(chain.from_iterable(map(source.read, paths)) for paths in (files, test_files)))
    with (
        write_dataset(output, manifest) as writer,
        ProgressBar("Relabeling passages") as bar,
        closing(parallel_map(partial(prepare, source.decide), admitted, workers)) as prepared,
    ):
        for done, (passage, split, decisions) in enumerate(prepared, 1):
            writer.add(passage, split, decisions)
            bar.update(done, f"({sum(tally.kept for tally in writer.statistics.splits.values()):,} turns kept)")
        if not writer.statistics.total.passages:
            raise SqgError(f"{', '.join(map(str, [*files, *test_files]))}: no passages. Name a file that has some.")
        notices = _intake_notices(intake)
        writer.card_sections["Left out or renamed"] = "\n".join(f"- {plain_markdown(line)}" for line in notices)
    warnings = notices + (_empty_split_warnings(writer.statistics, splitter) if files else [])
    for warning in warnings:
        note(f"Warning: {printable(warning)}")
    return BuildReport(Dataset(output), writer.statistics, tuple(intake.also_in_test), tuple(warnings))


def _test_share(asked: float | None, test_files: Sequence[Path]) -> float:
    if asked is None:
        return 0.0 if test_files else DEFAULT_SHARE
    if asked and test_files:
        raise SqgError(f"{test_files[0]} is the test split, so no test share is cut. Leave out --test-share.")
    return float(asked)


def _manifest(source: Source, files: Sequence[Path], test_files: Sequence[Path], splitter: Splitter) -> Manifest:
    for path in [*files, *test_files]:
        if not path.is_file():
            problem = "is a folder or a pipe" if path.exists() else "does not exist"
            raise SqgError(f"{path} {problem}. Name a file to read.")
    inputs = [InputFile.of(path, "train") for path in files] + [InputFile.of(path, "test") for path in test_files]
    return Manifest(origin=source.origin, inputs=tuple(inputs), settings={"source": source.name, **asdict(splitter)})


def _intake_notices(intake: Intake) -> list[str]:
    groups = {
        "Left out of train and validation, because the test split has the same text": intake.also_in_test,
        "Stored once, though given more than once with the same turns": intake.repeated,
        "Renamed, because another passage had the id": intake.renamed,
    }
    return [f"{what}: {_some_of(ids)}." for what, ids in groups.items() if ids]


def _some_of(ids: Sequence[str]) -> str:
    named = ", ".join(ids[:_IDS_NAMED])
    return named if len(ids) <= _IDS_NAMED else f"{named} and {len(ids) - _IDS_NAMED:,} more"


def _empty_split_warnings(statistics: Statistics, splitter: Splitter) -> list[str]:
    wanted: dict[Split, float] = {"train": 1, "validation": splitter.validation_share, "test": splitter.test_share}
    return [
        f"The {split} split is empty. Add passages, or change --seed or the shares."
        for split, share in wanted.items()
        if share and not statistics.splits[split].passages
    ]
