"""What every model must do, ours or a user's, as checks that need no test runner and no dataset."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from sqg_data.errors import SqgError
from sqg_data.records import Passage, Turn
from sqg_data.text import sentence_at, split_sentences
from sqg_models.generation import ask_blind
from sqg_models.models import model_class
from sqg_models.models.bases.generator import AnyGenerator
from sqg_models.runs.run import Run
from sqg_models.training import launch


def _passage(text: str, *turns: tuple[str, str]) -> Passage:
    sentences = split_sentences(text)
    placed = []
    for turn_id, (question, answer) in enumerate(turns, 1):
        start = text.index(answer)
        placed.append(Turn(turn_id, question, answer, start, start + len(answer), sentence_at(sentences, start)))
    return Passage(text[:8], "contract", text, sentences, tuple(placed))


_PASSAGES = [
    _passage(
        "Mira keeps bees. The hives stand behind a barn. She sells honey on Fridays.",
        ("What does Mira keep?", "bees"),
        ("Where are the hives?", "behind a barn"),
        ("When does she sell honey?", "on Fridays"),
    ),
    _passage("A storm hit Oslo in March. Nine boats sank.", ("What was hit?", "Oslo"), ("How many sank?", "Nine")),
    _passage("A baker found Tom's dog two days later, far from home.", ("Who found the dog?", "A baker")),
]
# Answers out of order, repeated, across sentences, inside a word and very long, and a word that no model knows.
_AWKWARD = [
    _passage(
        " ".join(["Ann met Bob.", *["Nothing else happened."] * 38, "Zoë left at 5 p.m. 🐝"]),
        *(("", answer) for answer in ("Zoë", "Ann", "Bob", "Bob. Nothing", "Ann")),
    ),
    _passage("word " * 900 + "end", *(("", answer) for answer in ("end", "word " * 300 + "word", "wo"))),
]
_QUICK = {"min_word_count": 1, "max_question_length": 12}


class _BreachError(Exception):
    """Says what the model did, and the usual cause."""


def check_model(name: str, settings: Mapping[str, object] | None = None) -> list[str]:
    """Test a model against what training and generating rely on. It takes seconds, and suits your own test suite.

    Args:
        name: The model's name, as `register_model` or an entry point gave it.
        settings: Settings to test it with, such as small sizes.

    Returns:
        What was checked, as sentences.

    Raises:
        SqgError: With the first check that fails. An exception in the model's own code is passed on.

    Example:
        >>> import sqg_models
        >>> sqg_models.check_model("copynet", {"hidden_size": 16})[0]
        'Its presets are valid, and its settings are explained.'
    """
    kind = model_class(name)
    quick = {key: value for key, value in _QUICK.items() if key in kind.settings_type.model_fields}
    resolved = launch.new_settings(name, None, {**quick, **(settings or {})})
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = kind.create(resolved, _PASSAGES).eval()
        for promise, check in _CHECKS.items():
            try:
                check(name, model)
            except _BreachError as breach:
                raise SqgError(f"The model '{name}' fails the check \"{promise}\" {breach}") from breach
    return list(_CHECKS)


def _settings_are_valid(name: str, model: AnyGenerator) -> None:
    for preset, values in model.presets.items():
        try:
            launch.new_settings(name, None, values)
        except SqgError as error:
            raise _BreachError(f"Preset '{preset}': {error}") from error
    if bare := [key for key, setting in model.describe_settings().items() if not setting["description"]]:
        raise _BreachError(f"Put a docstring under {', '.join(bare)}.")


def _it_can_learn(name: str, model: AnyGenerator) -> None:
    """Also takes a step, so that the later checks meet weights and buffers that are no longer the initial ones."""
    examples = model.examples(_PASSAGES)
    if not all(hasattr(each, size) for each in examples for size in ("length", "questions", "target_tokens")):
        raise _BreachError("Give each example a `length`, `questions` and `target_tokens`.")
    losses = model.train()(model.batch(examples), 0.0)
    model.eval()
    if not isinstance(losses, dict) or "likelihood" not in losses or any(loss.dim() for loss in losses.values()):
        raise _BreachError('Let `forward` return a dict of scalar losses, of which one is "likelihood".')
    if not losses["likelihood"].requires_grad:
        raise _BreachError("The likelihood has no gradient. Look for `detach`, `item` or `no_grad`.")
    torch.autograd.backward([loss for loss in losses.values() if loss.requires_grad])
    trained = {weights: weights.grad for weights in model.parameters() if weights.grad is not None}
    if not all(each.isfinite().all() for each in (*losses.values(), *trained.values())):
        raise _BreachError("A loss or a gradient is NaN or infinite.")
    with torch.no_grad():
        for weights, gradient in trained.items():
            weights.sub_(1e-3 * gradient.sign())


def _it_asks_once_for_each_answer(name: str, model: AnyGenerator) -> None:
    with torch.inference_mode():
        asked = model.ask(_AWKWARD)
    counts, due = [len(questions) for questions in asked], [len(passage.turns) for passage in _AWKWARD]
    if counts != due or not all(isinstance(question, str) for questions in asked for question in questions):
        raise _BreachError(f"For passages of {due} turns, `ask` gave {counts} items. Give a string for each turn.")


def _batch_mates_change_nothing(name: str, model: AnyGenerator) -> None:
    alone = sum(_likelihood(model, [example]) for example in model.examples(_PASSAGES))
    together = _likelihood(model, model.examples(_PASSAGES))
    if not _is_close(alone, together):
        raise _BreachError(
            f"The likelihood is {together:.4f} for a batch, and {alone:.4f} summed over its examples. "
            "Mask the padding, sum the loss rather than average it, and draw nothing at random in evaluation mode."
        )
    if ask_blind(model, _PASSAGES) != [ask_blind(model, [passage])[0] for passage in _PASSAGES]:
        raise _BreachError("A passage gets other questions alone. Mask the padding, and keep states batch first.")


def _references_stay_unread(name: str, model: AnyGenerator) -> None:
    if reads_references(model) and not model.settings.reads_references:
        raise _BreachError("`ask` depends on the turns' own questions, which are blank in use. Do not read them.")


def _a_run_restores_it(name: str, model: AnyGenerator) -> None:
    with tempfile.TemporaryDirectory() as folder:
        restored = Run.create(Path(folder, "run"), name, model, data_sha256="").load_model("last")
        losses = [_likelihood(each, each.examples(_PASSAGES)) for each in (model, restored)]
        is_same = _is_close(*losses) and ask_blind(model, _PASSAGES) == ask_blind(restored, _PASSAGES)
    if not is_same:
        raise _BreachError("Keep each tensor as a parameter or a buffer, and write anything else in `save_assets`.")


_CHECKS: dict[str, Callable[[str, AnyGenerator], None]] = {
    "Its presets are valid, and its settings are explained.": _settings_are_valid,
    "Its losses are finite, and have gradients.": _it_can_learn,
    "It asks one question for each answer, however awkward.": _it_asks_once_for_each_answer,
    "Padding and the rest of the batch change nothing.": _batch_mates_change_nothing,
    "It does not read the reference questions.": _references_stay_unread,
    "Saved and loaded, it is the same model.": _a_run_restores_it,
}


def reads_references(model: AnyGenerator) -> bool:
    """Whether other reference questions change anything that `ask` computes. Here they are not blanked."""
    others = [replace(p, turns=tuple(replace(turn, question="Who else?") for turn in p.turns)) for p in _PASSAGES]
    (questions, norms), (other_questions, other_norms) = _trace(model, _PASSAGES), _trace(model, others)
    return questions != other_questions or len(norms) != len(other_norms) or not all(map(_is_close, norms, other_norms))


def _trace(model: AnyGenerator, passages: Sequence[Passage]) -> tuple[list[list[str]], list[float]]:
    """The questions, and the norm of each linear layer's every output: a small leak changes no untrained question."""
    norms: list[float] = []

    def record(_layer: object, _inputs: object, output: Tensor) -> None:
        norms.append(output.norm().item())

    hooks = [layer.register_forward_hook(record) for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
    with torch.inference_mode():
        questions = model.ask(passages)
    for hook in hooks:
        hook.remove()
    return questions, norms


@torch.no_grad()
def _likelihood(model: AnyGenerator, examples: Sequence[object]) -> float:
    return float(model(model.batch(examples), 1.0)["likelihood"])


def _is_close(one: float, other: float) -> bool:
    return abs(one - other) <= 1e-5 * abs(other) + 1e-6
