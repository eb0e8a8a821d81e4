"""Questions for a dataset's answers, streamed so that memory does not grow with the corpus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_file
from sqg_data.predictions import Prediction, write_predictions
from sqg_data.progress import ProgressBar, note
from sqg_data.records import Passage, Split
from sqg_models.chat.generator import ChatGenerator
from sqg_models.chat.settings import ChatSettings, chat_model_name
from sqg_models.hardware import advising_on_memory, choose_device, make_accelerator
from sqg_models.models.bases.generator import QuestionGenerator, QuestionSource
from sqg_models.precision import generation_precision
from sqg_models.runs.builtins import LearnedText
from sqg_models.runs.run import Checkpoint, Run
from sqg_models.settings.base import resolve

if TYPE_CHECKING:
    from sqg_models.models.pretrained.settings import PretrainedSettings

# Enough to batch examples of similar length, and few enough to show progress.
BATCHES_AT_ONCE = 4


def generate(
    run: str | Path,
    dataset: str | Path = "sqg-dataset",
    *,
    split: Split = "test",
    output: str | Path = "predictions.jsonl",
    checkpoint: Checkpoint = "best",
    settings: Mapping[str, object] | None = None,
) -> int:
    """Generate a question for each answer in a split of a dataset.

    Args:
        run: The trained run's folder, a builtin's name, or `api:MODEL` for a model on a chat server.
        dataset: The dataset's folder.
        split: "train", "validation" or "test".
        output: The JSON Lines file of predictions to write, or "-" for standard output.
        checkpoint: Which weights to use: the "best" on validation, or the "last".
        settings: Decoding settings to override, such as `beam_size`. `api:MODEL` needs `url`.

    Returns:
        The number of questions written.

    Example:
        >>> import sqg_models
        >>> count = sqg_models.generate("sqg-run", "sqg-dataset", output="greedy.jsonl", settings={"beam_size": 1})
    """
    data = Dataset(dataset)
    learned = LearnedText(Run(run).path) if chat_model_name(run) is None else None
    check_output_file(Path(output), sources=data.manifest.inputs)
    total = data.count(split)
    if not total:
        raise SqgError(f"{data.path} has no passages in its {split} split. Choose another with --split.")
    model, accelerator = load_for_asking(run, checkpoint, settings), make_accelerator()
    job: AbstractContextManager[None] = nullcontext()
    if isinstance(model, ChatGenerator):  # its questions cost money
        job = model.long_job(data.passages(split), str(Path(output).absolute()), reports=accelerator.is_main_process)
    with job:
        predictions = _predictions(model, data.passages(split), total, learned, accelerator)
        count = write_predictions(output, predictions) if accelerator.is_main_process else sum(1 for _ in predictions)
        accelerator.wait_for_everyone()
    return count


def load_for_asking(
    run: str | Path, checkpoint: Checkpoint = "best", settings: Mapping[str, object] | None = None
) -> QuestionSource:
    """A run's model on its device, through CTranslate2 where that is faster. `settings` are for decoding.

    For `api:MODEL`, it is the model on the chat server at the setting `url`.
    """
    if (name := chat_model_name(run)) is not None:
        return ChatGenerator(name, resolve(ChatSettings, settings or {}))
    if settings and "url" in settings:
        raise SqgError(f"{run} runs on this machine. Leave out --url, or name the server's model as api:MODEL.")
    stored = Run(run)
    if settings and "standalone" in settings and "standalone" not in type(stored.settings).model_fields:
        raise SqgError(
            f"{run} is a run of {stored.record.model}, which has no standalone questions. "
            "Leave out that option, or use a builtin or a run of `pretrained`."
        )
    resolved = stored.decoding_settings(settings or {})
    device = choose_device(resolved.device)
    if stored.record.model == "pretrained" and device.type == "cpu" and resolved.generation_precision != "bf16":
        from sqg_models.exporting.converted import load_converted  # slow to import

        if converted := load_converted(stored, checkpoint, cast("PretrainedSettings", resolved)):
            return converted
    return stored.load_model(checkpoint, resolved).to(device)


def ask_blind(model: QuestionSource, passages: Sequence[Passage]) -> list[list[str]]:
    """The model's questions for each passage, with the reference questions blanked so that they cannot leak."""
    return _ask(model, [replace(p, turns=tuple(replace(turn, question="") for turn in p.turns)) for p in passages])


def _ask(model: QuestionSource, passages: Sequence[Passage]) -> list[list[str]]:
    with_turns = [passage for passage in passages if passage.turns]
    precision = generation_precision(model) if isinstance(model, QuestionGenerator) else nullcontext()
    with torch.inference_mode(), precision, advising_on_memory(model.settings.generation_batch_size):
        asked = iter(model.ask(with_turns) if with_turns else [])
    return [next(asked) if passage.turns else [] for passage in passages]


def _predictions(
    model: QuestionSource,
    passages: Iterable[Passage],
    total: int,
    learned: LearnedText | None,
    accelerator: Accelerator,
) -> Iterator[Prediction]:
    gold_history = model.settings.reads_references
    ask = _ask if gold_history else ask_blind
    chunk_size = BATCHES_AT_ONCE * model.settings.generation_batch_size * accelerator.num_processes
    done = seen = 0
    with ProgressBar("Generating", total, visible=accelerator.is_main_process) as bar:
        for chunk in _chunks(passages, chunk_size):
            with accelerator.split_between_processes(chunk) as share:
                asked = gather_object(ask(model, share))
            for passage, questions in zip(chunk, asked, strict=True):
                is_seen = learned is not None and passage in learned
                seen += is_seen
                for turn, question in zip(passage.turns, questions, strict=True):
                    yield Prediction(passage.id, turn.turn_id, question, gold_history, is_seen)
            done += len(chunk)
            bar.update(done)
    if seen and accelerator.is_main_process:
        note(f"Warning: the model learned from {seen:,} of these {total:,} passages, so scores on them are too high.")


def _chunks(passages: Iterable[Passage], turns: int) -> Iterator[list[Passage]]:
    """Consecutive passages with about that many turns in all."""
    chunk: list[Passage] = []
    room = turns
    for passage in passages:
        chunk.append(passage)
        room -= max(len(passage.turns), 1)
        if room <= 0:
            yield chunk
            chunk, room = [], turns
    if chunk:
        yield chunk
