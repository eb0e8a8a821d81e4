import pytest

from sqg_models.models.pretrained.passes import ask_by_prompts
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
