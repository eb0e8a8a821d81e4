"""What the screens of projects and of rating studies share."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from annotation.channels.label_studio.client import MODEL_VERSION
from sqg_data.records import Span

if TYPE_CHECKING:
    from jinja2 import Environment

SUGGESTED, EVIDENCE = "suggested", "evidence"  # ids of highlights, which the styles in `configs/` refer to


def render_config(name: str, **variables: object) -> str:
    """A labelling config from `configs/`."""
    return _templates().get_template(f"{name}.xml").render(variables)


def render_instructions(sections: Mapping[str, Sequence[str]]) -> str:
    """HTML with a heading and a list for each section that has lines."""
    return _templates().get_template("instructions.html").render(sections=sections)


def highlight(text: str, span: Span, name: str = SUGGESTED, *, readonly: bool = False) -> list[dict[str, Any]]:
    """A task's `predictions` (Label Studio's pre-annotations), which highlight `span` in the passage."""
    value = {"start": span.start, "end": span.end, "text": span.of(text), "labels": ["answer"]}
    region = {"id": name, "from_name": "span", "to_name": "story", "type": "labels", "value": value}
    return [{"model_version": MODEL_VERSION, "result": [region | {"readonly": True} if readonly else region]}]


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to import

    loader = PackageLoader("annotation.channels.label_studio", "configs")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
