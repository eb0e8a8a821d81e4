"""`sqg models`."""

from typing import Any

import click

from sqg_data.commands.options import json_option, print_json


@click.command()
@click.argument("name", required=False)
@json_option
def models(name: str | None, as_json: bool) -> None:
    """List the models, or the settings and presets of model NAME."""
    from sqg_models.models import MODELS, model_class

    if name is None:
        summaries = {name: entry.summary for name, entry in MODELS.items()}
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
