"""The results of `ask`."""

from dataclasses import dataclass, field

from sqg_models.asking.records import FORMAT_VERSION, Exchange


@dataclass(frozen=True, slots=True)
class AskedPassage:
    """The conversation about one passage of a document. `sqg ask --format jsonl` prints one on each line.

    Attributes:
        format_version: The version of this record's JSON form.
        document: The document's path.
        page: In a PDF, the passage's page, counted from 1. Otherwise None.
        passage: The text that the turns' offsets refer to.
        turns: The questions and answers, in order.
        dropped: Those that failed a check.
    """

    format_version: int = field(default=FORMAT_VERSION, kw_only=True, repr=False)
    document: str
    page: int | None
    passage: str
    turns: tuple[Exchange, ...]
    dropped: tuple[Exchange, ...] = ()


@dataclass
class AskReport:
    """What `ask` did.

    Attributes:
        documents, words: How many documents were read, and the words of prose in them.
        questions, dropped: How many questions were kept, and how many failed a check.
        skipped: For each document that gave no prose, a line that names it and says why.
        passages: The conversations, unless they were written to an output.
    """

    documents: int = 0
    words: int = 0
    questions: int = 0
    dropped: int = 0
    skipped: list[str] = field(default_factory=list)
    passages: list[AskedPassage] = field(default_factory=list, repr=False)
