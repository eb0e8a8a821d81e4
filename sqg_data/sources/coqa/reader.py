"""Conversations from any file that `build-from-coqa` takes. The content tells the layout, and failing that the name."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import PARQUET_MAGIC, ZIP_MAGIC, first_bytes, format_suffix
from sqg_data.io.record_files import read_records
from sqg_data.io.validation import validate
from sqg_data.records import Conversation
from sqg_data.sources.coqa.hub import HubConversation
from sqg_data.sources.coqa.official import OfficialConversation
from sqg_data.sources.export_lines import read_passage_line
from sqg_data.sources.shared.evidence import EvidenceLocator
from sqg_data.sources.turn_table import read_turn_table

EXPECTED = "CoQA's official or Hugging Face layout: records with story, questions and answers"

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES = {".csv", ".tsv"}


def read_coqa(path: Path) -> Iterator[Conversation]:
    """The conversations of a CoQA file or of a table of turns, in the file's order."""
    locator = EvidenceLocator()
    is_empty = True
    for conversation in _read_any_layout(path, locator):
        is_empty = False
        yield conversation
    if is_empty:
        raise SqgError(f"{path} holds no conversations. Check that it is the right file.")
    locator.report()


def _read_any_layout(path: Path, locator: EvidenceLocator) -> Iterator[Conversation]:
    if _holds_records(path):
        return _from_records(read_records(path, EXPECTED), locator)
    return read_turn_table(path, locator)


def _holds_records(path: Path) -> bool:
    head, suffix = first_bytes(path), format_suffix(path)
    if head.startswith(PARQUET_MAGIC) or suffix == ".parquet":
        return True
    if head.startswith(ZIP_MAGIC) or suffix in _TABLE_SUFFIXES:
        return False
    return suffix in _JSON_SUFFIXES or head.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))


def _from_records(records: Iterable[tuple[str, object]], locator: EvidenceLocator) -> Iterator[Conversation]:
    for place, value in records:
        conversation = _conversation(value, locator, place)
        if not conversation.passage.strip():
            raise SqgError(f"{place}: the story is empty. Give its text, or remove the record.")
        yield conversation


def _conversation(value: object, locator: EvidenceLocator, place: str) -> Conversation:
    if isinstance(value, dict) and value.keys() >= {"passage", "turns"}:
        return read_passage_line(value, locator, place)
    if isinstance(value, dict) and isinstance(value.get("answers"), dict):
        return validate(value, HubConversation, place, EXPECTED).to_conversation(locator, place)
    return validate(value, OfficialConversation, place, EXPECTED).to_conversation(locator, place)
