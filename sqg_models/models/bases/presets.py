"""IGND and its baselines share embeddings and decoding, so that comparing them compares their mechanisms."""

from sqg_models.linguistics.masked_lm import DISTILBERT

DEFAULT_PRESET = {
    "word_vectors": f"hf:{DISTILBERT}",
    "freeze_word_vectors": True,
    "vocabulary_size": 30_000,
    "question_vocabulary_size": 1500,
    "max_source_words": 50,
    "epochs": 8,
    "batch_size": 32,
    "learning_rate": 3e-3,
    "beam_size": 5,
}
SQUAD_PRESET = {
    "embedding_size": 256,
    "vocabulary_size": 45_000,
    "question_vocabulary_size": 3000,
    "max_source_words": 60,
    "epochs": 12,
    "batch_size": 64,
    "learning_rate": 2e-3,
    "warmup": 0.02,
    "select_by": "bleu_4",
}
# Without a graph network, a model can be wider for the same time.
RECURRENT_PRESETS = {
    "default": DEFAULT_PRESET | {"hidden_size": 256, "learning_rate": 2e-3},
    "squad": SQUAD_PRESET | {"hidden_size": 384, "dropout": 0.2, "learning_rate": 1.5e-3},
}
# A preset adds to its own model's default one, so a model with other defaults needs both.
WHOLE_SQUAD_PRESET = RECURRENT_PRESETS["default"] | RECURRENT_PRESETS["squad"]
