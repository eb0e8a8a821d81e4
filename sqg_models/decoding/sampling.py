"""Ancestral sampling of questions, for reinforcement learning."""

from collections.abc import Callable

import torch
from torch import Tensor

from sqg_models.decoding.beam_search import Memory, State, is_time_to_check, search, split_questions
from sqg_models.decoding.constraints import constrain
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
    while True:
        log_probs, state = step(generated[:, -1], memory, state)
        probs = constrain(log_probs.float(), generated, questions, settings).softmax(-1)  # (B, V)
        words = torch.multinomial(probs, 1)[:, 0].masked_fill(finished, PAD)
        generated = torch.cat([generated, words[:, None]], dim=1)
        finished |= words == END
        if is_time_to_check(generated):
            rows = generated.tolist()
            if all(END in row for row in rows):
                return [split_questions(row) for row in rows]


@torch.no_grad()
def sampled_and_greedy(
    step: Callable[[Tensor, Memory, State], tuple[Tensor, State]],
    memory: Memory,
    state: State,
    questions: Tensor,
    settings: DecodingSettings,
) -> tuple[list[list[int]], list[list[int]]]:
    """For self-critical training (Rennie et al. 2017): each row's sampled question, and its greedy baseline."""
    sampled = sample(step, memory, state, questions, settings)
    greedy = search(step, memory, state, questions, settings.model_copy(update={"beam_size": 1}))
    return [question for (question,) in sampled], [question for (question,) in greedy]
