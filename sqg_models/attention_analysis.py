"""`sqg analyze`: a decoder's attention and copying under teacher forcing, as in Fei et al. (2021), Figures 3 and 4."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from matplotlib.axes import Axes

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_folder
from sqg_data.plots import save_plot
from sqg_data.progress import track
from sqg_data.records import Passage, Split
from sqg_data.terminal import printable
from sqg_models.hardware import choose_device
from sqg_models.inputs.batches import sorted_batches
from sqg_models.models import MODELS, model_class
from sqg_models.models.bases.parsed_model import ParsedModel
from sqg_models.runs.run import Run

ATTENTION_PLOT = "attention.png"
COPYING_PLOT = "copying.png"


@dataclass(frozen=True, slots=True, kw_only=True)
class Pointing:
    """One run's result from `analyze`. Each figure is a mean over the references' tokens, from 0 to 1.

    Attributes:
        attention: The attention on those words of the sentence that are in the reference question.
        even_attention: The same under uniform attention, as a baseline.
        copying: The probability of copying the reference's next word, where it is in the sentence; None if it never is.
    """

    attention: float
    even_attention: float
    copying: float | None


def analyze(
    runs: Mapping[str, str | Path],
    dataset: str | Path = "sqg-dataset",
    *,
    split: Split = "test",
    output: str | Path | None = None,
) -> dict[str, Pointing]:
    """Measure how much each run's decoder attends to, and copies, the words of the reference questions.

    Args:
        runs: By name, the folders of `ignd`, `graph2seq`, `nqg++` or `position-aware` runs.
        dataset: The dataset's folder.
        split: The split to measure on.
        output: A folder for the two plots, if they are wanted.

    Returns:
        Each run's figures, by name.

    Example:
        >>> import sqg_models
        >>> trained = sqg_models.train(model="nqg++", output="analyzed-run", settings={"max_steps": 2})
        >>> attention = sqg_models.analyze({"nqg++": trained.run})["nqg++"].attention
    """
    data, stored = Dataset(dataset), {name: Run(path) for name, path in runs.items()}
    folder = None if output is None else Path(output)
    if folder:
        check_output_folder(folder)
    for run in stored.values():
        if run.record.model not in MODELS or not issubclass(model_class(run.record.model), ParsedModel):
            raise SqgError(
                f"{run.path} is a run of {run.record.model}. Name runs of ignd, graph2seq, nqg++ or position-aware."
            )
    passages = [passage for passage in data.passages(split) if passage.turns]
    if not passages:
        raise SqgError(f"{data.path} has no turns in its {split} split. Choose another with --split.")

    results = {}
    for name, run in stored.items():
        model = run.load_model().to(choose_device())
        assert isinstance(model, ParsedModel)
        results[name] = measure(model, passages)
    if folder:
        _plot(results, folder)
    return results


@torch.inference_mode()
def measure(model: ParsedModel[Any, Any, Any], passages: Sequence[Passage]) -> Pointing:
    examples = model.examples(passages)
    batches = sorted_batches(examples, model.settings.generation_batch_size)
    attention, even_attention, copying = [], [], []
    for indices in track(batches, "Analysing", len(batches)):
        batch = model.batch([examples[index] for index in indices])
        turn, (steps, targets, _, pointer) = batch.turn, model.teacher_force(batch)
        in_reference = (turn.source_as_output[..., None] == turn.targets[:, None]).any(-1) & turn.mask  # (B, S)
        in_source = (pointer.source == targets[:, None]).any(-1)  # (N,)
        attention.append((pointer.attention * in_reference[steps.row]).sum(-1))
        even_attention.append((in_reference.sum(-1) / turn.mask.sum(-1))[steps.row])
        copying.append(((1 - pointer.generate) * pointer.attention_on(targets))[in_source])
    return Pointing(
        attention=torch.cat(attention).mean().item(),
        even_attention=torch.cat(even_attention).mean().item(),
        copying=torch.cat(copying).mean().item() if any(map(len, copying)) else None,
    )


def format_pointing(results: Mapping[str, Pointing]) -> str:
    names = [printable(name) for name in results]
    width = max(map(len, ["Run", *names]))
    lines = [f"{'Run':{width}}  Attention  Uniform  Copying"]
    for name, result in zip(names, results.values(), strict=True):
        copying = "-" if result.copying is None else f"{result.copying:.3f}"
        lines.append(f"{name:{width}}  {result.attention:9.3f}  {result.even_attention:7.3f}  {copying:>7}")
    return "\n".join(lines)


def _plot(results: Mapping[str, Pointing], folder: Path) -> None:
    names, measured = [printable(name) for name in results], results.values()

    def attention(axes: Axes) -> None:
        _bars(axes, names, [result.attention for result in measured], "Attention on the reference's words")
        even = [result.even_attention for result in measured]
        axes.plot(even, range(len(names)), "k|", markersize=18, label="Uniform")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    chances = [float("nan") if result.copying is None else result.copying for result in measured]
    copying = partial(_bars, names=names, values=chances, label="Probability of copying the reference's next word")
    for draw, file in ((attention, ATTENTION_PLOT), (copying, COPYING_PLOT)):
        save_plot(draw, folder / file, width=7, height=1 + 0.45 * len(names))


def _bars(axes: Axes, names: Sequence[str], values: Sequence[float], label: str) -> None:
    axes.bar_label(axes.barh(range(len(names)), values, height=0.6, tick_label=names), fmt="%.3f", padding=3)
    axes.set(xlabel=label, xlim=(0, 1))
    axes.invert_yaxis()
