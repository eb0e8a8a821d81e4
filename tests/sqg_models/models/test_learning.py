"""Every model learns the synthetic task, through `train` and `generate`, and is scored on sentences it never saw."""

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

import sqg_models
from sqg_data.predictions import read_predictions
from sqg_models.models import MODELS
from tests.helpers import make_dataset
from tests.sqg_models.models.synthetic import (
    HELD_OUT,
    TRAINING,
    TURNS,
    accuracy,
    answer_blind_ceiling,
    share_about_the_sentence,
)
from tests.sqg_models.tiny import tiny_settings, tiny_t5, with_questions

pytestmark = pytest.mark.any_worker

PASS_MARK = 0.9

# As published, these read the answer's sentence but not the answer. It reaches ReDR only as a reward in training.
ANSWER_BLIND = ("seq2seq", "redr")

# It learns only a question's first word.
RULES = "syntactic-rules"

BUDGET = {"epochs": 20, "max_steps": 130, "batch_size": 24}
OWN_SETTINGS = {
    # Without pretraining, it would take minutes to learn where one sentence ends and the other begins.
    "pretrained": {"max_steps": 150, "learning_rate": 0.01, "window_words": 5, "whole_sentences": True},
    "ignd": {"learning_rate": 0.005},
    # With narrow answer tags, these four sometimes settle on one form of question for two kinds of answer.
    "corefnet": {"max_steps": 250, "answer_tag_size": 48},
    "maxout-pointer": {"max_steps": 200, "answer_tag_size": 48},
    "qg-pg": {"max_steps": 160, "answer_tag_size": 48},
    "qpp-qap": {"max_steps": 160, "answer_tag_size": 48},
    "nqg++": {"common_words": 6},  # so that the verbs are rare enough to be copied
    # It has no attention: the sentence passes through two summaries, which need the width.
    "vhred": {
        "max_steps": 300,
        "learning_rate": 0.004,
        "hidden_size": 64,
        "context_size": 64,
        "latent_size": 1,
        "kl_annealing": 0.01,
        "adam_beta2": 0.9,
    },
}


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def learn(request, tmp_path):
    """Trains a model, and gives its held-out questions by greedy search and by beam search."""
    if torch.cuda.is_available() != (request.param == "cuda"):
        pytest.skip(f"training does not choose the {request.param} device on this machine")
    withheld = [with_questions(passage, "Who else?") for passage in HELD_OUT]
    dataset = make_dataset(tmp_path / "dataset", train=TRAINING, test=withheld)

    def questions(beam_size):
        sqg_models.generate(tmp_path / "run", dataset, output=tmp_path / "out.jsonl", settings={"beam_size": beam_size})
        return [prediction.question for prediction in read_predictions(tmp_path / "out.jsonl")]

    def learn(name, **changes):
        settings = BUDGET | OWN_SETTINGS.get(name, {}) | changes
        if name == "pretrained":
            settings["backbone"] = save_word_level_backbone(tmp_path / "backbone")
        sqg_models.train(dataset, model=name, output=tmp_path / "run", settings=tiny_settings(name, **settings))
        return questions(1), questions(3)

    return learn


def save_word_level_backbone(folder):
    """An untrained T5 that knows only the task's words. Scoring the real 32,000 would take most of each step."""
    texts = [text for passage in TRAINING for text in (passage.passage, *(turn.question for turn in passage.turns))]
    tokenizer = Tokenizer(models.WordLevel(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    trainer = trainers.WordLevelTrainer(special_tokens=["<pad>", "</s>", "<unk>"], show_progress=False)
    tokenizer.train_from_iterator(["previous: answer: text: ** [ ]", *texts], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>").save_pretrained(folder)

    backbone = tiny_t5(vocab_size=tokenizer.get_vocab_size())
    # As after pretraining, some heads attend to a neighbour: the previous word, the next, and the one before last.
    position_bias = backbone.encoder.block[0].layer[0].SelfAttention.relative_attention_bias.weight  # (buckets, heads)
    position_bias.data[[1, 17, 2], [0, 1, 2]] = 5.0
    backbone.save_pretrained(folder)
    return str(folder)


def test_no_model_can_pass_without_the_answer():
    """It can guess one of three answers in the first turn, and one of the other two in the second."""
    assert answer_blind_ceiling() == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert answer_blind_ceiling() < PASS_MARK / 2


def test_no_held_out_sentence_is_trained_on():
    training, held_out = ({span.of(p.passage) for p in split for span in p.sentences} for split in (TRAINING, HELD_OUT))
    assert (len(training), len(held_out), training & held_out) == (54, 27, set())


@pytest.mark.parametrize("name", [name for name in MODELS if name not in (*ANSWER_BLIND, RULES)])
def test_it_asks_the_question_for_each_answer(name, learn):
    for questions in learn(name):
        assert accuracy(questions) >= PASS_MARK


@pytest.mark.parametrize(
    ("name", "changes"),
    [*((name, {}) for name in ANSWER_BLIND), ("copynet", {"answer_tag_size": 0})],
    ids=[*ANSWER_BLIND, "copynet without answer tags"],
)
def test_blind_to_the_answer_it_asks_about_the_right_sentence_and_does_no_better(name, changes, learn):
    for questions in learn(name, **changes):
        assert share_about_the_sentence(questions) >= PASS_MARK
        assert accuracy(questions) <= answer_blind_ceiling()


def test_the_rules_learn_which_interrogative_suits_an_answer(learn):
    questions, _ = learn(RULES, learning_rate=0.05, max_steps=40)
    right = [
        question.split()[0] == turn.question.split()[0] for question, (_, turn) in zip(questions, TURNS, strict=True)
    ]
    assert sum(right) / len(right) >= PASS_MARK
