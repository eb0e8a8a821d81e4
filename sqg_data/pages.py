"""Self-contained HTML pages with plots. Untrusted text is escaped, both on the page and in a plot."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sqg_data.errors import SqgError
from sqg_data.io.outputs import output_file
from sqg_data.terminal import printable

_PLOT_STYLE = {
    "text.parse_math": False,  # a label such as "$5 or $6" is not a formula
    "svg.fonttype": "none",  # the browser draws the letters, and it supports more scripts than matplotlib's font
    "svg.hashsalt": "sqg",  # the same figures give the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def render_page(package: str, template: str, **values: object) -> str:
    """The page from a template in the `templates` folder of `package`. Every value is escaped, unless it is a plot.

    A template extends `base.html`, filling the blocks `title` and `content`, and may import `table` from `parts.html`.
    """
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("sqg_data")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(values)


def inline_plot(draw: Callable[[Axes], object], description: str, *, width: float = 9, height: float = 3.2) -> Markup:
    """An `<img>` that holds what `draw` draws, sized in inches. `description` is its alt text."""
    svg = io.StringIO()
    with _drawn(draw, width, height) as figure:
        figure.savefig(svg, format="svg", metadata={"Date": None})
    content = base64.b64encode(printable(svg.getvalue()).encode()).decode()  # XML allows no control codes
    return Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">').format(description, content)


def save_plot(draw: Callable[[Axes], object], path: Path, *, width: float = 9, height: float = 3.2) -> None:
    """Write what `draw` draws to a file, in the format that its name ends with."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SqgError(f"{path}: a plot's name must end in .png, .svg or .pdf.")
    with _drawn(draw, width, height) as figure, output_file(path) as draft:
        figure.savefig(draft, format=path.suffix[1:])


@contextmanager
def _drawn(draw: Callable[[Axes], object], width: float, height: float) -> Iterator[Figure]:
    with matplotlib.style.context(["default", "tableau-colorblind10", _PLOT_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.subplots())
        yield figure
