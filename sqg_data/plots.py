"""Plots as files, for papers and slides. Untrusted text in a label stays text."""

import warnings
from collections.abc import Callable
from pathlib import Path

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sqg_data.errors import SqgError
from sqg_data.io.outputs import output_file

_STYLE = {
    "text.parse_math": False,  # a label such as "$5 or $6" is not a formula
    "svg.fonttype": "none",  # the viewer draws the letters, and it supports more scripts than matplotlib's font
    "svg.hashsalt": "sqg",  # the same figures give the same ids
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def save_plot(draw: Callable[[Axes], object], path: Path, *, width: float = 9, height: float = 3.2) -> None:
    """Write what `draw` draws to a file, in the format that its name ends with. The size is in inches."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SqgError(f"{path}: a plot's name must end in .png, .svg or .pdf.")
    with matplotlib.style.context(["default", "tableau-colorblind10", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.subplots())
        with output_file(path) as draft:
            figure.savefig(draft, format=path.suffix[1:])
