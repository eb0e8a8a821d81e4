"""The page that explains a practice round. It is a file for the manager to pass on, and never goes to a server."""

from collections.abc import Sequence

from annotation.core.excerpts import excerpt
from annotation.project.gold.pool import Showing
from annotation.project.gold.records import Gold
from annotation.project.gold.trials import Score
from annotation.project.state.records import Answer, Stage
from annotation.project.tasks.cards import turn_line
from sqg_data.dataset.card import REASON_MEANINGS
from sqg_data.pages import render_page
from sqg_data.records import Span

_HEADINGS = ["Turn", "Result", "You", "Right answer", "Why"]


def explanations_page(name: str, practice: Sequence[Showing]) -> str:
    passages = [
        {"stage": each.stage.label, "text": each.gold.text, "rows": [_HEADINGS, *_rows(each)]} for each in practice
    ]
    return render_page(
        "annotation.project.gold", "practice.html", name=name, score=Score.of(practice), passages=passages
    )


def in_words(gold: Gold, stage: Stage, position: int, answer: Answer) -> str:
    if stage == Stage.VOTE:
        return "keep" if answer.keep else "delete"
    if answer.span is None:
        return "no span"
    is_rewritten = answer.question != gold.suggestions[position].original_question
    return f"“{_words(gold, answer.span)}”" + (f", asked as “{answer.question}”" if is_rewritten else "")


def _rows(showing: Showing) -> list[list[str]]:
    gold, stage, rows = showing.gold, showing.stage, []
    for position in gold.marked(stage):
        given, true = showing.given[position].answer, Answer(*gold.truths[position][:4])
        result = "right" if gold.is_right(stage, position, given) else "wrong"
        answers = [in_words(gold, stage, position, answer) for answer in (given, true)]
        rows.append([turn_line(gold.suggestions[position]), result, *answers, _why(gold, stage, position)])
    return rows


def _why(gold: Gold, stage: Stage, position: int) -> str:
    """The manager's explanation, or else what the truth itself shows."""
    truth, suggestion = gold.truths[position], gold.suggestions[position]
    if truth.explanation:
        return truth.explanation
    if truth.span is None:
        if suggestion.reason in (None, "not_a_span"):
            return "No unbroken stretch of the passage gives the answer."
        return f"The answer {REASON_MEANINGS[suggestion.reason]}."
    if stage == Stage.VOTE:
        return f"One stretch of the passage answers it: {excerpt(gold.text, truth.span)}"
    trap = "The suggestion needed changing. " if gold.is_trap(stage, position) else ""
    rewrite = " As it was asked, the question is unclear." if truth.question != suggestion.original_question else ""
    return f"{trap}The shortest stretch that answers it: {excerpt(gold.text, truth.span)}{rewrite}"


def _words(gold: Gold, span: Span) -> str:
    return " ".join(span.of(gold.text).split())
