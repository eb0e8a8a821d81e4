"""MS MARCO's queries, each with the sentence that holds its answer (Fei et al. 2021, section 3.1.2)."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Unpack

from pydantic import field_validator

from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, build_dataset
from sqg_data.building.reading import Source
from sqg_data.errors import SqgError, TooLargeError
from sqg_data.file_kinds import Kind
from sqg_data.io.record_files import read_records
from sqg_data.io.validation import Record, validate
from sqg_data.records import Conversation, SourceTurn, Span, derived_id
from sqg_data.relabel import keep_given_spans
from sqg_data.sources.shared.sentence_level import answer_sentence, sentence_around, shared_words
from sqg_data.text import is_yes_or_no, tokenize

_ORIGIN = """\
Built from the files listed under Inputs, and bound by their licences. Where they are MS MARCO (Nguyen et al. 2016), \
the questions are Bing queries, the passages are from web pages, its editors wrote the answers, and Microsoft's terms \
allow non-commercial research only. Each passage here is the sentence that holds a query's answer, after Fei et al. \
(2021)."""

EXPECTED = "MS MARCO's official or Hugging Face layout: records with query, passages and answers"

_SOURCE = "web"
_NO_ANSWER = "No Answer Present."


class MarcoPassage(Record):
    """A search result. It is selected if the answer was written from it."""

    passage_text: str
    is_selected: bool = False

    @field_validator("is_selected", mode="before")
    @classmethod
    def _unless_withheld(cls, mark: object) -> object:
        """Hugging Face's copy has -1 where the selection is not published."""
        return False if mark in (-1, None) else mark


class MarcoQuery(Record):
    """A query of MS MARCO's question answering set. `passages` may also be an object of parallel lists."""

    query_id: str | None = None
    query: str
    passages: list[MarcoPassage]
    answers: list[str]

    @field_validator("passages", mode="before")
    @classmethod
    def _from_parallel_lists(cls, passages: object) -> object:
        if not (isinstance(passages, dict) and all(isinstance(column, list) for column in passages.values())):
            return passages
        if len(set(map(len, passages.values()))) > 1:
            raise ValueError("its lists differ in length, but they must pair up")
        return [dict(zip(passages, row, strict=True)) for row in zip(*passages.values(), strict=True)]

    def texts(self) -> list[str]:
        """The selected passages, or all if none is selected. In the others, a short answer may occur by chance."""
        filled = [passage for passage in self.passages if passage.passage_text.strip()]
        return [passage.passage_text for passage in [each for each in filled if each.is_selected] or filled]


def build_from_marco(
    files: Paths = (), *, test: Paths = (), output: str | Path = "sqg-dataset", **options: Unpack[BuildOptions]
) -> BuildReport:
    """Build a dataset from MS MARCO. Each query's passage is the sentence that holds its answer.

    Args:
        files: A path or several, in the official or Hugging Face layout, to divide into train and validation.
        test: A path or several, for the test split.
        output: The dataset's folder.
        **options: As for `build_from_coqa`.

    Returns:
        The dataset, its statistics, and what was left out.

    Example:
        >>> sqg_data.build_from_marco("train_v2.1.json", test="dev_v2.1.json")  # doctest: +SKIP
    """
    source = Source("marco", read_marco, keep_given_spans, _ORIGIN, kind=Kind.MARCO)
    return build_dataset(source, files, test, output, **options)


def read_marco(path: Path) -> Iterator[Conversation]:
    for place, value in _records(path):
        for row_place, row in _rows(place, value):
            query = validate(row, MarcoQuery, row_place, EXPECTED)
            if not query.texts():
                raise SqgError(f"{row_place}: the query has no passage. Give it one, or remove the record.")
            text, turn = _best_turn(query)
            whole = Conversation(query.query_id or derived_id(query.query), _SOURCE, text, (turn,))
            yield answer_sentence(whole, turn, whole.id)


def _records(path: Path) -> Iterator[tuple[str, object]]:
    try:
        yield from read_records(path, EXPECTED)
    except TooLargeError as error:
        raise SqgError(
            f"{error} The training file of v2.1 is one document of 3.5 GB. In its place, name the Parquet files of "
            "Hugging Face's microsoft/ms_marco, which are streamed."
        ) from error


def _rows(place: str, value: Any) -> Iterator[tuple[str, object]]:
    """The record itself, or the rows of version 2.1, which is one object of columns keyed by row."""
    if not (isinstance(value, dict) and isinstance(value.get("query"), dict)):
        yield place, value
        return
    columns = {name: column for name, column in value.items() if isinstance(column, dict)}
    for key in columns["query"]:
        yield f"{place}, query {key!r}", {name: column[key] for name, column in columns.items() if key in column}


def _best_turn(query: MarcoQuery) -> tuple[str, SourceTurn]:
    """The first answer found, in the sentence that overlaps the query most. If none is, a turn with no evidence."""
    question, texts = query.query.strip(), query.texts()
    answers = [answer for answer in map(str.strip, query.answers) if answer and answer != _NO_ANSWER]
    overlap = cache(lambda text, sentence: shared_words(sentence.of(text), question))  # matches may share one
    for answer in answers:
        if not is_yes_or_no(answer) and (found := [(text, span) for text in texts for span in _matches(text, answer)]):
            text, span = max(found, key=lambda match: overlap(match[0], sentence_around(*match)))
            return text, SourceTurn(1, question, answer, span)
    return texts[0], SourceTurn(1, question, answers[0] if answers else "")


def _matches(text: str, answer: str) -> list[Span]:
    """Whole tokens must match, so "5" is not in "3.5". Case, spacing and the answer's full stop are ignored."""
    wanted = [token.of(answer).casefold() for token in tokenize(answer)]
    if len(wanted) > 1 and wanted[-1] == ".":
        wanted.pop()
    tokens = tokenize(text)
    words = [token.of(text).casefold() for token in tokens]
    starts = (start for start in range(len(words)) if words[start : start + len(wanted)] == wanted)
    return [Span(tokens[start].start, tokens[start + len(wanted) - 1].end) for start in starts]
