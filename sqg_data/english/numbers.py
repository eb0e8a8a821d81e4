"""Number normalization: "two hundred" is "200", and "third" is "3rd"."""

import re
from decimal import Decimal


def _numbered(names: str, values: range) -> dict[str, int]:
    return dict(zip(names.split(), values, strict=True))


_UNITS = _numbered("one two three four five six seven eight nine", range(1, 10))
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(10, 20))
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10))
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_UNIT_ORDINALS = _numbered("first second third fourth fifth sixth seventh eighth ninth", range(1, 10))
_ORDINALS = {
    **_UNIT_ORDINALS,
    **{f"{name}th".replace("twelveth", "twelfth"): value for name, value in _TEENS.items()},
    **{f"{name[:-1]}ieth": value for name, value in _TENS.items()},
}
_RUN_TOGETHER = {ten + unit: _TENS[ten] + _UNITS[unit] for ten in _TENS for unit in _UNITS}
_VALUES = {"zero": 0, **_UNITS, **_TEENS, **_TENS, **_RUN_TOGETHER, **_ORDINALS}

# As in "Chapter XII" and "Henry VIII". One letter alone is more often an initial, or "I".
ROMAN_NUMERALS = {
    tens + units: str(10 * ten + unit)
    for ten, tens in enumerate(["", "X", "XX", "XXX", "XL", "L"])
    for unit, units in enumerate(["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"])
    if len(tens + units) > 1
}

_COMPOUND = rf"(?:{'|'.join(_TENS)})[-\ ](?:{'|'.join(_UNITS | _UNIT_ORDINALS)})\b"
_SMALL = rf"(?:{_COMPOUND}|(?:{'|'.join(_TENS | _TEENS | _UNITS)})\b)"
_SCALED = rf"(?:{_SMALL}|[0-9]{{1,3}}(?:\.[0-9]{{1,3}})?)(?:[-\ ](?:{'|'.join(_SCALES)})\b){{1,2}}"
_LARGE = rf"{_SCALED}(?:\ {_SCALED}){{0,3}}(?:\ (?:and\ )?{_SMALL}(?!-))?"
# How every number from one to ninety-nine begins. Looking ahead for it spares most words the patterns above.
NUMBER_OPENING = "twe|two|three|thirt|four|fort|fif|five|six|seven|eight|nine|one|ten|eleven"
NUMBER_PHRASE = rf"(?=[0-9]|{NUMBER_OPENING})(?:{_LARGE}|{_COMPOUND})"  # a number of several words

_DIGITS = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3})?")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)$")


def in_digits(phrase: str) -> str | None:
    """The number that a lower-case word or `NUMBER_PHRASE` spells out, if it does."""
    if phrase.isalpha() and phrase not in _VALUES and phrase not in _SCALES:
        return None
    words = [word for word in phrase.replace("-", " ").split(" ") if word != "and"]
    if not words or not (words[-1] in _VALUES or words[-1] in _SCALES):
        return None
    total = group = Decimal(0)
    for word in words:
        if word == "hundred":
            group = (group or 1) * Decimal(100)
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], Decimal(0)
        elif word in _VALUES or _DIGITS.fullmatch(word):
            group += Decimal(_VALUES.get(word, word))
        else:
            return None
    value = int(total + group)
    return f"{value}{_ordinal_ending(value)}" if words[-1] in _ORDINALS else str(value)


def cardinal(key: str) -> str:
    """A key without its ordinal ending: "19" for "19th"."""
    return _ORDINAL_ENDING.sub("", key)


def is_number(key: str) -> bool:
    return key[:1].isdigit()


def _ordinal_ending(value: int) -> str:
    return "th" if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")
