"""A program written against release 0.1.0 keeps working. Never regenerate these snapshots: additions pass without."""

from pathlib import Path

from tests.released import interface
from tests.released.json_keys import json_keys
from tests.released.snapshots import interface_breaks, read

RELEASED = Path(__file__).with_name("interface-0.1.0")


def test_commands_keep_their_arguments_and_options():
    assert interface_breaks(read(RELEASED / "commands.json"), interface.commands()) == []


def test_models_keep_their_names_presets_and_settings():
    assert interface_breaks(read(RELEASED / "models.json"), interface.models()) == []


def test_public_names_keep_their_parameters_and_attributes():
    released = read(RELEASED / "python-api.json")
    assert interface_breaks(released, interface.python_api(released)) == []


def test_json_output_keeps_its_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("SQG_CACHE", str(tmp_path / "cache"))
    released = read(RELEASED / "json-keys.json")
    assert set(released) == {name for name, options in read(RELEASED / "commands.json").items() if "--json" in options}
    assert interface_breaks(released, json_keys(tmp_path)) == []
