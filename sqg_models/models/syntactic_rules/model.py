"""Rules write a question for each likely interrogative, and a QA model chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor, nn

from sqg_data.records import Passage
from sqg_models.inputs.detokenize import Detokenizer
from sqg_models.inputs.syntax_features import ENTITIES, PARTS_OF_SPEECH, RELATIONS, parse_excerpts
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import Excerpt, excerpt, question_words
from sqg_models.linguistics.qa_reader import DEFAULT_READER, Reader
from sqg_models.linguistics.spacy_pipelines import DEFAULT_PIPELINE, base_form
from sqg_models.linguistics.trees import Tree
from sqg_models.models.bases.generator import Presets, QuestionGenerator, Settings
from sqg_models.models.syntactic_rules.transformation import INTERROGATIVES, transform

MAX_SOURCE_WORDS = 120
NO_INTERROGATIVE = -1
PREPOSITIONS = ("at", "because", "by", "during", "for", "from", "in", "near", "of", "on", "since", "to", "with")
_FEATURE_SIZES = (len(ENTITIES), len(PARTS_OF_SPEECH), len(RELATIONS), len(PREPOSITIONS) + 1)


class SyntacticRulesSettings(Settings):
    spacy_model: str = DEFAULT_PIPELINE
    """The spaCy pipeline that tags and parses, by name or folder."""
    candidates: int = Field(default=3, ge=1, le=len(INTERROGATIVES))
    """Interrogatives to try for each answer. With 1, the likeliest is taken and no QA model is loaded."""
    qa_model: str = DEFAULT_READER
    """The extractive QA model that ranks the candidates: a Hugging Face name or a folder."""

    generation_only: ClassVar[tuple[str, ...]] = ("candidates", "qa_model")


@dataclass(frozen=True, slots=True)
class Example:
    source: Excerpt
    tree: Tree
    interrogative: int  # the reference's
    length: int = 1
    questions: int = 1
    target_tokens: int = 1


class Batch(NamedTuple):
    features: Tensor  # (B, F) one-hot
    interrogatives: Tensor  # (B,)


class SyntacticRules(QuestionGenerator[SyntacticRulesSettings, Example, Batch]):
    """All that it learns is which interrogative suits which kind of answer, by logistic regression."""

    settings_type = SyntacticRulesSettings
    presets: ClassVar[Presets] = {"default": {"epochs": 5, "learning_rate": 0.05, "select_by": "loss"}}

    def __init__(self, settings: SyntacticRulesSettings) -> None:
        super().__init__(settings)
        self.output = nn.Linear(sum(_FEATURE_SIZES), len(INTERROGATIVES))

    def examples(self, passages: Sequence[Passage]) -> list[Example]:
        turns = [(passage, turn) for passage in passages for turn in passage.turns]
        sources = [excerpt(passage, [turn], MAX_SOURCE_WORDS) for passage, turn in turns]
        trees = map(Tree, parse_excerpts(sources, self.settings.spacy_model))
        return list(map(Example, sources, trees, (interrogative_of(turn.question) for _, turn in turns)))

    def collate(self, examples: Sequence[Example]) -> Batch:
        columns = torch.tensor([_kind_of_answer(example) for example in examples]).unbind(1)
        features = torch.cat(list(map(F.one_hot, columns, _FEATURE_SIZES)), dim=1).float()
        return Batch(features, torch.tensor([example.interrogative for example in examples]))

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        logits = self.output(batch.features).float()
        loss = F.cross_entropy(logits, batch.interrogatives, ignore_index=NO_INTERROGATIVE, reduction="sum")
        return {"likelihood": loss}

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        examples, count = self.examples(passages), self.settings.candidates
        priors = self.output(self.batch(examples).features).float().softmax(-1).cpu().topk(count)  # (B, count)
        questions = [
            self._write(example, INTERROGATIVES[index])
            for example, indices in zip(examples, priors.indices.tolist(), strict=True)
            for index in indices
        ]
        scores = priors.values
        if count > 1:
            sources = [example.source for example in examples for _ in range(count)]
            found = self._reader.probabilities(
                questions, [each.text for each in sources], [each.span for each in sources]
            )
            scores = scores * torch.tensor(found).view(-1, count)
        best = (questions[row * count + rank] for row, rank in enumerate(scores.argmax(1).tolist()))
        return [[next(best) for _ in passage.turns] for passage in passages]

    def _write(self, example: Example, interrogative: str) -> str:
        source, pipeline = example.source, self.settings.spacy_model
        words = transform(
            source.words, example.tree, source.answers[0], interrogative, lambda verb: base_form(verb, pipeline)
        )
        # A capital that only opens the sentence goes, unless the word is a name.
        names = [form for form, tag in zip(source.forms, example.tree.tags, strict=True) if tag.startswith("NNP")]
        vocabulary = Vocabulary([], source.words, [*names, "I"])
        return Detokenizer(source.text, vocabulary).detokenize(words[: self.settings.max_question_length])

    @cached_property
    def _reader(self) -> Reader:
        """Not a module, so its weights are neither trained nor saved."""
        return Reader(self.settings.qa_model, self.device)


def interrogative_of(question: str) -> int:
    """The first of `INTERROGATIVES` in `question`."""
    words = ["who" if word == "whom" else word for word in question_words(question)]
    phrases = (" ".join(words[start : start + length]) for start in range(len(words)) for length in (2, 1))
    return next((INTERROGATIVES.index(phrase) for phrase in phrases if phrase in INTERROGATIVES), NO_INTERROGATIVE)


def _kind_of_answer(example: Example) -> list[int]:
    """Its head's entity tag, part of speech and relation, and the preposition that opens or precedes it."""
    tree, (answer,) = example.tree, example.source.answers
    head = tree.head_of(answer)
    noun = next((each for each in tree.children[head] if tree.relations[each] == "pobj" and each in answer), head)
    near = example.source.words[max(answer.start - 1, 0) : answer.start + 1]
    return [
        ENTITIES.ids.get(tree.entities[noun].replace("I-", "B-"), 0),
        PARTS_OF_SPEECH.ids.get(tree.tags[noun], 0),
        RELATIONS.ids.get(tree.relations[head], 0),
        next((PREPOSITIONS.index(word) + 1 for word in reversed(near) if word in PREPOSITIONS), 0),
    ]
