"""The terms of a pay period. Money is decimal, is multiplied as fractions, and is rounded once for each line."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from pydantic import BaseModel, ConfigDict

from annotation.core.people import find_person
from annotation.project.state.store import Project
from sqg_data.errors import SqgError, nearest
from sqg_data.notices import quoted

HOUR = "hour"
UNITS = ("vote", "span", HOUR)
KINDS = ("valid", "waiting", "rejected", "gold")
MOST_DECIMALS = 8

_PAID_BY_ITEM = ("valid", "gold")
_AMOUNT = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,8})?|\.[0-9]{1,8}")

Amount = Decimal | str | int | float
Rates = dict[str, Decimal]  # by unit


class Terms(BaseModel):
    """`rates` are everybody's, and `own_rates` some people's. `paid` is None unless the manager named the kinds."""

    model_config = ConfigDict(frozen=True)

    rates: Rates = {}
    own_rates: dict[str, Rates] = {}
    paid: tuple[str, ...] | None = None
    currency: str = ""
    decimals: int = 2

    @property
    def has_rates(self) -> bool:
        return bool(self.rates or self.own_rates)

    def rates_of(self, name: str) -> Rates:
        return combined(self.own_rates.get(name, {}), self.rates)

    def kinds_paid(self, by_hour: bool) -> tuple[str, ...]:
        return self.paid or (KINDS if by_hour else _PAID_BY_ITEM)

    def rounded(self, amount: Fraction) -> Decimal:
        """Halves go up."""
        return Decimal(f"{math.floor(amount * 10**self.decimals + Fraction(1, 2))}E-{self.decimals}")

    def in_words(self) -> str:
        rates = [f"{unit} {rate:f}" for unit, rate in self.rates.items()]
        rates += [f"{name}: {unit} {rate:f}" for name, own in self.own_rates.items() for unit, rate in own.items()]
        units = {unit for each in (self.rates, *self.own_rates.values()) for unit in each}
        paid = [f"Paid by item: {', '.join(self.kinds_paid(False))}."] if units - {HOUR} else []
        paid += [f"Paid by hour: {', '.join(self.kinds_paid(True))}."] if HOUR in units else []
        return " ".join([f"Rates{f' in {self.currency}' if self.currency else ''}: {', '.join(rates)}.", *paid])


def combined(first: Rates, second: Rates) -> Rates:
    """`second` fills the gaps in `first`, unless that would pay both by hour and by item."""
    return second | first if not first or (HOUR in first) == (HOUR in second) else first


def revised(
    project: Project,
    last: Terms | None,
    rates: Mapping[str, Amount] | None,
    paid: Sequence[str] | None,
    currency: str | None,
    decimals: int | None,
) -> Terms:
    """The `last` closed period's terms, with what the manager gave in place of each part."""
    changes: dict[str, object] = _parse_rates(project, rates) if rates else {}
    if paid is not None:
        changes["paid"] = _parse_kinds(paid)
    if currency is not None:
        if not re.fullmatch(r"[^\d\s=+@-]{1,8}", currency) or not currency.isprintable():
            raise SqgError(f"{quoted(currency)} is no currency. Give its code or sign, such as EUR.")
        changes["currency"] = currency
    if decimals is not None:
        if not 0 <= decimals <= MOST_DECIMALS:
            raise SqgError(f"Money cannot have {decimals} decimals. Give 0 to {MOST_DECIMALS}.")
        changes["decimals"] = decimals
    terms = (last or Terms()).model_copy(update=changes)
    if last and (terms.decimals != last.decimals or last.currency not in ("", terms.currency)):
        raise SqgError(
            f"{project.path} has closed periods, whose adjustments are in their own money. "
            "Leave out --currency and --decimals."
        )
    return terms


def _parse_rates(project: Project, given: Mapping[str, Amount]) -> dict[str, object]:
    by_name: dict[str, Rates] = {}
    for key, amount in given.items():
        name, _, unit = key.rpartition(":")
        if (unit := unit.strip().casefold().removesuffix("s")) not in UNITS:
            raise SqgError(f"There is no rate for {quoted(key)}. Give one for a vote, span or hour, or for NAME:hour.")
        rates = by_name.setdefault(known_name(project, name, f"--rate {key}") if name else "", {})
        if unit in rates:
            raise SqgError(f"The rate for {quoted(key)} is given twice. Keep one.")
        rates[unit] = _parse_amount(key, amount)
        if HOUR in rates and len(rates) > 1:
            raise SqgError("A person is paid by hour or by item. For some people, give --rate NAME:hour=AMOUNT.")
    return {"rates": by_name.pop("", {}), "own_rates": by_name}


def _parse_amount(key: str, amount: Amount) -> Decimal:
    """A float stands for the decimal that it prints as."""
    text = f"{Decimal(str(amount)):f}" if isinstance(amount, Decimal | float) else str(amount).strip()
    if not _AMOUNT.fullmatch(text):
        raise SqgError(
            f"The rate for {quoted(key)} is {quoted(text)}. Write digits alone, with at most {MOST_DECIMALS} after "
            "a point, such as 0.05."
        )
    return Decimal(text)


def _parse_kinds(paid: Sequence[str]) -> tuple[str, ...]:
    kinds = {kind.strip().casefold() for kind in (paid.split(",") if isinstance(paid, str) else paid)}
    if not kinds or not kinds.issubset(KINDS):
        raise SqgError(f"--paid names {quoted(*sorted(kinds)) or 'nothing'}. Choose from {', '.join(KINDS)}.")
    return tuple(kind for kind in KINDS if kind in kinds)


def known_name(project: Project, name: str, place: str) -> str:
    """The project's own spelling of a name."""
    names = project.names()
    if (person := find_person(project, name)) is None:
        hint = f" Did you mean {nearest(name, names.values())!r}?" if names else ""
        raise SqgError(f"{place}: {project.path} has nobody named {quoted(name)}.{hint}")
    return names[person]
