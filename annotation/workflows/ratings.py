"""Creating a rating study, sending its questions to the raters, and collecting their scores."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotation.channels.inbox import Inbox, channels_to_pull, files_to_pull
from annotation.channels.registry import ChannelName, channel_named, choose_channel
from annotation.core.notices import notice_lines
from annotation.core.people import find_person
from annotation.core.records import Handout, StrPath
from annotation.ratings.blinding import assign_raters
from annotation.ratings.create import NewStudy, create_study
from annotation.ratings.recording import PulledRatings, record
from annotation.ratings.rubrics import RUBRICS
from annotation.ratings.store import Rating, Study, StudySettings
from annotation.ratings.systems import Predictions
from sqg_data.addresses import checked_url
from sqg_data.errors import SqgError
from sqg_data.io.validation import validate
from sqg_data.progress import note
from sqg_data.records import Split
from sqg_data.terminal import printable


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
    via: ChannelName | None = None,
    url: str | None = None,
) -> NewStudy:
    """Create a blind rating study of generated questions, and send it to the raters.

    Args:
        study: A new or empty folder. If it holds this very study, as after an interruption, the sending is finished.
        predictions: Each system's predictions: a file, a list of files, or files by system name.
        dataset: The folder of the dataset that the predictions were made for.
        raters: Their names. Each rates every question.
        rubric: `chai-wan` (five aspects, from 1 to 3) or `fei` (three aspects, from 0 to 5).
        passages: How many to sample. By default, as many as the rubric's paper rated.
        references: Rate the dataset's own questions as one more system. By default, only beside a single system.
        split: The split that the predictions cover.
        verbatim: Keep each system's capitals and spacing, which may give it away.
        seed: For the sample of passages.
        via: `xlsx` (the default), `csv` or `label-studio`. For Label Studio without a `url`, nothing is sent yet:
            use `serve_ratings` and `push_ratings`.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.

    Returns:
        The `systems`, the number of `passages` and `turns` sampled, and the `handouts` that say where to rate.

    Example:
        >>> import annotation, pandas, sqg_data
        >>> passage = next(sqg_data.Dataset("sqg-dataset").passages("test"))
        >>> rows = [{"passage_id": passage.id, "turn_id": turn.turn_id, "question": "Why?"} for turn in passage.turns]
        >>> pandas.DataFrame(rows).to_json("why.jsonl", orient="records", lines=True)
        >>> study = annotation.create_ratings("new-study", "why.jsonl", "sqg-dataset", ["r1"], passages=1)
        >>> study.systems
        ['why', 'references']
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
        return replace(made, handouts=push_ratings(folder, via=via, url=url))
    except SqgError as error:
        raise SqgError(f"{folder} is made, so use `sqg-data ratings push` from now on. {error}") from error


def push_ratings(
    study: StrPath, *, via: ChannelName | None = None, url: str | None = None, new_raters: Sequence[str] = ()
) -> list[Handout]:
    """Send the raters the questions that they do not have yet. A repeated or interrupted push sends nothing twice.

    Args:
        study: The study's folder.
        via: `xlsx`, `csv` or `label-studio`. By default as last time.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        new_raters: The names of raters to add. Somebody who is a rater already stays as they are.

    Returns:
        Where each rater's unrated questions are.

    Example:
        >>> import annotation, pandas, sqg_data
        >>> passage = next(sqg_data.Dataset("sqg-dataset").passages("test"))
        >>> rows = [{"passage_id": passage.id, "turn_id": turn.turn_id, "question": "Why?"} for turn in passage.turns]
        >>> pandas.DataFrame(rows).to_json("why.jsonl", orient="records", lines=True)
        >>> _ = annotation.create_ratings("pushed-study", "why.jsonl", "sqg-dataset", ["r1"], passages=1)
        >>> [handout.person for handout in annotation.push_ratings("pushed-study", new_raters=["r2"])]
        ['r1', 'r2']
    """
    with Study.open(study) as opened, opened.sending_lock():
        via = choose_channel(via, url, opened.last_channel())
        channel = channel_named(via)(opened, url)
        with opened.transaction():
            _add_raters(opened, new_raters)
            if via != opened.last_channel():
                opened.add("channels", via=via)
        return channel.send_ratings(opened)


def pull_ratings(
    study: StrPath, files: Sequence[StrPath] = (), *, url: str | None = None, latest: bool = False
) -> PulledRatings:
    """Store the raters' scores. Pulling the same scores again changes nothing.

    Args:
        study: The study's folder.
        files: Filled sheets, folders of them, or JSON exports from Label Studio. By default, the study's `sheets`
            folder is read, and the server if one is in use.
        url: A Label Studio server, remembered afterwards. Its token is read from `LABEL_STUDIO_API_KEY`.
        latest: The sheets in `files` are the latest, and replace the stored scores that they conflict with.

    Returns:
        How many scores are `new`, `changed` and `set_aside` (by reason), and `notices` that list the last two kinds.

    Raises:
        SqgError: Something could not be read. Every readable score is stored all the same.

    Example:
        >>> import annotation, pandas, sqg_data
        >>> passage = next(sqg_data.Dataset("sqg-dataset").passages("test"))
        >>> rows = [{"passage_id": passage.id, "turn_id": turn.turn_id, "question": "Why?"} for turn in passage.turns]
        >>> pandas.DataFrame(rows).to_json("why.jsonl", orient="records", lines=True)
        >>> _ = annotation.create_ratings("pulled-study", "why.jsonl", "sqg-dataset", ["r1"], passages=1)
        >>> annotation.pull_ratings("pulled-study").new  # nobody has filled in a sheet yet
        0
    """
    with Study.open(study) as opened:
        inbox, channels = Inbox[Rating](opened, latest=latest), channels_to_pull([opened.last_channel()], files, url)
        inbox.read(
            files_to_pull(opened, files, latest=latest), lambda channel, *file: channel.read_ratings(opened, *file)
        )
        inbox.fetch(channels, url, lambda channel: channel.fetch_ratings(opened))
        with opened.transaction():
            pulled = record(opened, inbox.submissions)
            inbox.remember_sources()
            inbox.log_pull()
        if message := inbox.report_unread(pulled.new + pulled.changed, "score"):
            for line in notice_lines(pulled.notices):  # now or never: a rerun skips what is stored
                note(printable(line))
            raise SqgError(message)
        return pulled


def _add_raters(study: Study, names: Sequence[str]) -> None:
    """Passes over those who are raters already, so that an interrupted push can be repeated."""
    known = [] if isinstance(names, str) else [name for name in names if find_person(study, name)]
    for name in known:
        note(printable(f"{name.strip()} is a rater already."))
    if unknown := [name for name in names if name not in known] if known else names:
        assign_raters(study, unknown)
