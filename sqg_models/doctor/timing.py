"""How fast a model trains, on synthetic passages of CoQA's shape."""

import time
import warnings
from collections.abc import Callable, Mapping

import torch

from sqg_models.doctor.checks import noting_problem
from sqg_models.doctor.corpus import QUESTION_WORDS, made_up_words, synthetic_passages
from sqg_models.doctor.records import Timing
from sqg_models.hardware import is_asynchronous, make_accelerator
from sqg_models.inputs.batches import shuffled_batches
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.models import model_class
from sqg_models.models.bases.word_model import WordModel, WordSettings
from sqg_models.training.launch import new_settings
from sqg_models.training.updates import Updater

PASSAGES = 60
SECONDS = 15.0


def time_model(name: str, device: torch.device, chosen: Mapping[str, object], seconds: float = SECONDS) -> Timing:
    """Update for about that many seconds by the clock, with a vocabulary as large as the settings allow."""
    timing = Timing(name)
    with noting_problem(timing) as begin:
        begin("timing")
        kind, settings = model_class(name), new_settings(name, None, chosen)
        assert issubclass(kind, WordModel)
        assert isinstance(settings, WordSettings)
        words = [*QUESTION_WORDS, *made_up_words(settings.vocabulary_size)]
        model = kind(settings, Vocabulary(words[: settings.question_vocabulary_size], words, [])).to(device)
        passages = synthetic_passages(PASSAGES, sentences=16, words=17, turns=10, vocabulary=settings.vocabulary_size)
        batches = shuffled_batches(model.examples(passages), settings.batch_size, seed=0, epoch=0)
        updater = Updater(model.train(), make_accelerator())

        def update(step: int) -> int:
            batch, upcoming = batches[step % len(batches)], batches[(step + 1) % len(batches)]
            updater.update(batch, step=step, progress=0.5, rate=settings.learning_rate / 100, upcoming=upcoming)
            return sum(example.questions for example in batch)

        if device.type == "cuda":
            torch.cuda.reset_peak_memory_stats(device)
        for step in range(len(batches) if is_asynchronous(device) else 1):  # a GPU picks its kernels for each shape
            update(step)
        began, questions = _clock(device), 0
        while not timing.steps or time.perf_counter() - began < seconds:
            timing.steps += 1
            questions += update(timing.steps)
        timing.questions_per_second = questions / (_clock(device) - began)
        if device.type == "cuda":
            timing.peak_gigabytes = torch.cuda.max_memory_allocated(device) / 1e9
            timing.synchronisations = _cuda_synchronisations(lambda: update(timing.steps + 1))
    return timing


def _clock(device: torch.device) -> float:
    """The time at which the device has done all that it was given."""
    torch.get_device_module(device).synchronize()
    return time.perf_counter()


def _cuda_synchronisations(work: Callable[[], object]) -> int:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            work()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(warning.message) for warning in caught)
