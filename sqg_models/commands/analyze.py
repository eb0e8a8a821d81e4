"""`sqg analyze`."""

from dataclasses import asdict
from pathlib import Path

import click

from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_json, split_option
from sqg_data.records import Split


@click.command()
@click.argument("runs", type=PATH, nargs=-1, required=True)
@click.option("--dataset", type=PATH, default=DEFAULT_DATASET, show_default=True)
@split_option
@click.option("-o", "--output", type=PATH, default="sqg-analysis", show_default=True, help="The plots' folder.")
@json_option
def analyze(runs: tuple[Path, ...], dataset: Path, split: Split, output: Path, as_json: bool) -> None:
    """Plot attention and copying on the reference questions' words.

    RUNS are runs of ignd, graph2seq, nqg++ or position-aware.
    """
    from sqg_data.io.atomic import real_path
    from sqg_data.progress import note
    from sqg_models import attention_analysis

    if len(set(runs)) < len(runs):
        raise click.UsageError("A run is named twice.")
    by_name = {real_path(run).name: run for run in runs}
    named = by_name if len(by_name) == len(runs) else {str(run): run for run in runs}
    results = attention_analysis.analyze(named, dataset, split=split, output=output)
    if as_json:
        print_json({name: asdict(result) for name, result in results.items()})
    else:
        click.echo(attention_analysis.format_pointing(results))
    note(f"Wrote {output / attention_analysis.ATTENTION_PLOT} and {output / attention_analysis.COPYING_PLOT}")
