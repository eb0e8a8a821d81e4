"""`sqg models`."""

from typing import Any

import click

import sqg_models
from sqg_data.commands.options import json_option, print_json
from sqg_models.commands.options import plugin_option, set_option


@click.command()
@click.argument("name", required=False)
@click.option("--check", is_flag=True, help="Test model NAME against what training and generating rely on.")
@set_option
@plugin_option
@json_option
def models(name: str | None, check: bool, assignments: tuple[str, ...], as_json: bool) -> None:
    """List the models, or the settings and presets of model NAME."""
    from sqg_models.models import model_class
    from sqg_models.models.plugins import model_summaries

    if assignments and not check:
        raise click.UsageError("--set changes the settings to check a model with. Add --check.")
    if check:
        _check(name, assignments, as_json)
        return
    if name is None:
        summaries = model_summaries()
        if as_json:
            print_json(summaries)
        else:
            _print_list(summaries)
        return

    settings = model_class(name).describe_settings()
    if as_json:
        print_json(settings)
    else:
        _print_list({f"{key}={_as_set_value(entry['default'])}": _explained(entry) for key, entry in settings.items()})


def _check(name: str | None, assignments: tuple[str, ...], as_json: bool) -> None:
    from sqg_models.settings.base import parse_assignments

    if name is None:
        raise click.UsageError("Name the model to check: sqg models NAME --check")
    passed = sqg_models.check_model(name, parse_assignments(assignments))
    if as_json:
        print_json({"passed": passed})
    else:
        click.echo("\n".join(f"ok  {promise}" for promise in passed))


def _explained(setting: dict[str, Any]) -> str:
    presets = "".join(f" [{preset}: {_as_set_value(value)}]" for preset, value in setting["presets"].items())
    return f"{setting['description']}{presets}"


def _as_set_value(value: object) -> str:
    """As `--set` takes it."""
    return value if isinstance(value, str) else str(value).lower()


def _print_list(entries: dict[str, str]) -> None:
    formatter = click.HelpFormatter(max_width=120)
    formatter.write_dl(entries.items(), col_max=36)
    click.echo(formatter.getvalue(), nl=False)
