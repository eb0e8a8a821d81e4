"""Each architecture that is called tested, at a few features and with random weights."""

import re
from functools import cache

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoTokenizer, BertConfig, EncoderDecoderConfig

import sqg_models
from sqg_data import SqgError
from sqg_models.backbones.architectures import DECODERS, ENCODER_DECODERS, auto_class
from sqg_models.backbones.loading import load_backbone
from sqg_models.exporting import card
from sqg_models.generation import ask_blind
from sqg_models.models.pretrained.prompts import tidy_question
from sqg_models.runs.checkpoints import load_weights, write_tensors
from sqg_models.runs.run import Run
from tests.sqg_models.tiny import PASSAGES, loss_of, questions_of, tiny_model, tiny_settings

_T5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
_BART = {"d_model": 16} | {
    f"{side}_{key}": size
    for side in ("encoder", "decoder")
    for key, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 16}.items()
}
_LLAMA = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "head_dim": 16}
_LLAMA |= {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.2}
SIZES = {
    **dict.fromkeys(["t5", "mt5", "umt5"], _T5),
    **dict.fromkeys(["bart", "marian", "pegasus"], _BART),
    **dict.fromkeys(["llama", "qwen2", "qwen3"], _LLAMA),
    "gpt2": {"n_embd": 32, "n_layer": 1, "n_head": 2, "initializer_range": 0.2},
}


@cache
def small_tokenizer():
    """SmolLM2's, with a vocabulary that is quick to save and to score."""
    texts = [text for each in PASSAGES for text in (each.passage, *(f" {turn.question}" for turn in each.turns))]
    return AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").train_new_from_iterator(texts, 500)


def backbone_folder(model_type, folder):
    tokenizer = small_tokenizer()
    tokens = {"bos_token_id": 1, "eos_token_id": tokenizer.eos_token_id, "pad_token_id": 0, "decoder_start_token_id": 0}
    config = AutoConfig.for_model(model_type, vocab_size=len(tokenizer), **tokens, **SIZES[model_type])
    torch.manual_seed(0)
    model = auto_class(config).from_config(config)
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("rank", [None, 2], ids=["whole", "adapter"])
@pytest.mark.parametrize("model_type", [*ENCODER_DECODERS, *DECODERS])
def test_a_backbone_is_stored_trained_and_exported_whole(model_type, rank, tiny_dataset, tmp_path, monkeypatch):
    if model_type not in ("bart", "llama") or rank:  # trying CTranslate2 takes longer than all the rest
        monkeypatch.setattr("sqg_models.exporting.writer.has_ctranslate2", lambda: False)
    chosen = {"backbone": backbone_folder(model_type, tmp_path / "backbone"), "adapter_rank": rank, "beam_size": 2}
    chosen |= {"learning_rate": 3e-3, "epochs": 3, "precision": "fp32", "max_question_length": 4}
    untrained = tiny_model("pretrained", **chosen)
    before = loss_of(untrained, PASSAGES)
    stored = Run.create(tmp_path / "new", "pretrained", untrained, "").load_model("last")
    torch.testing.assert_close(loss_of(stored, PASSAGES), before)

    run = sqg_models.train(tiny_dataset, output=tmp_path / "run", settings=tiny_settings("pretrained", **chosen)).run
    model = Run(run).load_model()
    after = loss_of(model, PASSAGES)
    assert after < before
    torch.testing.assert_close(sum(loss_of(model, [passage]) for passage in PASSAGES), after)
    assert ask_blind(model, PASSAGES) == [ask_blind(model, [passage])[0] for passage in PASSAGES]

    model.backbone = load_backbone(str(sqg_models.export(run))).model
    torch.testing.assert_close(loss_of(model, PASSAGES), after, rtol=1e-4, atol=0)


@pytest.fixture(scope="module")
def decoder_run(tiny_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoder")
    chosen = {"backbone": backbone_folder("llama", folder / "backbone"), "learning_rate": 0.01, "precision": "fp32"}
    chosen |= {"epochs": 80, "validate_every": 80, "beam_size": 1, "no_repeat_ngram": 2}
    return sqg_models.train(tiny_dataset, output=folder / "run", settings=tiny_settings("pretrained", **chosen)).run


def test_a_decoder_learns_to_ask_and_to_stop_and_may_quote_its_prompt(decoder_run):
    """If the prompt's bigrams were blocked, "Who found the dog?" could not be asked."""
    assert ask_blind(Run(decoder_run).load_model(), PASSAGES) == questions_of(PASSAGES)


def test_the_code_in_a_decoders_card_asks_what_the_run_does(decoder_run, capsys):
    export = sqg_models.export(decoder_run)
    code = re.search(r"```python\n(.*?)```", (export / "README.md").read_text(), re.DOTALL)[1]
    capsys.readouterr()
    exec(code, {"FOLDER": export})
    assert tidy_question(capsys.readouterr().out) == ask_blind(Run(decoder_run).load_model(), [card._EXAMPLE])[0][-1]


def test_a_run_that_was_stored_without_its_buffers_still_loads(tmp_path):
    model = tiny_model("pretrained", backbone=backbone_folder("bart", tmp_path / "bart"))
    write_tensors(tmp_path / "weights", dict(model.named_parameters()), {})
    assert "backbone.final_logits_bias" in model.stored_parameters().keys() - load_file(tmp_path / "weights").keys()
    load_weights(tmp_path / "weights", model)


@pytest.mark.parametrize("model_type", ["bert", "opt", "t5gemma", "encoder-decoder"])
def test_an_unsupported_backbone_is_refused_before_its_weights_are_looked_for(model_type, tmp_path):
    if model_type == "encoder-decoder":
        EncoderDecoderConfig.from_encoder_decoder_configs(BertConfig(), BertConfig()).save_pretrained(tmp_path)
    else:
        AutoConfig.for_model(model_type).save_pretrained(tmp_path)
    with pytest.raises(SqgError, match=f"'{model_type}', which is not supported. Choose one of the types t5, "):
        tiny_model("pretrained", backbone=str(tmp_path))


def test_an_untested_encoder_decoder_is_tried_with_a_warning(tmp_path, capsys):
    assert loss_of(tiny_model("pretrained", backbone=backbone_folder("umt5", tmp_path)), PASSAGES).isfinite()
    assert "'umt5', which is untested" in capsys.readouterr().err
