"""`sqg-data audit`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import annotation
from annotation.channels.registry import CHANNELS
from annotation.commands.certify import is_certification, run_certification
from annotation.commands.options import choose_via, handout_lines, print_lines, url_option
from annotation.core.default_folders import DEFAULT_EXPORT, DEFAULT_PROJECT, argument_for
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_json
from sqg_data.records import SPLITS
from sqg_data.terminal import aligned, counted

if TYPE_CHECKING:
    from annotation.project.state.batches import Batch

_BATCHES_LISTED = 30
_FOR_BATCHES, _FOR_FINAL = ("sample", "min_sample", "again", "annotator", "day"), ("margin", "split")


@click.command()
@click.argument("target", type=PATH, required=False, metavar="[PROJECT | DATASET]")
@click.option(
    "--sample",
    type=click.FloatRange(0, 1, min_open=True),
    help="The share of each batch to examine, rounded up.  [default: 0.1 of new work]",
)
@click.option("--min-sample", type=click.IntRange(1), default=1, help="Examine at least this many items of a batch.")
@click.option("--again", is_flag=True, help="Enlarge the samples of valid batches to --sample. This may reject them.")
@click.option("--annotator", metavar="NAME", help="With --again: only this person's batches.")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="With --again: only the batches of this day.")
@click.option("--final", is_flag=True, help="Certify a dataset's accuracy, whoever decided it.")
@click.option(
    "--margin",
    type=float,
    help="With --final: judge until the 95% interval is this close.  [default: as last time, or 0.02]",
)
@click.option("--split", type=click.Choice(SPLITS), help="With --final: only this split.")
@click.option("--auditor", default="manager", show_default=True, help="Who judges. Never sent their own work.")
@click.option(
    "--via",
    type=click.Choice(["terminal", *CHANNELS]),
    help="Where to judge.  [default: the terminal; without one, as last time, or xlsx]",
)
@url_option
@click.option("--limit", type=click.IntRange(1), default=1500, show_default=True, help="Items to hand over at a time.")
@click.option("--verdicts", multiple=True, type=PATH, metavar="FILE", help="A filled sheet that was saved elsewhere.")
@json_option
def audit(target: Path | None, final: bool, as_json: bool, **options: Any) -> None:
    """Examine a sample of each annotator's work for each day, or of the automatic decisions in a dataset.

    A batch is valid when more than 95% of its sample is right. Otherwise its annotator does it again. With no
    argument, this takes ./sqg-project if there is one, and else ./sqg-dataset.

    With --final, it certifies a dataset's accuracy, by default that of ./sqg-annotated if there is one. Repeat the
    command: each call reads your verdicts, and hands out more until the margin is met.
    """
    latest = DEFAULT_EXPORT if final else DEFAULT_PROJECT
    target = target or (latest if latest.exists() else DEFAULT_DATASET)
    final = final or is_certification(target)
    for name in _FOR_BATCHES if final else _FOR_FINAL:
        del options[name]
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            problem = "is not for a certification. Leave it out" if final else "is for a certification. Add --final"
            raise click.ClickException(f"--{name.replace('_', '-')} {problem}.")
    if final and click.get_current_context().get_parameter_source("auditor") == ParameterSource.DEFAULT:
        del options["auditor"]  # a certification remembers its own
    if not options["url"]:
        options["via"] = choose_via(options["via"], as_json)
    (run_certification if final else _audit_batches)(target, as_json, **options)


def _audit_batches(target: Path, as_json: bool, day: datetime | None, **options: Any) -> None:
    result = annotation.audit(target, day=day.date() if day else None, **options)
    if as_json:
        batches = {name: [batch.figures() for batch in getattr(result, name)] for name in ("batches", "returned")}
        handouts = list(map(asdict, result.handouts))
        print_json(vars(result) | batches | {"project": str(result.project), "handouts": handouts})
        return
    headings, *rows = result.table()
    if len(rows) > _BATCHES_LISTED:
        print_lines([f"The last {_BATCHES_LISTED} of {len(rows):,} batches. The report and --json have them all."])
    print_lines([aligned([headings, *rows[-_BATCHES_LISTED:]]) if rows else "No work has been pulled yet."])
    where = argument_for(result.project)
    if result.returned:
        print_lines(
            ["", *map(_rejection, result.returned), f"To send that work out again: sqg-data project push{where}"]
        )
    if result.held:
        held = counted(result.held, "of those spans goes", "of those spans go")
        print_lines([f"{held} out only when the votes on the same passage are in."])
    if result.handouts:
        waiting = sum(batch.sampled - batch.judged for batch in result.batches)
        items = counted(waiting, "sampled item waits", "sampled items wait")
        advice = f"{items} in all. Give your verdicts there, and run this command again."
        print_lines(["", *handout_lines(result.handouts), advice])
    elif any(batch.stage.label == "rules" for batch in result.batches):
        print_lines(["", f"To write the dataset with your fixes: sqg-data project export{where}"])


def _rejection(batch: "Batch") -> str:
    kind = batch.stage.label
    lost = counted(batch.size - batch.replaced, f"{kind} no longer counts", f"{kind}s no longer count")
    return f"{batch.annotator}'s {'late ' * (batch.lot > 1)}work of {batch.day} is rejected: {lost}."
