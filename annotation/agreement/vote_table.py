"""Votes from a user's files, as one long table of `item`, `annotator`, `label` and `group`.

Whatever is left out, merged or replaced on the way gets a warning.
"""

import re
import shlex
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from annotation.agreement.vote_layouts import MAX_LABELS, NO_VOTE, Ballot, VoteOptions, read_ballots
from annotation.core.keywords import VOTE_WORDS, normalise_keyword
from sqg_data.errors import SqgError
from sqg_data.file_kinds import Kind, naming_right_command
from sqg_data.io.files import within_memory
from sqg_data.notices import listed, quoted, warn
from sqg_data.terminal import counted

VOTE_LABELS = {1: "keep", 0: "delete"}
MAX_GROUPS = 200

_MAX_COLUMNS_COMPARED = 100
_SEAT = ["group", "item", "annotator"]
_LIKE_NO_VOTE = {"none", "nil", "-", "--", "–", "—", "?", ".", "skip", "skipped", "missing", "blank", "<na>", "-99"}
_WHOLE_AS_FLOAT = re.compile(r"^(-?\d+)[.,]0{1,2}$")  # a column with gaps comes out of pandas as 1.0


def read_votes(paths: Sequence[Path], options: VoteOptions) -> pd.DataFrame:
    """The files' votes, in their order. The case of a label does not matter."""
    are_names_distinct = len({path.stem for path in paths}) == len(paths)
    ballots: list[Ballot] = []
    for path in paths:
        owner = None if len(paths) == 1 else path.stem if are_names_distinct else str(path)
        with naming_right_command(path, Kind.VOTES), within_memory(path):
            ballots += _cast(path, read_ballots(path, options, owner), options.no_vote)
    origin = listed(map(str, paths), 3)
    with within_memory(paths[-1]):
        votes = pd.DataFrame(ballots, columns=list(Ballot._fields), dtype=object)
        for column in ("item", "annotator"):
            votes[column] = _with_one_spelling(origin, votes, column)
        labels = set(votes["label"])
        if labels <= VOTE_WORDS.keys() and labels & set(VOTE_LABELS.values()):
            votes["label"] = votes["label"].map(VOTE_WORDS).astype(int).map(VOTE_LABELS)
        return _checked(origin, votes)


def votes_in_frame(frame: pd.DataFrame, options: VoteOptions) -> pd.DataFrame:
    """A data frame's votes. Its titles and values are taken as they are."""
    titles = {role: options.columns.get(role, role) for role in ("item", "annotator", "label")}
    if options.annotators:
        others = [title for title in frame if title not in options.annotators]
        frame = frame.melt(others, var_name=titles["annotator"], value_name=titles["label"])
    if missing := [title for title in (*titles.values(), *options.by) if title not in frame]:
        raise SqgError(f"The votes have no column {missing[0]!r}. Give item, annotator and label.")
    frame = frame[~frame[titles["label"]].isin(options.no_vote)].dropna(subset=list(titles.values()))
    unread = frame.drop(columns=[*titles.values(), *options.by]).astype(str).rename(columns=str)
    votes = pd.DataFrame({role: frame[title].to_numpy() for role, title in titles.items()})
    votes["group"] = [" / ".join(map(str, values)) for values in frame[list(options.by)].to_numpy()]
    votes["unread"] = pd.Series(unread.to_dict("records") or [{}] * len(votes), dtype=object)
    return _checked("The votes", votes)


@cache
def as_label(typed: str) -> str:
    return _WHOLE_AS_FLOAT.sub(r"\1", normalise_keyword(typed))


def _cast(path: Path, ballots: Iterable[Ballot], no_vote: Sequence[str]) -> list[Ballot]:
    """The ballots that hold a vote, with their labels in one form."""
    markers = NO_VOTE | set(map(as_label, no_vote))
    votes, blanks, labels = [], Counter[str](), Counter[str]()
    for ballot in ballots:
        if (label := as_label(ballot.label)) in markers:
            blanks[ballot.label] += 1
            continue
        labels[label] += 1
        if len(labels) > MAX_LABELS:
            raise SqgError(
                f"{path} has more than {MAX_LABELS} different labels, such as {quoted(ballot.label)}. Agreement needs "
                "categories or a scale: name their column with --column label=TITLE."
            )
        votes.append(ballot._replace(label=label))
    if not votes:
        raise SqgError(f"{path} holds no votes. Give a row for each vote, with its item, annotator and label.")
    if blanks:
        kinds = listed(f"{count:,} × {quoted(cell) if cell else 'empty'}" for cell, count in blanks.most_common())
        warn(f"{path}: taken as no vote: {kinds}.")
    for label in sorted(labels.keys() & _LIKE_NO_VOTE):
        typed = label.capitalize() if label == "none" else label
        warn(
            f"{path}: {quoted(typed)} is counted as a label ({counted(labels[label], 'vote')}), but looks like a "
            f"missing vote. If it is one, use --no-vote={shlex.quote(typed)}."
        )
    return votes


def _with_one_spelling(origin: str, votes: pd.DataFrame, column: str) -> "pd.Series[str]":
    """`1.0` is `1`, and `R1` is `r1`, unless both spellings meet in the same votes, which shows that they differ."""
    plain = votes[column].map({name: unicodedata.normalize("NFKC", name) for name in set(votes[column])})
    spellings = defaultdict(list)
    for name in plain.unique():
        spellings[_WHOLE_AS_FLOAT.sub(r"\1", " ".join(name.casefold().split()))].append(name)
    if not (alike := [names for names in spellings.values() if len(names) > 1]):
        return plain
    first_spelling = {name: names[0] for names in alike for name in names}
    seats = votes[_SEAT].assign(**{column: plain}).drop_duplicates()
    seats[column] = seats[column].map(lambda name: first_spelling.get(name, name))
    differ = set(seats[column][seats.duplicated()])
    for outcome, is_apart in {"taken as one": False, "kept apart, since their votes meet": True}.items():
        if found := [" and ".join(map(quoted, names)) for names in alike if (names[0] in differ) == is_apart]:
            warn(f"{origin}: {column}s that differ only in spelling are {outcome}: {listed(found, 3)}.")
    merged = {name: first for name, first in first_spelling.items() if first not in differ}
    return plain.map(lambda name: merged.get(name, name))


def _checked(origin: str, votes: pd.DataFrame) -> pd.DataFrame:
    if (groups := votes["group"].nunique()) > MAX_GROUPS:
        raise SqgError(f"{origin}: --by makes {groups:,} groups, and the limit is {MAX_GROUPS}. Name another column.")
    if replaced := int(votes.duplicated(_SEAT).sum()):
        repeats = votes[votes.duplicated(_SEAT, keep=False)]
        warn(
            f"{origin}: {replaced:,} of {counted(len(votes), 'vote')} are replaced by a later one of the same "
            f"annotator on the same item.{_how_they_differ(repeats[_SEAT], repeats['unread'].tolist())}"
        )
    return votes.drop(columns="unread")


def _how_they_differ(seats: pd.DataFrame, unread: Sequence[Mapping[str, str]]) -> str:
    """The unread columns that tell repeats apart. An aspect has few values and a row's id many, so it comes first."""
    ranks = {}
    for title in islice(dict.fromkeys(chain.from_iterable(unread)), _MAX_COLUMNS_COMPARED):
        cells = [row.get(title, "") for row in unread]
        if (left := seats.assign(cell=cells).duplicated().sum()) < seats.duplicated().sum():
            ranks[title] = (len(set(cells)) > len(cells) / 2, left, len(set(cells)))
    if not (titles := sorted(ranks, key=ranks.__getitem__)):
        return ""
    return f" They differ by {quoted(*titles)}. To measure each apart, use --by {shlex.quote(titles[0])}."
