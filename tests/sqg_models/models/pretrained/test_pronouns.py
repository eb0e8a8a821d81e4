import pytest

from sqg_models.models.pretrained.passes import ask_by_prompts
from sqg_models.models.pretrained.prompts import PromptSettings
from sqg_models.models.pretrained.pronouns import dangling_pronouns, has_pronoun
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, tiny_model

NEAR = PromptSettings(window_words=9)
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
        ({}, ["Mira", "he", "Omar", "he"]),
        ({"ground_pronouns": False}, ["Mira", "he", "he", "he"]),
        ({"explicit_share": 0}, ["he"] * 4),
    ],
)
def test_only_the_opening_and_the_first_dangling_question_name_their_subject(changes, subjects):
    model = tiny_model("pretrained", **{"explicit_share": 0.2, "window_words": 9} | changes)

    def obedient(prompts):
        texts = model.tokenizer.batch_decode(prompts)
        said = [("Omar" if "Omar" in text else "Mira") if "explicit" in text else "he" for text in texts]
        return model.tokenizer([f"What has {subject}" for subject in said]).input_ids

    assert ask_by_prompts([STORY], model.tokenizer, model.settings, obedient) == [[f"What has {s}?" for s in subjects]]


def test_training_asks_for_no_pronoun_only_where_the_reference_has_none():
    model = tiny_model("pretrained", explicit_share=0.999)
    pairs = [map(model.tokenizer.decode, (each.prompt, each.target)) for each in model.examples(PASSAGES)]
    asked = [("style: explicit" in prompt, has_pronoun(question)) for prompt, question in pairs]
    assert set(asked) == {(True, False), (False, True)}
