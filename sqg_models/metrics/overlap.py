"""The scores that need no Java, and are quick enough for every epoch of training."""

from collections.abc import Sequence

from sqg_models.metrics.bleu import BLEU_NAMES, bleu, bleu_counts
from sqg_models.metrics.rouge import rouge_counts, rouge_l
from sqg_models.metrics.tokens import mean_length, scoring_line


def overlap_scores(hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """`bleu_1` to `bleu_4` and `rouge_l` on 0-100, and `length` in words, for questions as people write them."""
    return score_lines([scoring_line(text) for text in hypotheses], [scoring_line(text) for text in references])


def score_lines(hypotheses: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """`overlap_scores` for lines that are already tokenised, taken as they stand."""
    if not references:
        raise ValueError("There are no questions to score.")
    bleu_scores = bleu(bleu_counts(hypotheses, references).sum(axis=0))
    return {
        **dict(zip(BLEU_NAMES, bleu_scores.tolist(), strict=True)),
        "rouge_l": float(rouge_l(rouge_counts(hypotheses, references).sum(axis=0))),
        "length": mean_length(hypotheses),
    }
