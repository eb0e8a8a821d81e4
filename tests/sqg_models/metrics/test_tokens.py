import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from sqg_models.metrics.tokens import mean_length, scoring_line


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("Why didn't Tom's dog run?", "why did n't tom 's dog run ?"),
        (' Who\nsaid  "no"?', "who said `` no '' ?"),
        ("who said `` no '' -lrb- twice -rrb- ?", "who said `` no '' -lrb- twice -rrb- ?"),
        ("", ""),
    ],
)
def test_scoring_line(question, line):
    assert scoring_line(question) == line


PIECES = ["Who", "can", "not", "gon", "wan", "na", "7", " ", " ", "\n", "?", "-", ".", ",", "'s", '"', "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example("cannot")
@example("gimme gonna")
@example("gotta")
@example("lemme")
@example("wanna?")
@example("well--known")
def test_the_quick_path_agrees_with_nltk(question):
    assert scoring_line(question).split() == NLTKWordTokenizer().tokenize(" ".join(question.lower().split()))


def test_tokenised_squad_questions_come_through_nearly_unchanged(shared):
    lines = (shared / "data/squad/zhou/dev.txt.shuffle.test.target.txt").read_text(encoding="utf-8").splitlines()
    changed = [line for line in lines if scoring_line(line) != line.strip() and "&" not in line]
    assert len(changed) < len(lines) / 1000


def test_length_counts_words_and_not_punctuation():
    assert mean_length(["who , in 1990 , ran ?", "why ?", "?"]) == pytest.approx(5 / 3)
