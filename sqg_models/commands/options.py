"""Options that several of `sqg`'s commands share."""

from pathlib import Path

import click

from sqg_data.commands.options import PATH


def _load_plugins(context: click.Context, parameter: click.Parameter, files: tuple[Path, ...]) -> None:
    for file in () if context.resilient_parsing else dict.fromkeys(files):  # completing a word runs nothing
        from sqg_models.models.plugins import load_plugin

        load_plugin(file)


plugin_option = click.option(
    "--plugin",
    type=PATH,
    multiple=True,
    envvar="SQG_PLUGIN",
    show_envvar=True,
    expose_value=False,
    callback=_load_plugins,
    metavar="FILE",
    help="Import this Python file, for the models of your own that it registers.",
)
run_argument = click.argument("run", type=PATH)
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; `sqg models NAME` lists them."
)
check_option = click.option(
    "--check", is_flag=True, help="Drop every question from which a QA model misses the answer."
)
checkpoint_option = click.option("--checkpoint", type=click.Choice(["best", "last"]), default="best", show_default=True)
url_option = click.option(
    "--url", metavar="URL", help="For api:MODEL, its OpenAI-compatible server. Any key is read from SQG_API_KEY."
)
table_option = click.option(
    "--format",
    "table",
    type=click.Choice(["markdown", "csv", "latex"]),
    help="Print this table.  [default: markdown]",
)
meteor_option = click.option(
    "--meteor/--no-meteor", default=True, help="Whether to compute METEOR, which is slow and needs Java."
)
