"""A `pretrained` run as a CTranslate2 model: the int8 one of its export, or else one from the user's cache."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel
from transformers import AutoTokenizer

from sqg_data.errors import SqgError, missing_extra
from sqg_data.io.atomic import write_text
from sqg_data.io.json_files import read_json
from sqg_data.progress import note
from sqg_data.records import Passage
from sqg_models.backbones.cache import CacheError, converted_model
from sqg_models.backbones.conversion import ConvertedModel, NotConvertibleError, convert, has_ctranslate2
from sqg_models.backbones.loading import Backbone
from sqg_models.exporting.calibration import calibration_samples
from sqg_models.hub import from_pretrained
from sqg_models.models.pretrained.model import Pretrained
from sqg_models.models.pretrained.passes import Beam, Proposals, ask_by_prompts, propose_by_prompts
from sqg_models.models.pretrained.settings import PretrainedSettings
from sqg_models.runs.run import ASSETS_FOLDER, EXPORT_FOLDER, Checkpoint, Run

# CTranslate2 converts others too, but some of them, such as mBART, then decode differently or not at all.
CHECKED_ARCHITECTURES = ("t5",)
INT8_FOLDER = "ctranslate2"
_ORIGIN_FILE = "origin.json"


class ExportOrigin(BaseModel):
    """An int8 model's origin.json: how far its run had trained when it was exported."""

    step: int
    sha256: str | None = None
    """Of model.bin. An earlier release recorded none."""


class ConvertedGenerator:
    """Generates like the `pretrained` model, on the CPU."""

    def __init__(self, model: ConvertedModel, settings: PretrainedSettings) -> None:
        self.model, self.settings = model, settings

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        return ask_by_prompts(passages, self.model.tokenizer, self.settings, self._decode)

    def propose(self, turns: Sequence[tuple[Passage, int]], count: int, *, alone: bool = False) -> list[Proposals]:
        return propose_by_prompts(turns, count, alone, self.model.tokenizer, self.settings, self._search)

    def _decode(self, prompts: list[list[int]], banned: list[list[int]]) -> list[list[int]]:
        return self.model.generate(prompts, **self._options(banned, 1))

    def _search(self, prompts: list[list[int]], banned: list[list[int]], count: int) -> list[Beam]:
        return self.model.generate_several(prompts, count, **self._options(banned, count))

    def _options(self, banned: list[list[int]], count: int) -> dict[str, object]:
        return {
            "beam_size": max(self.settings.beam_size, count),
            "length_penalty": self.settings.length_penalty,
            "no_repeat_ngram_size": self.settings.no_repeat_ngram,
            "max_decoding_length": self.settings.max_question_length,
            "suppress_sequences": [self.model.tokenizer.convert_ids_to_tokens(ids) for ids in banned],
        }


def write_int8(backbone: Backbone, settings: PretrainedSettings, export: Path, step: int) -> None:
    try:
        convert(backbone, export / INT8_FOLDER, int8_samples=calibration_samples(settings))
    except NotConvertibleError as error:
        note(f"There is no int8 model: {error}.")
    else:
        origin = ExportOrigin(step=step, sha256=_weights_sha256(export / INT8_FOLDER))
        write_text(export / INT8_FOLDER / _ORIGIN_FILE, origin.model_dump_json())


def load_converted(run: Run, checkpoint: Checkpoint, settings: PretrainedSettings) -> ConvertedGenerator | None:
    """None where transformers must generate instead."""
    is_exported = checkpoint == "best" and (run.path / EXPORT_FOLDER / INT8_FOLDER / _ORIGIN_FILE).is_file()
    if not settings.use_export:
        return None
    if not has_ctranslate2():
        if is_exported or settings.int8:
            note(f"Generating through transformers, which is slower. {missing_extra('The int8 model', 'fast')}")
        return None
    model = _from_export(run) if is_exported else None
    if model is None and _converts_faithfully(run, settings):
        model = _from_cache(run, checkpoint, settings)
    return ConvertedGenerator(model, settings) if model else None


def _converts_faithfully(run: Run, settings: PretrainedSettings) -> bool:
    """Whether the questions would stay the same, or the user has accepted that int8 changes some."""
    if Pretrained.model_type(run.path / ASSETS_FOLDER) not in CHECKED_ARCHITECTURES:
        if settings.int8:
            note("Generating through transformers. For this backbone, only `sqg export` makes an int8 model.")
        return False
    if settings.beam_size > 1 and not (settings.early_stopping or settings.int8):
        note("With --set early_stopping=true, generating would be faster, and some questions would change.")
        return False
    return True


def _from_export(run: Run) -> ConvertedModel | None:
    folder = run.path / EXPORT_FOLDER / INT8_FOLDER
    origin = read_json(folder / _ORIGIN_FILE, ExportOrigin)
    if origin.step != run.state.step:
        note(f"{run.path} was trained further after its export, which is not used. Run `sqg export` again.")
        return None
    if origin.sha256 and origin.sha256 != _weights_sha256(folder):
        raise SqgError(f"{folder} is damaged (its weights have changed). Run `sqg export` again.")
    tokenizer = from_pretrained(AutoTokenizer, str(folder.parent), "backbone")
    try:
        return ConvertedModel(folder, tokenizer)
    except (LookupError, MemoryError, RuntimeError, ValueError) as error:  # as C++ raises them
        raise SqgError(f"{folder} is damaged ({error}). Run `sqg export` again.") from error


def _weights_sha256(folder: Path) -> str:
    with (folder / "model.bin").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _from_cache(run: Run, checkpoint: Checkpoint, settings: PretrainedSettings) -> ConvertedModel | None:
    def load() -> Backbone:
        model = run.load_model(checkpoint, settings)
        assert isinstance(model, Pretrained)
        return model.merged()

    assets = sorted(filter(Path.is_file, (run.path / ASSETS_FOLDER).glob("*")))
    digests = [run.weights_sha256(checkpoint), *(hashlib.sha256(file.read_bytes()).hexdigest() for file in assets)]
    identity = ascii((digests, settings.adapter_rank))
    try:
        return converted_model(
            run.name, identity, load, int8_samples=calibration_samples(settings) if settings.int8 else ()
        )
    except (CacheError, NotConvertibleError) as error:
        note(f"Generating through transformers, which is slower: {error}")
        return None
