"""Auditing and adjudicating in the terminal. Each answer is stored as it is given, so one can stop at any point."""

from collections.abc import Sequence
from datetime import UTC, datetime

import click

from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage, Submission, Task, Verdict
from annotation.project.state.store import Project
from annotation.project.tasks import parsing
from annotation.project.tasks.cards import Card, Cards, turn_line
from annotation.project.tasks.recording import record
from sqg_data.terminal import printable

_SKIP, _QUIT = "s", "q"


def ask_in_terminal(project: Project, tasks: Sequence[Task]) -> None:
    cards = Cards(project)
    for number, task in enumerate(tasks, 1):
        card = cards.of(task)
        _show(card, f"{number} of {len(tasks)}")
        try:
            answer = _ask(card)
        except click.Abort:
            return
        if answer is not None:
            record(project, [Submission(task, answer, datetime.now(UTC), "terminal")])


def _show(card: Card, place: str) -> None:
    text, span = card.text, card.proposal.span or card.evidence
    shown = printable(text)
    if span:
        marked = click.style(f"[{printable(span.of(text))}]", fg="yellow", bold=True)
        shown = f"{printable(text[: span.start])}{marked}{printable(text[span.end :])}"
    work = [card.work] if card.task.stage == Stage.AUDIT else []
    parts = [
        click.style(f"\n── {place} ──", bold=True),
        shown.strip(),
        click.style(printable("\n".join(["", *card.history])), dim=True),
        click.style(printable(turn_line(card.turn)), bold=True),
        printable("\n".join(filter(None, [*work, card.note]))),
    ]
    click.echo("\n".join(parts), err=True)


def _ask(card: Card) -> Answer | None:
    is_audit = card.task.stage == Stage.AUDIT
    choices = "[a]ccept, [f]ix, [r]eject" if is_audit else "[k]eep, [d]elete"
    while True:
        typed = _line(f"{choices}, [s]kip or [q]uit")
        if typed.casefold() == _QUIT:
            raise click.Abort
        if typed.casefold() == _SKIP:
            return None
        try:
            return _verdict(card, parsing.parse_verdict(typed)) if is_audit else parsing.parse_vote(typed)
        except Unreadable as error:
            click.echo(printable(f"Not stored: {error}."), err=True)


def _verdict(card: Card, verdict: Verdict) -> Answer:
    edit = parsing.Edit()
    if verdict == Verdict.FIX and card.about != Stage.VOTE:
        span = _line(f"The right words, or '{parsing.NO_SPAN}' (Enter leaves the span)")
        edit = parsing.parse_edit(card, span, _line("The right question (Enter leaves it)"))
    return parsing.audit_answer(card, verdict, edit, "" if verdict == Verdict.ACCEPT else _line("Feedback"))


def _line(prompt: str) -> str:
    typed: str = click.prompt(prompt, default="", show_default=False, err=True)
    return typed.strip()
