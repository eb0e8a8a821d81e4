"""Train the dual-graph model's pronoun classifier again from the corpora in DATA, and put it in the package."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from recipes.builtin.mixture import PERMITTED_SOURCES, Corpora, build_corpora
from recipes.pronouns.examples import Example, Style, from_questions, from_rewrites, from_running_text
from sqg_data.commands.options import PATH
from sqg_data.progress import note, track
from sqg_models.models.dual_graph.pronouns.classifier import WEIGHTS_FILE, InputEmbeddings
from sqg_models.models.dual_graph.pronouns.network import PronounEnsemble, collate_gaps, distinct_words
from sqg_models.runs.checkpoints import write_tensors

STEPS = 3000
LEARNING_RATE = 5e-3
VECTOR_DEVIATION = 0.3


class Source(NamedTuple):
    examples: Sequence[Example]
    per_batch: int


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.option("--work", type=PATH, default="runs/builtin", show_default=True, help="For datasets.")
def main(data: Path, work: Path) -> None:
    ensemble = fit(training_sources(build_corpora(data, work), data / "rewrites/canard-train.jsonl.gz"))
    write_tensors(WEIGHTS_FILE, {name: weights.half() for name, weights in ensemble.state_dict().items()}, {})
    click.echo(f"Wrote {WEIGHTS_FILE}. Score it with benchmarks/pronoun_filling.py, and bring its card up to date.")


def training_sources(corpora: Corpora, canard: Path) -> list[Source]:
    coqa, squad, quac = (
        [each for each in dataset.passages("train") if each.source in PERMITTED_SOURCES and corpora.is_unseen(each)]
        for dataset in (corpora.reference, corpora.squad, corpora.quac)
    )
    sources = []
    for name, examples, per_batch in (
        ("CoQA's questions", from_questions(coqa, Style.COQA), 8),
        ("QuAC's questions", from_questions(quac, Style.OTHER_QUESTIONS), 2),
        ("SQuAD's questions", from_questions(squad, Style.OTHER_QUESTIONS), 6),
        ("CANARD's questions", from_rewrites(canard), 12),
        ("CoQA's passages", from_running_text(coqa), 24),
        ("SQuAD's and QuAC's passages", from_running_text(squad + quac), 12),
    ):
        sources.append(Source(list(examples), per_batch))
        note(f"{name} have {len(sources[-1].examples):,} pronouns.")
    return sources


def fit(sources: Sequence[Source], steps: int = STEPS) -> PronounEnsemble:
    embeddings, draw = InputEmbeddings(), random.Random(0)
    torch.manual_seed(0)
    ensemble = PronounEnsemble().train()
    _set_to_principal_axes(ensemble.principal_axes, embeddings.table)
    all_rows = distinct_words([example.gap for source in sources for example in source.examples])
    all_vectors = ensemble.principal_axes(embeddings(list(all_rows)))

    def loss_of(network: nn.Module) -> Tensor:
        drawn = [example for source in sources for example in draw.sample(source.examples, source.per_batch)]
        gaps, pronouns, styles = zip(*drawn, strict=True)
        rows = distinct_words(gaps)
        batch = collate_gaps(gaps, rows, all_vectors[[all_rows[word] for word in rows]])
        return F.cross_entropy(network(batch, torch.tensor(styles)), torch.tensor(pronouns))

    optimizer = torch.optim.AdamW(ensemble.members.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, steps, pct_start=0.05, anneal_strategy="linear"
    )
    for _ in track(range(steps), "Training", steps):
        optimizer.zero_grad()
        torch.autograd.backward([loss_of(member) for member in ensemble.members])  # each on a batch of its own
        optimizer.step()
        schedule.step()
    return ensemble.eval()


def _set_to_principal_axes(layer: nn.Linear, table: Tensor) -> None:
    mean = table.mean(0)
    centred = table - mean
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -layer.out_features :]
    axes = axes * VECTOR_DEVIATION / (centred @ axes).std()
    layer.weight.copy_(axes.T)
    layer.bias.copy_(-mean @ axes)


if __name__ == "__main__":
    main()
