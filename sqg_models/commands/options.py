"""Options that several of `sqg`'s commands share."""

import click

from sqg_data.commands.options import PATH

run_argument = click.argument("run", type=PATH)
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; `sqg models NAME` lists them."
)
url_option = click.option(
    "--url", metavar="URL", help="For api:MODEL, its OpenAI-compatible server. Any key is read from SQG_API_KEY."
)
meteor_option = click.option(
    "--meteor/--no-meteor", default=True, help="Whether to compute METEOR, which is slow and needs Java."
)
