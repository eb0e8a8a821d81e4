import torch

from sqg_models.inputs.ragged import Ragged
from sqg_models.models.dual_graph.transformer import AnswerAwareHeads, Encoder, EncoderLayer

# One sentence of six words, with answers at words 1-2 and at word 4.
LAYOUT, ANSWERS = Ragged.of([6]), Ragged.of([2])
ANSWER_WORDS = torch.tensor([[0, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 0]], dtype=torch.bool)


def test_an_answer_aware_head_sees_only_its_answer():
    torch.manual_seed(0)
    heads = AnswerAwareHeads(size=8, heads=6, per_head=2, slots=2)
    # (answer, query word, feature, input word, feature)
    jacobian = torch.autograd.functional.jacobian(
        lambda x: heads.attend(x, LAYOUT, ANSWERS, ANSWER_WORDS), torch.randn(6, 8)
    )
    depends = jacobian.abs().sum((2, 4)) > 1e-6
    other_words = ~torch.eye(6, dtype=torch.bool)
    assert torch.equal(depends & other_words, ANSWER_WORDS[:, None] & other_words)


def test_answers_heads_combine_as_a_concatenation_and_one_projection():
    torch.manual_seed(0)
    heads, x = AnswerAwareHeads(size=8, heads=6, per_head=2, slots=2), torch.randn(6, 8)
    concatenated = torch.cat(list(heads.attend(x, LAYOUT, ANSWERS, ANSWER_WORDS)), dim=-1)
    torch.testing.assert_close(heads(x, LAYOUT, ANSWERS, ANSWER_WORDS), concatenated @ heads.output.flatten(0, 1))


def test_padding_changes_no_sequence_s_states():
    torch.manual_seed(0)
    lengths = [2, 7, 1, 3]
    encoder, x = Encoder(8, [EncoderLayer(8, 2, 1, dropout=0.0) for _ in range(2)]), torch.randn(sum(lengths), 8)
    alone = [encoder(sequence, Ragged.of([len(sequence)])) for sequence in x.split(lengths)]
    torch.testing.assert_close(encoder(x, Ragged.of(lengths)), torch.cat(alone))


def test_two_hundred_features_go_over_sixteen_heads():
    layer = EncoderLayer(size=200, heads=16, expansion=1, dropout=0.0)
    x = torch.randn(6, 200)
    assert layer.heads.queries(x, LAYOUT).shape == (1, 16, 6, 13)
    assert layer(x, LAYOUT).shape == (6, 200)
