"""How much of the dual-graph model's epoch goes to preparing batches."""

import time
from collections.abc import Iterator
from typing import cast

import torch

from benchmarks.targets.figures import Figure, Inputs
from sqg_data import Dataset
from sqg_data.progress import track
from sqg_models.inputs.batches import shuffled_batches
from sqg_models.models.dual_graph.groups import PassageExample
from sqg_models.models.dual_graph.model import DualGraph
from sqg_models.models.dual_graph.settings import DualGraphSettings
from sqg_models.training.launch import new_settings
from sqg_models.training.optimization import make_optimizer


def epoch(inputs: Inputs) -> Iterator[Figure]:
    settings = cast(DualGraphSettings, new_settings("dual-graph", None, {}))
    passages = [passage for passage in Dataset(inputs.dataset).passages("train") if passage.turns]
    torch.manual_seed(settings.seed)
    model = DualGraph.create(settings, passages)
    began = time.perf_counter()
    examples = model.examples(passages)
    reading = time.perf_counter() - began
    batches = shuffled_batches(examples, settings.batch_size, settings.seed, epoch=0)

    yield from _time(model, batches[: inputs.steps])
    yield Figure("Cutting text into words, once for all epochs", reading, "{:.1f} s")


def _time(model: DualGraph, batches: list[list[PassageExample]]) -> Iterator[Figure]:
    """The trainer's update on the CPU, without the reports and validation that would make the share look smaller."""
    optimizer = make_optimizer(model, model.settings)
    preparing, began = 0.0, time.perf_counter()
    cpu_began = time.process_time()
    for examples in track(batches, "Training", len(batches)):
        step_began = time.perf_counter()
        batch = model.batch(examples)
        preparing += time.perf_counter() - step_began
        (model(batch, 0.0)["likelihood"] / sum(example.target_tokens for example in examples)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), model.settings.max_gradient_norm)
        optimizer.step()
        optimizer.zero_grad()
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began

    basis = f"{preparing:.2f} s / {seconds:.1f} s; {len(batches):,} steps, {torch.get_num_threads()} thread(s)"
    yield Figure("Time spent preparing batches", preparing / seconds, "{:.1%}", basis, at_most=0.05)
    questions = sum(example.questions for examples in batches for example in examples)
    yield Figure("Questions a second", questions / seconds, "{:,.0f}", f"{questions / cpu_seconds:,.0f} a CPU second")
