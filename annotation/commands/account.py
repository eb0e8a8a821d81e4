"""`sqg-data project account` and `sqg-data ratings account`."""

from pathlib import Path

import click

import annotation
from annotation.commands.options import print_lines
from sqg_data.commands.options import PATH


def account_command(noun: str, default: Path) -> click.Command:
    @click.command()
    @click.argument("folder", type=PATH, default=default, metavar=f"[{noun.upper()}]")
    @click.option("--name", required=True, help=f"The person's name in the {noun}.")
    @click.option("--email", required=True, help="The address with which the account signed up.")
    def account(folder: Path, name: str, email: str) -> None:
        """Say whose a Label Studio account is, such as a second one."""
        annotation.assign_account(folder, name, email)
        print_lines([f"The work of {email} counts as {name}'s from the next pull on, earlier work included."])

    return account
