"""`sqg doctor`."""

from dataclasses import asdict

import click

import sqg_models
from sqg_data.commands.options import json_option, print_json
from sqg_data.errors import SqgError
from sqg_data.terminal import counted
from sqg_models.commands.options import plugin_option


@click.command()
@click.option("--device", metavar="NAME", help="Also try every model on cuda, cuda:N, mps or cpu. It takes minutes.")
@click.option("--model", "models", multiple=True, metavar="NAME", help="Try only this model; can be repeated.")
@click.option("--timing/--no-timing", default=True, help="Whether to time the paper presets of dual-graph and ignd.")
@plugin_option
@json_option
def doctor(device: str | None, models: tuple[str, ...], timing: bool, as_json: bool) -> None:
    """Say what is installed and what is missing, and check a GPU."""
    from sqg_models.doctor.diagnosis import format_diagnosis

    if models and device is None:
        raise SqgError("--model needs a device to try it on. Add --device cuda, or --device cpu.")
    diagnosis = sqg_models.diagnose(device, models=models, timing=timing)
    if as_json:
        print_json(asdict(diagnosis) | {"problems": diagnosis.problems})
    else:
        click.echo(format_diagnosis(diagnosis))
    if diagnosis.problems:
        raise SqgError(f"{counted(len(diagnosis.problems), 'check')} failed. Put this report into a bug report.")
