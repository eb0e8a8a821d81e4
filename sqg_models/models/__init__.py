"""The question generators: one module or folder for each, and `MODELS`, which names them.

To add one, subclass the nearest class in `bases` and give it a line in `MODELS`; docs/architecture.md has the
steps. No model imports another. `plugins` finds a user's own models.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sqg_models.models.bases.generator import AnyGenerator


class Entry(NamedTuple):
    location: str
    summary: str


MODELS = {
    "pretrained": Entry(
        "pretrained.model.Pretrained", "A fine-tuned Hugging Face model, such as Flan-T5. The default."
    ),
    "dual-graph": Entry(
        "dual_graph.model.DualGraph", "Groups of questions in parallel, by two graphs (Chai & Wan 2020)."
    ),
    "ignd": Entry("ignd.IGND", "A dependency graph, read again as words are copied (Fei et al. 2021)."),
    "seq2seq": Entry("seq2seq.Seq2Seq", "An attentive LSTM that reads the sentence, not the answer (Du et al. 2017)."),
    "copynet": Entry("copynet.CopyNet", "A pointer-generator, which can copy from the sentence (See et al. 2017)."),
    "corenqg": Entry("corenqg.model.CoreNQG", "Reads antecedents inserted after pronouns (Du & Cardie 2018)."),
    "vhred": Entry("vhred.VHRED", "Reads its earlier questions, with a latent variable (Serban et al. 2017)."),
    "hran": Entry("hran.HRAN", "Attends to its earlier questions, by word and by turn (Xing et al. 2018)."),
    "redr": Entry("redr.ReDR", "Reasons over the history, and is rewarded by a QA model (Pan et al. 2019)."),
    "corefnet": Entry("corefnet.model.CorefNet", "Aligns its pronouns with mentions in the history (Gao et al. 2019)."),
    "nqg++": Entry("nqg.NQG", "A GRU with answer, POS, NER and case features, and copying (Zhou et al. 2017)."),
    "maxout-pointer": Entry("maxout_pointer.MaxoutPointer", "Gated self-attention, maxout copying (Zhao et al. 2018)."),
    "ass2s": Entry("ass2s.model.ASs2s", "Reads the answer apart from its sentence (Kim et al. 2019)."),
    "graph2seq": Entry("graph2seq.Graph2Seq", "A graph encoder, tuned with a BLEU reward (Chen et al. 2020)."),
    "mpqg": Entry("mpqg.MPQG", "Matches each word with the answer, from several perspectives (Song et al. 2018)."),
    "position-aware": Entry(
        "position_aware.PositionAware", "Question words from the answer, and copying near it (Sun et al. 2018)."
    ),
    "to-the-point": Entry("to_the_point.ToThePoint", "Also reads the relation that holds the answer (Li et al. 2019)."),
    "qpp-qap": Entry("qpp_qap.QppQap", "Rewarded for paraphrases and for being answerable (Zhang & Bansal 2019)."),
    "qg-pg": Entry("qg_pg.QGPG", "Also learns from paraphrases of sentences and questions (Jia et al. 2020)."),
    "semantic-matching": Entry(
        "semantic_matching.SemanticMatching", "Also learns to match its question and find the answer (Ma et al. 2020)."
    ),
    "recurrent-bert": Entry("recurrent_bert.RecurrentBERT", "Runs BERT again for every word (Chan & Fan 2019)."),
    "syntactic-rules": Entry(
        "syntactic_rules.model.SyntacticRules", "Turns the answer's clause into a question by rule."
    ),
}
DEFAULT_MODEL = "pretrained"


def model_class(name: str) -> "type[AnyGenerator]":
    """Import the model called `name`, and no other: some need slow libraries."""
    if name not in MODELS:
        from sqg_models.models.plugins import own_model

        return own_model(name)
    module, attribute = MODELS[name].location.rsplit(".", 1)
    found: type[AnyGenerator] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
