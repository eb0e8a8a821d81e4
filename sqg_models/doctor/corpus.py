"""Synthetic passages and parses: the shape of a corpus, without its meaning."""

import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from sqg_data.records import SPLITS, Passage, Span, Turn

NAMES = ("Ann", "Bob", "Cleo", "Dev")
QUESTION_WORDS = ("what", "did", "she", "he")

_PARSER = "sqg_synthetic_parser"
_RELATIONS = ("nsubj", "dobj", "prep", "pobj", "det", "amod")


def made_up_words(count: int) -> list[str]:
    return [f"w{rank}" for rank in range(count)]


def synthetic_passages(count: int, *, sentences: int, words: int, turns: int, vocabulary: int) -> list[Passage]:
    """Sentences of about `words` words, by Zipf's law. Each begins with a name or a pronoun."""
    chance, known = random.Random(0), made_up_words(vocabulary)
    zipf = list(accumulate(1 / rank for rank in range(1, vocabulary + 1)))

    def draw(length: int) -> list[str]:
        return chance.choices(known, cum_weights=zipf, k=length)

    def passage(number: int) -> Passage:
        subjects = [chance.choice(("She", "He") if index % 2 else NAMES) for index in range(sentences)]
        rows = [[subject, *draw(chance.randint(words // 2, words * 3 // 2))] for subject in subjects]
        texts = [" ".join(row) + "." for row in rows]
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        asked = []
        for turn_id, index in enumerate(sorted(chance.choices(range(sentences), k=turns)), 1):
            row = rows[index]
            first = chance.randrange(1, len(row))
            answer = " ".join(row[first : first + chance.randint(1, 4)])
            start = starts[index] + len(" ".join(row[:first])) + 1
            about = [chance.choice(("she", "he")), *chance.sample(row[1:], 2), *draw(chance.randint(0, 3))]
            asked.append(Turn(turn_id, f"What did {' '.join(about)}?", answer, start, start + len(answer), index))
        spans = tuple(Span(start, start + len(text)) for start, text in zip(starts[:-1], texts, strict=True))
        return Passage(f"p{number}", "synthetic", " ".join(texts), spans, tuple(asked))

    return [passage(number) for number in range(count)]


def write_corpus(folder: Path, passages: Sequence[Passage]) -> Path:
    """A dataset with `passages` in every split."""
    with write_dataset(folder, Manifest()) as writer:
        for split in SPLITS:
            for passage in passages:
                writer.add(passage, split, [keeping(passage, turn, split) for turn in passage.turns])
    return folder


def write_parser(folder: Path) -> Path:
    """A spaCy pipeline that needs no download. It loads only in a process that has imported this module."""
    pipeline = spacy.blank("xx")
    pipeline.add_pipe(_PARSER)
    pipeline.to_disk(folder)
    return folder


@Language.component(_PARSER, assigns=["token.tag", "token.dep", "doc.ents"])
def _parse(doc: Doc) -> Doc:
    """Each sentence is a binary tree under its first word."""
    words, heads, root = [token.text for token in doc], [], 0
    for position, word in enumerate(words):
        heads.append(root + max(position - root - 1, 0) // 2)
        root = position + 1 if word in ".?" else root
    return Doc(
        doc.vocab,
        words=words,
        heads=heads,
        deps=["ROOT" if head == own else _RELATIONS[own % len(_RELATIONS)] for own, head in enumerate(heads)],
        tags=["NNP" if word in NAMES else "VBD" for word in words],
        ents=["B-PERSON" if word in NAMES else "O" for word in words],
    )
