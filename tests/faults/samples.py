"""A small sound file of each kind that users hand in."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl import Workbook

STORY = "Mira keeps bees. The hives stand behind a barn."
QUESTION = "What does Mira keep?"
_ANSWER = {"text": "bees", "answer_start": 11}

COQA = {
    "id": "bees",
    "source": "test",
    "story": STORY,
    "questions": [{"turn_id": 1, "input_text": QUESTION}],
    "answers": [{"turn_id": 1, "input_text": "bees", "span_start": 0, "span_end": 15, "span_text": STORY[:15]}],
}
COQA_ROW = {
    "story": STORY,
    "questions": [QUESTION],
    "answers": {"input_text": ["bees"], "answer_start": [0], "answer_end": [15]},
}
EXPORT_LINE = {
    "format_version": 1,
    "id": "bees",
    "source": "test",
    "passage": STORY,
    "sentences": [{"start": 0, "end": 16}, {"start": 17, "end": 47}],
    "turns": [{"turn_id": 1, "question": QUESTION, "answer": "bees", "start": 11, "end": 15, "sentence": 0}],
}
SQUAD = {"title": "Bees", "paragraphs": [{"context": STORY, "qas": [{"question": QUESTION, "answers": [_ANSWER]}]}]}
SQUAD_ROW = {"context": STORY, "question": QUESTION, "answers": {"text": ["bees"], "answer_start": [11]}}
_QUAC_TURN = {"question": QUESTION, "answers": [_ANSWER], "orig_answer": _ANSWER, "yesno": "x"}
QUAC = {"title": "Bees", "paragraphs": [{"context": f"{STORY} CANNOTANSWER", "qas": [_QUAC_TURN]}]}
MARCO = {"query_id": 1, "query": QUESTION, "passages": [{"passage_text": STORY, "is_selected": 1}], "answers": ["bees"]}
MARCO_ROW = MARCO | {"passages": {"passage_text": [STORY], "is_selected": [1]}}
MARCO_COLUMNS = {name: {"0": value} for name, value in MARCO.items()}

TURNS = [("passage", "question", "answer", "turn_id"), (STORY, QUESTION, "bees", 1)]
TURN = dict(zip(*TURNS, strict=True))
VOTES = [("item", "annotator", "label"), *((item, name, "keep") for item in (1, 2) for name in ("a1", "a2"))]
GOLD = [("passage", "question", "answer", "vote", "span"), (STORY, QUESTION, "bees", "keep", "bees")]
HOURS = [("annotator", "day", "hours"), ("a1", "2024-03-04", "7:30")]
ZHOU = {".source.txt": b"mira keeps bees .\n", ".target.txt": b"what does mira keep ?\n", ".bio": b"O O B O\n"}
GLOVE = b"mira 0.1 0.2 0.3\nbees 0.4 0.5 0.6\n"


def as_json(value):
    return json.dumps(value).encode()


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(rows):
    workbook, stream = Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(stream)
    return stream.getvalue()


def as_parquet(table, **options):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(table) if isinstance(table, list) else table, stream, **options)
    return stream.getvalue()
