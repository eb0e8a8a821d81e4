"""A batch's syntax as tensors. The labels are those of spaCy's English pipelines; any other has the id 0."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from torch import Tensor

from sqg_models.inputs.batches import pad
from sqg_models.inputs.words import Excerpt
from sqg_models.linguistics.spacy_pipelines import DEFAULT_PIPELINE
from sqg_models.linguistics.syntax import Syntax, parse


class Labels:
    """Stored runs depend on the order of each set."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.ids = {label: index for index, label in enumerate(labels, 1)}

    def __len__(self) -> int:
        return len(self.ids) + 1

    def encode(self, rows: Iterable[Iterable[str]]) -> Tensor:
        return pad([[self.ids.get(label, 0) for label in row] for row in rows])


_PARTS_OF_SPEECH = """
    $ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT POS PRP PRP$
    RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``
"""
_ENTITY_TYPES = """
    CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT QUANTITY TIME WORK_OF_ART
"""
_RELATIONS = """
    acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj csubjpass dative dep det
    dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod oprd parataxis pcomp pobj poss preconj predet
    prep prt punct quantmod relcl xcomp
"""
NEXT_TREE = "next tree"

PARTS_OF_SPEECH = Labels(_PARTS_OF_SPEECH.split())
ENTITIES = Labels(["O", *(f"{place}-{kind}" for kind in _ENTITY_TYPES.split() for place in "BI")])
CASES = Labels(["lower", "title", "upper"])
RELATIONS = Labels([NEXT_TREE, *_RELATIONS.split()])


class Tags(NamedTuple):
    parts_of_speech: Tensor  # (B, S)
    entities: Tensor  # (B, S)
    cases: Tensor  # (B, S)

    @classmethod
    def of(cls, parses: Sequence[Syntax]) -> Self:
        return cls(
            PARTS_OF_SPEECH.encode(parse.parts_of_speech for parse in parses),
            ENTITIES.encode(parse.entities for parse in parses),
            CASES.encode(parse.cases for parse in parses),
        )


class Trees(NamedTuple):
    """Dependency trees, a row for each excerpt, so that they can follow the rows of a search."""

    heads: Tensor  # (B, S) a root is its own head
    relations: Tensor  # (B, S)
    opens_tree: Tensor  # (B, S) True where the word before is in another tree, as at the start of a second sentence

    @classmethod
    def of(cls, parses: Sequence[Syntax]) -> Self:
        roots = [[_root(parse.heads, word) for word in range(len(parse.heads))] for parse in parses]
        return cls(
            pad([parse.heads for parse in parses]),
            RELATIONS.encode(parse.relations for parse in parses),
            pad([[False, *(before != own for before, own in pairwise(row))] for row in roots]).bool(),
        )


def _root(heads: Sequence[int], word: int) -> int:
    while heads[word] != word:
        word = heads[word]
    return word


def parse_excerpts(excerpts: Sequence[Excerpt], spacy_model: str = DEFAULT_PIPELINE) -> list[Syntax]:
    """The syntax of each excerpt's words. Its sentences are parsed whole, even if the excerpt cuts them down."""
    parsed = parse([excerpt.text for excerpt in excerpts], spacy_model)
    return [syntax.cut(e.start, e.start + len(e.words)) for e, syntax in zip(excerpts, parsed, strict=True)]
