"""What a benchmark is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Inputs:
    """The command's options. Each benchmark reads those that it needs."""

    coqa: tuple[Path, ...]
    scale: float
    pairs: tuple[Path, Path]
    dataset: Path
    steps: int | None
    repeats: int


@dataclass(frozen=True)
class Figure:
    """A measured `value`, and its target if it has one. `form` prints both, and `basis` says what lies behind it."""

    name: str
    value: float
    form: str
    basis: str = ""
    at_most: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.at_most is not None and self.value > self.at_most

    def line(self) -> str:
        target = "" if self.at_most is None else f"<= {self.form.format(self.at_most)}"
        verdict = "MISSED" if self.is_missed else "met" if target else ""
        return f"  {self.name:<46}{self.form.format(self.value):>8}{target:>12}  {verdict:<8}{self.basis}".rstrip()
