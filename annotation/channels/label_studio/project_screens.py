"""The screen of each stage: cards as Label Studio's tasks, and its results as answers. `configs/` has the layouts."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from annotation.channels.label_studio.layout import EVIDENCE, highlight, render_config, render_instructions
from annotation.channels.label_studio.offsets import checked_span
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage, Verdict
from annotation.project.tasks import parsing
from annotation.project.tasks.cards import Card, Cards, turn_line
from sqg_data.records import Span

_HOTKEYS = "123456789qwertyasdfgzxcvb"  # the editor takes most of the others

_LAYOUT = 2  # the first coloured every span that was dragged, whatever the verdict

_DRAG = "Drag over other words to replace the span. To drag once more, click the passage first."
_TYPE = "After typing in a box, press Enter."
_SUBMIT = "Ctrl+Enter submits. The arrows at the bottom left lead back to an answer that you want to change."
_KEYS_OF = {
    Stage.VOTE: ("The key beside a turn deletes it.", "0 says that you have read every turn.", _SUBMIT),
    Stage.SPAN: (_DRAG, "2 says that no span fits.", _TYPE, _SUBMIT),
    Stage.ADJUDICATION: ("1 keeps the turn, and 2 deletes it.", _SUBMIT),
    Stage.AUDIT: ("1 accepts, 2 fixes, and 3 rejects.", _DRAG, _TYPE, _SUBMIT),
}


def config_of(stage: Stage) -> str:
    return render_config(stage.label)


def instructions_of(stage: Stage, rules: Sequence[str], feedback: Sequence[str]) -> str:
    return render_instructions({"Feedback on your work": feedback, "Rules": rules, "Keys": _KEYS_OF[stage]})


def server_tasks(stage: Stage, cards: Sequence[Card], version: int = 0) -> Iterator[dict[str, Any]]:
    """Votes go a passage to a screen, and other work a turn to a screen.

    Each holds the `version` of the guidelines. A push refreshes only open tasks, so an answered one keeps its own.
    """
    passages = (list(group) for _, group in groupby(cards, key=lambda card: card.dialogue.first_turn))
    for screen in map(_vote_screen, passages) if stage == Stage.VOTE else map(_turn_screen, cards):
        yield screen | {"data": screen["data"] | {"guidelines": version}} if version else screen


def version_of(task: ServerTask) -> int:
    version = task.data.get("guidelines")
    return version if isinstance(version, int) and 0 < version < 2**31 else 0


def card_for(cards: Cards, key: str, task: ServerTask) -> Card:
    card = cards.by_key(key)
    if task.data.get("story") != card.text:
        raise Unreadable("its passage was changed, so offsets mean nothing. Delete the task")
    return card


def read_annotation(card: Card, annotation: Annotation, task: ServerTask) -> Answer:
    """The answer that the screen showed. `configs/marking.css` hides whatever is ignored here."""
    if card.task.stage == Stage.VOTE:
        if not annotation.choices("done"):  # or an empty result would keep every turn
            raise Unreadable("the turns were not confirmed as read")
        return Answer(keep=card.key not in annotation.choices("delete"))
    if card.task.stage == Stage.ADJUDICATION:
        return parsing.parse_vote(" ".join(annotation.choices("ruling")))
    # On the first layout, a further drag is known to replace the one before only if it came in an update.
    last_word_counts = "layout" in task.data or annotation.was_updated
    no_span, spans = bool(annotation.choices("flag")), _spans(card.text, annotation)
    if len(set(spans)) > 1 and not (no_span or last_word_counts):
        raise Unreadable("several spans were marked")
    edit = parsing.Edit(no_span, spans[-1] if spans else None, annotation.text("rewrite"))
    if card.task.stage == Stage.AUDIT:
        verdict = parsing.parse_verdict(" ".join(annotation.choices("verdict")))
        edit = parsing.Edit() if last_word_counts and verdict != Verdict.FIX else edit
        return parsing.audit_answer(card, verdict, edit, annotation.text("feedback"))
    if not spans and not no_span:
        raise Unreadable("no span was marked")
    return parsing.apply_edit(card, edit)


def _spans(passage: str, annotation: Annotation) -> list[Span]:
    """The spans that were dragged, in order, or else the suggested one. Dragging adds a region, and removes none."""
    regions = [region for region in annotation.regions("span") if region.id != EVIDENCE]
    values = [region.value for region in regions if region.origin == "manual"] or [region.value for region in regions]
    marked = [(Span(value.start, value.end), value.text) for value in values if value.start is not None and value.end]
    return [checked_span(passage, *each) for each in marked]


def _vote_screen(cards: Sequence[Card]) -> dict[str, Any]:
    options, shown = [], 0
    for index, card in enumerate(cards):
        # Text goes in `html`, escaped: in `value`, the editor would expand "$5".
        context = "".join(f"{_muted(line)}<br>" for line in card.history[shown:])
        note = f'<br><span class="why">{escape(card.note)}</span>' if card.note else ""
        hotkey = {"hotkey": _HOTKEYS[index]} if index < len(_HOTKEYS) else {}
        options.append({"value": card.key, "html": f"{context}{escape(turn_line(card.turn))}{note}", **hotkey})
        shown = card.position + 1
    return {"data": {"story": cards[0].text, "tasks": " ".join(card.key for card in cards), "options": options}}


def _turn_screen(card: Card) -> dict[str, Any]:
    data = {
        "layout": _LAYOUT,
        "story": card.text,
        "tasks": card.key,
        "turn": f"Q{card.turn.turn_id}. {card.turn.original_question}",
        "answer": f"Original answer: {card.turn.original_answer}",
        "note": card.note,
        "question": card.proposal.question or card.turn.original_question,
        "history": "\n".join(card.history) or "None",
    }
    if card.task.stage == Stage.AUDIT:
        data |= {"work": card.work, "reversal": "A fix reverses the vote." if card.about == Stage.VOTE else ""}
    if card.proposal.span:
        return {"data": data, "predictions": highlight(card.text, card.proposal.span)}
    if card.evidence and card.task.stage != Stage.SPAN:  # there, any region would let an empty answer be submitted
        return {"data": data, "predictions": highlight(card.text, card.evidence, EVIDENCE, readonly=True)}
    return {"data": data}


def _muted(text: str) -> str:
    return f'<span class="context">{escape(text)}</span>'
