"""The screen of each stage: cards as Label Studio's tasks, and its results as answers. `configs/` has the layouts."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from annotation.channels.label_studio.layout import highlight, read_config
from annotation.channels.label_studio.offsets import checked_span
from annotation.channels.label_studio.results import Annotation, ServerTask
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage
from annotation.project.tasks import parsing
from annotation.project.tasks.cards import Card, Cards, turn_line
from sqg_data.records import Span

_HOTKEYS = "123456789qwertyasdfgzxcvb"  # the editor takes most of the others

_ENTER_TEXT = "After typing in a box press Enter, and then Ctrl+Enter."
_KEYS_OF = {
    Stage.VOTE: "Keys: the one beside each turn to delete, then 0, then Ctrl+Enter.",
    Stage.SPAN: f"Keys: Ctrl+Enter if all is right. Drag over better words to replace the span. {_ENTER_TEXT}",
    Stage.AUDIT: f"Keys: 1 accept, 2 fix, 3 reject, then Ctrl+Enter. To fix a span, drag a new one. {_ENTER_TEXT}",
}


def config_of(stage: Stage) -> str:
    return read_config(stage.label)


def instructions_of(stage: Stage, rules: Sequence[str], feedback: Sequence[str]) -> list[str]:
    return [*rules, _KEYS_OF[stage], *(f"Feedback. {remark}" for remark in feedback)]


def server_tasks(stage: Stage, cards: Sequence[Card]) -> Iterator[dict[str, Any]]:
    """Votes go a passage to a screen, and other work a turn to a screen."""
    if stage != Stage.VOTE:
        yield from map(_turn_screen, cards)
        return
    for _, passage_cards in groupby(cards, key=lambda card: card.dialogue.first_turn):
        yield _vote_screen(list(passage_cards))


def card_for(cards: Cards, key: str, task: ServerTask) -> Card:
    card = cards.by_key(key)
    if task.data.get("story") != card.text:
        raise Unreadable("its passage was changed, so offsets mean nothing. Delete the task")
    return card


def read_annotation(card: Card, annotation: Annotation) -> Answer:
    if card.task.stage == Stage.VOTE:
        if not annotation.choices("done"):  # or an empty result would keep every turn
            raise Unreadable("the turns were not confirmed as read")
        return Answer(keep=card.key not in annotation.choices("delete"))
    no_span, spans = bool(annotation.choices("flag")), _spans(card.text, annotation)
    if len(spans) > 1 and not no_span:
        raise Unreadable("several spans were marked")
    edit = parsing.Edit(no_span, spans[0] if spans else None, annotation.text("rewrite"))
    if card.task.stage == Stage.AUDIT:
        verdict = parsing.parse_verdict(" ".join(annotation.choices("verdict")))
        return parsing.audit_answer(card, verdict, edit, annotation.text("feedback"))
    if not spans and not no_span:
        raise Unreadable("no span was marked")
    return parsing.apply_edit(card, edit)


def _spans(passage: str, annotation: Annotation) -> list[Span]:
    """Dragging adds a span beside the suggested one, which it is meant to replace."""
    regions = annotation.regions("span")
    values = [region.value for region in regions if region.origin == "manual"] or [region.value for region in regions]
    marked = [(Span(value.start, value.end), value.text) for value in values if value.start is not None and value.end]
    return sorted({checked_span(passage, *each) for each in marked})


def _vote_screen(cards: Sequence[Card]) -> dict[str, Any]:
    options, shown = [], 0
    for index, card in enumerate(cards):
        # Text goes in `html`, escaped: in `value`, the editor would expand "$5".
        context = "".join(f"{_muted(line)}<br>" for line in card.history[shown:])
        note = f"<br>{_muted(card.note)}" if card.note else ""
        hotkey = {"hotkey": _HOTKEYS[index]} if index < len(_HOTKEYS) else {}
        options.append({"value": card.key, "html": f"{context}{escape(turn_line(card.turn))}{note}", **hotkey})
        shown = card.position + 1
    return {"data": {"story": cards[0].text, "tasks": " ".join(card.key for card in cards), "options": options}}


def _turn_screen(card: Card) -> dict[str, Any]:
    data = {
        "story": card.text,
        "tasks": card.key,
        "turn": f"Q{card.turn.turn_id}. {card.turn.original_question}",
        "answer": f"Original answer: {card.turn.original_answer}\n{card.note}".strip(),
        "question": card.proposal.question or card.turn.original_question,
        "history": "\n".join(card.history) or "None",
    }
    if card.task.stage == Stage.AUDIT:
        data["work"] = card.work
    span = card.proposal.span
    return {"data": data} if span is None else {"data": data, "predictions": highlight(card.text, span)}


def _muted(text: str) -> str:
    return f'<span style="font-weight:normal;opacity:0.65">{escape(text)}</span>'
