"""Matching a table's titles to the columns that a reader wants: one way for turns, votes, predictions and sheets."""

import re
import reprlib
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from sqg_data.errors import LayoutError, SqgError
from sqg_data.notices import listed, quoted

MAX_COLUMNS = 2**14  # Excel's own limit

_MISSING_VALUES = {"", "na", "n/a", "#n/a", "nan", "none", "null"}
# A column with gaps comes out of pandas as 3.0. A longer fraction, as in 1.000, may be a thousand.
_WHOLE_NUMBER = re.compile(r"(?P<digits>[-+]?\d{1,18})(?:[.,]0{1,2})?")


@dataclass(frozen=True, slots=True)
class Column:
    """A wanted column. Titles match whatever their case and punctuation, and one that ends in `*` is a prefix.

    Of several titles, the earliest here wins. `name` comes first, unless `synonyms` give it another place.
    A `title` is the user's choice, and then no other will do.
    """

    name: str
    synonyms: tuple[str, ...] = ()
    required: bool = True
    title: str | None = None

    @property
    def known_titles(self) -> tuple[str, ...]:
        if self.title is not None:
            return (self.title,)
        return self.synonyms if self.name in self.synonyms else (self.name, *self.synonyms)


@dataclass(frozen=True)
class Header:
    """A table's titles, the position of each wanted column, and those of the unread `rivals` that it also fits."""

    path: Path
    titles: Sequence[str]
    positions: Mapping[str, int]
    rivals: Mapping[str, Sequence[int]]

    def title(self, column: str) -> str:
        return self.titles[self.positions[column]]

    @cached_property
    def passed_over(self) -> dict[int, str]:
        """The titles that are not read, by position."""
        read = set(self.positions.values())
        return {position: title for position, title in enumerate(self.titles) if title and position not in read}

    def doubts(self, option: str) -> Iterator[str]:
        """A message for each column that had rivals. `option` is how the user names one."""
        for column, positions in self.rivals.items():
            titles = [self.titles[position] for position in positions]
            yield (
                f"{self.path}: the {column} is read from {quoted(self.title(column))}, and {quoted(*titles)} "
                f"passed over. If that is wrong, use {option} {shlex.quote(f'{column}={titles[0]}')}."
            )

    def summary(self) -> str:
        read = listed(f"{column} from {quoted(self.title(column))}" for column in self.positions)
        unread = f" Passed over: {quoted(*self.passed_over.values())}." if self.passed_over else ""
        return f"Read {self.path}: {read}.{unread}"


@dataclass(frozen=True, slots=True)
class Row:
    """A row, numbered as a spreadsheet or an editor shows it.

    `cells` holds the wanted columns that it has, unchanged, and `all_cells` every cell, by position.
    """

    header: Header
    number: int
    cells: Mapping[str, str]
    all_cells: Mapping[int, str]
    unit: str = "row"

    @property
    def path(self) -> Path:
        return self.header.path

    @property
    def place(self) -> str:
        return f"{self.path}, {self.unit} {self.number}"

    def text(self, column: str) -> str:
        """The cell without white space at its edges; empty if the table lacks the column."""
        return self.cells.get(column, "").strip()

    def integer(self, column: str) -> int | None:
        """The cell as a whole number, or None if it is empty or says that the number is missing."""
        text = self.text(column)
        if text.casefold() in _MISSING_VALUES:
            return None
        if not (match := _WHOLE_NUMBER.fullmatch(text)):
            raise SqgError(
                f"{self.place}: {self.header.title(column)} is {reprlib.repr(text)}. "
                "Write a whole number, in digits alone."
            )
        return int(match["digits"])


def with_titles(columns: Sequence[Column], titles: Mapping[str, str]) -> list[Column]:
    """`columns` with the user's `titles`, by role. An empty title means that an optional column is not read."""
    by_name = {column.name: column for column in columns}
    names = {title_key(title): column.name for column in columns for title in (column.name, *column.synonyms)}
    for role, title in titles.items():
        if (name := names.get(title_key(role))) not in by_name:
            raise SqgError(f"--column has no role {quoted(role)}. Choose from {', '.join(by_name)}.")
        if title.strip():
            by_name[name] = replace(by_name[name], title=title.strip(), required=True)
        elif by_name.pop(name).required:
            raise SqgError(f"--column {role}= names no column. Give its title after the sign.")
    return list(by_name.values())


def match_header(path: Path, place: str, titles: Sequence[str], columns: Sequence[Column]) -> Header:
    titles = [title.strip() for title in titles]
    candidates = _candidates(titles, columns)
    for name, (best, *_) in candidates.items():
        if len(best) > 1:
            first, second = (titles[position] for position in best[:2])
            if title_key(first) == title_key(second):
                raise SqgError(f"{place}: several columns are titled {first!r}. Keep one.")
            choices = quoted(*(titles[position] for position in best))
            raise SqgError(f"{place}: the {name} could be any of {choices}. Choose with --column {name}=TITLE.")
    positions = {column.name: candidates[column.name][0][0] for column in columns if column.name in candidates}
    rivals = {name: sorted(set().union(*groups) - set(positions.values())) for name, groups in candidates.items()}
    return Header(path, titles, positions, {name: others for name, others in rivals.items() if others})


def missing_columns(titles: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    found = _candidates(titles, columns)
    return [column for column in columns if column.required and column.name not in found]


def no_header(path: Path, tried: Sequence[Sequence[str]], columns: Sequence[Column], option: str | None) -> SqgError:
    """The error for a table in which none of the rows `tried` names every required column."""
    expected = f"Expected a table with the columns {', '.join(column.name for column in columns if column.required)}."
    filled = [named for titles in tried if (named := [title.strip() for title in titles if title.strip()])]
    if not filled:
        return SqgError(f"{path} is empty. {expected}")
    # Titles are short, so of equally good rows, the one with the shortest cells is the likeliest header.
    closest = min(filled, key=lambda row: (len(missing_columns(row, columns)), len(row) < 2, _is_prose(row)))
    column = missing_columns(closest, columns)[0]
    wanted, *others = column.known_titles
    synonyms = f" (or {', '.join(others)})" if others else ""
    remedy = f" To name the column, use {option} {column.name}=TITLE." if option else ""
    return LayoutError(
        f"{path}: no column is titled {quoted(wanted)}{synonyms}; the likeliest header is [{quoted(*closest)}]. "
        f"{expected}{remedy}"
    )


def require_few_columns(place: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise SqgError(f"{place}: more than the limit of {MAX_COLUMNS:,} columns. Give each record a row of its own.")


def title_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title).casefold()


def _is_prose(cells: Sequence[str]) -> bool:
    return any(len(cell.split(maxsplit=5)) > 5 for cell in cells)


def _candidates(titles: Sequence[str], columns: Sequence[Column]) -> dict[str, list[list[int]]]:
    """For each column that is found, the positions of each of its titles, best first. The user's choices go first."""
    by_title, by_key = defaultdict(list), defaultdict(list)
    for position, title in enumerate(titles):
        by_title[title.strip()].append(position)
        by_key[title_key(title)].append(position)

    def positions_of(known: str, is_chosen: bool) -> list[int]:
        if is_chosen:
            return by_title.get(known) or by_key.get(title_key(known) or known, [])
        if known.endswith("*"):
            return [position for position, title in enumerate(titles) if title.lower().startswith(known[:-1].lower())]
        return by_key.get(title_key(known), [])

    chosen = {column.name: positions_of(column.title, True) for column in columns if column.title is not None}
    taken = set().union(*chosen.values())
    found = {name: [positions] for name, positions in chosen.items() if positions}
    for column in columns:
        if column.title is None:
            free = ([at for at in positions_of(known, False) if at not in taken] for known in column.known_titles)
            if groups := list(filter(None, free)):
                found[column.name] = groups
    return found
