"""Building a dataset from CoQA, or from conversations in its style."""

import os
from collections.abc import Iterable
from pathlib import Path

from sqg_data import demo as sample
from sqg_data.dataset.build import BuildReport, Source, build_dataset
from sqg_data.dataset.splits import DEFAULT_SHARE
from sqg_data.dataset.writer import require_replaceable
from sqg_data.errors import SqgError
from sqg_data.relabel import relabel
from sqg_data.sources.coqa import read_coqa
from sqg_data.sources.download import official_coqa

Paths = str | Path | Iterable[str | Path]

_ORIGIN = """\
Built from the files listed under Inputs, and bound by their licences. Where they are CoQA (Reddy, Chen and Manning \
2019), its crowd workers wrote the questions and answers, and a passage's licence goes by its `source`: CC BY-SA 4.0 \
for Wikipedia and Gutenberg, MSR-LA for MCTest, RACE's own licence, and Apache for CNN."""


def build_from_coqa(
    files: Paths = (),
    *,
    test: Paths = (),
    output: str | Path = "sqg-dataset",
    demo: bool = False,
    validation_share: float = DEFAULT_SHARE,
    test_share: float | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> BuildReport:
    """Build a dataset whose every answer is a span, in place of any that `output` holds.

    `files` divide into train and validation. `test` is the test split; without it, `test_share` of `files` is (0.1).
    With neither, official CoQA is downloaded, or with `demo` the package's sample is used. `workers` is the number of
    processes: by default, every core for a large input. It does not change the result.
    """
    main_files, test_files = _as_list(files), _as_list(test)
    if demo:
        if main_files or test_files:
            raise SqgError("--demo builds from its own sample. Leave out either --demo or the files.")
        main_files, test_files = [sample.TRAIN], [sample.TEST]
    elif not main_files and not test_files:
        require_replaceable(Path(output))  # before the wait for a download
        train, dev = official_coqa()
        main_files, test_files = [train], [dev]
    return build_dataset(
        Source("coqa", read_coqa, relabel, sample.ORIGIN if demo else _ORIGIN),
        main_files,
        test_files,
        Path(output),
        validation_share=validation_share,
        test_share=test_share,
        seed=seed,
        workers=workers,
    )


def _as_list(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
