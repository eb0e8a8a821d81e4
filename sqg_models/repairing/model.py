"""The adapter on its backbone, as something that replies to prompts: in int8 on a CPU, or else through transformers."""

import hashlib
import math
import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from peft import PeftConfig, PeftModel

from sqg_data.errors import SqgError
from sqg_data.progress import note
from sqg_models.backbones.cache import CacheError, converted_model
from sqg_models.backbones.conversion import ConvertedModel, has_ctranslate2
from sqg_models.backbones.loading import Backbone, load_backbone
from sqg_models.hardware import choose_device
from sqg_models.hub import cached_snapshot
from sqg_models.repairing.replies import Reply

SHIPPED = Path(__file__).parents[1] / "shipped" / "repair"
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")

_BEAM_SIZE = 4
_LONGEST_REPLY = 64  # tokens
_LONGEST_PROMPT = 512  # tokens; only text without spaces comes near it
_PROMPTS_PER_BATCH = {"cpu": 16, "cuda": 64}
# Typical prompts with their replies, by which activations are scaled for int8.
_SAMPLES = (
    (
        "Kept: Who kept goats? (Nina Patel) Kept: How many? (3) Deleted: Could Biscuit open the gate? (Yes) "
        "Question: With what? Draft: With what could Biscuit open the gate? Rewrite:",
        "With what could Biscuit open the gate?",
    ),
    (
        "Kept: when was the bridge built? (in 1932.) Deleted: was it the longest? (no) Deleted: is it still used? "
        "(unknown) Question: which city is it in? Rewrite:",
        "none",
    ),
    (
        "Kept: What did the senator's aide say? (\"It won't pass\") Deleted: Did anyone disagree with him? (Yes.) "
        "Question: Who was that? Draft: unclear Rewrite:",
        "Who disagreed with him?",
    ),
    (
        "Text: One rainy Tuesday he walked into the village and ate the tulips outside the post office Question: What "
        "did he eat? Answer: some flowers Quote the answer from the text:",
        "the tulips",
    ),
    (
        "Text: The company, founded in 1998, has offices in Oslo, Lima and Perth ... Its U.S. sales fell by 12% "
        "Question: How many offices does it have? Answer: Three Quote the answer from the text:",
        "none",
    ),
)


class RepairModel:
    """The PEFT adapter in `folder`. Its backbone is loaded, or first downloaded, when a reply is needed."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self._folder = folder
        self._device = choose_device()
        self._wants_int8 = self._device.type == "cpu" and has_ctranslate2()
        files = (folder / name for name in ADAPTER_FILES)
        self._digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()

    @property
    def fingerprint(self) -> object:
        """What the replies depend on, besides their prompts."""
        return [self._digest, self._wants_int8, _BEAM_SIZE]

    def respond(self, prompts: Sequence[str]) -> list[list[Reply]]:
        if not prompts:
            return []
        engine = self._engine
        ids = engine.tokenizer(list(prompts), truncation=True, max_length=_LONGEST_PROMPT).input_ids
        beams = _search_converted(engine, ids) if isinstance(engine, ConvertedModel) else _search(engine, ids)
        # A reply that was cut short, or has a character that the model cannot spell, is of no use.
        return [
            [
                Reply(engine.tokenizer.decode(reply, skip_special_tokens=True).strip(), math.exp(score))
                for reply, score in beam
                if len(reply) < _LONGEST_REPLY and engine.tokenizer.unk_token_id not in reply
            ]
            for beam in beams
        ]

    @cached_property
    def _engine(self) -> ConvertedModel | Backbone:
        if self._wants_int8:
            try:
                return converted_model("the repair model", self._digest, self._merged, int8_samples=_SAMPLES)
            except CacheError as error:
                note(f"{error} Going on without the fast model.")
        elif self._device.type == "cpu":
            note("The 'fast' extra would make this several times quicker: pip install \".[fast]\"")
        backbone = self._merged()
        backbone.model.to(self._device)
        return backbone

    def _merged(self) -> Backbone:
        config = PeftConfig.from_pretrained(str(self._folder))
        name, revision = str(config.base_model_name_or_path), config.revision
        try:
            model, tokenizer = load_backbone(name, revision)
        except SqgError as error:  # its remedy is a setting, which `repair` does not have
            snapshot = cached_snapshot(name, revision)
            if_damaged = f" If that download is damaged, delete {snapshot.parents[1]} first." if snapshot else ""
            raise SqgError(
                f"Repair needs the model {name} from Hugging Face, which could not be loaded. "
                f"Connect to the network for the first use, and run this again.{if_damaged}"
            ) from error
        adapted = PeftModel.from_pretrained(model, str(self._folder), torch_device="cpu")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")  # Flan-T5's never were
            return Backbone(adapted.merge_and_unload().eval(), tokenizer)


_Beam = list[tuple[list[int], float]]  # token ids with their log-probability, the likeliest first


def _search_converted(model: ConvertedModel, prompts: list[list[int]]) -> list[_Beam]:
    results = model.translator.translate_batch(
        [model.tokenizer.convert_ids_to_tokens(prompt) for prompt in prompts],
        max_batch_size=_PROMPTS_PER_BATCH["cpu"],
        beam_size=_BEAM_SIZE,
        num_hypotheses=_BEAM_SIZE,
        length_penalty=0,
        max_decoding_length=_LONGEST_REPLY,
        return_scores=True,
    )
    to_ids = model.tokenizer.convert_tokens_to_ids
    return [list(zip(map(to_ids, result.hypotheses), result.scores, strict=True)) for result in results]


@torch.inference_mode()
def _search(backbone: Backbone, prompts: list[list[int]]) -> list[_Beam]:
    model, tokenizer = backbone
    size = _PROMPTS_PER_BATCH.get(model.device.type, _PROMPTS_PER_BATCH["cpu"])
    by_length = sorted(range(len(prompts)), key=lambda index: len(prompts[index]))
    beams: list[_Beam] = [[] for _ in prompts]
    for first in range(0, len(prompts), size):
        batch = by_length[first : first + size]
        output = model.generate(
            **tokenizer.pad({"input_ids": [prompts[index] for index in batch]}, return_tensors="pt").to(model.device),
            num_beams=_BEAM_SIZE,
            num_return_sequences=_BEAM_SIZE,
            length_penalty=0.0,
            early_stopping=True,
            max_new_tokens=_LONGEST_REPLY,
            output_scores=True,
            return_dict_in_generate=True,
        )
        rows = zip(output.sequences[:, 1:].tolist(), output.sequences_scores.tolist(), strict=True)  # (B * beams, T)
        for row, (ids, score) in enumerate(rows):
            reply = [token for token in ids if token not in (tokenizer.pad_token_id, tokenizer.eos_token_id)]
            beams[batch[row // _BEAM_SIZE]].append((reply, score))
    return beams
