"""`sqg-data project`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import annotation
from annotation.channels.registry import CHANNELS
from annotation.commands.account import account_command
from annotation.commands.certify import is_certification
from annotation.commands.gold import gold
from annotation.commands.guidelines import guidelines
from annotation.commands.model import model
from annotation.commands.options import (
    OrderedGroup,
    annotators_option,
    choose_via,
    environment_option,
    handout_lines,
    latest_option,
    port_option,
    print_lines,
    project_argument,
    serve_until_stopped,
    splits_option,
    url_option,
)
from annotation.commands.pay import pay
from annotation.commands.plan import plan
from annotation.commands.qualify import qualify
from annotation.core.default_folders import DEFAULT_CERTIFIED, DEFAULT_PROJECT, argument_for
from annotation.core.notices import notice_lines
from sqg_data.commands.options import DEFAULT_DATASET, PATH, json_option, print_beside, print_json
from sqg_data.terminal import aligned, counted

if TYPE_CHECKING:
    from annotation.workflows.pull import Pulled

_REWRITES_LISTED = 10


@click.group("project", cls=OrderedGroup)
def group() -> None:
    """Have people vote on a dataset's turns, mark spans and rewrite questions."""


group.add_command(plan)


@group.command()
@project_argument
@click.option("--dataset", type=PATH, default=DEFAULT_DATASET, show_default=True)
@annotators_option
@click.option(
    "--review-share",
    type=click.FloatRange(0, 1),
    default=1.0,
    show_default=True,
    help="Send only this share of turns, the least sure by rules or model, and any that needs a rewrite.",
)
@click.option(
    "--review-turns", type=click.IntRange(1), help="Or send this many turns, the likeliest to be wrong, as `plan` says."
)
@splits_option
@click.option("--votes", type=click.IntRange(1, 99), default=3, show_default=True, help="Votes on each turn.")
@click.option(
    "--third-vote",
    type=click.Choice(["always", "if-needed"]),
    default="always",
    show_default=True,
    help="With if-needed, it is asked for only where the first two differ.",
)
@click.option(
    "--decide",
    type=click.Choice(["majority", "unanimous", "dawid-skene"]),
    default="majority",
    show_default=True,
    help="How votes decide a turn. What they leave undecided goes to `adjudicate`.",
)
@click.option("--timezone", default="UTC", show_default=True, help="Where working days begin, such as Asia/Shanghai.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="For assignment and audit samples.")
@json_option
def create(project: Path, as_json: bool, **options: Any) -> None:
    """Start a project on a copy of a dataset, and share out the work."""
    workload = annotation.create_project(project, **options)
    status = annotation.project_status(project)
    if as_json:
        print_json({"project": str(project), "saved_share": workload.saved_share, **status.figures()})
        return
    saved = f", which saves {workload.saved_share:.0%} of the work" if workload.saved_share else ""
    share = f"{workload.in_review:,} of {counted(workload.turns, 'turn')}"
    print_lines([f"Created {project}. People will see {share}{saved}.", ""])
    _print_status(status)


@group.command()
@project_argument
@click.option("--via", type=click.Choice(list(CHANNELS)), help="[default: as last time, or xlsx]")
@url_option
@click.option("--limit", type=click.IntRange(1), help="Top each person up to this many turns a stage.  [default: all]")
@json_option
def push(project: Path, as_json: bool, **options: Any) -> None:
    """Hand out the work that waits, as sheets or in Label Studio."""
    handouts = annotation.push(project, **options)
    if as_json:
        print_json({"handouts": list(map(asdict, handouts))})
    else:
        idle = f"No work waits for the annotators. See: sqg-data project status{argument_for(project)}"
        print_lines(handout_lines(handouts) or [idle])


@group.command()
@project_argument
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@url_option
@click.option(
    "--day",
    type=click.DateTime(["%Y-%m-%d"]),
    help="When the work was done, also if it was just pulled.  [default: each file's date]",
)
@latest_option
@json_option
def pull(project: Path, files: tuple[Path, ...], day: datetime | None, as_json: bool, **options: Any) -> None:
    """Collect finished work.

    A FILE is a filled sheet, a folder of them, or a JSON export from Label Studio. With none, the project's sheets
    folder is read, and the server if one is in use.
    """
    from annotation.project.state.store import Project
    from annotation.workflows.pull import IncompletePullError  # slow to import

    if (
        project.exists()
        and not Project.exists_at(project)
        and (project.is_file() or Project.exists_at(DEFAULT_PROJECT))
    ):
        project, files = DEFAULT_PROJECT, (project, *files)  # PROJECT was left out
    try:
        pulled = annotation.pull(project, files, day=day.date() if day else None, **options)
    except IncompletePullError as error:
        if not as_json:
            _print_warnings(error.pulled)  # now or never: these answers are stored, so a rerun skips them
        raise
    if as_json:
        print_json(asdict(pulled) | {"over_edited": [rewrite._asdict() for rewrite in pulled.over_edited]})
        return
    print_lines([f"Stored {counted(pulled.new, 'new answer')}, and {counted(pulled.changed, 'changed one')}."])
    print_lines([f"Moved {counted(pulled.moved, 'earlier answer')} to {day:%Y-%m-%d}."] if pulled.moved else [])
    _print_warnings(pulled)


@group.command()
@project_argument
@json_option
def status(project: Path, as_json: bool) -> None:
    """Say what each person has left, and what to do next."""
    progress = annotation.project_status(project)
    if as_json:
        print_json(progress.figures())
    else:
        _print_status(progress)


@group.command()
@project_argument
@click.option("--splits", is_flag=True, help="Take every turn on which the voters differ, not only the undecided.")
@click.option("--adjudicator", default="manager", show_default=True, help="Who rules.")
@click.option("--via", type=click.Choice(["terminal", *CHANNELS]), help="[default: the terminal, or as last time]")
@url_option
@json_option
def adjudicate(project: Path, as_json: bool, **options: Any) -> None:
    """Rule on the turns that votes leave undecided."""
    if not options["url"]:
        options["via"] = choose_via(options["via"], as_json)
    result = annotation.adjudicate(project, **options)
    if as_json:
        print_json(asdict(result))
    else:
        print_lines([f"Rulings: {result.ruled:,} given, {result.waiting:,} to give.", *handout_lines(result.handouts)])
        print_lines(["Give your rulings there, and run this command again."] if result.handouts else [])


@group.command()
@project_argument
@click.option("-o", "--output", type=PATH, help="[default: report.html in the project's folder]")
def report(project: Path, output: Path | None) -> None:
    """Write progress, agreement, accuracy, pace and feedback as one HTML page."""
    page = annotation.write_report(project, output)
    print_beside(page, f"Wrote {page}")


@group.command()
@project_argument
@click.option("-o", "--output", type=PATH, default="sqg-annotated", show_default=True, help="The dataset's folder.")
@click.option("--include-unaudited", is_flag=True, help="Use work that has not been audited yet, too.")
@click.option("--pseudonyms", is_flag=True, help="Replace people's names by annotator-1 and so on.")
@click.option("--licence", "--license", "licence", metavar="NAME", help="The annotations' licence, such as CC-BY-4.0.")
@click.option("--citation", metavar="TEXT|FILE", help="How to cite the dataset, as text or BibTeX.")
@click.option("--votes", is_flag=True, help="Add the votes as they were cast, in raw-votes.parquet.")
@json_option
def export(project: Path, output: Path, include_unaudited: bool, as_json: bool, **options: Any) -> None:
    """Write the dataset, with people's valid decisions over the automatic ones.

    A certification's folder gives its dataset with the fixes and the certificate, by default as ./sqg-certified.
    """
    if click.get_current_context().get_parameter_source("output") == ParameterSource.DEFAULT:
        output = DEFAULT_CERTIFIED if is_certification(project) else output
    result = annotation.export_project(project, output, include_unaudited=include_unaudited, **options)
    if as_json:
        counts = {"by_people": result.by_people, "unaudited": result.unaudited, "without_span": result.without_span}
        print_json({"dataset": str(output), **counts, "pseudonyms": result.pseudonyms, **result.statistics.figures()})
        return
    print_lines([aligned(result.statistics.table()), ""])
    if certificate := result.dataset.manifest.certificate:
        fixes = counted(certificate.fixed, "fix", "fixes")
        print_lines([f"Wrote {output}, with {fixes} and its certificate: {certificate.summary()}"])
    else:
        print_lines([f"Wrote {output}. People decided {counted(result.by_people, 'turn')}."])
    if result.pseudonyms:
        pairs = ", ".join(f"{name} is {alias}" for name, alias in result.pseudonyms.items())
        print_lines([f"Keep this to yourself: {pairs}."])
    if result.without_span:
        lacking = counted(result.without_span, "kept turn has", "kept turns have")
        meanwhile = "The automatic span stands in; a turn without one is left out."
        print_lines([f"{lacking} no span from a person yet. {meanwhile}"])
        print_lines([f"See: sqg-data project status{argument_for(project)}"])
    if result.unaudited and not include_unaudited:
        print_lines([f"Left out {counted(result.unaudited, 'unaudited answer')}. See --include-unaudited."])


@group.command()
@project_argument
@annotators_option
def join(project: Path, annotators: list[str]) -> None:
    """Add annotators, who take over passages that nobody has begun."""
    annotation.join(project, annotators)
    _print_status(annotation.project_status(project))


@group.command()
@project_argument
@annotators_option
def leave(project: Path, annotators: list[str]) -> None:
    """Share out what these annotators have left. Their finished work stays."""
    annotation.leave(project, annotators)
    _print_status(annotation.project_status(project))


@group.command()
@project_argument
@port_option
@environment_option
def serve(project: Path, port: int, environment: Path | None) -> None:
    """Run Label Studio on this machine until Ctrl+C. It is installed on first use."""
    sender = "audit" if is_certification(project) else "project push"
    serve_until_stopped(
        annotation.serve(project, port=port, environment=environment),
        lambda _: [
            "Each person signs up there as NAME@example.com, with their name in the project for NAME.",
            f"Then: sqg-data {sender}{argument_for(project)} --via label-studio",
        ],
    )


group.add_command(account_command("project", DEFAULT_PROJECT))
group.add_command(guidelines)
group.add_command(gold)
group.add_command(qualify)
group.add_command(model)
group.add_command(pay)


def _print_warnings(pulled: "Pulled") -> None:
    print_lines(notice_lines(pulled.notices))
    listed = pulled.over_edited[:_REWRITES_LISTED]
    print_lines(f"Over-edited by {name}: {original} → {question}" for name, original, question in listed)
    if more := len(pulled.over_edited) - len(listed):
        print_lines(
            [f"{counted(more, 'more question is', 'more questions are')} over-edited. See: sqg-data project report"]
        )


def _print_status(progress: "annotation.Status") -> None:
    steps = [f"  {step}" for step in progress.next_steps]
    print_lines([aligned(progress.table()), "", *progress.summary(), "", "Next:", *steps])
