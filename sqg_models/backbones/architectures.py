"""Which architectures can be a backbone: encoder-decoders such as T5, and decoder-only models such as SmolLM2."""

from typing import Any

from transformers import MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from sqg_data.errors import SqgError
from sqg_data.notices import warn

# By the `model_type` in their config.json. The tests train, reload and export each.
ENCODER_DECODERS = ("t5", "mt5", "bart", "marian", "pegasus")
DECODERS = ("llama", "qwen2", "qwen3", "gpt2")

_TESTED = f"{', '.join(ENCODER_DECODERS)} (encoder-decoder) and {', '.join(DECODERS)} (decoder-only)"


def is_decoder_only(config: Any) -> bool:
    return config.model_type in DECODERS


def auto_class(config: Any) -> Any:
    return AutoModelForCausalLM if is_decoder_only(config) else AutoModelForSeq2SeqLM


def check_architecture(config: Any, name: str) -> None:
    """Refuse what cannot work, before its weights are downloaded. Most other encoder-decoders do, and get a warning."""
    if config.model_type in (*ENCODER_DECODERS, *DECODERS):
        return
    # One that is put together from two models, as T5Gemma is, keeps its sizes and special tokens elsewhere.
    if type(config) not in MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING or config.sub_configs:
        raise SqgError(
            f"The backbone {name} is of the type '{config.model_type}', which is not supported. "
            f"Choose one of the types {_TESTED}."
        )
    warn(f"The backbone {name} is of the type '{config.model_type}', which is untested. Tested are {_TESTED}.")
