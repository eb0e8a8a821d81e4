"""Parts of speech, entities, case and dependency trees, from spaCy, for the project's own word tokens."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from sqg_data.errors import SqgError
from sqg_data.text import tokenize
from sqg_models.linguistics.result_cache import open_cache
from sqg_models.linguistics.spacy_pipelines import DEFAULT_PIPELINE, load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# As much work as an interruption can lose.
TEXTS_PER_BATCH = 256

_NEEDED = ("token.tag", "token.dep", "doc.ents")


@dataclass(frozen=True, slots=True)
class Syntax:
    """Each list has an item for each word."""

    parts_of_speech: list[str]
    """Penn Treebank tags."""
    entities: list[str]
    """As in "B-PERSON" and "I-PERSON"; "O" outside any entity."""
    cases: list[str]
    """One of lower, title and upper."""
    relations: list[str]
    """The label of the edge from the word's head."""
    heads: list[int]
    """The position of the word's head. A root is its own head."""

    def cut(self, start: int, stop: int) -> Self:
        """The syntax of these words alone. A word whose head lies outside them becomes a root."""
        if start == 0 and stop >= len(self.heads):
            return self
        part = slice(start, stop)
        heads = [head - start if start <= head < stop else own for own, head in enumerate(self.heads[part])]
        return type(self)(
            self.parts_of_speech[part], self.entities[part], self.cases[part], self.relations[part], heads
        )


def parse(texts: Sequence[str], spacy_model: str = DEFAULT_PIPELINE) -> list[Syntax]:
    """The syntax of each text's tokens, as `tokenize` splits them. A text is parsed once, and kept in the cache."""
    pipeline = load_pipeline(spacy_model)
    _require_components(pipeline, spacy_model)
    # Users' own pipelines are all called en_pipeline-0.0.0 unless renamed; their scores tell them apart.
    with open_cache("{lang}_{name}-{version}".format_map(pipeline.meta), pipeline.meta.get("performance")) as cache:
        results = cache.results(texts, lambda batch: map(_to_stored, _run(pipeline, batch)), TEXTS_PER_BATCH, "Parsing")
        known = {text: _from_stored(stored) for text, stored in results}
    return [known[text] for text in texts]


def _require_components(pipeline: "Language", name: str) -> None:
    assigned = {attribute for part in pipeline.pipe_names for attribute in pipeline.get_pipe_meta(part).assigns}
    if not assigned.issuperset(_NEEDED):
        raise SqgError(
            f"spacy_model '{name}' lacks a tagger, a parser or an entity recogniser. "
            f"Name one with all three, such as {DEFAULT_PIPELINE}."
        )


def _run(pipeline: "Language", texts: Iterable[str]) -> Iterator[Syntax]:
    for doc in pipeline.pipe((_tokenized(pipeline, text) for text in texts), disable=["lemmatizer"]):
        yield Syntax(
            parts_of_speech=[token.tag_ for token in doc],
            entities=[f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O" for token in doc],
            cases=[_case(token.text) for token in doc],
            relations=[token.dep_ for token in doc],
            heads=[token.head.i for token in doc],
        )


def _tokenized(pipeline: "Language", text: str) -> "Doc":
    from spacy.tokens import Doc  # slow to import

    tokens = tokenize(text)
    spaces = [text[token.end : token.end + 1].isspace() for token in tokens]
    return Doc(pipeline.vocab, words=[token.of(text) for token in tokens], spaces=spaces)


def _case(word: str) -> str:
    if len(word) > 1 and word.isupper():
        return "upper"
    return "title" if word[0].isupper() else "lower"


def _to_stored(syntax: Syntax) -> list[list[Any]]:
    return [syntax.parts_of_speech, syntax.entities, syntax.cases, syntax.relations, syntax.heads]


def _from_stored(stored: Sequence[list[Any]]) -> Syntax:
    """The labels are interned, since a corpus repeats a hundred of them millions of times."""
    parts_of_speech, entities, cases, relations = ([*map(sys.intern, labels)] for labels in stored[:-1])
    return Syntax(parts_of_speech, entities, cases, relations, heads=stored[-1])
