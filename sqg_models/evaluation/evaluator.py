"""Scoring a system's predictions on one split of a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.records import Span, Split
from sqg_models.evaluation import aspects
from sqg_models.evaluation.answer_recovery import Recovery, measure_recovery
from sqg_models.evaluation.bertscore import BertScore, BertScorer
from sqg_models.evaluation.constant_baseline import ConstantQuestion
from sqg_models.evaluation.counting import count_systems
from sqg_models.evaluation.joining import Predictions
from sqg_models.metrics import corpus_scores
from sqg_models.metrics.bleu import brevity


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """What `evaluate` returns. Scores and percentages are on 0-100.

    Attributes:
        bleu_1, bleu_2, bleu_3, bleu_4: Corpus BLEU, up to each n-gram order.
        rouge_l: ROUGE-L, averaged over the questions.
        meteor: METEOR 1.5, or None.
        length, reference_length: Mean words in a generated question, and in a reference.
        floor: The constant-question baseline of each score that has one. None if the dataset has no training turns.
        meteor_unavailable: Why `meteor` is None.
        repeated: The percentage of questions that repeat an earlier one, `generated` and `reference`.
        generic: Likewise, of questions that could be asked about any passage.
        with_pronoun: Likewise, of questions with a third-person pronoun.
        pronoun_accuracy: How often the pronouns agree with the reference's, where both have one.
        recovery: How often a QA model finds the intended answer, with its `floor`. None without `qa`.
        gold_history: Whether the model read the reference questions of earlier turns.
        signature: How the scores were computed. Scores with equal signatures are comparable.
        opening_with_pronoun: As `with_pronoun`, of each passage's first question, where a pronoun has nothing
            earlier to refer to.
        brevity_penalty: What BLEU was multiplied by, from 0 to 1, for being shorter than the references.
        length_ratio, hypothesis_tokens, reference_tokens: The lengths that decide it.
        distinct: The percentage of different questions in the whole split, `generated` and `reference`.
        bertscore: Its `precision`, `recall`, `f1` and `signature`. None without `bertscore`.
    """

    bleu_1: float
    bleu_2: float
    bleu_3: float
    bleu_4: float
    rouge_l: float
    meteor: float | None
    length: float
    reference_length: float
    floor: dict[str, ConstantQuestion] | None
    meteor_unavailable: str | None
    repeated: aspects.Share
    generic: aspects.Share
    with_pronoun: aspects.Share
    pronoun_accuracy: aspects.PronounAccuracy
    recovery: Recovery | None
    gold_history: bool
    signature: str
    opening_with_pronoun: aspects.Share | None = None
    brevity_penalty: float | None = None
    length_ratio: float | None = None
    hypothesis_tokens: int | None = None
    reference_tokens: int | None = None
    distinct: aspects.Share | None = None
    bertscore: BertScore | None = None


def evaluate(
    predictions: Predictions,
    dataset: str | Path | Dataset = "sqg-dataset",
    split: Split = "test",
    *,
    meteor: bool = True,
    qa: bool = False,
    qa_settings: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    clean: bool = False,
    bertscore: bool = False,
    bertscore_settings: Mapping[str, object] | None = None,
) -> Evaluation:
    """Score generated questions against a split's references.

    Args:
        predictions: `Prediction` records or a file, with one question for each turn of the split. A file is a table in
            any format, or has a question on each line. Questions without ids must be in the split's order.
        dataset: The dataset, or its folder.
        split: The split that the predictions are for.
        meteor: Whether to compute METEOR, which needs Java and takes several seconds.
        qa: Whether a QA model answers every question. It is slow, and needs the `models` extra.
        qa_settings: With `qa`, overrides of `qa_model`, `qa_reach` and `qa_min_f1`.
        columns: A file's titles by role: `id`, `turn` and `question`. The usual titles need no naming.
        clean: Remove special tokens such as `</s>` and a leading "question:", and straighten curly quotes.
        bertscore: Whether to compute BERTScore. It is slow, and needs the `bertscore` extra.
        bertscore_settings: With `bertscore`, overrides of `bertscore_model` and `bertscore_layer`.

    Returns:
        The scores, with the constant-question baseline for each.

    Example:
        >>> import sqg_models
        >>> result = sqg_models.evaluate("predictions.jsonl", "sqg-dataset", meteor=False)
        >>> gain = result.rouge_l - result.floor["rouge_l"].score
    """
    dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
    counted = count_systems([predictions], dataset, split, meteor=meteor, columns=columns, clean=clean)
    scores, turns = corpus_scores(counted.counts[0]), counted.turns[0]
    hypotheses, references = [turn.hypothesis for turn in turns], [turn.reference for turn in turns]
    return Evaluation(
        meteor=scores.pop("meteor", None),
        **scores,
        length=counted.lengths[0],
        reference_length=counted.reference_length,
        floor=counted.floor,
        meteor_unavailable=counted.meteor_unavailable,
        repeated=aspects.repeated(turns),
        generic=aspects.generic(turns),
        with_pronoun=aspects.with_pronoun(turns),
        opening_with_pronoun=aspects.opening_with_pronoun(turns),
        pronoun_accuracy=aspects.pronoun_accuracy(turns),
        recovery=measure_recovery(turns, _places(dataset, split), qa_settings or {}) if qa else None,
        gold_history=counted.gold_history[0],
        signature=counted.signature,
        **brevity(counted.counts[0]["bleu"].sum(axis=0)),
        distinct=aspects.distinct(hypotheses, references),
        bertscore=BertScorer(bertscore_settings or {}).score(hypotheses, references) if bertscore else None,
    )


def _places(dataset: Dataset, split: Split) -> list[tuple[str, Span]]:
    return [(each.passage, Span(turn.start, turn.end)) for each in dataset.passages(split) for turn in each.turns]
