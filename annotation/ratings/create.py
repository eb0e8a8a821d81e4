"""Creating a rating study: sample the passages, copy their questions in, deal them out, and send them."""

import random
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.channels.label_studio.client import checked_url
from annotation.channels.registry import chosen_channel
from annotation.project.state.records import Channel, Handout
from annotation.ratings.blinding import deal, shown
from annotation.ratings.rubrics import RUBRICS
from annotation.ratings.store import FORMAT, StrPath, Study, StudySettings, new_study
from annotation.ratings.systems import REFERENCES, Predictions, TurnKey, named_files, read_system
from annotation.workflows.ratings import push_ratings
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_folder
from sqg_data.io.validation import validate
from sqg_data.progress import note
from sqg_data.records import Passage, Split

_Questions = Mapping[str, Mapping[TurnKey, str]]  # by system


@dataclass(frozen=True)
class NewStudy:
    """What was sampled, and where it went. Each system has a question for each of the `turns`."""

    systems: list[str]
    passages: int
    turns: int
    handouts: list[Handout]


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
    via: Channel | None = None,
    url: str | None = None,
) -> NewStudy:
    """Make a study in a new folder, and send it out. `predictions` are files, or files by their systems' names.

    `passages` is by default as many as the rubric's paper rated. With `references`, the dataset's own questions are
    one more system; by default they are if there is only one other. For Label Studio with no `url`, nothing is sent:
    use `serve_ratings` and `push_ratings`.
    """
    folder, via = Path(study), chosen_channel(via, url and checked_url(url), "xlsx")
    if rubric not in RUBRICS:
        raise SqgError(f"There is no rubric {rubric!r}. Choose from {', '.join(RUBRICS)}.")
    chosen = {"uid": uuid.uuid4().hex, "rubric": RUBRICS[rubric], "split": split, "seed": seed, "verbatim": verbatim}
    settings = validate(chosen, StudySettings, str(folder), "a setting within its range")
    FORMAT.require_vacant(folder)

    source = Dataset(dataset)
    candidates = [passage for passage in source.passages(split) if passage.turns]
    split_name = f"the {split} split of {source.path}"
    questions = _read_systems(named_files(predictions), references, candidates, split_name)
    covered = _covered(candidates, questions, split_name)
    sample = _sample(covered, settings.rubric.passages if passages is None else passages, seed)

    with atomic_folder(folder, owned=()) as draft:
        with new_study(draft, settings) as created:
            _copy(created, sample, questions)
            deal(created, raters)
            created.add("channels", via=via)
        FORMAT.require_vacant(folder)  # another command may have been quicker
    handouts = [] if via == "label-studio" and not url else _send(folder, url)
    return NewStudy(list(questions), len(sample), sum(len(passage.turns) for passage in sample), handouts)


def _read_systems(
    files: Mapping[str, Path], references: bool | None, passages: Sequence[Passage], split_name: str
) -> _Questions:
    asked = {(passage.id, turn.turn_id): turn.question for passage in passages for turn in passage.turns}
    questions = dict(read_system(name, file, asked, split_name) for name, file in files.items())
    if references or (references is None and len(files) == 1):
        if REFERENCES in questions:
            raise SqgError(f"{files[REFERENCES]}: the name {REFERENCES!r} is for the dataset's questions. Rename it.")
        questions[REFERENCES] = asked
    return questions


def _covered(passages: Sequence[Passage], questions: _Questions, split_name: str) -> list[Passage]:
    """The passages in which every system has a question for every turn. A gap would give a system away."""
    covered = [
        passage
        for passage in passages
        if all((passage.id, turn.turn_id) in asked for asked in questions.values() for turn in passage.turns)
    ]
    if not covered:
        raise SqgError(f"No passage in {split_name} has all its questions from every system. Run `sqg generate` again.")
    if lacking := len(passages) - len(covered):
        note(
            f"Warning: {lacking:,} of {len(passages):,} passages are not sampled, since a system lacks questions there."
        )
    return covered


def _sample(passages: Sequence[Passage], wanted: int, seed: int) -> list[Passage]:
    if wanted < 1:
        raise SqgError(f"A sample of {wanted} passages holds nothing to rate. Give 1 or more.")
    if wanted > len(passages):
        note(f"Warning: there are only {len(passages):,} passages to sample, not {wanted:,}. All are taken.")
    return random.Random(seed).sample(passages, min(wanted, len(passages)))


def _copy(study: Study, sample: Sequence[Passage], questions: _Questions) -> None:
    systems = {study.add("systems", name=name): asked for name, asked in questions.items()}
    rows = []
    for passage in sample:
        number = study.add("passages", id=passage.id, text=passage.passage)
        for system, asked in systems.items():
            for turn in passage.turns:
                text = asked[passage.id, turn.turn_id]
                rows.append(
                    (number, system, turn.turn_id, turn.start, turn.end, text, shown(text, study.settings.verbatim))
                )
    study.add_all("questions", ("passage", "system", "turn_id", "start", "end", "text", "shown"), rows)


def _send(folder: Path, url: str | None) -> list[Handout]:
    try:
        return push_ratings(folder, url=url)
    except SqgError as error:
        raise SqgError(f"{folder} is made, so use `sqg-data ratings push` from now on. {error}") from error
