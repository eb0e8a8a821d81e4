"""Building a dataset from SQuAD."""

from functools import partial
from pathlib import Path
from typing import Unpack, get_args

from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, build_dataset
from sqg_data.building.reading import Source
from sqg_data.errors import SqgError
from sqg_data.file_kinds import Kind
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
    """Build a dataset from SQuAD v1.1 or v2. An article's paragraphs all go to one split.

    Args:
        files: A path or several: SQuAD's JSON, the Hugging Face layout, or Zhou et al.'s `*.source.txt`.
        test: A path or several, for the test split.
        output: The dataset's folder.
        level: "paragraph", or "sentence" for a passage per question: the sentence that holds its answer.
        restore_capitals: Recase Zhou et al.'s lower-cased sentences from their `.case` files.
        restore_from: The SQuAD file that Zhou et al.'s sentences came from, to restore their original text.
        **options: As for `build_from_coqa`.

    Returns:
        The dataset, its statistics, and what was left out.

    Example:
        >>> sqg_data.build_from_squad("train-v1.1.json", test="dev-v1.1.json")  # doctest: +SKIP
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
        kind=Kind.SQUAD,
    )
    return build_dataset(source, files, test, output, **options)
