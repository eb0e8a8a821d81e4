"""Building a dataset from CoQA, or from conversations in its style."""

from functools import partial
from pathlib import Path
from typing import Unpack

from sqg_data import demo as sample
from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, Source, build_dataset, path_list
from sqg_data.dataset.writer import require_replaceable
from sqg_data.errors import SqgError
from sqg_data.relabel import decide_free_form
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
    """Build a dataset whose every answer is a span, in place of any that `output` holds.

    `files` divide into train and validation (`validation_share`, 0.1) by a hash with `seed`. `test` is the test split;
    without it, `test_share` of `files` is (0.1). With neither, official CoQA is downloaded, or with `demo` the
    package's sample is used. `rewrite` restores the words that a question lost with a deleted turn. Passages of
    `files` that overlap a dataset in `exclude`, named by its folder or by one split's file, are left out. `workers` is
    the number of processes: by default, every core for a large input. It does not change the result.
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
        "coqa", read_coqa, partial(decide_free_form, rewrite=rewrite), origin, settings={"rewrite": rewrite}
    )
    return build_dataset(source, main_files, test_files, output, **options)
