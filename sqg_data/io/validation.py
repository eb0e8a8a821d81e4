"""Validating parsed input against a record type, with the first error reported in one line."""

import reprlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from sqg_data.errors import LayoutError

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_WANTS_AN_OBJECT = {"dataclass_type", "dict_type", "model_type"}


class Record(BaseModel):
    """The base of records in outside files, where an id or an answer may be a JSON number."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


def validate(value: object, record_type: type[T], place: str, expected: str | None = None) -> T:
    """`value` as a `record_type`, which is anything that pydantic validates.

    An error starts with `place`, the file and the position in it, and ends by naming the `expected` layout.
    """
    try:
        record: T = _adapter(record_type).validate_python(value)
    except ValidationError as error:
        fault = _describe(error.errors(include_url=False)[0])
        raise LayoutError(f"{place}: {fault}. Expected {expected or _keys_of(record_type)}.") from error
    return record


def _describe(error: ErrorDetails) -> str:
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"]).lstrip(".")
    if error["type"] == "missing":
        return f"{field} is missing"
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
        return f"{field}: {problem}" if field else problem
    problem = "should be an object" if error["type"] in _WANTS_AN_OBJECT else error["msg"].removeprefix("Input ")
    return f"{field or 'the value'} is {reprlib.repr(error['input'])} ({problem})"


def _keys_of(record_type: Any) -> str:
    keys = _adapter(record_type).json_schema().get("required")
    return f"an object with {', '.join(keys)}" if keys else "the documented layout"
