"""The output of `sqg compare`: tables that read as plain text or as Markdown, and a plot."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes

from sqg_data.plots import save_plot
from sqg_data.terminal import printable
from sqg_models.evaluation.comparison import LAST_POSITION, Comparison, Estimate, Lead, SystemScores
from sqg_models.metrics import LABELS

# The scores of the papers' ablation tables, where there is room for intervals.
SHOWN_WITH_INTERVALS = ("bleu_3", "rouge_l", "meteor")
SIGNIFICANCE = 0.05


def format_comparison(comparison: Comparison) -> str:
    systems = _labelled(comparison)
    (first_name, first), *others = systems
    names = list(first.scores)
    detailed = [name for name in SHOWN_WITH_INTERVALS if name in names]

    rows = [
        [system, *(_estimate(result.scores[name], name in detailed) for name in names), f"{result.length:.2f}"]
        for system, result in systems
    ]
    if floor := comparison.floor:
        figures = (f"{floor[name].score:.2f}" if name in floor else "n/a" for name in names)
        rows.append(["(constant question)", *figures, ""])
    parts = [
        f"Scores, with 95% bootstrap intervals over {comparison.passages:,} passages:",
        _table(["System", *(LABELS[name] for name in names), "Length"], rows),
    ]
    if others:
        parts += [
            f"Lead of {printable(first_name)}, with the one-sided paired t-test (* where p < {SIGNIFICANCE}):",
            _table(
                ["Over", *(LABELS[name] for name in detailed)],
                [[system, *(_lead(result.lead_of_first[name]) for name in detailed)] for system, result in others],
            ),
        ]
    if comparison.meteor_unavailable:
        parts.append(f"Unavailable: {comparison.meteor_unavailable}")
    return "\n\n".join([*parts, f"Signature: {comparison.signature}"])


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
        names = [printable(name) for name, _ in _labelled(comparison)]
        axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1))

    save_plot(draw, path, height=4)


def _labelled(comparison: Comparison) -> list[tuple[str, SystemScores]]:
    """The systems by name, with a mark on those that read the gold history."""
    return [(name + " (gold history)" * system.gold_history, system) for name, system in comparison.systems.items()]


def _estimate(estimate: Estimate, with_interval: bool) -> str:
    return f"{estimate.value:.2f}" + f" [{estimate.low:.1f}, {estimate.high:.1f}]" * with_interval


def _lead(lead: Lead) -> str:
    p_value = "p<0.001" if lead.p_value < 0.001 else f"p={lead.p_value:.3f}"
    return f"{lead.value:+.2f} [{lead.low:+.1f}, {lead.high:+.1f}] {p_value}{'*' * (lead.p_value < SIGNIFICANCE)}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
