"""Which parts of a prompt help the pretrained model, by the validation split's loss.

One model learns from a random mix of prompts and is then scored with each. That costs one short training, not a
dozen, and the same weights make the differences paired.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click
import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from sqg_data import Dataset, Passage
from sqg_data.commands.options import dataset_argument
from sqg_data.progress import ProgressBar
from sqg_models.generation import ask_blind
from sqg_models.inputs.batches import shuffled_batches
from sqg_models.metrics.quick_scores import overlap_scores
from sqg_models.models.pretrained.model import Pretrained, PromptExample
from sqg_models.models.pretrained.passes import tokenize_prompts
from sqg_models.models.pretrained.prompts import prompts, tidy_question
from sqg_models.models.pretrained.settings import PretrainedSettings
from sqg_models.training.optimization import make_optimizer

START = PretrainedSettings.model_validate(
    {
        **Pretrained.presets["default"],
        **Pretrained.presets["small"],
        "window_words": 45,
        "whole_sentences": False,
        "opening_words": 0,
        "previous_answers": 1,
        "next_answers": 0,
        "mark_previous": False,
    }
)
CHANGES: dict[str, list[object]] = {
    "window_words": [27, 70],
    "whole_sentences": [True],
    "opening_words": [15],
    "previous_answers": [3],
    "next_answers": [1],
    "mark_previous": [True],
}
DRAFT_SHARE = 0.25


@click.command(help=__doc__)
@dataset_argument
@click.option("--steps", default=200, show_default=True)
def main(dataset: Path, steps: int) -> None:
    data = Dataset(dataset)
    model = Pretrained.create(START, [])
    _train(model, [passage for passage in data.passages("train") if passage.turns], steps)
    held_out = [passage for passage in data.passages("validation") if passage.turns]

    start, tokens, length = _losses(model, held_out, START)
    click.echo(f"The starting prompt: {length:.0f} tokens, loss {start.sum() / tokens:.3f}")
    for key, values in CHANGES.items():
        for value in values:
            losses, _, length = _losses(model, held_out, START.model_copy(update={key: value}))
            change, margin = (losses - start).sum() / tokens, 1.96 * (losses - start).std() * len(start) ** 0.5 / tokens
            click.echo(f"{key}={value}: {length:.0f} tokens, loss {change:+.3f} ± {margin:.3f}")

    for revise in (False, True):
        model.settings = START.model_copy(update={"draft_share": DRAFT_SHARE, "revise": revise, "beam_size": 1})
        asked = [question for questions in ask_blind(model, held_out) for question in questions]
        scores = overlap_scores(asked, [turn.question for passage in held_out for turn in passage.turns])
        click.echo(f"revise={revise}: BLEU-3 {scores['bleu_3']:.2f}, ROUGE-L {scores['rouge_l']:.2f}")


def _train(model: Pretrained, passages: Sequence[Passage], steps: int) -> None:
    draw = random.Random(0)
    examples = []
    for passage in passages:
        mix = {key: draw.choice([getattr(START, key), *values]) for key, values in CHANGES.items()}
        examples += _examples(model, passage, START.model_copy(update=mix), drafted=draw.random() < DRAFT_SHARE)
    optimizer = make_optimizer(model, START)
    schedule = get_linear_schedule_with_warmup(optimizer, round(START.warmup * steps), steps)
    model.eval()  # no dropout
    with ProgressBar("Training", steps) as bar:
        for step, batch in enumerate(shuffled_batches(examples, START.batch_size, START.seed, 0)[:steps], 1):
            (model(model.batch(batch), 0.0)["likelihood"] / sum(each.target_tokens for each in batch)).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), START.max_gradient_norm)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            bar.update(step)


@torch.no_grad()
def _losses(
    model: Pretrained, passages: Sequence[Passage], settings: PretrainedSettings
) -> tuple[np.ndarray, int, float]:
    """Each passage's summed loss, the number of target tokens, and the mean length of a prompt."""
    batches = [_examples(model, passage, settings, drafted=False) for passage in passages]
    losses = np.array([model(model.batch(batch), 1.0)["likelihood"].item() for batch in batches])
    examples = [example for batch in batches for example in batch]
    return losses, sum(each.target_tokens for each in examples), fmean(each.length for each in examples)


def _examples(
    model: Pretrained, passage: Passage, settings: PretrainedSettings, *, drafted: bool
) -> list[PromptExample]:
    questions = [tidy_question(turn.question) for turn in passage.turns]
    inputs = tokenize_prompts(prompts(passage, settings, questions if drafted else ()), model.tokenizer, settings)
    return list(map(PromptExample, inputs, model.tokenizer(text_target=questions).input_ids))


if __name__ == "__main__":
    main()
