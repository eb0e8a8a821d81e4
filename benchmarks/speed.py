"""Measure speed and scale, and print each figure beside its target. The exit status is 1 if one is missed.

Name the benchmarks to run, or none for all. The machine should be otherwise idle.

\b
build    build-from-coqa at CoQA's size, against json.load (needs --coqa)
growth   ten times that size, from JSON, JSON Lines and Parquet (--coqa)
tables   users' turns, votes and predictions, at ten times a usual size
startup  --help of both commands, against a bare Python
scoring  BLEU and ROUGE-L, against pycocoevalcap (--pairs)
epoch    time spent on batches in training dual-graph (--dataset)
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from sqg_data import SqgError

# Each benchmark is the function of its name in a module of `targets`, and needs at most one option.
BENCHMARKS = {
    "build": ("building", "coqa"),
    "growth": ("building", "coqa"),
    "tables": ("tables", None),
    "startup": ("startup", None),
    "scoring": ("metrics", "pairs"),
    "epoch": ("training", "dataset"),
}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)), metavar="[BENCHMARK]...")
@click.option("--coqa", multiple=True, type=_FILE, help="Official-layout CoQA to make passages from. Can be repeated.")
@click.option("--pairs", nargs=2, type=_FILE, help="Hypotheses and references, a tokenised question on each line.")
@click.option("--dataset", type=click.Path(exists=True, path_type=Path), help="A dataset to train on.")
@click.option(
    "--scale",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    help="Build this multiple of CoQA's 7,700 passages. The targets are for 1.",
)
@click.option("--steps", type=click.IntRange(1), help="Time this many steps instead of a whole epoch.")
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True, help="Runs behind each median.")
def main(names: tuple[str, ...], **options: Any) -> None:
    from benchmarks.targets.figures import Inputs

    chosen = {name: BENCHMARKS[name] for name in names or BENCHMARKS}
    for name, (_, needed) in chosen.items():
        if needed and not options[needed]:
            raise click.UsageError(f"{name} needs --{needed}. Give it, or name only other benchmarks.")
    missed = False
    for name, (module, _) in chosen.items():
        click.echo(name)
        try:
            for figure in getattr(import_module(f"benchmarks.targets.{module}"), name)(Inputs(**options)):
                click.echo(figure.line())
                missed |= figure.is_missed
        except SqgError as error:
            raise click.ClickException(str(error)) from error
    sys.exit(int(missed))


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[1]))  # `benchmarks` is not an installed package
    main()
