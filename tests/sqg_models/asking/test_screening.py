import pytest

from sqg_data import Span
from sqg_models.asking.screening import Fault, Screen
from sqg_models.asking.topics import words_of
from sqg_models.asking.wording import free_pronouns
from tests.helpers import make_passage

TEXT = (
    "Mira Holt keeps bees in Norway. She sold 40 jars of honey in 2019. The weather turned cold. "
    "Omar Aziz rescued five sailors from a wreck. It is important to wash the hives before winter. "
    "The harbour office, which opened after a long dispute over fishing rights, is built of stone and based on a barn."
)
MIRA = ("Who keeps bees in Norway?", "Mira Holt")
JARS = ("How many jars of honey did Mira sell?", "40")


def fault(*turns, standalone=False, text=TEXT):
    """Of the last turn, after the others."""
    passage, screen = make_passage(text, turns), Screen(standalone, 0.2)
    for turn in passage.turns:
        answer = Span(turn.start, turn.end)
        screen.place(answer, passage, turn)
        found = screen.fault_of(turn.question, answer)
        screen.accept(turn.question, answer)
    return found


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        (*MIRA, None),
        ("In what year did Mira sell her honey?", "2019", None),
        ("", "bees", Fault.MALFORMED),
        ("Does Mira keep anything?", "bees", Fault.MALFORMED),
        ("Mira Holt keeps what?", "bees", Fault.MALFORMED),
        ("Where does Mira keep the?", "Norway", Fault.MALFORMED),
        ("How many rescues did Omar rescue?", "five", Fault.MALFORMED),
        ("Who keep bees in Norway?", "Mira Holt", Fault.MALFORMED),
        ("Where does Mira's honey be sold?", "Norway", Fault.MALFORMED),
        ("When selling honey, Mira sells what?", "40 jars", Fault.MALFORMED),
        ("What is the harbour office based?", "a barn", Fault.MALFORMED),
        ("What is the harbour office based on?", "a barn", None),
        ("When is it important to wash the hives?", "before winter", None),
        ("What turned cold?", "The weather", None),
        ("What is the office built of?", "stone", Fault.VAGUE),
        ("If Mira keeps bees, but what?", "Norway", Fault.MALFORMED),
        ("What does Mira Holt keep bees?", "Norway", Fault.MALFORMED),
        ("How long does Mira keep bees?", "Norway", Fault.MISMATCHED),
        ("How many sailors did Omar rescue?", "five", None),
        ("Why does Mira keep bees?", "Norway", Fault.MISMATCHED),
        ("What is the harbour office with?", "fishing rights", Fault.MALFORMED),
        ("Where in Norway does Mira keep bees?", "Norway", Fault.GIVEAWAY),
        ("Where does Anna keep bees?", "Norway", Fault.UNGROUNDED),
        ("How many goats did Mira buy?", "40", Fault.UNGROUNDED),
        ("Where?", "Norway", Fault.VAGUE),
        ("Where does she keep bees?", "Norway", Fault.DANGLING),
        ("When did Mira sell this honey?", "2019", Fault.DANGLING),
    ],
)
def test_an_opening_question(question, answer, expected):
    assert fault((question, answer)) == expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([MIRA, ("How many jars did she sell?", "40")], None),
        ([MIRA, ("How many sailors did he rescue?", "five")], Fault.DANGLING),
        ([("What turned cold?", "The weather"), ("How many sailors did he rescue?", "five")], Fault.DANGLING),
        ([JARS, ("When?", "2019")], None),
        ([MIRA, ("When?", "2019")], Fault.VAGUE),
        ([MIRA, ("Where does Mira keep bees?", "Norway")], Fault.REPEAT),
        ([JARS, ("How many honey jars did Mira sell?", "2019")], Fault.REPEAT),
    ],
)
def test_a_question_after_another(turns, expected):
    assert fault(*turns) == expected


def test_a_pronoun_is_not_taken_for_the_subject_of_another_paragraph():
    text = TEXT.replace(" She", "\n\nShe")
    turns = [("Where does Mira Holt keep bees?", "Norway"), ("How many jars did she sell?", "40")]
    assert (fault(*turns), fault(*turns, text=text)) == (None, Fault.DANGLING)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("When did Mira sell honey?", None),
        ("When?", Fault.DEPENDENT),
        ("When did Mira Holt sell the 40 jars of honey in the document?", Fault.DEPENDENT),
        ("When did she sell honey?", Fault.DEPENDENT),
        ("According to the passage, when did Mira Holt sell 40 jars of honey?", Fault.DEPENDENT),
    ],
)
def test_a_standalone_question_leans_on_nothing(question, expected):
    assert fault(JARS, (question, "2019"), standalone=True) == expected


@pytest.mark.parametrize(
    ("question", "free"),
    [
        ("What happens to hives after they are washed?", set()),
        ("What happens after they are washed?", {"they"}),
        ("What game starts when he is there?", {"he"}),
        ("Why is it not possible to wash it?", {"it"}),
        ("Why is it not possible to wash a hive?", set()),
    ],
)
def test_only_a_pronoun_for_something_outside_the_question_is_free(question, free):
    assert free_pronouns(words_of(question)) == free
