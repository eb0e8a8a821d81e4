"""Adding gold to a project, with wrong suggestions planted among the right ones."""

import json
import math
import random
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from annotation.core.records import StrPath
from annotation.project.gold.audited import gold_in_dataset, gold_in_project
from annotation.project.gold.pool import Pool
from annotation.project.gold.records import Gold, is_same_span, respaced, words_of
from annotation.project.gold.table import gold_in_table
from annotation.project.state.records import FIRST_GOLD, Stage
from annotation.project.state.store import Project
from annotation.project.tasks.instructions import example_passages
from sqg_data.dataset.store import Dataset
from sqg_data.english.lexicon import STOP_WORDS
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_data.records import Span
from sqg_data.terminal import counted
from sqg_data.text import split_sentences

MOST_FROM_WORK = 200

_WRONG_SUGGESTIONS = 1 / 3


@dataclass(frozen=True)
class AddedGold:
    """How many passages are `new`, how many had their truth `corrected`, and the project's `total`."""

    new: int
    corrected: int
    total: int


def add_gold(project: StrPath, source: StrPath | None = None, *, passages: int | None = None) -> AddedGold:
    """Add passages whose right answers are known, for `qualify` and `hide_gold`. Adding them again changes nothing.

    Args:
        project: The project's folder.
        source: A table of turns with their right answers; a project, whose audited passages are taken; or a dataset,
            of which those that people decided are. By default, this project. A passage that was added before has its
            answers corrected.
        passages: The most new passages to take, at random. By default all of a table's, and otherwise 200.

    Returns:
        How many passages are `new` and `corrected`, and the `total`.

    Example:
        >>> import annotation, pandas
        >>> _ = annotation.create_project("golden-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> turn = {"passage": "Mira keeps bees.", "question": "Who?", "answer": "Mira", "vote": "keep", "span": "Mira"}
        >>> pandas.DataFrame([turn]).to_csv("bees.csv", index=False)
        >>> annotation.add_gold("golden-project", "bees.csv").total
        1
    """
    if passages is not None and passages < 1:
        raise SqgError(f"Taking {passages} passages would add no gold. Give 1 or more.")
    path = Path(project if source is None else source)
    with Project.open(project) as opened:
        found = _read(path)
        with opened.transaction():
            return _store(opened, path, found, passages or (MOST_FROM_WORK if path.is_dir() else len(found)))


def _read(source: Path) -> list[Gold]:
    if not source.is_dir():
        return gold_in_table(source)
    if Project.exists_at(source):
        with Project.open(source) as project:
            found = list(gold_in_project(project))
            if found and project.value("SELECT 1 FROM servers"):
                warn(f"Work on {source} was done on a server. Those who can read it there can look up this gold.")
    else:
        found = list(gold_in_dataset(Dataset(source)))
    if not found:
        raise SqgError(
            f"{source} has no passage that people have finished, with votes and spans that passed the audit. "
            "Audit more work, or give gold in a table."
        )
    return found


def _store(project: Project, source: Path, found: Iterable[Gold], most: int) -> AddedGold:
    pool, chance = Pool(project), random.Random(project.settings.uid)
    known = {respaced(gold.text): number for number, gold in pool.passages.items()}
    by_text = {respaced(gold.text): gold for gold in found}
    for text in (examples := example_passages(project).intersection(by_text)):
        del by_text[text]
    if examples:
        warn(f"{source}: left out {counted(len(examples), 'passage')}, whose answers were examples in the guidelines.")
    corrected = sum(_correct(project, source, known[text], pool, by_text[text]) for text in by_text if text in known)
    new = [gold for text, gold in by_text.items() if text not in known]
    new = chance.sample(new, most) if len(new) > most else new
    twins = {respaced(text): number for number, text in project.rows("SELECT passage, text FROM passages")}
    number = max((first + len(gold.truths) for first, gold in pool.passages.items()), default=FIRST_GOLD)
    has_evidence = 2 * project.value("SELECT avg(evidence_start NOT NULL) FROM turns") > 1
    for gold in new:
        suggestions = [vars(each) for each in _with_traps(_with_evidence(gold, has_evidence), chance).suggestions]
        cells = {"id": gold.id, "text": gold.text, "twin": twins.get(respaced(gold.text))}
        project.add(
            "gold", passage=number, **cells, suggestions=json.dumps(suggestions), seen_by=json.dumps(gold.seen_by)
        )
        project.add("truths", passage=number, truths=json.dumps(gold.truths))
        number += len(gold.truths)
    if (shared := sum(respaced(gold.text) in twins for gold in new)) and source.resolve() != project.path.resolve():
        warn(
            f"{counted(shared, 'passage')} of {source} {'is' if shared == 1 else 'are'} also in the project. "
            "Such gold cannot be hidden in the work of those who are to annotate it."
        )
    return AddedGold(len(new), corrected, len(pool.passages) + len(new))


def _correct(project: Project, source: Path, number: int, pool: Pool, gold: Gold) -> bool:
    stored = pool.passages[number]
    ours, theirs = ([turn.original_question for turn in each.suggestions] for each in (stored, gold))
    if ours != theirs or stored.text != gold.text:
        raise SqgError(
            f"{source}, passage {gold.id!r}: it is gold already, with other questions or spacing. "
            "Only its answers can be corrected: restore the rest, or leave the passage out."
        )
    if stored.truths != gold.truths:
        project.add("truths", passage=number, truths=json.dumps(gold.truths))
    return stored.truths != gold.truths


def _with_evidence(gold: Gold, is_usual: bool) -> Gold:
    """A vote's row quotes its evidence, so gold would stand out if it alone had some, or had none."""
    sentences = {sentence: set(words_of(sentence.of(gold.text))) for sentence in split_sentences(gold.text)}
    suggestions = []
    for turn in gold.suggestions:
        start, end = (turn.evidence_start, turn.evidence_end) if is_usual else (None, None)
        if is_usual and start is None:
            asked = set(words_of(f"{turn.original_question} {turn.original_answer}")) - STOP_WORDS
            start, end = astuple(max(sentences, key=lambda sentence: len(sentences[sentence] & asked)))
        suggestions.append(replace(turn, evidence_start=start, evidence_end=end))
    return replace(gold, suggestions=tuple(suggestions))


def _with_traps(gold: Gold, chance: random.Random) -> Gold:
    """The rules are mostly right, so without wrong suggestions somebody could pass by confirming them all."""
    asked, suggestions = gold.asked(Stage.SPAN), list(gold.suggestions)
    sound = [position for position in asked if not gold.is_trap(Stage.SPAN, position)]
    lacking = math.ceil(_WRONG_SUGGESTIONS * len(asked)) - (len(asked) - len(sound))
    for position in chance.sample(sound, max(lacking, 0)):
        if (true := gold.truths[position].span) and (wrong := _too_wide(gold.text, true, chance)):
            suggestions[position] = replace(suggestions[position], start=wrong.start, end=wrong.end)
    return replace(gold, suggestions=tuple(suggestions))


def _too_wide(text: str, true: Span, chance: random.Random) -> Span | None:
    """`true` with so many words added on one side that it is plainly wrong."""
    words = list(re.finditer(r"\w+", text))
    before = [Span(word.start(), true.end) for word in reversed(words) if word.end() <= true.start]
    after = [Span(true.start, word.end()) for word in words if word.start() >= true.end]
    for side in chance.sample([before, after], 2):
        if wrong := next((span for span in side[3:] or side[-1:] if not is_same_span(text, span, true)), None):
            return wrong
    return None
