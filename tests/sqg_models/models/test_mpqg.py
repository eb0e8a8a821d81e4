import torch
import torch.nn.functional as F

from sqg_models.models.mpqg import Matching
from tests.helpers import make_passage
from tests.sqg_models.tiny import tiny_model


def test_each_strategy_compares_a_word_with_its_own_view_of_the_answer():
    torch.manual_seed(0)
    matching, word, answer, last = Matching(6, perspectives=2), torch.randn(6), torch.randn(3, 6), torch.randn(6)
    padded = torch.cat([answer, word[None]])  # the padding would be the best match, if it were read
    found = matching(word[None, None], padded[None], last[None], torch.tensor([[True, True, True, False]]))

    cosines = F.cosine_similarity(word[None], answer)
    views = [last, cosines @ answer, answer[cosines.argmax()]]
    expected = [F.cosine_similarity(w * word, w * view) for w, view in zip(matching.weights, views, strict=True)]
    torch.testing.assert_close(found[0, 0], torch.cat(expected))


def test_the_answer_reaches_the_memory_only_by_matching():
    model = tiny_model("mpqg", answer_tag_size=0)
    passage = make_passage("Mira sells honey.", [("Who?", "Mira"), ("What?", "honey")])
    memory, _ = model.encode(model.collate(model.examples([passage])))
    states, matches = memory.nodes.values.chunk(2, dim=-1)
    torch.testing.assert_close(states[0], states[1])
    assert not torch.allclose(matches[0], matches[1])
