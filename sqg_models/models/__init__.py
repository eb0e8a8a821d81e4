"""One file for each published system, and the dict that names them."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from sqg_data.errors import SqgError, nearest

if TYPE_CHECKING:
    from sqg_models.models.base import AnyGenerator


class Entry(NamedTuple):
    location: str
    summary: str


MODELS = {
    "pretrained": Entry("pretrained.Pretrained", "A fine-tuned Hugging Face model, such as Flan-T5. The default."),
    "dual-graph": Entry("dual_graph.DualGraph", "Groups of questions in parallel, by two graphs (Chai & Wan 2020)."),
    "seq2seq": Entry("seq2seq.Seq2Seq", "An attentive LSTM that reads the sentence, not the answer (Du et al. 2017)."),
    "copynet": Entry("copynet.CopyNet", "A pointer-generator, which can copy from the sentence (See et al. 2017)."),
}
DEFAULT_MODEL = "pretrained"


def model_class(name: str) -> "type[AnyGenerator]":
    """Import the model called `name`, and no other: some need slow libraries."""
    if name not in MODELS:
        raise SqgError(f"Unknown model '{name}'. Did you mean '{nearest(name, MODELS)}'? `sqg models` lists them.")
    module, attribute = MODELS[name].location.rsplit(".", 1)
    found: type[AnyGenerator] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
