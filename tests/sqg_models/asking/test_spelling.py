import pytest

from sqg_models.asking.spelling import respell

PASSAGE = "Łukasz Świątek opened a bakery in Łódź in May. Bread from São Paulo came by DHL. His Bakery Club grew."


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("Where did ukasz witek open a bakery?", "Where did Łukasz Świątek open a bakery?"),
        ("When did he move to ód?", "When did he move to Łódź?"),
        ("What came from So Paulo?", "What came from São Paulo?"),
        ("What did dhl bring from sao paulo?", "What did DHL bring from São Paulo?"),
    ],
)
def test_names_regain_their_letters_and_capitals(written, spelled):
    assert respell(written, PASSAGE) == spelled


def test_a_dotted_name_regains_its_space():
    passage = "Add a .gitignore file, and name it in main.gitignore."
    assert respell("Is a.gitignore file in main.gitignore?", passage) == "Is a .gitignore file in main.gitignore?"


@pytest.mark.parametrize("question", ["So why may the bread be so good?", "What's his bakery?", "", "Who'd know?"])
def test_other_words_stay(question):
    assert respell(question, PASSAGE) == question
