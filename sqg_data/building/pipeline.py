"""Building a dataset from the files of any source: read, deduplicate, decide, write."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal, TypedDict

from pydantic import JsonValue

from sqg_data.building.deduplication import Deduplicator
from sqg_data.building.overlap import OverlapIndex, passage_texts
from sqg_data.building.parallel import parallel_map
from sqg_data.building.splits import DEFAULT_SHARE, Splitter
from sqg_data.building.worker import Decide, prepare
from sqg_data.dataset.card import plain_markdown
from sqg_data.dataset.manifest import InputFile, Manifest
from sqg_data.dataset.statistics import Statistics
from sqg_data.dataset.store import Dataset
from sqg_data.dataset.writer import write_dataset
from sqg_data.errors import SqgError
from sqg_data.io.files import portable_name
from sqg_data.progress import ProgressBar, note
from sqg_data.records import Conversation, Split
from sqg_data.terminal import printable

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MAX_IDS_SHOWN = 5


class BuildOptions(TypedDict, total=False):
    """The keyword options of every `build_from_*` function, which `build_from_coqa` documents."""

    validation_share: float
    test_share: float | None
    seed: int
    exclude: Paths
    workers: int | None


@dataclass(frozen=True)
class Source:
    """A source format: how to `read` a file and `decide` its turns, and the card's paragraph on its `origin`.

    The manifest records `settings`, and a checksum of the `files_read` for each named file.
    """

    name: str
    read: Callable[[Path], Iterable[Conversation]]
    decide: Decide
    origin: str
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    files_read: Callable[[Path], Sequence[Path]] = field(default=lambda path: [path])


@dataclass(frozen=True)
class BuildReport:
    """What a `build_from_*` function returns.

    Attributes:
        dataset: The new dataset.
        statistics: Its counts, as `measure` gives them.
        also_in_test: The ids of the passages left out because the test split has the same text.
        warnings: The warnings about left-out and renamed passages and empty splits.
        excluded: The ids of the passages left out because they overlap a dataset in `exclude`.

    Example:
        >>> sqg_data.build_from_coqa(demo=True, output="demo").also_in_test
        ()
    """

    dataset: Dataset
    statistics: Statistics
    also_in_test: tuple[str, ...]
    warnings: tuple[str, ...]
    excluded: tuple[str, ...]


def build_dataset(
    source: Source,
    main: Paths,
    test: Paths,
    output: str | Path,
    *,
    validation_share: float = DEFAULT_SHARE,
    test_share: float | None = None,
    seed: int = 0,
    exclude: Paths = (),
    workers: int | None = None,
) -> BuildReport:
    """Divide the `main` files into train and validation, and into test too unless there are `test` files."""
    files, test_files, others = path_list(main), path_list(test), path_list(exclude)
    if not files and not test_files:
        raise SqgError("There is no file to build from. Name a FILE, or one for --test.")
    if workers is not None and workers < 1:
        raise SqgError(f"workers is {workers}. Ask for 1 or more.")
    splitter = Splitter(float(validation_share), _test_share(test_share, test_files), seed)
    manifest = _manifest(source, files, test_files, splitter, others)
    deduplicator = Deduplicator(splitter, OverlapIndex(passage_texts(others)))
    admitted = deduplicator.admit(_conversations(source, files), _conversations(source, test_files))
    with (
        write_dataset(Path(output), manifest) as writer,
        ProgressBar("Relabeling passages") as bar,
        closing(parallel_map(partial(prepare, source.decide), admitted, workers)) as prepared,
    ):
        for done, (passage, split, decisions) in enumerate(prepared, 1):
            writer.add(passage, split, decisions)
            bar.update(done, f"({sum(tally.kept for tally in writer.statistics.splits.values()):,} turns kept)")
        if not writer.statistics.total.passages:
            raise SqgError(f"{', '.join(map(str, files))}: --exclude leaves no passage. Check the dataset it names.")
        notices = _deduplication_notices(deduplicator)
        writer.card_sections["Left out or renamed"] = "\n".join(f"- {plain_markdown(line)}" for line in notices)
    warnings = notices + (_empty_split_warnings(writer.statistics, splitter) if files else [])
    for warning in warnings:
        note(f"Warning: {printable(warning)}")
    also_in_test, excluded = tuple(deduplicator.also_in_test), tuple(deduplicator.excluded)
    return BuildReport(Dataset(output), writer.statistics, also_in_test, tuple(warnings), excluded)


def path_list(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _conversations(source: Source, files: Sequence[Path]) -> Iterator[Conversation]:
    for path in files:
        conversations = iter(source.read(path))
        if (first := next(conversations, None)) is None:
            raise SqgError(f"{path} holds no passages. Check that it is the right file.")
        yield from chain([first], conversations)


def _test_share(asked: float | None, test_files: Sequence[Path]) -> float:
    if asked is None:
        return 0.0 if test_files else DEFAULT_SHARE
    if asked and test_files:
        raise SqgError(f"{test_files[0]} is the test split, so there can be no test share. Leave out --test-share.")
    return float(asked)


def _manifest(
    source: Source, files: Sequence[Path], test_files: Sequence[Path], splitter: Splitter, others: Sequence[Path]
) -> Manifest:
    inputs = (*_inputs(source, files, "train"), *_inputs(source, test_files, "test"))
    settings = {"source": source.name, **asdict(splitter), **source.settings}
    if others:
        settings["exclude"] = [portable_name(path.resolve()) for path in others]
    return Manifest(origin=source.origin, inputs=inputs, settings=settings)


def _inputs(source: Source, files: Sequence[Path], role: Literal["train", "test"]) -> Iterator[InputFile]:
    for path in chain.from_iterable(map(source.files_read, files)):
        if not path.is_file():
            problem = "is a folder or a pipe" if path.exists() else "does not exist"
            raise SqgError(f"{path} {problem}. Name a file to read.")
        yield InputFile.of(path, role)


def _deduplication_notices(deduplicator: Deduplicator) -> list[str]:
    groups = {
        "Left out of train and validation, because the test split has the same text": deduplicator.also_in_test,
        "Left out, because they overlap a dataset named by --exclude": deduplicator.excluded,
        "Overlap a dataset named by --exclude, but stay, since they are from --test": deduplicator.excluded_but_in_test,
        "Stored once, though given more than once with the same turns": deduplicator.repeated,
        "Renamed, because another passage had the id": deduplicator.renamed,
    }
    return [f"{what}: {_some_of(ids)}." for what, ids in groups.items() if ids]


def _some_of(ids: Sequence[str]) -> str:
    named = ", ".join(ids[:_MAX_IDS_SHOWN])
    return named if len(ids) <= _MAX_IDS_SHOWN else f"{named} and {len(ids) - _MAX_IDS_SHOWN:,} more"


def _empty_split_warnings(statistics: Statistics, splitter: Splitter) -> list[str]:
    wanted: dict[Split, float] = {"train": 1, "validation": splitter.validation_share, "test": splitter.test_share}
    return [
        f"The {split} split is empty. Add passages, or change --seed or the shares."
        for split, share in wanted.items()
        if share and not statistics.splits[split].passages
    ]
