import pytest

from sqg_models.generation import ask_blind
from sqg_models.models.syntactic_rules.model import NO_INTERROGATIVE, interrogative_of
from sqg_models.models.syntactic_rules.transformation import INTERROGATIVES
from tests.helpers import make_passage
from tests.sqg_models.tiny import tiny_model


def ask(sentence, answer, *interrogatives):
    """With a prior that favours `interrogatives`, the first of them slightly more."""
    model = tiny_model("syntactic-rules", candidates=len(interrogatives), max_question_length=32)
    model.output.weight.data.zero_()
    for rank, interrogative in enumerate(interrogatives):
        model.output.bias.data[INTERROGATIVES.index(interrogative)] = 9 - rank / 10
    return ask_blind(model, [make_passage(sentence, [("?", answer)])])[0][0]


@pytest.mark.parametrize(
    ("sentence", "answer", "interrogative", "question"),
    [
        ("Mira, a farmer, sold honey in Oslo.", "Mira", "who", "Who sold honey in Oslo?"),
        ("The farmer sold honey in Oslo.", "honey", "what", "What did the farmer sell in Oslo?"),
        ("Mira sells honey in Oslo.", "Oslo", "where", "Where does Mira sell honey?"),
        ("In 1990, Mira moved to Oslo.", "Oslo", "what", "What did Mira move to in 1990?"),
        ("The bridge was built in 1900.", "1900", "when", "When was the bridge built?"),
        ("Oslo is the capital of Norway.", "Norway", "what", "What is Oslo the capital of?"),
        ("The storm sank nine boats.", "nine", "how many", "How many boats did the storm sink?"),
        ("Mira left early and bought a boat.", "a boat", "what", "What did Mira buy?"),
        ("Tom met a baker who makes cakes.", "cakes", "what", "What does a baker make?"),
        ("The dog ran because a gate was open.", "because a gate was open", "why", "Why did the dog run?"),
        ("A fine day in Oslo.", "Oslo", "what", "A fine day in what?"),
    ],
)
def test_a_clause_becomes_a_question(sentence, answer, interrogative, question):
    assert ask(sentence, answer, interrogative) == question


def test_the_real_qa_model_overrules_the_prior():
    assert ask("Mira sold honey in Oslo in 1990.", "1990", "why", "when") == "When did Mira sell honey in Oslo?"


def test_a_reference_teaches_its_first_interrogative():
    found = [interrogative_of(each) for each in ("How many did he say who sank?", "To whom?", "How?", "Name one.")]
    assert found == [*map(INTERROGATIVES.index, ("how many", "who", "how")), NO_INTERROGATIVE]
