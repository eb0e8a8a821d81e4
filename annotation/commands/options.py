"""What the annotation commands share. Every `--help` imports this, so it stays light."""

import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import click

from annotation.core.default_folders import DEFAULT_PROJECT
from sqg_data.commands.options import PATH
from sqg_data.records import SPLITS
from sqg_data.terminal import printable

if TYPE_CHECKING:
    from annotation.channels.label_studio.server import Server
    from annotation.core.records import Handout

project_argument = click.argument("project", type=PATH, default=DEFAULT_PROJECT)
annotators_option = click.option(
    "--annotators",
    required=True,
    metavar="NAMES",
    callback=lambda _context, _option, names: names.split(","),
    help="Names between commas, such as a1,a2,a3.",
)
splits_option = click.option(
    "--split",
    "splits",
    multiple=True,
    type=click.Choice(SPLITS),
    default=SPLITS,
    help="People work only on this split. Can be repeated.  [default: every split]",
)
url_option = click.option(
    "--url", help="A Label Studio server, remembered afterwards. Its token is read from LABEL_STUDIO_API_KEY."
)
turns_option = click.option(
    "--turns", type=click.IntRange(1), default=30, show_default=True, help="Votes, and spans, in the test."
)
pass_mark_option = click.option(
    "--pass-mark",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.9,
    show_default=True,
    help="The share of the votes, and of the spans, that must be right.",
)
latest_option = click.option(
    "--latest", is_flag=True, help="The sheets named are the latest, and replace what they conflict with."
)
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)
environment_option = click.option(
    "--environment", type=PATH, help="Label Studio's own Python environment.  [default: in your cache]"
)


class OrderedGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def choose_via(via: str | None, as_json: bool) -> str | None:
    """The manager's `--via`: as given, or else the terminal if there is one."""
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    if via == "terminal" and not sys.stdin.isatty():
        raise click.ClickException("There is no terminal to ask in. Leave out --via terminal, and fill in the sheet.")
    return via or ("terminal" if is_interactive and not as_json else None)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def handout_lines(handouts: Sequence["Handout"]) -> list[str]:
    lines = []
    for handout in handouts:
        age = "new" if handout.new == handout.tasks else f"{handout.new:,} new" if handout.new else "sent before"
        replaces = f", in place of {', '.join(handout.replaces)}" if handout.replaces else ""
        lines.append(f"{handout.person}, {handout.stage}: {handout.tasks:,} to do ({age}{replaces}): {handout.place}")
    return lines


def serve_until_stopped(
    serving: AbstractContextManager["Server"], on_start: Callable[["Server"], Iterable[str]]
) -> None:
    """Run a server until Ctrl+C. `on_start` gives the lines to print under its address."""
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):  # so that the server is stopped with us
        signal.signal(getattr(signal, name), signal.default_int_handler)
    with serving as server:
        print_lines([f"Label Studio is at {server.url}", f"Invitation: {server.invitation}"])
        print_lines(on_start(server))
        try:
            code = server.process.wait()
        except KeyboardInterrupt:
            return
    raise click.ClickException(f"Label Studio stopped by itself (exit status {code}). Run this command again.")
