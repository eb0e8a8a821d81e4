"""Train the learned picker again from the corpora in DATA, and put it in the package."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import click
import torch

from recipes.builtin.mixture import PERMITTED_SOURCES, Corpora, build_corpora
from sqg_data import Passage, Span
from sqg_data.commands.options import PATH
from sqg_data.progress import note, track
from sqg_models.asking.learned.features import Features, WordEncoder
from sqg_models.asking.learned.finder import WEIGHTS_FILE
from sqg_models.asking.learned.phrases import Words, find_words
from sqg_models.asking.learned.scorer import PhraseScorer
from sqg_models.inputs.batches import shuffled_batches
from sqg_models.runs.checkpoints import write_tensors

SQUAD_PARAGRAPHS = 2500
EPOCHS = 4
PASSAGES_PER_BATCH = 16
LEARNING_RATE = 4e-3
_ENCODED_AT_ONCE = 64


@dataclass(frozen=True)
class Example:
    features: Features
    answers: list[int]
    """Indices of phrases."""
    standalone: bool
    questions = 1  # so that a batch is counted in passages

    @property
    def length(self) -> int:
        return len(self.features.tags)


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--work", type=PATH, default="runs/builtin", show_default=True, help="For datasets.")
def main(data: Path, work: Path) -> None:
    pack(fit(training_examples(build_corpora(data, work))), WEIGHTS_FILE)
    click.echo(f"Wrote {WEIGHTS_FILE}. Score it with benchmarks/asking.py, and bring its card up to date.")


def training_examples(corpora: Corpora) -> list[Example]:
    def permitted(passages: Iterable[Passage]) -> Iterator[Passage]:
        usable = [passage for passage in passages if passage.turns and passage.source in PERMITTED_SOURCES]
        return filter(corpora.is_unseen, random.Random(0).sample(usable, len(usable)))

    encoder = WordEncoder()
    coqa = list(permitted(corpora.reference.passages("train")))
    squad = list(islice(permitted(corpora.squad.passages("train")), SQUAD_PARAGRAPHS))
    return [*examples_of(coqa, encoder, standalone=False), *examples_of(squad, encoder, standalone=True)]


def examples_of(passages: Sequence[Passage], encoder: WordEncoder, *, standalone: bool) -> list[Example]:
    examples = []
    for first in track(range(0, len(passages), _ENCODED_AT_ONCE), "Encoding"):
        batch = [(passage, find_words(passage.passage)) for passage in passages[first : first + _ENCODED_AT_ONCE]]
        answered = [(words, answers) for passage, words in batch if (answers := _answer_phrases(passage, words))]
        features = encoder.features([words for words, _ in answered])
        examples += [Example(each, answers, standalone) for each, (_, answers) in zip(features, answered, strict=True)]
    kept, total = sum(len(each.answers) for each in examples), sum(len(passage.turns) for passage in passages)
    note(f"{kept:,} of {total:,} answers are phrases that the picker could give, in {len(examples):,} passages.")
    return examples


def _answer_phrases(passage: Passage, words: Words) -> list[int]:
    """The phrases that are answers, give or take the punctuation at their edges."""
    index_of = {Span(words.spans[each[0]].start, words.spans[each[-1]].end): i for i, each in enumerate(words.phrases)}
    found = []
    for turn in passage.turns:
        bare = turn.answer.strip("\"'“”‘’.,;:!? ")
        start = turn.start + turn.answer.find(bare)
        found.append(index_of.get(Span(start, start + len(bare))))
    return [index for index in found if index is not None]


def fit(examples: Sequence[Example], epochs: int = EPOCHS) -> PhraseScorer:
    """Maximise the likelihood of each real answer among its passage's phrases."""
    torch.manual_seed(0)
    scorer = PhraseScorer().train()
    batches = [batch for epoch in range(epochs) for batch in shuffled_batches(examples, PASSAGES_PER_BATCH, 0, epoch)]
    optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(batches), pct_start=0.1)
    for batch in track(batches, "Training", len(batches)):
        scores = scorer([each.features for each in batch], [each.standalone for each in batch])
        loss = -torch.cat([row[each.answers] for row, each in zip(scores, batch, strict=True)]).mean()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(scorer.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return scorer.eval()


def pack(scorer: PhraseScorer, file: Path) -> None:
    write_tensors(file, {name: weights.half() for name, weights in scorer.state_dict().items()}, {})


if __name__ == "__main__":
    main()
