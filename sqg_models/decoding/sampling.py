"""Ancestral sampling of questions, for reinforcement learning."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from sqg_models.decoding.beam_search import Memory, State, split_questions
from sqg_models.decoding.constraints import constrain
from sqg_models.inputs.batches import decoder_inputs_and_targets
from sqg_models.inputs.vocabulary import END, PAD, START
from sqg_models.settings.decoding import DecodingSettings


@torch.no_grad()
def sample(
    step: Callable[[Tensor, Memory, State], tuple[Tensor, State]],
    memory: Memory,
    state: State,
    questions: Tensor,
    settings: DecodingSettings,
) -> list[list[list[int]]]:
    """Like `search`, but each word is sampled, by torch's global generator, under the same constraints.

    No gradient is kept. To learn from a sample, score it as a target: one pass, instead of a graph for every step.
    """
    generated = torch.full((len(questions), 1), START, device=questions.device)  # (B, T)
    finished = torch.zeros_like(questions, dtype=torch.bool)
    while not finished.all():
        log_probs, state = step(generated[:, -1], memory, state)
        probs = constrain(log_probs.float(), generated, questions, settings).softmax(-1)  # (B, V)
        words = torch.multinomial(probs, 1)[:, 0].masked_fill(finished, PAD)
        generated = torch.cat([generated, words[:, None]], dim=1)
        finished |= words == END
    return [split_questions(row) for row in generated.tolist()]


def as_targets(questions: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """The decoder's inputs (B, T) and targets (B, T), to score sampled `questions` by teacher forcing."""
    previous, targets = decoder_inputs_and_targets(questions)
    return previous.to(device), targets.to(device)
