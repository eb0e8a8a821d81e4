"""A dataset's certificate: its accuracy by an audited sample, and the hashes that bind that to its files.

The hashes reveal a later change. They are no signature, so they do not prove who wrote the certificate.
"""

import hashlib
from datetime import date
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from sqg_data.dataset.layout import DECISIONS_FILE, SPLIT_FILES
from sqg_data.records import Split

DATA_FILES = (*SPLIT_FILES.values(), DECISIONS_FILE)


class Estimate(BaseModel):
    """The share of `turns` that are right, with its 95% interval. Both are None where nothing can be said."""

    model_config = ConfigDict(frozen=True)

    turns: int
    judged: int
    right: int
    accuracy: float | None
    interval: tuple[float, float] | None

    def cells(self) -> list[str]:
        counts = [f"{count:,}" for count in (self.turns, self.judged, self.right)]
        if self.accuracy is None or self.interval is None:
            return [*counts, "-", "-"]
        return [*counts, f"{self.accuracy:.1%}", f"{self.interval[0]:.1%} to {self.interval[1]:.1%}"]


class Certificate(Estimate):
    """The accuracy that an audit found, before its fixes."""

    accuracy: float
    interval: tuple[float, float]
    split: Split | None = Field(description="Null for the whole dataset.")
    margin: float
    rounds: int
    by_decider: dict[str, Estimate]
    fixed: int = Field(description="The wrong turns that the auditor corrected. The other wrong ones are unchanged.")
    auditors: tuple[str, ...]
    own_work: int = Field(description="The judged turns that their auditor had helped to decide.")
    own_work_checked: bool = Field(default=True, description="False if pseudonyms may hide the auditor's own work.")
    day: date = Field(description="Of the last verdict.")
    files: dict[str, str] = Field(default={}, description="The SHA-256 of each data file, as exported.")
    card_sha256: str = Field(default="", description="Of the words of the card's section.")

    def summary(self) -> str:
        return (
            f"{self.accuracy:.1%} of the {self.turns:,} source turns{f' of the {self.split} split' * bool(self.split)} "
            f"were right in keep, span and question (95% interval: {self.interval[0]:.1%} to {self.interval[1]:.1%})."
        )


def estimate_table(overall: Estimate, by_decider: dict[str, Estimate]) -> list[list[str]]:
    """A row for each decider, and one for all if there are several, under a row of headings."""
    rows = by_decider | ({"all": overall} if len(by_decider) > 1 else {})
    headings = ["Decided by", "Turns", "Judged", "Right", "Accuracy", "95% interval"]
    return [headings, *([name, *estimate.cells()] for name, estimate in rows.items())]


def file_hashes(folder: Path) -> dict[str, str]:
    """The SHA-256 of each of a dataset's data files that is there."""
    return {name: _sha256(folder / name) for name in DATA_FILES if (folder / name).is_file()}


def words_hash(text: str) -> str:
    """An editor may wrap a card's lines anew, so white space does not count."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
