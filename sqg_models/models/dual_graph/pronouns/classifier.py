"""The small classifier that ships to fill placeholders, and the word vectors that it reads."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from sqg_models.linguistics.batching import map_by_length
from sqg_models.linguistics.masked_lm import DISTILBERT, PRONOUNS
from sqg_models.models.dual_graph.pronouns.gaps import PLACEHOLDER, Gap
from sqg_models.models.dual_graph.pronouns.network import PronounEnsemble, collate_gaps, distinct_words

WEIGHTS_FILE = Path(__file__).parents[3] / "shipped" / "pronouns" / "model.safetensors"
EMBEDDINGS_REVISION = "12040accade4e8a0f71eabdb258fecc2e7e948be"
GAPS_PER_BATCH = 256


class InputEmbeddings:
    """DistilBERT's input embeddings, without its layers. A word's is the mean of its pieces'."""

    def __init__(self) -> None:
        from transformers import AutoModel, AutoTokenizer  # slow to import

        from sqg_models.hub import from_pretrained

        with torch.random.fork_rng(devices=[]):  # a run must not depend on whether it had to load this
            model = from_pretrained(AutoModel, DISTILBERT, "pronoun_model", EMBEDDINGS_REVISION, {"n_layers": 0})
        self.table: Tensor = model.get_input_embeddings().weight.detach()
        self._tokenizer = from_pretrained(AutoTokenizer, DISTILBERT, "pronoun_model", EMBEDDINGS_REVISION)

    def __call__(self, words: Sequence[str]) -> Tensor:
        texts = [self._tokenizer.mask_token if word == PLACEHOLDER else word for word in words]
        encodings = self._tokenizer.backend_tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        pieces = [encoding.ids for encoding in encodings]
        offsets = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        return F.embedding_bag(torch.tensor([piece for word in pieces for piece in word]), self.table, offsets)


class PronounClassifier:
    """It runs on the CPU, whatever the generator's device."""

    def __init__(self, embeddings: InputEmbeddings, ensemble: PronounEnsemble) -> None:
        self._embeddings, self._ensemble = embeddings, ensemble

    def choose(self, gaps: Sequence[Gap]) -> list[str]:
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            return map_by_length(self._choose, gaps, GAPS_PER_BATCH, lambda gap: len(gap.words))

    def _choose(self, gaps: list[Gap]) -> list[str]:
        rows = distinct_words(gaps)
        batch = collate_gaps(gaps, rows, self._ensemble.principal_axes(self._embeddings(list(rows))))
        return [PRONOUNS[index] for index in self._ensemble(batch).argmax(1).tolist()]


@lru_cache(maxsize=1)
def load_classifier() -> PronounClassifier:
    with torch.random.fork_rng(devices=[]):
        ensemble = PronounEnsemble().eval()
    ensemble.load_state_dict(load_file(WEIGHTS_FILE))
    return PronounClassifier(InputEmbeddings(), ensemble)
