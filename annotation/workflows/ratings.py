"""Sending a study's questions to its raters, and taking in their scores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from annotation.channels.inbox import Intake, files_at
from annotation.channels.label_studio import rating_screens as screens
from annotation.channels.label_studio.link import Link, own_server
from annotation.channels.label_studio.server import Server
from annotation.channels.registry import chosen_channel, sending_lock
from annotation.channels.sheets import rating_forms as sheets
from annotation.channels.sheets.reading import FOLDER, sheets_in
from annotation.project.state.records import Channel, Handout
from annotation.ratings.blinding import deal
from annotation.ratings.cards import Card, Cards
from annotation.ratings.recording import PulledRatings, record
from annotation.ratings.store import Rating, StrPath, Study, open_study
from sqg_data.errors import SqgError


def push_ratings(
    study: StrPath, *, via: Channel | None = None, url: str | None = None, new_raters: Sequence[str] = ()
) -> list[Handout]:
    """Send the raters whatever they do not have yet, and return where their unrated questions are.

    `via` is by default as last time. Repeating a push, or one that was interrupted, sends nothing twice.
    """
    with open_study(study) as opened, sending_lock(opened):
        via = chosen_channel(via, url, opened.last_channel())
        link = Link(opened, url) if via == "label-studio" else None
        with opened.transaction():
            if new_raters:
                deal(opened, new_raters)
            if via != opened.last_channel():
                opened.add("channels", via=via)
        cards = Cards(opened)
        if link:
            return _send_to_server(opened, cards, link)
        waiting = _waiting(opened, cards)
        return [sheets.send(opened, cards, person, left, f".{via}") for person, left in waiting.items() if left]


def pull_ratings(study: StrPath, files: Sequence[StrPath] = (), *, url: str | None = None) -> PulledRatings:
    """Store the new scores in `files`; by default, in the study's sheets folder and on the server that is in use.

    Every readable score is stored even if others are not; then `SqgError` names the first of those.
    """
    with open_study(study) as opened:
        cards = Cards(opened)
        intake = Intake(
            opened, partial(sheets.read_sheet, opened.rubric, cards), partial(screens.read_export, opened, cards)
        )
        named = [file for path in map(Path, files) for file in files_at(path, opened)]
        for file in named or sheets_in(opened.path / FOLDER):
            intake.read_file(file)
        if url or (not files and opened.last_channel() == "label-studio"):
            intake.read(_from_server(opened, cards, url))
        with opened.transaction():
            pulled = record(opened, intake.submissions)
            intake.remember_files()
        if message := intake.report_unread(pulled.new + pulled.changed, "score"):
            raise SqgError(message)
        return pulled


@contextmanager
def serve_ratings(study: StrPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """Run Label Studio for the length of the block, as `serve` does for a project."""
    with open_study(study) as opened, own_server(opened, port, environment) as server:
        yield server


def _waiting(study: Study, cards: Cards) -> dict[int, list[Card]]:
    finished = study.finished_tasks()
    return {person: [card for card in cards.of(person) if card.task not in finished] for person in study.names()}


def _send_to_server(study: Study, cards: Cards, link: Link) -> list[Handout]:
    """What the server holds is stored first. A submitted screen that leaves its question unrated is then sent again."""
    held = screens.held(study, link)
    record(study, screens.read_tasks(study, cards, held, link.client.emails(), link.client.url))
    spent = {task.id for task in held if task.submitted}
    sent = [screens.send(study, cards, link, person, left, spent) for person, left in _waiting(study, cards).items()]
    return [handout for handout in sent if handout]


def _from_server(study: Study, cards: Cards, url: str | None) -> Iterator[Rating]:
    link = Link(study, url)
    yield from screens.read_tasks(study, cards, screens.held(study, link), link.client.emails(), link.client.url)
