"""Reading the text to ask about, from a file or standard input."""

import io
import sys
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import open_text
from sqg_models.asking.passages import MAX_TEXT_CHARACTERS

STANDARD_INPUT = Path("-")


def name_of(source: Path) -> str:
    return "Standard input" if source == STANDARD_INPUT else str(source)


def read_text(source: Path) -> str:
    """The text with its line ends as they are, and without a byte-order mark. Reading stops just past the limit."""
    if source == STANDARD_INPUT:
        text = _read_standard_input()
    else:
        with open_text(source) as file:
            text = file.read(MAX_TEXT_CHARACTERS + 1)
    if "\0" in text:
        raise SqgError(f"{name_of(source)} has a zero byte, as UTF-16 and binary files do. Give plain text in UTF-8.")
    return text


def _read_standard_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise SqgError("There is no text to ask about. Name a file, or pipe one in: sqg ask RUN PASSAGE.txt")
    stream = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", newline="")
    try:
        return stream.read(MAX_TEXT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise SqgError(f"Standard input is not UTF-8 text: it has byte 0x{byte:02x}. Convert it with iconv.") from error
    finally:
        stream.detach()  # or else it would close standard input
