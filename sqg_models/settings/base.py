"""The base class of all settings, and reading and validating them from `--set` and from YAML."""

import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from sqg_data.errors import SqgError, nearest

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 100_000  # with every alias expanded
MAX_VALUE_CHARACTERS = 1000
MAX_INTEGER = 2**32 - 1  # far beyond this, torch cannot even try to allocate

_BAD_TAG_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)  # such as `!!bool many`


class BaseSettings(BaseModel):
    """Settings are flat and immutable, and each one's docstring is its help text."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


S = TypeVar("S", bound=BaseSettings)


def resolve(settings_type: type[S], values: Mapping[str, object]) -> S:
    """The defaults of `settings_type`, overridden by `values`."""
    for key in values:
        if key not in settings_type.model_fields:
            shown = str(key)[:100]
            raise SqgError(f"Unknown setting '{shown}'. Did you mean '{nearest(shown, settings_type.model_fields)}'?")
    try:
        settings = settings_type.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"Setting {problem['loc'][0]}={reprlib.repr(problem['input'])}" if problem["loc"] else "Settings"
        raise SqgError(f"{where}: {problem['msg'].removeprefix('Value error, ')}.") from error
    for key, value in settings:
        if isinstance(value, int) and value > MAX_INTEGER:
            raise SqgError(f"Setting {key}={reprlib.repr(value)}: Input should be at most {MAX_INTEGER:,}.")
    return settings


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    """Settings from `KEY=VALUE` texts. Values stay text until `resolve` types them; `none` clears a setting."""
    values: dict[str, object] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise SqgError(f"--set {assignment}: write KEY=VALUE, as in --set epochs=10.")
        values[key.replace("-", "_")] = None if value.lower() in ("none", "null") else value
    return values


def read_yaml_mapping(path: Path) -> dict[str, object]:
    """A YAML or JSON file of `key: value` lines."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise SqgError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes, the limit for settings. Name a YAML file.")
    try:
        _refuse_oversized(path, yaml.compose(content, yaml.SafeLoader))
        values = yaml.safe_load(content)
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SqgError(f"{path}{place}: {error.problem}. Write YAML, with a 'key: value' on each line.") from error
    except (yaml.YAMLError, RecursionError, *_BAD_TAG_ERRORS) as error:
        raise SqgError(f"{path} is not YAML that can be read. Write a 'key: value' on each line, in UTF-8.") from error
    if not isinstance(values, dict | None):
        raise SqgError(f"{path} holds no settings. Write YAML, with a 'key: value' on each line.")
    return values or {}


def _refuse_oversized(path: Path, document: yaml.Node | None) -> None:
    """A few aliases can stand for billions of values, and a long number takes minutes to convert."""
    nodes = [document] if document else []
    for node in nodes:
        if isinstance(node, yaml.MappingNode):
            nodes.extend(part for pair in node.value for part in pair)
        elif isinstance(node, yaml.SequenceNode):
            nodes.extend(node.value)
        elif len(node.value) > MAX_VALUE_CHARACTERS:
            place = f"{path}, line {node.start_mark.line + 1}"
            raise SqgError(f"{place}: a value has more than {MAX_VALUE_CHARACTERS:,} characters. Shorten it.")
        if len(nodes) > MAX_VALUES:
            raise SqgError(f"{path} stands for more than {MAX_VALUES:,} values. Use fewer aliases.")
