"""The n-gram overlap scores that need no Java, and are quick enough for every epoch of training."""

from collections.abc import Sequence

from sqg_models.metrics import corpus_scores, quick_counts
from sqg_models.metrics.references import References
from sqg_models.metrics.tokens import mean_length, scoring_line


def overlap_scores(hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """`bleu_1` to `bleu_4` and `rouge_l` on 0-100, and `length` in words, for untokenised questions."""
    return score_lines([scoring_line(text) for text in hypotheses], [scoring_line(text) for text in references])


def score_lines(hypotheses: Sequence[str], references: References) -> dict[str, float]:
    """`overlap_scores` for lines that are already tokenised."""
    if not references:
        raise ValueError("There are no questions to score.")
    return corpus_scores(quick_counts(hypotheses, references)) | {"length": mean_length(hypotheses)}
