"""A corpus and settings small enough for a model to learn in seconds."""

import atexit
import re
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from string import ascii_lowercase

import torch

from sqg_models.models import model_class
from sqg_models.settings.base import resolve
from tests.helpers import make_passage
from tests.sqg_models.models.synthetic import TRAINING

PASSAGES = [
    make_passage(
        "Mira keeps bees. The hives stand behind a barn. She sells honey on Fridays.",
        [
            ("What does Mira keep?", "bees"),
            ("Where are the hives?", "behind a barn"),
            ("When does she sell honey?", "on Fridays"),
        ],
        "bees",
    ),
    make_passage(
        "A storm hit Oslo in March. It was short. Nine boats sank.",
        [("Which city was hit?", "Oslo"), ("How many boats sank?", "Nine")],
        "storm",
    ),
    make_passage(
        "Tom's dog ran off because a gate was open. A baker found the dog two days later, far from home.",
        [("Why did Tom's dog run?", "because a gate was open"), ("Who found the dog?", "A baker")],
        "dog",
    ),
]

# Each model takes those that it has.
_WORD_MODEL = {
    "word_vectors": None,
    "contextual_model": None,
    "embedding_size": 24,
    "hidden_size": 32,
    "answer_tag_size": 8,
    "feature_size": 4,
    "latent_size": 4,
    "layers": 1,
    "word_dropout": 0.0,
    "embedding_dropout": 0.0,
    "reinforcement_share": 0.0,
    "min_word_count": 1,
    "dropout": 0.0,
    "label_smoothing": 0.0,
    "learning_rate": 0.01,
}
_OWN = {
    "dual-graph": {"rationale_size": 32, "sentence_size": 10, "graph_size": 8, "learning_rate": 0.005},
    "seq2seq": {"learning_rate": 0.02},
    "qg-pg": {"min_loss": False, "paraphrase_weight": 0.0},
    "syntactic-rules": {"candidates": 1},
}


def tiny_t5(**changes):
    from transformers import T5Config, T5ForConditionalGeneration

    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4} | changes
    return T5ForConditionalGeneration(T5Config(decoder_start_token_id=0, **sizes))


@cache
def tiny_backbone():
    """The folder of an untrained T5 of a few features, with the real tokeniser."""
    from transformers import AutoTokenizer

    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    tiny_t5().save_pretrained(folder)
    AutoTokenizer.from_pretrained("google/flan-t5-small").save_pretrained(folder)
    return folder


@cache
def tiny_bert():
    """The folder of an untrained BERT of a few features, which spells out all but the synthetic task's words."""
    from transformers import BertConfig, BertModel, BertTokenizer

    texts = (f"{passage.passage} {' '.join(turn.question for turn in passage.turns)}" for passage in TRAINING)
    words = sorted({word for text in texts for word in re.findall(r"\w+|\S", text.lower())})
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *words,
        *ascii_lowercase,
        *map("##".__add__, ascii_lowercase),
    ]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    rates = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, "initializer_range": 0.1}
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=128, **sizes, **rates)).save_pretrained(folder)
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def tiny_settings(name, **changes):
    if name == "recurrent-bert":
        sizes = {"bert_model": tiny_bert(), "learning_rate": 0.005}
    elif name == "pretrained":
        backbone = changes.get("backbone") or tiny_backbone()
        sizes = {"backbone": backbone, "freeze_embeddings": False, "learning_rate": 0.03}
    else:
        known = model_class(name).settings_type.model_fields
        sizes = {key: value for key, value in _WORD_MODEL.items() if key in known} | _OWN.get(name, {})
    return sizes | {"max_question_length": 12} | changes


def tiny_model(name, passages=PASSAGES, **changes):
    """An untrained model in evaluation mode."""
    kind = model_class(name)
    torch.manual_seed(0)
    return kind.create(
        resolve(kind.settings_type, {**kind.presets["default"], **tiny_settings(name, **changes)}), passages
    ).eval()


def set_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def loss_of(model, passages, name="likelihood"):
    return model(model.collate(model.examples(passages)), 1.0)[name]


def questions_of(passages):
    return [[turn.question for turn in passage.turns] for passage in passages]


def with_syntax(example, **changes):
    return replace(example, syntax=replace(example.syntax, **changes))


def with_questions(passage, question):
    return replace(passage, turns=tuple(replace(turn, question=question) for turn in passage.turns))
