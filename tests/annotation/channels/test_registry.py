"""A new channel is one class and one line in the registry."""

from datetime import UTC, datetime

import pytest

import annotation
from annotation.channels.base import Channel
from annotation.channels.registry import CHANNELS
from annotation.core.records import Handout
from annotation.project.state.records import Answer, Submission
from annotation.ratings.cards import Cards
from annotation.ratings.store import Rating
from tests.annotation.ratings.raters import make_inputs


@pytest.fixture(autouse=True)
def register(monkeypatch):
    sent = []

    class AgreeableChannel(Channel):
        """Its simulated people keep every turn, and give every question a 3."""

        def send_tasks(self, project, stage, person, tasks):
            sent.extend(tasks)
            return [Handout(project.names()[person], stage.label, len(tasks), len(tasks), "here")] if tasks else []

        def send_ratings(self, study):
            sent.extend(card for cards in Cards(study).unrated().values() for card in cards)
            return []

        def fetch_answers(self, project, stages):
            return [Submission(task, Answer(keep=True), datetime.now(UTC), "simulated") for task in sent]

        def fetch_ratings(self, study):
            return [Rating(card.task, "fluency", 3, datetime.now(UTC), "simulated") for card in sent]

    monkeypatch.setattr(annotation, "AgreeableChannel", AgreeableChannel, raising=False)
    monkeypatch.setitem(CHANNELS, "agreeable", "annotation:AgreeableChannel")


def test_a_registered_channel_carries_a_projects_tasks(project):
    assert [(each.tasks, each.place) for each in annotation.push(project, via="agreeable")] == [(20, "here")] * 3
    assert (annotation.pull(project).new, annotation.pull(project).new) == (60, 0)
    assert {each.stage for each in annotation.push(project)} == {"span"}


def test_a_registered_channel_carries_a_studys_questions(tmp_path):
    annotation.create_ratings(tmp_path / "study", *make_inputs(tmp_path), ["r1"], via="agreeable")
    assert annotation.pull_ratings(tmp_path / "study").new == 12
