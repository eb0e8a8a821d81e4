"""Batched beam search. A beam of one is greedy search."""

from collections.abc import Callable
from typing import TypeVar

import torch
from accelerate.utils import recursively_apply
from torch import Tensor

from sqg_models.decoding.constraints import NEVER, constrain
from sqg_models.hardware import is_asynchronous, to_device
from sqg_models.inputs.vocabulary import END, PAD, SEPARATOR, START
from sqg_models.settings.decoding import DecodingSettings

Memory = TypeVar("Memory")
State = TypeVar("State")

# Seeing which rows are done synchronises with a GPU, and costs more there than decoding them for a few words too many.
WORDS_PER_CHECK = 8


def search(
    step: Callable[[Tensor, Memory, State], tuple[Tensor, State]],
    memory: Memory,
    state: State,
    questions: Tensor,
    settings: DecodingSettings,
) -> list[list[list[int]]]:
    """For each of B rows, the word ids of its `questions[row]` questions.

    `step(previous words (B,), memory, state)` gives the next word's log-probabilities (B, V) and the next state.
    Both `memory` and `state` are tensors, or nested tuples or lists of them, whose first dimension is the row.
    The memory stays as it is; the state follows its hypothesis as the beam is reordered.
    """
    beam, device = settings.beam_size, questions.device
    results: dict[int, list[list[int]]] = {}
    open_rows = list(range(len(questions)))  # shrinking as rows finish
    memory, state, questions = _select((memory, state, questions), _hypotheses(open_rows, beam, device) // beam)

    generated = torch.full((len(questions), 1), START, device=device)  # (B * K, T)
    totals = torch.full((len(open_rows), beam), NEVER, device=device)  # (B, K) summed log-probabilities
    totals[:, 0] = 0  # the K hypotheses start alike, so only one may grow
    totals = totals.flatten()
    finished = torch.zeros_like(totals, dtype=torch.bool)

    while open_rows:
        log_probs, state = step(generated[:, -1], memory, state)
        log_probs = constrain(log_probs.float(), generated, questions, settings)
        log_probs = log_probs.masked_fill(finished[:, None], NEVER)
        log_probs[:, PAD] = torch.where(finished, 0.0, NEVER)  # a finished hypothesis is padded at no cost

        candidates = totals[:, None] + log_probs  # (B * K, V)
        lengths = (generated != PAD).sum(1) - finished.long()
        ranking = candidates / lengths[:, None] ** settings.length_penalty
        best = ranking.view(len(open_rows), -1).topk(beam).indices  # (B, K), the best first
        size = log_probs.size(1)
        parents = (best // size + beam * torch.arange(len(open_rows), device=device)[:, None]).flatten()
        words = (best % size).flatten()

        totals = candidates[parents, words]
        generated = torch.cat([generated[parents], words[:, None]], dim=1)
        finished = finished[parents] | (words == END) | (totals == NEVER)
        if beam > 1:
            state = _select(state, parents)

        if not is_time_to_check(generated):
            continue
        # One read from the device: for each row, whether it is done, and then its best hypothesis.
        leaders = torch.cat([finished.view(-1, beam).all(1, keepdim=True), generated[::beam]], dim=1).tolist()
        results |= {row: split_questions(ids) for row, (done, *ids) in zip(open_rows, leaders, strict=True) if done}
        kept = [place for place, row in enumerate(open_rows) if row not in results]
        if len(kept) < len(open_rows):
            open_rows = [open_rows[place] for place in kept]
            memory, state, questions, generated, totals, finished = _select(
                (memory, state, questions, generated, totals, finished), _hypotheses(kept, beam, device)
            )
    return [results[row] for row in range(len(results))]


def is_time_to_check(generated: Tensor) -> bool:
    """Whether to see which rows of `generated` (B, T) are done. Until then, they are padded."""
    return not is_asynchronous(generated.device) or (generated.size(1) - 1) % WORDS_PER_CHECK == 0


def _hypotheses(rows: list[int], beam: int, device: torch.device) -> Tensor:
    """Where the hypotheses of those rows lie, (rows * K,)."""
    return to_device(
        torch.tensor([beam * row + rank for row in rows for rank in range(beam)], dtype=torch.long), device
    )


def _select(nested: State, rows: Tensor) -> State:
    selected: State = recursively_apply(lambda tensor: tensor.index_select(0, rows), nested)
    return selected


def split_questions(generated: list[int]) -> list[list[int]]:
    """The questions in a row of generated ids, without the special tokens."""
    questions: list[list[int]] = []
    for word in generated:
        if word in (START, SEPARATOR):
            questions.append([])
        elif word not in (END, PAD):
            questions[-1].append(word)
    return questions
