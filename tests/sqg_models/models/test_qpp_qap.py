import pytest
import torch

from sqg_models.inputs.words import question_words
from sqg_models.models import qpp_qap
from sqg_models.models.bases.pointer_generator import Wanted
from tests.helpers import make_passage
from tests.sqg_models.tiny import tiny_model

PASSAGE = make_passage("Mira sold nine jars of honey in Oslo.", [("Where did Mira sell honey?", "Oslo")])


def test_the_real_rewards_prefer_a_paraphrase_and_a_question_with_that_answer():
    model = tiny_model("qpp-qap")
    examples = 2 * model.examples([PASSAGE])
    questions = list(map(question_words, ["In which city did Mira sell the honey?", "How many jars were there?"]))
    for reward in (model.qpp, model.qap):
        good, bad = reward(examples, questions)
        assert 1 >= good > bad + 0.4


@pytest.mark.parametrize(("qpp_share", "reward", "weight"), [(1, "qpp", 0.99), (0, "qap", 0.97)])
def test_a_sample_is_pushed_by_its_lead_over_the_greedy_question(qpp_share, reward, weight, monkeypatch):
    model = tiny_model("qpp-qap", reinforcement_share=0.5, qpp_share=qpp_share).train()
    sampled, greedy = ([model.vocabulary.encode([word])] for word in ("where", "who"))
    monkeypatch.setattr(qpp_qap, "sampled_and_greedy", lambda *_: (sampled, greedy))
    monkeypatch.setattr(model, reward, lambda _, questions: [{"where": 0.9, "who": 0.2}[word] for (word,) in questions])
    batch = model.collate(model.examples([PASSAGE]))
    early, late = model(batch, 0.4), model(batch, 0.5)

    assert list(early) == ["likelihood"]
    (log_likelihood,) = model.decode(Wanted.of(sampled), *model.encode(batch)).log_likelihoods()
    torch.testing.assert_close(late["reinforcement"], -weight * 0.7 * log_likelihood)
    torch.testing.assert_close(late["likelihood"], (1 - weight) * early["likelihood"])
