"""`sqg serve`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import sqg_models
from sqg_data.commands.options import PATH
from sqg_models.commands.options import check_option, checkpoint_option, plugin_option, set_option, url_option

if TYPE_CHECKING:
    from sqg_models.runs.run import Checkpoint


@click.command()
@click.argument("run", type=PATH, default="builtin")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="With 0, any free one.")
@check_option
@checkpoint_option
@url_option
@set_option
@plugin_option
def serve(
    run: Path, port: int, check: bool, checkpoint: "Checkpoint", url: str | None, assignments: tuple[str, ...]
) -> None:
    """Serve a page for asking about documents, on this machine alone.

    RUN is a run's folder, a builtin's name, or api:MODEL with --url, and is builtin if left out.
    """
    from sqg_models.settings.base import parse_assignments

    sqg_models.serve(
        run,
        port=port,
        check=check,
        checkpoint=checkpoint,
        settings=parse_assignments(assignments) | ({"url": url} if url else {}),
        on_ready=lambda address: click.echo(f"Open {address} in a browser. Ctrl-C stops the server."),
    )
