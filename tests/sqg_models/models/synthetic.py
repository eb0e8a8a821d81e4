"""A seeded task that needs both the answer and its sentence, and that can be learned in seconds.

A passage has two sentences such as "Some cooks found keys upstairs". A question's form follows from its answer, and
its verb from the answer's sentence. One sentence is asked about twice, with two of its three answers in any order, so
neither the text, the turn's position nor the earlier turns give the answer away. No held-out sentence is trained on.
"""

import random
from collections import Counter, defaultdict
from itertools import permutations, product
from typing import NamedTuple

from tests.helpers import make_passage

WORDS = (
    ("cooks", "nurses", "pilots"),
    ("found", "sold", "kept"),
    ("keys", "coins", "maps"),
    ("upstairs", "outside", "abroad"),
)


class Fact(NamedTuple):
    people: str
    verb: str
    things: str
    place: str

    @property
    def sentence(self):
        return f"Some {' '.join(self)}."

    @property
    def turns(self):
        return [
            (f"Who {self.verb} things?", self.people),
            (f"What was {self.verb}?", self.things),
            (f"Where were things {self.verb}?", self.place),
        ]

    @property
    def is_held_out(self):
        """A third of the facts, chosen so that in training no word of a sentence predicts another."""
        return sum(choices.index(word) for choices, word in zip(WORDS, self, strict=True)) % 3 == 0


def _passages(facts):
    """Each fact is asked about in all six ways, beside a sentence that shares none of its WORDS with it."""
    chance = random.Random(0)
    for fact in facts:
        other = chance.choice([each for each in facts if not set(each) & set(fact)])
        text = " ".join(each.sentence for each in chance.sample([fact, other], 2))
        for number, turns in enumerate(permutations(fact.turns, 2)):
            yield make_passage(text, turns, f"{'-'.join(fact)}-{number}")


_FACTS = [Fact(*words) for words in product(*WORDS)]
TRAINING = list(_passages([fact for fact in _FACTS if not fact.is_held_out]))
HELD_OUT = list(_passages([fact for fact in _FACTS if fact.is_held_out]))
TURNS = [(passage, turn) for passage in HELD_OUT for turn in passage.turns]


def accuracy(questions):
    """The share of `questions`, one for each held-out turn, that equal the reference."""
    return sum(question == turn.question for question, (_, turn) in zip(questions, TURNS, strict=True)) / len(TURNS)


def share_about_the_sentence(questions):
    """The share of `questions` that are right for some answer in their turn's sentence."""
    right = defaultdict(set)
    for passage, turn in TURNS:
        right[passage.passage, turn.sentence].add(turn.question)
    pairs = zip(questions, TURNS, strict=True)
    return sum(question in right[passage.passage, turn.sentence] for question, (passage, turn) in pairs) / len(TURNS)


def answer_blind_ceiling():
    """The best accuracy that the text, the answer's sentence and the earlier turns allow, without the answer."""
    references = defaultdict(Counter)
    for passage, turn in TURNS:
        references[passage.passage, turn.sentence, passage.turns[: turn.turn_id - 1]][turn.question] += 1
    return sum(max(counts.values()) for counts in references.values()) / len(TURNS)
