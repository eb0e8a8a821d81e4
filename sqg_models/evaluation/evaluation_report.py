"""The output of `sqg evaluate`, as text."""

from sqg_data.terminal import aligned, printable
from sqg_models.evaluation.evaluator import Evaluation
from sqg_models.evaluation.lines import LineEvaluation
from sqg_models.metrics import LABELS

_LABEL_WIDTH = max(map(len, LABELS.values())) + 1


def format_evaluation(evaluation: Evaluation) -> str:
    """Each score beside its baseline, then the aspects, the lengths, what is missing and why, and the signature."""
    floor = evaluation.floor or {}
    lines = [_row("", "Score", "Baseline", "Best constant question")]
    for name, label in LABELS.items():
        constant = floor.get(name)
        beside = (_figure(constant.score), constant.question) if constant else (_figure(None), "")
        lines.append(_row(label, _figure(getattr(evaluation, name)), *beside))
    lines += ["", *_aspects(evaluation), *_lengths(evaluation), *_bertscore(evaluation)]
    if evaluation.gold_history:
        lines.append("Gold history: the model read the reference questions of earlier turns.")
    if not floor:
        lines.append("There is no constant-question baseline: the dataset has no training turns to choose one on.")
    if evaluation.meteor_unavailable:
        lines.append(f"Unavailable: {evaluation.meteor_unavailable}")
    return "\n".join([*lines, f"Signature: {evaluation.signature}"])


def format_line_evaluation(evaluation: LineEvaluation) -> str:
    distinct = evaluation.distinct
    lines = [
        aligned([[label, _figure(getattr(evaluation, name))] for name, label in LABELS.items()]),
        "",
        f"Distinct: {distinct.generated:.2f}% of the questions (references: {distinct.reference:.2f}%)",
        *_lengths(evaluation),
        *_bertscore(evaluation),
    ]
    if evaluation.meteor_unavailable:
        lines.append(f"Unavailable: {evaluation.meteor_unavailable}")
    return "\n".join([*lines, f"Signature: {evaluation.signature}"])


def _lengths(scored: Evaluation | LineEvaluation) -> list[str]:
    lines = [f"Length: {scored.length:.2f} words a question (references: {scored.reference_length:.2f})"]
    if scored.brevity_penalty is not None:
        lines.append(
            f"Brevity penalty: {scored.brevity_penalty:.3f} (length ratio {scored.length_ratio:.3f}: "
            f"{scored.hypothesis_tokens:,} tokens to the references' {scored.reference_tokens:,})"
        )
    return lines


def _bertscore(scored: Evaluation | LineEvaluation) -> list[str]:
    if (score := scored.bertscore) is None:
        return []
    figures = f"F1 {score.f1:.2f}, precision {score.precision:.2f}, recall {score.recall:.2f}"
    return [f"BERTScore: {figures} ({printable(score.signature)})"]


def _aspects(evaluation: Evaluation) -> list[str]:
    shares = {"Repeated": evaluation.repeated, "Generic": evaluation.generic, "With a pronoun": evaluation.with_pronoun}
    if openings := evaluation.opening_with_pronoun:
        shares["Openings with a pronoun"] = openings
    if evaluation.distinct:
        shares["Distinct"] = evaluation.distinct
    accuracy = evaluation.pronoun_accuracy
    notes = [f"Pronoun accuracy: {_figure(accuracy.score)} (turns where both questions have one: {accuracy.turns:,})"]
    if recovery := evaluation.recovery:
        shares |= {"Answer recovered": recovery.recovered, "Answer F1": recovery.f1}
        if floor := recovery.floor:
            notes.append(f'QA floor: "{floor.question}" alone recovers {floor.recovered:.2f}% (F1 {floor.f1:.2f})')
        notes.append(printable("QA: " + " ".join(f"{key}={value}" for key, value in recovery.settings.items())))
    rows = [[label, _figure(share.generated), _figure(share.reference)] for label, share in shares.items()]
    return [aligned([["%", "Generated", "References"], *rows]), "", *notes]


def _row(label: str, score: str, baseline: str, question: str) -> str:
    return f"{label:<{_LABEL_WIDTH}}{score:>7}{baseline:>10}  {question}".rstrip()


def _figure(score: float | None) -> str:
    return "n/a" if score is None else f"{score:.2f}"
