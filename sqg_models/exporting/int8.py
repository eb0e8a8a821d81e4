"""The int8 CTranslate2 model in a run's export: writing it, and generating with it."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import torch
from pydantic import BaseModel
from transformers import AutoTokenizer

from sqg_data.errors import SqgError, missing_extra
from sqg_data.io.atomic import write_text
from sqg_data.io.json_files import read_json
from sqg_data.progress import note
from sqg_data.records import Passage
from sqg_models.hub import from_pretrained
from sqg_models.models.bases.generator import Settings
from sqg_models.models.pretrained.model import PretrainedSettings, PromptExample, ask_by_prompts
from sqg_models.runs.run import EXPORT_FOLDER, Run

INT8_FOLDER = "ctranslate2"
_ORIGIN_FILE = "origin.json"
# Each thread takes this many prompts of a batch at a time, which beats splitting each matrix product over threads.
_PROMPTS_PER_THREAD = 16


class ExportOrigin(BaseModel):
    """An int8 model's origin.json: how far its run had trained when it was exported."""

    step: int


def write_int8(hugging_face_folder: Path, step: int) -> None:
    from ctranslate2.converters import TransformersConverter

    folder = hugging_face_folder / INT8_FOLDER
    try:
        TransformersConverter(str(hugging_face_folder)).convert(str(folder), quantization="int8")
    except ValueError as error:
        note(f"There is no int8 model, since CTranslate2 cannot convert this backbone: {error}")
    else:
        write_text(folder / _ORIGIN_FILE, ExportOrigin(step=step).model_dump_json())


def load_int8(run: Run, settings: Settings) -> "Int8Generator | None":
    """The run's int8 model, if it has one that is wanted, usable and up to date."""
    origin = run.path / EXPORT_FOLDER / INT8_FOLDER / _ORIGIN_FILE
    if not (isinstance(settings, PretrainedSettings) and settings.use_export and origin.is_file()):
        return None
    if not find_spec("ctranslate2"):
        note(str(missing_extra("Using the run's int8 model", "fast")))
        return None
    if read_json(origin, ExportOrigin).step != run.state.step:
        note(f"{run.path} was trained further after its export, which is not used. Run `sqg export` again.")
        return None
    return Int8Generator(run.path / EXPORT_FOLDER, settings)


class Int8Generator:
    """Generates like the `pretrained` model, on the CPU."""

    def __init__(self, export: Path, settings: PretrainedSettings) -> None:
        from ctranslate2 import Translator

        self.settings = settings
        self._tokenizer = from_pretrained(AutoTokenizer, str(export), "backbone")
        threads = torch.get_num_threads()
        try:
            self._translator = Translator(str(export / INT8_FOLDER), inter_threads=threads, intra_threads=1)
        except (LookupError, MemoryError, RuntimeError, ValueError) as error:  # as C++ raises them
            raise SqgError(f"{export / INT8_FOLDER} is damaged ({error}). Run `sqg export` again.") from error

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        return ask_by_prompts(passages, self._tokenizer, self.settings, self._decode)

    def _decode(self, examples: list[PromptExample]) -> list[list[int]]:
        results = self._translator.translate_batch(
            [self._tokenizer.convert_ids_to_tokens(example.prompt) for example in examples],
            max_batch_size=_PROMPTS_PER_THREAD,
            beam_size=self.settings.beam_size,
            length_penalty=self.settings.length_penalty,
            no_repeat_ngram_size=self.settings.no_repeat_ngram,
            max_decoding_length=self.settings.max_question_length,
        )
        return [self._tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
