"""Building a dataset from the files of any source: read, deduplicate, decide, write."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal, TypedDict

from sqg_data.building.deduplication import Deduplicator
from sqg_data.building.losses import Losses
from sqg_data.building.overlap import OverlapIndex, passage_texts
from sqg_data.building.parallel import parallel_map
from sqg_data.building.reading import Source, read_files, read_held_out_first
from sqg_data.building.splits import DEFAULT_SHARE, Splitter
from sqg_data.building.worker import prepare
from sqg_data.dataset.card import plain_markdown
from sqg_data.dataset.manifest import InputFile, Manifest
from sqg_data.dataset.statistics import Statistics
from sqg_data.dataset.store import Dataset
from sqg_data.dataset.writer import write_dataset
from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE, portable_name
from sqg_data.io.outputs import check_output_folder
from sqg_data.notices import listed, warn
from sqg_data.progress import ProgressBar
from sqg_data.records import Split

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MAX_IDS_SHOWN = 5
_PASSAGES_PER_UPDATE = 16
_SURELY_LONG_BYTES = 16 * MEBIBYTE  # about 2,500 of CoQA's conversations


class BuildOptions(TypedDict, total=False):
    """The keyword options of every `build_from_*` function, which `build_from_coqa` documents."""

    validation_share: float
    test_share: float | None
    seed: int
    exclude: Paths
    workers: int | None


@dataclass(frozen=True)
class BuildReport:
    """What a `build_from_*` function returns.

    Attributes:
        dataset: The new dataset.
        statistics: Its counts, as `measure` gives them.
        also_in_test: The ids of the passages left out because the test split has the same text.
        warnings: The warnings about left-out and renamed passages, empty splits, and a build that lost too much.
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
    check_output_folder(Path(output), inputs=[*files, *test_files, *others])
    manifest = _manifest(source, files, test_files, splitter, others)
    deduplicator = Deduplicator(splitter, OverlapIndex(passage_texts(others)))
    admitted = deduplicator.admit(read_held_out_first(source, files), read_files(source, test_files))
    losses, is_long = Losses(), sum(file.size for file in manifest.inputs) >= _SURELY_LONG_BYTES
    with (
        write_dataset(Path(output), manifest) as writer,
        ProgressBar("Relabeling passages") as bar,
        closing(parallel_map(partial(prepare, source.decide), admitted, workers, is_long=is_long)) as prepared,
    ):
        for done, (passage, split, decisions) in enumerate(prepared, 1):
            writer.add(passage, split, decisions)
            losses.add(passage.passage, decisions)
            if done % _PASSAGES_PER_UPDATE == 0:
                bar.update(done, f"({sum(tally.kept for tally in writer.statistics.splits.values()):,} turns kept)")
        if not writer.statistics.total.passages:
            raise SqgError(f"{', '.join(map(str, files))}: --exclude leaves no passage. Check the dataset it names.")
        notices = _deduplication_notices(deduplicator)
        writer.card_sections["Left out or renamed"] = "\n".join(f"- {plain_markdown(line)}" for line in notices)
    empty = _empty_split_warnings(writer.statistics, splitter, are_named=bool(deduplicator.named_splits))
    warnings = [*notices, *(empty if files else ()), *losses.warnings()]
    for warning in warnings:
        warn(warning)
    also_in_test, excluded = tuple(deduplicator.also_in_test), tuple(deduplicator.excluded)
    return BuildReport(Dataset(output), writer.statistics, also_in_test, tuple(warnings), excluded)


def path_list(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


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
    tests = "the test rows" if "test" in deduplicator.named_splits else "--test"
    groups = {
        "Left out of train and validation, because the test split has the same text": deduplicator.also_in_test,
        "Left out of train, because the validation split has the same text": deduplicator.also_in_validation,
        "In the test split beside the --test files, because their rows say so": deduplicator.joined_test,
        "Left out, because they overlap a dataset named by --exclude": deduplicator.excluded,
        f"Overlap a dataset named by --exclude, but stay, being from {tests}": deduplicator.excluded_but_in_test,
        "Stored once, though given more than once with the same turns": deduplicator.repeated,
        "Renamed, because another passage had the id": deduplicator.renamed,
    }
    return [f"{what}: {listed(ids, _MAX_IDS_SHOWN)}." for what, ids in groups.items() if ids]


def _empty_split_warnings(statistics: Statistics, splitter: Splitter, *, are_named: bool) -> list[str]:
    wanted: dict[Split, float] = {"train": 1, "validation": splitter.validation_share, "test": splitter.test_share}
    remedy = "Name it in some rows' split column." if are_named else "Add passages, or change --seed or the shares."
    return [
        f"The {split} split is empty. {remedy}"
        for split, share in wanted.items()
        if share and not statistics.splits[split].passages
    ]
