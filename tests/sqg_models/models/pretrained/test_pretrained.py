import pytest

from sqg_models.models.pretrained.passes import ask_by_prompts, propose_by_prompts
from tests.sqg_models.tiny import PASSAGES, tiny_model


@pytest.mark.parametrize(("revise", "passes"), [(False, 1), (True, 2)])
def test_the_second_pass_reads_the_first_ones_questions(revise, passes):
    model = tiny_model("pretrained", draft_share=0.5, revise=revise)
    read = []

    def write(prompts, banned):
        read.append(model.tokenizer.batch_decode(prompts))
        return [model.tokenizer(f"pass {len(read)}").input_ids] * len(prompts)

    assert ask_by_prompts(PASSAGES[:1], model.tokenizer, model.settings, write) == [[f"Pass {passes}?"] * 3]
    assert [sum("Pass 1?" in prompt for prompt in each) for each in read] == [0, 3][:passes]


def test_only_a_share_of_the_training_prompts_hold_questions():
    def holding(share):
        model = tiny_model("pretrained", draft_share=share)
        return sum("?" in model.tokenizer.decode(example.prompt) for example in model.examples(PASSAGES))

    assert holding(0) == 0 < holding(0.5) < holding(0.999) == 7


@pytest.mark.parametrize(
    ("changes", "alone"), [({}, 0), ({"standalone": True}, 7), ({"standalone_source": PASSAGES[0].source}, 7)]
)
def test_a_standalone_prompt_holds_no_other_answer(changes, alone):
    model = tiny_model("pretrained", **changes)
    texts = [model.tokenizer.decode(example.prompt) for example in model.examples(PASSAGES)]
    assert sum(text.startswith("style: standalone") for text in texts) == alone
    assert any("previous:" in text or "[" in text for text in texts) == (not alone)


def test_the_first_of_a_turns_candidates_is_its_usual_question():
    model = tiny_model("pretrained", beam_size=3, max_question_length=4).eval()
    turns = [(PASSAGES[1], 1), (PASSAGES[0], 2), (PASSAGES[0], 0)]
    proposed = model.propose(turns, 3)
    assert [len(each) for each in proposed] == [3, 3, 3]
    assert [next(iter(each)) for each in proposed] == [model.ask([passage])[0][index] for passage, index in turns]


@pytest.mark.parametrize("knows_the_style", [False, True])
def test_a_candidate_stands_alone_by_its_prompt_or_else_by_lacking_pronouns(knows_the_style):
    model = tiny_model("pretrained", standalone_source="squad" if knows_the_style else None)

    def search(prompts, banned, count):
        assert model.tokenizer.decode(prompts[0]).startswith("style: standalone") == knows_the_style != bool(banned)
        return [[(ids, 0.0) for ids in model.tokenizer(["who", "why"]).input_ids]]

    assert propose_by_prompts([(PASSAGES[0], 1)], 2, True, model.tokenizer, model.settings, search) == [
        {"Who?": 1, "Why?": 1}
    ]
