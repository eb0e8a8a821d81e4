"""Drawing questions at random, as reinforcement learning needs them."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from sqg_models.decoding.beam_search import Memory, State, split_questions
from sqg_models.decoding.constraints import constrain
from sqg_models.inputs.batches import pad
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
    """Like `search`, but each word is drawn, by torch's global generator, from those that the search would allow.

    No gradient is kept. To learn from a sample, score it as a target: one pass, instead of a graph for every step.
    """
    said = torch.full((len(questions), 1), START, device=questions.device)  # (B, T)
    finished = torch.zeros_like(questions, dtype=torch.bool)
    while not finished.all():
        log_probs, state = step(said[:, -1], memory, state)
        probs = constrain(log_probs.float(), said, questions, settings).softmax(-1)  # (B, V)
        words = torch.multinomial(probs, 1)[:, 0].masked_fill(finished, PAD)
        said = torch.cat([said, words[:, None]], dim=1)
        finished |= words == END
    return [split_questions(row) for row in said.tolist()]


def as_targets(questions: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """What a decoder is fed (B, T) and what it should say (B, T), to be scored on sampled `questions`."""
    return pad([[START, *ids] for ids in questions]).to(device), pad([[*ids, END] for ids in questions]).to(device)
