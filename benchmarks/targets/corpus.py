"""A CoQA corpus of any size, made from a small one.

Each copy of a conversation has other names, in the passage and the turns alike, and a last sentence of its own. So no
two passages are the same and the vocabulary keeps growing, while the answers are as hard to find as before.
"""

import json
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sqg_data.io.json_files import read_json
from sqg_data.sources.coqa.layout import OfficialFile

Record = dict[str, Any]

PASSAGES, TURNS = 7_700, 117_000  # CoQA's training and development sets together

_LONG_WORD = re.compile(r"\b([A-Za-z]{4,})\b")  # shorter words with a capital are often titles: Mr, Mrs
_ROWS_PER_GROUP = 1000  # as on the Hugging Face Hub


def conversations(files: Sequence[Path], count: int) -> Iterator[Record]:
    """`count` conversations from files in CoQA's official layout, with no more turns on average than CoQA has."""
    originals = [record for file in files for record in _read(file)]
    words = {word for record in originals for word in _LONG_WORD.findall(record["story"])}
    names = {word.lower() for word in words if word.istitle()} - words
    turns = 0
    for number in range(count):
        copy, index = divmod(number, len(originals))
        if index == 0:
            rename = _renamer(names, seed=copy)
        record = _varied(originals[index], number, rename)
        room = (number + 1) * TURNS // PASSAGES - turns
        del record["questions"][room:], record["answers"][room:]
        turns += len(record["questions"])
        yield record


def write(records: Iterable[Record], path: Path) -> Path:
    """Write `records`, a few at a time, in the format that the name of `path` says."""
    {".json": _write_json, ".jsonl": _write_json_lines, ".parquet": _write_parquet}[path.suffix](iter(records), path)
    return path


def _read(file: Path) -> list[Record]:
    read_json(file, OfficialFile, "CoQA's official layout")  # only to refuse any other file in one line
    return json.loads(file.read_bytes())["data"]


def _renamer(names: set[str], seed: int) -> Callable[[str], str]:
    """Names keep their length and their capitals, so offsets hold."""
    letters = "".join(random.Random(seed).sample(ascii_lowercase, len(ascii_lowercase)))
    cipher = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), letters + letters.upper())
    renamed = {form: form.translate(cipher) for name in names for form in (name, name.title(), name.upper())}

    def rename(text: str) -> str:
        pieces = _LONG_WORD.split(text)
        return "".join(map(renamed.get, pieces, pieces))

    return rename


def _varied(original: Record, number: int, rename: Callable[[str], str]) -> Record:
    story = rename(original["story"])
    questions = [question | {"input_text": rename(question["input_text"])} for question in original["questions"]]
    answers = [answer | {"input_text": rename(answer["input_text"])} for answer in original["answers"]]
    for answer in answers:
        if answer["span_start"] >= 0:
            answer["span_text"] = story[answer["span_start"] : answer["span_end"]]
    story += f" This is passage {number}."
    return original | {"id": f"passage-{number}", "story": story, "questions": questions, "answers": answers}


def _write_json(records: Iterator[Record], path: Path) -> None:
    """Without the official files' indentation, which would only slow the `json.load` that builds are timed against."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"version": "1.0", "data": [')
        file.writelines(f"{',' if index else ''}\n{json.dumps(record)}" for index, record in enumerate(records))
        file.write("\n]}\n")


def _write_json_lines(records: Iterator[Record], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def _write_parquet(records: Iterator[Record], path: Path) -> None:
    rows = map(_in_hub_layout, records)
    first = pa.Table.from_pylist(list(islice(rows, _ROWS_PER_GROUP)))
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        while group := list(islice(rows, _ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, first.schema))


def _in_hub_layout(record: Record) -> Record:
    columns = {"input_text": "input_text", "answer_start": "span_start", "answer_end": "span_end"}
    return {
        "source": record["source"],
        "story": record["story"],
        "questions": [question["input_text"] for question in record["questions"]],
        "answers": {column: [answer[key] for answer in record["answers"]] for column, key in columns.items()},
    }
