"""The plot of a comparison."""

from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes

from sqg_data.plots import save_plot
from sqg_data.terminal import printable
from sqg_models.evaluation.comparison import LAST_POSITION, Comparison, labelled
from sqg_models.metrics import LABELS


def plot_by_position(comparison: Comparison, path: Path, score: str = "rouge_l") -> None:
    """Score against turn position. Error propagation shows as a score that falls faster than other systems' do."""
    positions = range(1, len(comparison.turns_by_position) + 1)

    def draw(axes: Axes) -> None:
        lines = [
            axes.plot(positions, system.by_position[score], marker=marker, markersize=4)[0]
            for system, marker in zip(comparison.systems.values(), cycle("os^vDPX"))
        ]
        labels = [
            f"{position}{'+' * (position == LAST_POSITION)}\n({turns:,})"
            for position, turns in zip(positions, comparison.turns_by_position, strict=True)
        ]
        axes.set_xticks(positions, labels, fontsize="small")
        axes.set(xlabel="Position in the conversation (turns scored)", ylabel=LABELS[score])
        names = [printable(name) for name, _ in labelled(comparison)]
        axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))

    save_plot(draw, path, height=4)
