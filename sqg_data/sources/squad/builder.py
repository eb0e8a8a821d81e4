"""Building a dataset from SQuAD."""

from functools import partial
from pathlib import Path
from typing import Unpack, get_args

from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, Source, build_dataset
from sqg_data.errors import SqgError
from sqg_data.relabel import keep_given_spans
from sqg_data.sources.squad.reader import Level, read_squad
from sqg_data.sources.squad.zhou import files_read, is_zhou_file

_ORIGIN = """\
Built from the files listed under Inputs, and bound by their licences. Where they are SQuAD (Rajpurkar et al. 2016; \
v2: Rajpurkar, Jia and Liang 2018), the passages are from Wikipedia, its crowd workers wrote the questions and chose \
the answers, and the licence is CC BY-SA 4.0. Files named `*.source.txt` are in the sentence-level form that Zhou et \
al. (2017) made of it."""


def build_from_squad(
    files: Paths = (),
    *,
    test: Paths = (),
    output: str | Path = "sqg-dataset",
    level: Level = "paragraph",
    restore_capitals: bool = False,
    restore_from: str | Path | None = None,
    **options: Unpack[BuildOptions],
) -> BuildReport:
    """Like `build_from_coqa`, for SQuAD v1.1 or v2. An article's paragraphs all go to one split.

    At the "sentence" `level`, each question has a passage of its own: the sentence that holds its answer. Zhou et
    al.'s `*.source.txt` files are always so, and `restore_capitals` gives them the capitals of their `.case` files.
    `restore_from` names the SQuAD file that they were cut from, which gives back their whole written form.
    """
    if level not in get_args(Level):
        raise SqgError(f"There is no level {level!r}. Choose from {', '.join(get_args(Level))}.")
    originals = Path(restore_from) if restore_from else None

    def inputs(path: Path) -> list[Path]:
        own = files_read(path, restore_capitals=restore_capitals)
        return [*own, originals] if originals and is_zhou_file(path) else own

    source = Source(
        "squad",
        partial(read_squad, level=level, restore_capitals=restore_capitals, restore_from=originals),
        keep_given_spans,
        _ORIGIN,
        settings={"level": level, "restore_capitals": restore_capitals},
        files_read=inputs,
    )
    return build_dataset(source, files, test, output, **options)
