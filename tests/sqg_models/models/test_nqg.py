import pytest
import torch

from sqg_models.inputs.syntax_features import Tags
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, tiny_model

# "found" and "dog" are both question words and in the sentence. "zorp" can only be copied.
PASSAGE = make_passage("A zorp found a dog.", [("Who found dog zorp?", "A")])


@pytest.mark.parametrize(
    ("common_words", "copied"), [(0, [False, True, True, True, False]), (1000, [False, False, False, True, False])]
)
def test_the_copy_switch_is_supervised(common_words, copied):
    model = tiny_model("nqg++", common_words=common_words)
    batch = model.collate(model.examples([PASSAGE]))
    switches = []
    model.copy_switch.register_forward_hook(lambda _, inputs, logits: switches.append(logits))
    (gradient,) = torch.autograd.grad(model(batch, 0.0)["likelihood"], switches)
    # That of a binary cross-entropy with these labels. A pointer-generator's would have no labels, but shares.
    torch.testing.assert_close(gradient[:, 0], switches[0][:, 0].sigmoid() - torch.tensor(copied).float())


def test_each_feature_is_read():
    model = tiny_model("nqg++")
    batch = model.collate(model.examples(PASSAGES))
    blanked = [batch._replace(tags=batch.tags._replace(**{name: 0 * batch.tags.cases})) for name in Tags._fields]
    blanked.append(batch._replace(turn=batch.turn._replace(answer_tags=0 * batch.turn.answer_tags)))
    assert len({model(each, 0.0)["likelihood"].item() for each in (batch, *blanked)}) == 5


def test_a_copied_word_is_fed_back_as_itself():
    model = tiny_model("nqg++")
    turn = model.collate(model.examples([make_passage("Mira found a barn.", [("Which barn?", "a")])])).turn
    assert turn.previous[0, 2] >= model.vocabulary.question_size
    fed_back = model.embed_generated(turn.previous, turn.source)[0, 2]
    assert torch.equal(fed_back, model.embedding.weight[model.vocabulary.ids["barn"]])
