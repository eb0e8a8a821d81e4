"""Creating a rating study, sending its questions to the raters, and collecting their scores."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotation.channels.inbox import Inbox, channels_to_pull, files_to_pull
from annotation.channels.label_studio.client import checked_url
from annotation.channels.registry import channel_named, choose_channel
from annotation.core.records import Handout, StrPath
from annotation.ratings.blinding import deal
from annotation.ratings.create import NewStudy, create_study
from annotation.ratings.recording import PulledRatings, record
from annotation.ratings.rubrics import RUBRICS
from annotation.ratings.store import Rating, Study, StudySettings
from annotation.ratings.systems import Predictions
from sqg_data.errors import SqgError
from sqg_data.io.validation import validate
from sqg_data.records import Split


def create_ratings(
    study: StrPath,
    predictions: Predictions,
    dataset: StrPath,
    raters: Sequence[str],
    *,
    rubric: str = "chai-wan",
    passages: int | None = None,
    references: bool | None = None,
    split: Split = "test",
    verbatim: bool = False,
    seed: int = 0,
    via: str | None = None,
    url: str | None = None,
) -> NewStudy:
    """Make a study in a new folder, and send it out. `predictions` are files, or files by their systems' names.

    `passages` is by default as many as the rubric's paper rated. With `references`, the dataset's own questions are
    one more system; by default they are if there is only one other. For Label Studio with no `url`, nothing is sent:
    use `serve_ratings` and `push_ratings`.
    """
    folder, via = Path(study), choose_channel(via, url and checked_url(url), None)
    if rubric not in RUBRICS:
        raise SqgError(f"There is no rubric {rubric!r}. Choose from {', '.join(RUBRICS)}.")
    chosen = {"uid": uuid.uuid4().hex, "rubric": RUBRICS[rubric], "split": split, "seed": seed, "verbatim": verbatim}
    settings = validate(chosen, StudySettings, str(folder), "a setting within its range")
    made = create_study(
        folder, settings, predictions, dataset, raters, passages=passages, references=references, via=via
    )
    if channel_named(via).has_server and not url:
        return made
    try:
        return replace(made, handouts=push_ratings(folder, url=url))
    except SqgError as error:
        raise SqgError(f"{folder} is made, so use `sqg-data ratings push` from now on. {error}") from error


def push_ratings(
    study: StrPath, *, via: str | None = None, url: str | None = None, new_raters: Sequence[str] = ()
) -> list[Handout]:
    """."""
    with Study.open(study) as opened, opened.sending_lock():
        via = choose_channel(via, url, opened.last_channel())
        channel = channel_named(via)(opened, url)
        with opened.transaction():
            if new_raters:
                deal(opened, new_raters)
            if via != opened.last_channel():
                opened.add("channels", via=via)
        return channel.send_ratings(opened)


def pull_ratings(study: StrPath, files: Sequence[StrPath] = (), *, url: str | None = None) -> PulledRatings:
    """."""
    with Study.open(study) as opened:
        inbox, channels = Inbox[Rating](opened), channels_to_pull([opened.last_channel()], files, url)
        inbox.read(files_to_pull(opened, files), lambda channel, *file: channel.read_ratings(opened, *file))
        inbox.fetch(channels, url, lambda channel: channel.fetch_ratings(opened))
        with opened.transaction():
            pulled = record(opened, inbox.submissions)
            inbox.remember_files()
        if message := inbox.report_unread(pulled.new + pulled.changed, "score"):
            raise SqgError(message)
        return pulled
