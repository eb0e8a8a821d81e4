"""Options that several of `sqg`'s commands share."""

import click

from sqg_data.commands.options import PATH

run_argument = click.argument("run", type=PATH)
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; `sqg models NAME` lists them."
)
meteor_option = click.option(
    "--meteor/--no-meteor", default=True, help="Whether to compute METEOR, which is slow and needs Java."
)
