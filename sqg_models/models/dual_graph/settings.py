"""Settings and presets of the dual-graph model. Symbols are the paper's (Chai & Wan 2020, appendix B)."""

from typing import ClassVar, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from sqg_models.linguistics.masked_lm import DISTILBERT
from sqg_models.models.bases.generator import Presets
from sqg_models.models.bases.word_model import ConsistencySettings
from sqg_models.models.dual_graph.pronouns.filling import CLASSIFIER


class DualGraphSettings(ConsistencySettings):
    sentence_size: PositiveInt = 48
    """d_s: width of the passage-info encoder."""
    rationale_size: PositiveInt = 96
    """d_r: width of the answer-info encoder and of the decoder."""
    graph_size: PositiveInt = 64
    """d_g: size of a node."""
    answer_tag_size: PositiveInt = 32
    """The part of rationale_size that the answer tag's embedding takes."""
    index_size: PositiveInt = 16
    """d_e: size of the embedding of a sentence's index."""
    passage_layers: PositiveInt = 1
    """Layers in each level, local and global, of the passage-info encoder."""
    answer_layers: PositiveInt = 1
    """Layers in the answer-info encoder."""
    decoder_layers: PositiveInt = 2
    """Layers in the decoder."""
    expansion: PositiveInt = 2
    """A feed-forward layer's inner size, as a multiple of its width."""
    passage_heads: PositiveInt = 2
    """Attention heads in the passage-info encoder."""
    heads: PositiveInt = 8
    """l_h: vanilla heads in the answer-info encoder and in the decoder."""
    answer_heads: NonNegativeInt = 6
    """l_a: answer-aware heads for each answer. 0 is the ablation "uni-heads"."""
    answer_slots: PositiveInt = 4
    """Answers in a group whose heads have an output projection of their own; later ones share the last."""
    delta: PositiveInt = 3
    """Nodes fewer than this many sentences apart are neighbours."""
    graph_steps: NonNegativeInt = 4
    """T: steps of interaction."""
    interaction: bool = True
    """Update each graph under the other's gates. false is the ablation "no interaction"."""
    passage_graph: bool = True
    """Use the passage-info encoder and its graph. false is the ablation "uni-graph"."""
    coarse_to_fine: bool = True
    """Write placeholders for pronouns, and fill them afterwards. false is the ablation "no coarse-to-fine"."""
    group_answers: bool = True
    """Write one sentence's questions as one sequence. false is the ablation "non-autoregressive"."""
    pronoun_model: str | None = DISTILBERT
    """What fills placeholders: builtin, or a masked language model's name or folder. With none, each becomes "he"."""
    answer_cue: bool = True
    """Beyond the paper: add the BiGRU's mean state over the answer now being asked about to the decoder's input."""
    copy_words: bool = True
    """Beyond the paper: let the decoder copy words, such as rare names, from the sentence."""
    # The defaults from here on are the paper's mechanism, as in stored runs that lack them. The presets choose.
    recurrent_memory: bool = False
    """Beyond the paper: add the BiGRU's states to the Transformer's, for the decoder to attend to."""
    keep_bias: float = 0.0
    """Beyond the paper: added to the update gates, so that a node starts by keeping more than half of itself."""
    answer_reach: NonNegativeInt = 0
    """Beyond the paper: bias attention by a word's place from the current answer, up to this far. 0 marks nothing."""
    selective_read: bool = False
    """Beyond the paper: if the word just written is in the sentence, feed its state there back to the decoder."""
    word_shapes: bool = False
    """Beyond the paper: tell the answer-info encoder which words are capitalised, and which are numbers."""
    turn_cue: bool = False
    """Beyond the paper: tell the decoder whether a turn opens the series, stays in a sentence, or moves to another."""
    lexical_output: bool = False
    """Beyond the paper, with copy_words: favour words whose vectors are like those that the pointer is on."""
    word_dropout: float = Field(default=0.0, ge=0, lt=1)
    """Beyond the paper: share of the sentence's and the question's words whose embeddings training sets to zero."""

    generation_only: ClassVar[tuple[str, ...]] = ("pronoun_model",)

    @model_validator(mode="after")
    def _tag_fits_in_rationale(self) -> Self:
        if self.answer_tag_size >= self.rationale_size:
            raise ValueError("answer_tag_size must be smaller than rationale_size")
        return self

    def for_validation(self) -> Self:
        """Filling placeholders can take longer than the epoch, and would not change which checkpoint is best."""
        return super().for_validation().model_copy(update={"pronoun_model": None})


PRESETS: Presets = {
    "default": {
        "word_vectors": f"hf:{DISTILBERT}",
        "freeze_word_vectors": True,
        "embedding_size": 256,
        "recurrent_memory": True,
        "keep_bias": 2.0,
        "answer_reach": 8,
        "selective_read": True,
        "word_shapes": True,
        "turn_cue": True,
        "lexical_output": True,
        "word_dropout": 0.15,
        "pronoun_model": CLASSIFIER,
        "epochs": 20,
        "patience": None,
        "batch_size": 40,
        "learning_rate": 2e-3,
        "adam_beta2": 0.99,
        "warmup": 0.1,
        "max_gradient_norm": 1.0,
        "weight_decay": 0.1,
        "dropout": 0.3,
        "label_smoothing": 0.1,
        "max_source_words": 40,
        "beam_size": 4,
        "length_penalty": 1.5,
        "no_repeat_ngram": 1,
        "generation_batch_size": 256,
    },
    "paper": {
        "word_vectors": None,
        "freeze_word_vectors": False,
        "embedding_size": 200,
        "sentence_size": 200,
        "rationale_size": 256,
        "answer_tag_size": 56,
        "graph_size": 128,
        "passage_heads": 16,
        "answer_layers": 2,
        "expansion": 4,
        "max_source_words": 100,
        "answer_cue": False,
        "copy_words": False,
        "recurrent_memory": False,
        "keep_bias": 0.0,
        "answer_reach": 0,
        "selective_read": False,
        "word_shapes": False,
        "turn_cue": False,
        "lexical_output": False,
        "word_dropout": 0.0,
        "pronoun_model": DISTILBERT,
        "dropout": 0.4,
        "label_smoothing": 0.0,
        "weight_decay": 0.0,
        "schedule": "inverse_sqrt",
        "learning_rate": 1e-3,  # the Transformer's peak at width 256: (256 * 4000) ** -0.5
        "epochs": 40,
        "min_word_count": 1,
        "vocabulary_size": 50_000,
        "question_vocabulary_size": 50_000,
        "beam_size": 1,
        "length_penalty": 1.0,
        "no_repeat_ngram": 0,
    },
}
