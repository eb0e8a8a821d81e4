"""Formatting for the terminal: escaping control codes in untrusted text, aligning columns, and plurals."""

import re
from collections.abc import Sequence

# Control codes other than tab and line feed, and Unicode's bidirectional overrides.
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` with each control code escaped, as in `\\x1b`."""
    return _CONTROL_CODE.sub(lambda code: ascii(code.group())[1:-1], text.replace("\r\n", "\n"))


def cell_text(text: str) -> str:
    """`text` for a CSV file, where an apostrophe keeps a spreadsheet from running it as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of a label and its figures, in columns."""
    label_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([label.ljust(label_width), *map(str.rjust, cells, widths)]) for label, *cells in rows)


def counted(count: int, one: str, many: str = "") -> str:
    """As in `1 turn` and `1,000 turns`. `many` is the plural, if that is not `one` with an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
