"""Tiny settings for every model, with random weights in place of all that would be downloaded."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from sqg_models.doctor.corpus import NAMES, QUESTION_WORDS, made_up_words, write_parser
from sqg_models.linguistics.masked_lm import PRONOUNS
from sqg_models.models import model_class

TINY_VOCABULARY = 30

# Each model takes those that it has.
_TINY = {
    "word_vectors": None,
    "min_word_count": 1,
    "embedding_size": 16,
    "hidden_size": 16,
    "attention_size": 16,
    "context_size": 16,
    "sentence_size": 16,
    "rationale_size": 32,
    "graph_size": 8,
    "answer_tag_size": 8,
    "hops": 2,
    "common_words": 4,
    "max_question_length": 8,
    "beam_size": 2,
    "use_export": False,
    # Devices draw different random numbers, so they can be compared only without dropout.
    "dropout": 0.0,
    "embedding_dropout": 0.0,
}
_SPECIAL_TOKENS = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}
_SPECIAL_TOKENS |= {"cls_token": "</s>", "sep_token": "</s>"}


class StandIns:
    """Writes a parser and Hugging Face models into `folder`."""

    def __init__(self, folder: Path) -> None:
        transformers.logging.disable_progress_bar()
        self._folder, self._tokenizer = folder, _tokenizer()
        self.parser = str(write_parser(folder / "parser"))
        size = len(self._tokenizer)
        t5 = transformers.T5Config(vocab_size=size, d_model=16, d_kv=8, d_ff=32, num_layers=2, num_heads=2)
        t5.update({"decoder_start_token_id": t5.pad_token_id})
        bert = transformers.BertConfig(
            vocab_size=size, hidden_size=16, intermediate_size=32, num_hidden_layers=1, num_attention_heads=2
        )
        bert.update({"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0})
        masked_lm = self._write("masked-lm", transformers.BertForMaskedLM, bert)
        backbone = self._write("t5", transformers.T5ForConditionalGeneration, t5)
        self._places = {
            "spacy_model": self.parser,
            "backbone": backbone,
            "translation_model": backbone,
            "qa_model": self._write("reader", transformers.BertForQuestionAnswering, bert),
            "pronoun_model": masked_lm,
            "contextual_model": masked_lm,
            "similarity_model": masked_lm,
            "bert_model": masked_lm,
        }

    def settings(self, model: str, **changes: object) -> dict[str, object]:
        """Those of the tiny settings and of `changes` that the model has."""
        known = model_class(model).settings_type.model_fields
        return {key: value for key, value in {**_TINY, **self._places, **changes}.items() if key in known}

    def bert_large(self) -> str:
        """An encoder that computes as much as BERT-large. It is an ALBERT, whose 24 layers share their weights."""
        config = transformers.AlbertConfig(
            vocab_size=len(self._tokenizer),
            hidden_size=1024,
            intermediate_size=4096,
            num_hidden_layers=24,
            num_attention_heads=16,
            hidden_act="gelu",
        )
        return self._write("large", transformers.AlbertModel, config)

    def _write(self, name: str, architecture: Any, config: object) -> str:
        torch.manual_seed(0)
        architecture(config).save_pretrained(self._folder / name)
        self._tokenizer.save_pretrained(self._folder / name)
        return str(self._folder / name)


def _tokenizer() -> Any:
    words = [*_SPECIAL_TOKENS.values(), *".?", *map(str.lower, NAMES), *QUESTION_WORDS, *PRONOUNS]
    ids = {word: index for index, word in enumerate(dict.fromkeys(words + made_up_words(TINY_VOCABULARY)))}
    tokenizer = Tokenizer(models.WordLevel(ids, unk_token="<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A </s>", pair="$A </s> $B </s>", special_tokens=[("</s>", ids["</s>"])]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_SPECIAL_TOKENS)
