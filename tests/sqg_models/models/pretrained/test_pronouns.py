import pytest

from sqg_models.models.pretrained.passes import ask_by_prompts
from sqg_models.models.pretrained.pronouns import dangling_pronouns
from sqg_models.models.pretrained.settings import PretrainedSettings
from tests.helpers import make_passage
from tests.sqg_models.tiny import tiny_model

NEAR = PretrainedSettings(window_words=9, ground_pronouns="all")
STORY = make_passage(
    "Mira keeps bees and sells honey every week at the old town market. Omar has goats and makes cheese from milk.",
    [("", "bees"), ("", "honey"), ("", "goats"), ("", "cheese")],
)


@pytest.mark.parametrize(
    ("questions", "dangling"),
    [
        (["What does Mira keep?", "What does she sell?", "What does Omar have?", "What does he make?"], []),
        (["What does Mira keep?", "What does she sell?", "What does he have?", "What does he make?"], [2, 3]),
        (["What is kept?", "What does she sell?", "What are Omar and his wife keeping?", "What is it?"], [1]),
        (["What is in it?", "What is sold?", "What else?", "What is made of them?"], [0]),
    ],
)
def test_a_pronoun_dangles_until_its_person_is_named(questions, dangling):
    assert list(dangling_pronouns(STORY, questions, NEAR)) == dangling


def test_an_answer_names_somebody_too():
    passage = make_passage("Omar has goats.", [("", "Omar"), ("", "goats")])
    assert list(dangling_pronouns(passage, ["Who is there?", "What does he have?"], NEAR)) == []


@pytest.mark.parametrize(
    ("changes", "subjects"),
    [
        ({"ground_pronouns": "all"}, ["Mira", "he", "Omar", "he"]),
        ({"ground_pronouns": "opening"}, ["Mira", "he", "he", "he"]),
        ({"ground_pronouns": "opening", "standalone": True}, ["Mira", "Mira", "Omar", "Omar"]),
        ({}, ["he"] * 4),
    ],
)
def test_only_the_questions_that_need_to_name_their_subject(changes, subjects):
    model = tiny_model("pretrained", window_words=9, **changes)
    he = model.tokenizer.encode("he", add_special_tokens=False)

    def fond_of_pronouns(prompts, banned):
        texts = model.tokenizer.batch_decode(prompts)
        said = [("Omar" if "Omar" in text else "Mira") if he in banned else "he" for text in texts]
        return model.tokenizer([f"What has {subject}" for subject in said]).input_ids

    (questions,) = ask_by_prompts([STORY], model.tokenizer, model.settings, fond_of_pronouns)
    assert questions == [f"What has {subject}?" for subject in subjects]
