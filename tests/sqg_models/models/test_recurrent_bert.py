import pytest

from sqg_data.errors import SqgError
from sqg_models.inputs.words import question_words
from sqg_models.linguistics.similarity import MINI_LM
from sqg_models.models.recurrent_bert import RecurrentBERT
from tests.helpers import make_passage
from tests.sqg_models.tiny import loss_of, tiny_backbone, tiny_model


def test_bert_is_run_for_each_word_on_the_highlighted_sentence_and_the_question_so_far():
    model, read = tiny_model("recurrent-bert"), []
    model.bert.register_forward_pre_hook(lambda _, __, inputs: read.append(inputs["input_ids"][0]), with_kwargs=True)
    loss_of(model, [make_passage("Some cooks sold maps", [("Who sold?", "cooks")])])
    names = {index: piece for piece, index in model.tokenizer.get_vocab().items()} | {model.highlight: "[HL]"}
    context = "[CLS] some [HL] cooks [HL] sold maps [SEP]"
    assert [" ".join(names[index] for index in ids.tolist()) for ids in read] == [
        f"{context} [MASK]",
        f"{context} who [MASK]",
        f"{context} who sold [MASK]",
    ]


def test_with_the_real_tokenizer_markers_in_a_text_stay_text_and_words_keep_their_spelling():
    model = tiny_model("recurrent-bert", bert_model=MINI_LM, max_question_length=32)
    question = "Why didn't Zoë's well-known U.S. firm pay 1,500?"
    passage = make_passage("Zoë's well-known U.S. firm [MASK] [SEP] didn't pay 1,500.", [(question, "firm")])
    (example,) = model.examples([passage])
    assert [example.context.count(each) for each in model.tokenizer("[MASK]").input_ids] == [1, 0, 1]
    assert model._words(example.target, example.source) == question_words(question)


def test_a_model_without_a_mask_is_refused():
    settings = RecurrentBERT.settings_type(bert_model=tiny_backbone())
    with pytest.raises(SqgError, match="is not like BERT"):
        RecurrentBERT.create(settings, [])
