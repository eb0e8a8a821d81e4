"""Creating a rating study: sample the passages, copy their questions in, and assign them to the raters."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.core.records import Handout, StrPath
from annotation.ratings.blinding import assign_raters, blinded
from annotation.ratings.store import Study, StudySettings
from annotation.ratings.systems import REFERENCES, Predictions, TurnKey, named_files, read_system
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.progress import note
from sqg_data.records import Passage
from sqg_data.terminal import printable

_Questions = Mapping[str, Mapping[TurnKey, str]]  # by system


@dataclass(frozen=True)
class NewStudy:
    """What was sampled, and where it went. Each system has a question for each of the `turns`."""

    systems: list[str]
    passages: int
    turns: int
    handouts: list[Handout]


def create_study(
    folder: Path,
    settings: StudySettings,
    predictions: Predictions,
    dataset: StrPath,
    raters: Sequence[str],
    *,
    passages: int | None,
    references: bool | None,
    via: str,
) -> NewStudy:
    """Make a study in `folder`. Nothing is sent, so the result has no handouts.

    If the folder holds this very study, it is left as it is, so that an interrupted command can be repeated.
    """
    if not Study.exists_at(folder):
        Study.require_empty(folder)
    source = Dataset(dataset)
    candidates = [passage for passage in source.passages(settings.split) if passage.turns]
    split_name = f"the {settings.split} split of {source.path}"
    questions = _read_systems(named_files(predictions), references, candidates, split_name)
    covered = _covered(candidates, questions, split_name)
    sample = _sample(covered, settings.rubric.passages if passages is None else passages, settings.seed)

    if Study.exists_at(folder) and _is_made(folder, settings, sample, questions, raters):
        note(printable(f"{folder} holds this study already."))
    else:
        with Study.create(folder, settings) as study:
            _copy(study, sample, questions)
            assign_raters(study, raters)
            study.add("channels", via=via)
    return NewStudy(list(questions), len(sample), sum(len(passage.turns) for passage in sample), handouts=[])


def _is_made(
    folder: Path, settings: StudySettings, sample: Sequence[Passage], questions: _Questions, raters: Sequence[str]
) -> bool:
    wanted = [
        (passage.id, passage.passage, system, turn.turn_id, asked[passage.id, turn.turn_id])
        for passage in sample
        for system, asked in questions.items()
        for turn in passage.turns
    ]
    query = """
        SELECT id, passages.text, name, turn_id, questions.text
        FROM questions JOIN passages USING (passage) JOIN systems USING (system) ORDER BY question
    """
    with Study.open(folder) as study:
        return (
            study.settings == settings.model_copy(update={"uid": study.settings.uid})
            and list(study.names().values()) == [name.strip() for name in raters]
            and study.rows(query) == wanted
        )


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
                    (number, system, turn.turn_id, turn.start, turn.end, text, blinded(text, study.settings.verbatim))
                )
    study.add_all("questions", ("passage", "system", "turn_id", "start", "end", "text", "shown"), rows)
