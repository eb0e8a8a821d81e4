"""Conversations as text in each `--format` but `dataset`, a piece at a time. `sqg ask --help` imports this."""

import csv
import io
import json
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import PurePath

from sqg_data.terminal import cell_text, printable
from sqg_models.asking.records import FORMAT_VERSION
from sqg_models.documents.records import AskedPassage
from sqg_models.documents.spool import spooled

SUFFIXES = {"text": ".txt", "json": ".json", "jsonl": ".jsonl", "chat": ".chat.jsonl", "csv": ".csv", "quiz": ".html"}
FORMATS = (*SUFFIXES, "dataset")

_INSTRUCTION = "Answer each question with words from this passage."


def format_for(file_name: str) -> str | None:
    """The format that an output's name implies, if any."""
    fitting = [name for name, suffix in SUFFIXES.items() if file_name.lower().endswith(suffix)]
    return max(fitting, key=lambda name: len(SUFFIXES[name]), default=None)


def render(
    format: str,
    passages: Iterable[AskedPassage],
    *,
    is_one_document: bool,
    standalone: bool = False,
    skipped: Sequence[str] = (),
) -> Iterator[str]:
    """JSON is in ASCII, which leaves no control code unescaped. Only it keeps the passages that have no turns."""
    with_turns = (each for each in passages if each.turns)
    match format:
        case "json":
            return _json(passages, skipped)
        case "jsonl":
            return (f"{json.dumps(asdict(each))}\n" for each in passages)
        case "chat":
            return (f"{json.dumps({'messages': _messages(each)})}\n" for each in with_turns)
        case "csv":
            return _csv(with_turns)
        case "quiz":
            return _quiz(with_turns, is_one_document, shows_passages=not standalone)
    return _text(with_turns, is_one_document)


def _place(passage: AskedPassage, is_one_document: bool) -> str:
    if is_one_document:
        return f"Page {passage.page}" if passage.page else ""
    return f"{passage.document}, page {passage.page}" if passage.page else passage.document


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _text(passages: Iterable[AskedPassage], is_one_document: bool) -> Iterator[str]:
    number = 0
    for place, there in groupby(passages, lambda each: _place(each, is_one_document)):
        heading = f"[{_one_line(place)}]\n" if place else ""
        for passage in there:
            yield ("\n" if number else "") + heading
            heading = ""
            for turn in passage.turns:
                number += 1
                yield f"Q{number}: {_one_line(turn.question)}\nA{number}: {_one_line(turn.answer)}\n"


def _json(passages: Iterable[AskedPassage], skipped: Sequence[str]) -> Iterator[str]:
    frame = json.dumps({"format_version": FORMAT_VERSION, "skipped": list(skipped), "passages": [None]}, indent=2)
    opening, _, closing = frame.rpartition("\n    null")
    yield opening
    for index, passage in enumerate(passages):
        yield (",\n" if index else "\n") + textwrap.indent(json.dumps(asdict(passage), indent=2), "    ")
    yield f"{closing}\n"


def _messages(passage: AskedPassage) -> list[dict[str, str]]:
    said = [("system", f"{_INSTRUCTION}\n\n{passage.passage}")]
    for turn in passage.turns:
        said += [("user", turn.question), ("assistant", turn.answer)]
    return [{"role": role, "content": content} for role, content in said]


def _csv(passages: Iterable[AskedPassage]) -> Iterator[str]:
    yield _row("question", "answer", "document", "page", "passage", "start", "end")
    for each in passages:
        for turn in each.turns:
            yield _row(turn.question, turn.answer, each.document, each.page, each.passage, turn.start, turn.end)


def _row(*cells: str | int | None) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cell_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def _quiz(passages: Iterable[AskedPassage], is_one_document: bool, shows_passages: bool) -> Iterator[str]:
    from sqg_data.pages import stream_page

    with spooled(passages) as stored:  # the answer key is a second pass
        first = next(iter(stored), None)
        yield from stream_page(
            "sqg_models.documents",
            "quiz.html",
            subject=PurePath(first.document).name if first and is_one_document else "",
            passages=stored,
            place=lambda passage: _place(passage, is_one_document),
            shows_passages=shows_passages,
        )
