"""One text as it stands, with nothing left out or mended, which is how release 0.1.0 took every text."""

import re
from contextlib import suppress
from pathlib import Path

from sqg_data.documents.formats import Format
from sqg_data.documents.plain import decode
from sqg_data.documents.reading import naming, read_document
from sqg_data.documents.records import UnreadableError
from sqg_data.notices import warn
from sqg_models.runs.run import is_run

_SAMPLED = 20_000  # characters that are looked at, to warn if the text is no clean English prose
_BROKEN_WORD = re.compile(r"[a-z]-[ \t]*\r?\n[ \t]*[a-z]")


def stands_by_default(kind: Format, run: str | Path, format: str, has_answers: bool) -> bool:
    """Whether this is one of the forms in which release 0.1.0 gave answers from the file as it stands."""
    if kind in ("pdf", "docx"):
        return False
    return has_answers or (is_run(Path(run)) and (format == "json" or (format == "text" and kind == "text")))


def verbatim_text(name: str, kind: Format, content: bytes, may_warn: bool) -> str:
    with naming(name):
        if kind in ("pdf", "docx"):
            raise UnreadableError("is not a text file. Leave out --verbatim.")
        text = decode(content)
    if may_warn and text.strip() and (doubt := _doubt(name, kind, text)):
        warn(f"{doubt} With a run's folder, it is asked about as it stands. Add --prose to keep to English prose.")
    return text


def _doubt(name: str, kind: Format, text: str) -> str | None:
    if kind != "text":
        return f"{name} has markup."
    if _BROKEN_WORD.search(text, 0, _SAMPLED):
        return f"{name} has words that are hyphenated across lines."
    with suppress(ModuleNotFoundError):  # this form needs no `documents` extra
        try:
            warnings = read_document(name, text[:_SAMPLED].encode()).warnings
        except UnreadableError as error:
            return f"{str(error).partition('. ')[0]}."
        if warnings:
            return f"{name} has parts that are unreadable, or not in English."
    return None
