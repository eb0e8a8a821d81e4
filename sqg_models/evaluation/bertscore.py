"""BERTScore (Zhang et al. 2020), by its authors' package: words are matched by their contextual embeddings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np

from sqg_data.errors import SqgError, missing_extra
from sqg_data.progress import ProgressBar
from sqg_models.metrics.references import References, paired

_PAIRS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class BertScore:
    """Means on 0-100, without idf weights or rescaling. Only scores of one `signature` are comparable."""

    precision: float
    recall: float
    f1: float
    signature: str


class BertScorer:
    """`settings` may have `bertscore_model` and `bertscore_layer`."""

    def __init__(self, settings: Mapping[str, object]) -> None:
        if find_spec("bert_score") is None:
            raise missing_extra("BERTScore", "bertscore")
        from bert_score.utils import model2layers
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        from sqg_models.hardware import choose_device
        from sqg_models.hub import from_pretrained
        from sqg_models.settings.base import resolve
        from sqg_models.settings.scoring import BertScoreSettings

        chosen = resolve(BertScoreSettings, settings)
        name = chosen.bertscore_model
        config = from_pretrained(AutoConfig, name, "bertscore_model")
        if config.is_encoder_decoder or not hasattr(config, "max_position_embeddings"):
            raise SqgError(f"bertscore_model {name} is not an encoder. Name one such as roberta-base.")
        # The package lists the best layer of each known model, some under names from before they had an owner.
        layer = chosen.bertscore_layer or model2layers.get(name) or model2layers.get(name.partition("/")[2])
        if not layer or layer > config.num_hidden_layers:
            raise SqgError(f"Choose a layer of {name}, from 1 to {config.num_hidden_layers}: --set bertscore_layer=N")
        # Loaded here, since the package would offer to run a model's own code.
        self._model = from_pretrained(AutoModel, name, "bertscore_model", config_changes={"num_hidden_layers": layer})
        self._model.to(choose_device())
        # The package asks for RoBERTa's leading space when it encodes, where transformers 5 no longer listens.
        self._tokenizer = from_pretrained(AutoTokenizer, name, "bertscore_model", add_prefix_space=True)
        self._tokenizer.model_max_length = min(self._tokenizer.model_max_length, config.max_position_embeddings)
        self._signature = f"model:{name}|layer:{layer}|idf:no|rescaled:no|bert-score:{version('bert-score')}"

    def score(self, hypotheses: Sequence[str], references: References) -> BertScore:
        """Of untokenised text. With several references each figure takes its best, and empty text scores nothing."""
        pairs, starts = paired(hypotheses, references)
        scored = list(dict.fromkeys(pair for pair in pairs if all(map(str.strip, pair))))
        figures: dict[tuple[str, str], list[float]] = {}
        with ProgressBar("BERTScore", len(scored)) as bar:
            for start in range(0, len(scored), _PAIRS_AT_ONCE):
                part = scored[start : start + _PAIRS_AT_ONCE]
                figures.update(zip(part, self._figures(part).tolist(), strict=True))
                bar.update(len(figures))
        rows = np.array([figures.get(pair, [0.0] * 3) for pair in pairs])
        precision, recall, f1 = (100 * np.maximum.reduceat(rows, starts).mean(axis=0)).tolist()
        return BertScore(precision, recall, f1, self._signature)

    def _figures(self, pairs: Sequence[tuple[str, str]]) -> Any:
        """Precision, recall and F1: (pairs, 3)."""
        from bert_score.utils import bert_cos_score_idf

        tokenizer = self._tokenizer
        weights = defaultdict(lambda: 1.0, {tokenizer.cls_token_id: 0.0, tokenizer.sep_token_id: 0.0})
        hypotheses, references = map(list, zip(*pairs, strict=True))
        return bert_cos_score_idf(self._model, references, hypotheses, tokenizer, weights, device=self._model.device)
