"""What the screens of projects and of rating studies share."""

from importlib.resources import files
from typing import Any

from annotation.channels.label_studio.client import MODEL_VERSION
from sqg_data.records import Span


def read_config(name: str) -> str:
    """A labelling config from `configs/`."""
    return files("annotation.channels.label_studio").joinpath("configs", f"{name}.xml").read_text(encoding="utf-8")


def highlight(text: str, span: Span, *, readonly: bool = False) -> list[dict[str, Any]]:
    """A task's `predictions` (Label Studio's pre-annotations), which highlight `span` in the passage."""
    value = {"start": span.start, "end": span.end, "text": span.of(text), "labels": ["answer"]}
    region = {"id": "suggested", "from_name": "span", "to_name": "story", "type": "labels", "value": value}
    return [{"model_version": MODEL_VERSION, "result": [region | {"readonly": True} if readonly else region]}]
