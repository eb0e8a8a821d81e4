"""The ways in which votes are laid out: a row for each vote, a column for each annotator, or a file for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from sys import intern
from typing import NamedTuple

from annotation.core.keywords import normalise_keyword
from sqg_data.errors import LayoutError, SqgError
from sqg_data.io.any_table import accounted_for, read_any_table
from sqg_data.io.columns import Column, Row, title_key, with_titles
from sqg_data.notices import Notices
from sqg_data.progress import note
from sqg_data.terminal import printable

MAX_LABELS = 100
NO_VOTE = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})

_OPTION = "--column"
# With the titles of Mechanical Turk (HITId, Answer.*), Toloka (ASSIGNMENT:*, OUTPUT:*), Appen (_unit_id) and Prodigy.
# New titles go last, so that a table keeps the reading that it had in an earlier release.
_ITEMS = ("item_id", "task", "task_id", "unit", "id", "unit_id", "hit_id", "assignment:task_id", "task_hash")
_ANNOTATORS = ("annotator_id", "worker", "worker_id", "rater", "coder", "user", "assignment:worker_id", "rater_id")
_LABELS = ("vote", "rating", "category", "answer", "score", "choice", "answer.*", "output:*")
_COLUMNS = (
    Column("item", _ITEMS, required=False),
    Column("annotator", _ANNOTATORS, required=False),
    Column("label", _LABELS, required=False),
)
_NOT_ANNOTATORS = {"gold", "goldlabel", "truth", "majority", "consensus", "final", "mean", "average", "total", "turn"}


@dataclass(frozen=True, kw_only=True)
class VoteOptions:
    """What the user says about the tables. `measure_agreement` documents each field."""

    columns: Mapping[str, str] = field(default_factory=dict)
    by: Sequence[str] = ()
    annotators: Sequence[str] = ()
    no_vote: Sequence[str] = ()


class Ballot(NamedTuple):
    """A cell that may hold a vote, as it was typed. `unread` is the rest of its row, by title."""

    item: str
    annotator: str
    label: str
    group: str
    unread: Mapping[str, str]


def read_ballots(path: Path, options: VoteOptions, owner: str | None) -> Iterator[Ballot]:
    """`owner` is who voted if the file does not say, which makes sense only among several files."""
    groups = [Column(f"group {number}", title=title) for number, title in enumerate(options.by, 1)]
    columns = [*with_titles(_COLUMNS, options.columns), *groups]
    if options.annotators:
        return _by_column(path, columns, options.annotators)
    try:
        return _by_row(_rows_of_votes(path, _requiring(columns, "item", "annotator", "label")), options)
    except LayoutError as error:
        try:
            first = next(_opened(path, _requiring(columns, "item")), None)
        except LayoutError:
            raise error from None
        if first is None or "annotator" in first.header.positions:
            raise
        if owner and "label" in first.header.positions:
            note(printable(f"Read {path} as the votes of {owner!r}."))
            return _by_row(_opened(path, _requiring(columns, "item", "label")), options, owner)
        others = [column for column in _requiring(columns, "item") if column.name != "label" or column.title]
        if annotators := _annotator_titles(_opened(path, others)):
            return _by_column(path, others, annotators)
        raise LayoutError(f"{error} If each annotator has a column, list them with --annotators.") from error


def _opened(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    """The rows, with the header found at once."""
    rows = read_any_table(path, columns, _OPTION)
    first = next(rows, None)
    return chain([first] if first else [], rows)


def _rows_of_votes(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    """An `id` that only numbers the votes gives way to any other column of items."""
    if _id_numbers_votes(_opened(path, columns)):
        id_last = tuple(sorted(_ITEMS, key=lambda title: title == "id"))
        columns = [replace(column, synonyms=id_last) if column.name == "item" else column for column in columns]
    return _opened(path, columns)


def _id_numbers_votes(rows: Iterable[Row]) -> bool:
    """Whether the items come from an `id` that has a rival, and that never repeats although several people voted."""
    ids, annotators = set(), set()
    for row in rows:
        if "item" not in row.header.rivals or title_key(row.header.title("item")) != "id" or row.text("item") in ids:
            return False
        ids.add(row.text("item"))
        annotators.add(row.text("annotator"))
    return len(annotators) > 1


def _requiring(columns: Iterable[Column], *names: str) -> list[Column]:
    return [replace(column, required=True) if column.name in names else column for column in columns]


def _by_row(rows: Iterable[Row], options: VoteOptions, owner: str = "") -> Iterator[Ballot]:
    notices = Notices("row")
    for row in accounted_for(rows, _OPTION):
        item, annotator, label, unread = (
            row.text("item"),
            owner or row.text("annotator"),
            row.text("label"),
            _unread(row),
        )
        if label.casefold() not in NO_VOTE and not (item and annotator):
            raise SqgError(f"{row.place}: the {'annotator' if item else 'item'} is empty. Fill it in on every row.")
        if any(unread.get(title, "").casefold() == "rejected" for title in ("AssignmentStatus", "ASSIGNMENT:status")):
            notices.add(row.place, "work that was rejected on the platform is left out")
        else:
            yield Ballot(intern(item), intern(annotator), intern(label), _group(row, len(options.by)), unread)
    notices.report()


def _by_column(path: Path, columns: Sequence[Column], annotators: Sequence[str]) -> Iterator[Ballot]:
    """Without a column of items, each row is one. Most cells may be empty, so those yield nothing."""
    theirs = [Column(f"annotator {number}", title=title) for number, title in enumerate(dict.fromkeys(annotators), 1)]
    others = [column for column in columns if column.name not in ("annotator", "label")]
    groups = sum(column.name.startswith("group") for column in others)
    for row in accounted_for(_opened(path, [*others, *theirs]), _OPTION):
        item = row.text("item") if "item" in row.header.positions else f"{row.unit} {row.number}"
        if not item:
            raise SqgError(f"{row.place}: the item is empty. Fill it in on every row.")
        group, unread = _group(row, groups), _unread(row)
        for column in theirs:
            if label := row.text(column.name):
                yield Ballot(item, row.header.title(column.name), intern(label), group, unread)


def _annotator_titles(rows: Iterable[Row]) -> list[str]:
    """The columns that draw on one set of labels. Notes, texts and the names of systems do not."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    items, has_repeats = set(), False
    for row in rows:
        key = tuple(row.cells.values())
        has_repeats |= key in items
        items.add(key)
        for title, cell in _unread(row).items():
            if cell.casefold() not in NO_VOTE and len(labels[title]) <= MAX_LABELS:
                labels[title][normalise_keyword(cell).removesuffix(".0")] += 1
    candidates = {
        title: used
        for title, used in labels.items()
        if len(used) <= MAX_LABELS and title_key(title) not in _NOT_ANNOTATORS
    }
    users = Counter(chain.from_iterable(candidates.values()))
    commonest = max(users, key=users.__getitem__, default="")
    shared = Counter(chain.from_iterable(used for used in candidates.values() if commonest in used))
    titles = [
        title
        for title, used in candidates.items()
        if 2 * sum(count for label, count in used.items() if shared[label] > (commonest in used)) >= used.total()
    ]
    is_row_per_vote = has_repeats and len(titles) == len(labels)  # with titles that we do not know
    return [] if len(titles) < 2 or is_row_per_vote else titles


def _group(row: Row, columns: int) -> str:
    return intern(" / ".join(row.text(f"group {number}") or "(empty)" for number in range(1, columns + 1)))


def _unread(row: Row) -> dict[str, str]:
    titles = row.header.passed_over
    return {titles[at]: intern(cell.strip()) for at, cell in row.all_cells.items() if at in titles}
