"""What readers give, and what becomes of it."""

from dataclasses import dataclass
from typing import Literal

from sqg_data.errors import SqgError

# A reader leaves these in a block's text, and the sentence that holds one is then left out.
FORMULA = "\ufffc"
UNREADABLE = "\ufffd"


class UnreadableError(SqgError):
    """A document gives no prose. From a reader, the message lacks its subject: "is locked. Save a copy ..."."""


@dataclass(frozen=True)
class Block:
    """A paragraph, a list's item or a heading. Its text keeps the line breaks, which show where hyphens may be false.

    "other" stands where code, a table or a figure was. A heading's `rank` is higher the larger the part that it opens.
    """

    text: str
    kind: Literal["paragraph", "heading", "other"] = "paragraph"
    page: int | None = None
    rank: float = 0


@dataclass(frozen=True)
class Excerpt:
    """A passage of a document. `page` counts from 1, as a PDF viewer does, and is None in other formats."""

    document: str
    page: int | None
    text: str


@dataclass(frozen=True)
class Document:
    """A document's prose. `warnings` say what was left out that a user would expect to be there."""

    name: str
    passages: tuple[Excerpt, ...]
    warnings: tuple[str, ...] = ()
