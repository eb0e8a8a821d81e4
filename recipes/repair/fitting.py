"""Training the LoRA adapter on both tasks' prompts."""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
import torch.nn.functional as F
from peft import LoraConfig, get_peft_model
from peft.helpers import disable_input_dtype_casting
from transformers import get_linear_schedule_with_warmup
from transformers.activations import NewGELUActivation

from recipes.repair.labelled import LabelledDoubt, LabelledGap
from sqg_data.progress import note, track
from sqg_models.repairing.replies import NOTHING, for_prompt

Example = tuple[str, str]  # a prompt and its target

_LORA = {"r": 4, "lora_alpha": 16, "target_modules": ["q", "k", "v", "o", "wi_0", "wi_1", "wo"]}
_BATCH_SIZE, _LEARNING_RATE, _WARMUP_SHARE = 16, 1e-3, 0.06
_BATCHES_SORTED_TOGETHER = 32
# The rules were developed on these passages, so their drafts are more often right here than on new text.
_DRAFT_DROPOUT = 0.4
_TARGET_WORDS = 40
_IGNORED = -100


def fit(
    backbone: Any, tokenizer: Any, gaps: Sequence[LabelledGap], doubts: Sequence[LabelledDoubt], epochs: int
) -> Any:
    """`backbone` with a trained adapter, as a PEFT model."""
    torch.manual_seed(0)
    shuffler = random.Random(0)
    _use_quick_kernels(backbone)
    model = get_peft_model(backbone, LoraConfig(task_type="SEQ_2_SEQ_LM", **_LORA))
    model.eval()  # no dropout, which is slow on a CPU
    plan = [list(_batches(_examples(gaps, doubts, shuffler), shuffler)) for _ in range(epochs)]
    steps = sum(map(len, plan))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=_LEARNING_RATE, weight_decay=0.0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, int(_WARMUP_SHARE * steps), steps)
    for epoch, batches in enumerate(plan, 1):
        total = 0.0
        for batch in track(batches, f"Epoch {epoch}", len(batches)):
            loss = _loss(model, tokenizer, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item()
        note(f"Epoch {epoch}: loss {total / len(batches):.2f}, after {time.process_time():.0f} CPU seconds")
    return model


def _use_quick_kernels(backbone: Any) -> None:
    """The same arithmetic, in the operations whose gradients are quickest on a CPU."""
    backbone.set_attn_implementation("eager")
    for layer in backbone.modules():
        if isinstance(getattr(layer, "act", None), NewGELUActivation):
            layer.act = torch.nn.GELU(approximate="tanh")


def _examples(gaps: Sequence[LabelledGap], doubts: Sequence[LabelledDoubt], shuffler: random.Random) -> list[Example]:
    examples = []
    for each in gaps:
        if not each.is_held_out:
            gap = each.gap
            if shuffler.random() < _DRAFT_DROPOUT:
                gap = replace(gap, turn=replace(gap.turn, needs_rewrite=False))
            examples.append((gap.prompt(), for_prompt(each.rewrite or NOTHING, _TARGET_WORDS)))
    for labelled in doubts:
        prompt = labelled.doubt.prompt()
        quotation = " ".join(labelled.span.of(labelled.doubt.words.text).split()) if labelled.span else NOTHING
        if not labelled.is_held_out and (not labelled.span or quotation in prompt):
            examples.append((prompt, quotation))
    return examples


def _batches(examples: list[Example], shuffler: random.Random) -> Iterator[list[Example]]:
    """Shuffled batches of like length, which need little padding."""
    shuffler.shuffle(examples)
    pool_size, batches = _BATCH_SIZE * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(examples), pool_size):
        pool = sorted(examples[start : start + pool_size], key=lambda example: len(example[0]))
        batches += [pool[first : first + _BATCH_SIZE] for first in range(0, len(pool), _BATCH_SIZE)]
    yield from shuffler.sample(batches, len(batches))


def _loss(model: Any, tokenizer: Any, batch: list[Example]) -> torch.Tensor:
    """The mean over examples, not tokens, so that a one-word reply weighs as much as a rewrite."""
    prompts, targets = (tokenizer(list(texts), padding=True, return_tensors="pt") for texts in zip(*batch, strict=True))
    labels = targets.input_ids.masked_fill(targets.attention_mask == 0, _IGNORED).to(model.device)  # (B, T)
    shifted = model.prepare_decoder_input_ids_from_labels(labels)
    in_bf16 = model.dtype == torch.bfloat16
    with torch.autocast(model.device.type, torch.bfloat16, in_bf16), disable_input_dtype_casting(model):
        logits = model(**prompts.to(model.device), decoder_input_ids=shifted, use_cache=False).logits  # (B, T, V)
    return F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="sum") / len(batch)
