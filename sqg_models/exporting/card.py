"""The model card of an exported run."""

from typing import Any

import yaml

from sqg_data.records import Passage, Turn
from sqg_data.text import split_sentences
from sqg_models.backbones.architectures import auto_class, is_decoder_only
from sqg_models.backbones.layouts import DecoderOnlyLayout
from sqg_models.models.pretrained.prompts import MARK, PromptSettings, prompts
from sqg_models.models.pretrained.settings import PretrainedSettings
from sqg_models.runs.run import Run
from sqg_models.runs.state import selection_score

_TEXT = "Mira keeps bees behind a barn."
_EXAMPLE = Passage(
    "", "", _TEXT, split_sentences(_TEXT), (Turn(1, "", "Mira", 0, 4, 0), Turn(2, "", "bees", 11, 15, 0))
)

_CARD = """\
---
{front_matter}---

# A sequential question generator

Given a passage and a series of answers in it, this model asks one conversational question for each answer.
It was fine-tuned with sqg-toolkit, which also builds its prompts: `sqg ask RUN passage.txt`.

## Use

A prompt gives neighbouring answers, the answer, and the passage around it with the answer between `{mark}` marks.

```python
from transformers import {auto_class}, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(FOLDER)
model = {auto_class}.from_pretrained(FOLDER)
prompt = tokenizer({prompt!r}, return_tensors="pt")
{generation}
print(tokenizer.decode(question, skip_special_tokens=True))
```

Its prompts were built with:

```yaml
{prompt_settings}```

## Training

{steps:,} updates of {batch_size} questions. {scores}

## Limits

English only. A question may state what the passage does not. The licences of the backbone and of the training data,
which the dataset's card lists, apply to this model.
"""


_GENERATE = "question = model.generate(**prompt)[0]"
_CONTINUE = """\
embedded = model.get_input_embeddings()(prompt.input_ids)  # so that the question may repeat the prompt's words
question = model.generate(inputs_embeds=embedded, attention_mask=prompt.attention_mask)[0]"""


def model_card(run: Run, settings: PretrainedSettings, config: Any) -> str:
    """`config` is the backbone's."""
    cue, generation = (DecoderOnlyLayout.CUE, _CONTINUE) if is_decoder_only(config) else ("", _GENERATE)
    state = run.state
    best = max(state.validations, key=lambda validation: selection_score(validation, settings), default=None)
    scores = ", ".join(f"{name} {score:.2f}" for name, score in best.scores.items()) if best else ""
    search = "" if settings.select_by == "loss" else ", decoding greedily"
    front_matter = {
        "base_model": settings.backbone,
        "language": "en",
        "library_name": "transformers",
        "tags": ["question-generation"],
    }
    return _CARD.format(
        front_matter=yaml.safe_dump(front_matter),
        mark=MARK,
        prompt=prompts(_EXAMPLE, settings)[-1] + cue,
        auto_class=auto_class(config).__name__,
        generation=generation,
        prompt_settings=yaml.safe_dump(settings.model_dump(include=set(PromptSettings.model_fields))),
        steps=best.step if best else state.step,
        batch_size=settings.batch_size,
        scores=f"On validation passages{search}: {scores}." if scores else "It was not validated.",
    )
