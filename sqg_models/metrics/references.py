"""A hypothesis has one reference, or several."""

from collections.abc import Sequence

References = Sequence[str | Sequence[str]]
"""For each hypothesis, a tokenised line or at least one of them."""


def alternatives(reference: str | Sequence[str]) -> Sequence[str]:
    return (reference,) if isinstance(reference, str) else reference


def paired(hypotheses: Sequence[str], references: References) -> tuple[list[tuple[str, str]], list[int]]:
    """Each hypothesis with each of its references, and the index of each one's first pair."""
    pairs: list[tuple[str, str]] = []
    starts = []
    for hypothesis, reference in zip(hypotheses, references, strict=True):
        starts.append(len(pairs))
        pairs += [(hypothesis, line) for line in alternatives(reference)]
    return pairs, starts
