"""Conversations from any file that `build-from-coqa` takes. The layout is detected from the content, then the name."""

from collections.abc import Iterator
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.record_files import holds_records, read_records
from sqg_data.io.validation import validate
from sqg_data.records import Conversation
from sqg_data.sources.coqa.layout import HubConversation, OfficialConversation
from sqg_data.sources.export_lines import read_passage_line
from sqg_data.sources.shared.evidence import EvidenceLocator
from sqg_data.sources.table.reader import read_turn_table

EXPECTED = "CoQA's official or Hugging Face layout: records with story, questions and answers"


def read_coqa(path: Path) -> Iterator[Conversation]:
    """Read a file's conversations as they stand, without relabeling them.

    Args:
        path: CoQA in its official or Hugging Face layout, a table with a row per turn, or an export.

    Returns:
        The conversations, lazily and in the file's order.

    Example:
        >>> next(sqg_data.read_coqa(sqg_data.export("sqg-dataset", splits="test"))).turns[0].answer
        'a wallet'
    """
    conversation = None
    for conversation in (_read_records if holds_records(path) else read_turn_table)(path):
        yield conversation
    if conversation is None:
        raise SqgError(f"{path} holds no conversations. Check that it is the right file.")


def _read_records(path: Path) -> Iterator[Conversation]:
    locator = EvidenceLocator()
    for place, value in read_records(path, EXPECTED):
        conversation = _conversation(value, locator, place)
        if not conversation.passage.strip():
            raise SqgError(f"{place}: the story is empty. Give its text, or remove the record.")
        yield conversation
    locator.report()


def _conversation(value: object, locator: EvidenceLocator, place: str) -> Conversation:
    if isinstance(value, dict) and value.keys() >= {"passage", "turns"}:
        return read_passage_line(value, locator, place)
    if isinstance(value, dict) and isinstance(value.get("answers"), dict):
        return validate(value, HubConversation, place, EXPECTED).to_conversation(locator, place)
    return validate(value, OfficialConversation, place, EXPECTED).to_conversation(locator, place)
