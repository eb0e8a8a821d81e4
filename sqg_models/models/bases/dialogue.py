"""What VHRED and HRAN share. A dialogue model takes no passage, so the sentence and the answer become utterances."""

from pydantic import PositiveInt
from torch import Tensor

from sqg_models.inputs.history import HistoryBatch
from sqg_models.layers.tags import answer_words
from sqg_models.linguistics.masked_lm import DISTILBERT
from sqg_models.models.bases.history_model import HistorySettings

# Unable to copy, these models learn varied questions late. More dropout, fewer epochs or no word vectors
# leave a few general ones.
DIALOGUE_PRESET: dict[str, object] = {
    "word_vectors": f"hf:{DISTILBERT}",
    "freeze_word_vectors": True,
    "embedding_size": 256,
    "answer_utterance": True,
    "history_turns": 2,
    "dropout": 0.1,
    "label_smoothing": 0.1,
    "learning_rate": 3e-3,
    "select_by": "bleu_3",  # ROUGE-L favours the early, general questions
    "length_penalty": 1.5,
    "no_repeat_ngram": 1,
}


class DialogueSettings(HistorySettings):
    answer_tag_size: PositiveInt = 32
    """Size of the embedding that marks the answer's words."""
    answer_utterance: bool = False  # as in stored runs that lack the setting; the presets turn it on
    """Whether the answer follows its sentence, as an utterance of its own."""


def latest_utterances(
    sentence: Tensor, batch: HistoryBatch, settings: DialogueSettings
) -> list[tuple[Tensor, Tensor, Tensor | None]]:
    """From the embedded sentence (B, S, E), what follows the earlier turns: each utterance's words, mask and tags."""
    tagged = (sentence, batch.mask, batch.answer_tags)
    if not settings.answer_utterance:
        return [tagged]
    return [tagged, (*answer_words(sentence, batch.answer_tags, batch.longest_answer), None)]
