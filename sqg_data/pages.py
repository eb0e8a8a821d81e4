"""Self-contained HTML pages, without scripts. Untrusted text is escaped.

The charts of `templates/parts.html` stretch their bars to the screen, and leave their labels as text of the page, which
so keeps its size on a phone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from sqg_data.terminal import printable


@dataclass(frozen=True)
class Bar:
    """A chart's bar, stacked from one value for each series. `text` says the values in words."""

    label: str
    values: Sequence[float]
    text: str

    @property
    def total(self) -> float:
        return sum(self.values)


def render_page(package: str, template: str, **values: object) -> str:
    """The page from a template in the `templates` folder of `package`.

    A template extends `base.html`, filling the blocks `title` and `content`, and may import from `parts.html`.
    """
    return "".join(stream_page(package, template, **values))


def stream_page(package: str, template: str, **values: object) -> Iterator[str]:
    """As `render_page`, a piece at a time."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("sqg_data")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return map(printable, environment.get_template(template).generate(values))
