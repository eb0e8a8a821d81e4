"""Dates that a spreadsheet has rewritten: "3 May 2019", typed in a cell, is saved as 2019-05-03 or 03-May-19."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_MONTHS = "January February March April May June July August September October November December"
_WITH_MONTH_NAMES = ("%d-%b-%y", "%d-%b-%Y", "%b-%y")
_IN_DIGITS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y")
_MAY_BE_SAVED = re.compile(r"\w{1,4}[-/.]\w{1,3}(?:[-/.]\d{1,4})?(?: 00:00:00)?|(?P<serial>\d{5})")
_DAY_ZERO = date(1899, 12, 30)  # a date that has lost its format shows as the number of days since


def date_as_written(cell: str, text: str) -> str | None:
    """How `text` writes the date in `cell`. None if it does not, or has both readings of a cell such as 03/05/2019."""
    if not (saved := _MAY_BE_SAVED.fullmatch(cell)) or cell in text:
        return None
    if saved["serial"]:
        when = _DAY_ZERO + timedelta(days=int(cell))
        return written if (written := _find(when, text)) and str(when.year) in written else None
    readings = set()
    for layout in (*_IN_DIGITS, *_WITH_MONTH_NAMES):
        with suppress(ValueError):
            readings.add(datetime.strptime(cell, layout).date())
    found = {written for day in readings if (written := _find(day, text))}
    return found.pop() if len(found) == 1 else None


def _find(when: date, text: str) -> str | None:
    """A spreadsheet adds the first day to a month typed alone, and the current year to a day typed alone."""
    name = _MONTHS.split()[when.month - 1]
    month, day, year = rf"(?:{name}|{name[:3]}t?\b\.?)", rf"0?{when.day}(?:st|nd|rd|th)?", when.year
    day_and_month = rf"(?:{day}\s+(?:of\s+)?{month}|{month}\s+(?:the\s+)?{day})"
    in_digits = rf"(?:0?{when.day}[-/.]0?{when.month}|0?{when.month}[-/.]0?{when.day})[-/.](?:{year}|{year % 100:02})"
    patterns = [rf"{day_and_month},?\s+{year}", rf"{year}[-/.]0?{when.month}[-/.]0?{when.day}", in_digits]
    if when.day == 1:
        patterns.append(rf"{month},?\s+(?:of\s+)?{year}")
    patterns.append(rf"{day_and_month}(?!\.?,?\s+\d{{4}})")
    matches = (re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) for pattern in patterns)
    return next((match[0] for match in matches if match), None)
