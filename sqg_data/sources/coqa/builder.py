"""Building a dataset from CoQA, or from conversations in its style."""

from functools import partial
from pathlib import Path
from typing import Unpack

from sqg_data import demo as sample
from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, build_dataset, path_list
from sqg_data.building.reading import Source
from sqg_data.dataset.writer import require_replaceable
from sqg_data.errors import SqgError
from sqg_data.file_kinds import Kind
from sqg_data.io.record_files import holds_records
from sqg_data.relabel import relabel
from sqg_data.sources.coqa.download import official_coqa
from sqg_data.sources.coqa.reader import read_coqa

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
    rewrite: bool = True,
    **options: Unpack[BuildOptions],
) -> BuildReport:
    """Build a dataset from CoQA, with every answer a span. Given no file, it downloads official CoQA.

    Args:
        files: A path or several, to divide into train and validation. `read_coqa` lists the layouts.
        test: A path or several, for the test split.
        output: The dataset's folder. A dataset that is already there is replaced.
        demo: Use the small sample that ships with the package, in place of files.
        rewrite: Rewrite the questions that depended on a deleted turn. If false, they are only flagged.
        **options: `validation_share` (0.1) and `test_share` (0.1, or 0 with `test`) are shares of `files`, assigned
            by a hash with `seed` (0). `exclude` names datasets, or single splits' files, whose near-duplicates in
            `files` are left out. `workers` is the number of processes (every core, for a large input).

    Returns:
        The dataset, its statistics, and what was left out.

    Example:
        >>> sqg_data.build_from_coqa(demo=True, output="demo").dataset.count("test")
        4
    """
    main_files, test_files = path_list(files), path_list(test)
    if demo:
        if main_files or test_files:
            raise SqgError("--demo builds from its own sample. Leave out either --demo or the files.")
        main_files, test_files = [sample.TRAIN], [sample.TEST]
    elif not main_files and not test_files:
        require_replaceable(Path(output))  # before the wait for a download
        train, dev = official_coqa()
        main_files, test_files = [train], [dev]
    origin = sample.ORIGIN if demo else _ORIGIN
    source = Source(
        "coqa",
        read_coqa,
        partial(relabel, rewrite=rewrite),
        origin,
        {"rewrite": rewrite},
        kind=Kind.COQA,
        may_name_splits=lambda path: not holds_records(path),
    )
    return build_dataset(source, main_files, test_files, output, **options)
