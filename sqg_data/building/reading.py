"""Reading a build's files in the order that deduplication needs, with the checks that every source shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import JsonValue

from sqg_data.building.worker import Decide
from sqg_data.errors import SqgError
from sqg_data.file_kinds import Kind, naming_right_command
from sqg_data.notices import Notices
from sqg_data.records import SPLITS, Conversation


@dataclass(frozen=True)
class Source:
    """A source format: how to `read` a file and `decide` its turns, and the card's paragraph on its `origin`.

    The manifest records `settings`, and a checksum of the `files_read` for each named file. A file of another `kind`
    is told its own command. A file that `may_name_splits` is read before the others, and held in memory.
    """

    name: str
    read: Callable[[Path], Iterable[Conversation]]
    decide: Decide
    origin: str
    settings: Mapping[str, JsonValue] = field(default_factory=dict)
    files_read: Callable[[Path], Sequence[Path]] = field(default=lambda path: [path])
    kind: Kind | None = None
    may_name_splits: Callable[[Path], bool] = field(default=lambda path: False)


def read_files(source: Source, files: Sequence[Path]) -> Iterator[Conversation]:
    for path in files:
        yield from _read_file(source, path)


def read_held_out_first(source: Source, files: Sequence[Path]) -> Iterator[Conversation]:
    """The conversations that name their split, from test to train, and then the others in their files' order."""
    tables = {path: list(_read_file(source, path)) for path in files if source.may_name_splits(path)}
    for split in reversed(SPLITS):
        yield from (each for conversations in tables.values() for each in conversations if each.split == split)
    for path in files:
        yield from (each for each in tables.pop(path, None) or _read_file(source, path) if each.split is None)


def _read_file(source: Source, path: Path) -> Iterator[Conversation]:
    notices, number = Notices("turn"), 0
    with naming_right_command(path, source.kind):
        for number, conversation in enumerate(source.read(path), 1):
            for turn in conversation.turns:
                if not turn.question.strip():
                    place = f"{path}, passage {number} ({conversation.id}), turn {turn.turn_id}"
                    notices.add(place, "the question is empty, so the turn is left out", "Write its question.")
                    conversation = replace(conversation, turns=tuple(t for t in conversation.turns if t is not turn))
            yield conversation
    if not number:
        raise SqgError(f"{path} holds no passages. Check that it is the right file.")
    notices.report()
