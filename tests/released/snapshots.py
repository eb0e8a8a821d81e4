"""Snapshots of a release: nested mappings, which later code may add to but not otherwise change."""

import json

import pytest

# The one fact that restricts a caller, so it may go but never appear.
REQUIRED = "required"


def read(file):
    return json.loads(file.read_text(encoding="utf-8"))


def write_once(file, snapshot):
    """Refuses a file that exists: what was released is never recorded again."""
    with file.open("x", encoding="utf-8") as stream:
        stream.write(_formatted(snapshot) + "\n")


def _formatted(value, indent=""):
    """JSON in which whatever fits stays on one line."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(line) <= 110 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _formatted(item, inner) for item in value) + f"\n{indent}]"
    members = (f"{inner}{json.dumps(key)}: {_formatted(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(members) + f"\n{indent}}}"


def interface_breaks(released, today, place=""):
    """What a program written against `released` could trip over. Lists are sets of names, which may grow."""
    if isinstance(released, list) and isinstance(today, list):
        return [f"{place}: {name} is gone" for name in released if name not in today]
    if not (isinstance(released, dict) and isinstance(today, dict)):
        return [] if released == today else [f"{place}: was {released!r}, is {today!r}"]
    breaks = []
    for key in released | today:
        here = f"{place} {key}".strip()
        if key == REQUIRED:
            breaks += [] if key in released else [f"{place}: is now required"]
        elif key not in today:
            breaks.append(f"{here}: is gone")
        elif key in released:
            breaks += interface_breaks(released[key], today[key], here)
        elif isinstance(today[key], dict) and REQUIRED in today[key]:
            breaks.append(f"{here}: is new, and required")
    return breaks


def changed_results(released, today, place=""):
    """Where a result differs from the released one, by more than rounding or a new key."""
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        released, today = dict(enumerate(released)), dict(enumerate(today))
    if isinstance(released, dict) and isinstance(today, dict):
        gone = [f"{place}/{key}: is gone" for key in released if key not in today]
        shared = (key for key in released if key in today)
        return gone + [each for key in shared for each in changed_results(released[key], today[key], f"{place}/{key}")]
    expected = pytest.approx(released, rel=1e-6) if isinstance(released, float) else released
    return [] if today == expected else [f"{place}: was {released!r}, is {today!r}"]
