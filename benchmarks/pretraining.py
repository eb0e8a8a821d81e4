"""Plot the dual-graph model's lead over copynet against the amount of pretraining.

FOLDER is where `sqg experiment benchmarks/experiments/pretraining.yaml` wrote its runs.
"""

from pathlib import Path

import click
from matplotlib.axes import Axes

from sqg_data.commands.options import PATH, dataset_argument, split_option
from sqg_data.errors import SqgError
from sqg_data.plots import save_plot
from sqg_data.records import Split
from sqg_data.terminal import aligned
from sqg_models.evaluation.comparison import SystemScores, compare
from sqg_models.evaluation.comparison_tables import lead_with_interval
from sqg_models.experiment.plan import read_experiment
from sqg_models.metrics import LABELS

EXPERIMENT = Path(__file__).parent / "experiments" / "pretraining.yaml"
MODELS = ("dual-graph", "copynet")
SCORES = ("bleu_3", "rouge_l")

Results = dict[int, dict[str, SystemScores]]
"""By the number of pretraining questions, then by model."""


@click.command(help=__doc__)
@click.argument("folder", type=PATH)
@dataset_argument
@split_option
@click.option("-o", "--output", type=PATH, default="pretraining.png", show_default=True)
def main(folder: Path, dataset: Path, split: Split, output: Path) -> None:
    try:
        results = {
            amount: compare({model: files[model] for model in MODELS}, dataset, split, meteor=False).systems
            for amount, files in _predictions(folder / split).items()
        }
        save_plot(lambda axes: _draw(axes, results), output, width=6)
    except SqgError as error:
        raise click.ClickException(str(error)) from error

    rows = [["Pretraining questions", "Score", *MODELS, "Lead"]]
    for amount, systems in results.items():
        for score in SCORES:
            lead = systems["copynet"].lead_of_first[score]
            values = [f"{systems[model].scores[score].value:.2f}" for model in MODELS]
            rows.append([f"{amount:,}", LABELS[score], *values, lead_with_interval(lead)])
    click.echo(aligned(rows))
    click.echo(f"Wrote {output}")


def _predictions(folder: Path) -> dict[int, dict[str, list[Path]]]:
    runs = {run.name: run for run in read_experiment(EXPERIMENT, {}).runs}
    files: dict[int, dict[str, list[Path]]] = {}
    for run in runs.values():
        if run.score:
            amount = runs[run.init].settings["training_questions"] if run.init else 0
            names = run.names_by_seed().values()
            files.setdefault(amount, {})[run.model] = [folder / f"{name}.jsonl" for name in names]
    return files


def _draw(axes: Axes, results: Results) -> None:
    axes.axhline(0, color="grey", linewidth=0.8)
    for score, marker, shift in zip(SCORES, "os", (-400, 400), strict=True):  # so that the bars do not overlap
        leads = [systems["copynet"].lead_of_first[score] for systems in results.values()]
        bars = [[lead.value - lead.low for lead in leads], [lead.high - lead.value for lead in leads]]
        places, values = [amount + shift for amount in results], [lead.value for lead in leads]
        axes.errorbar(places, values, bars, marker=marker, capsize=3, label=LABELS[score])
    axes.set_xticks(list(results), [f"{amount:,}" for amount in results])
    axes.set(xlabel="SQuAD questions in pretraining", ylabel="Lead over copynet, in points")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


if __name__ == "__main__":
    main()
