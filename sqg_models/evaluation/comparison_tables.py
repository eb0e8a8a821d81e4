"""A comparison as a table: Markdown, which also reads as plain text, CSV or LaTeX. Each carries the signature."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqg_data.terminal import cell_text, printable
from sqg_models.evaluation.comparison import Comparison, Lead, SystemScores, labelled
from sqg_models.metrics import LABELS

# The scores of the papers' ablation tables, where there is room for intervals.
SHOWN_WITH_INTERVALS = ("bleu_3", "rouge_l", "meteor")
SIGNIFICANCE = 0.05
CONSTANT = "(constant question)"

_LATEX_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " "}  # \\ would read [ and *
)


def markdown_table(comparison: Comparison) -> str:
    (first_name, first), *others = systems = labelled(comparison)
    names, seeded = list(first.scores), _has_seeds(comparison)
    detailed = [name for name in SHOWN_WITH_INTERVALS if name in names]

    rows = [
        [label, *[str(system.seeds)] * seeded, *(_estimate(system, name) for name in names), f"{system.length:.2f}"]
        for label, system in systems
    ]
    if floor := comparison.floor:
        figures = (f"{floor[name].score:.2f}" if name in floor else "n/a" for name in names)
        rows.append([CONSTANT, *[""] * seeded, *figures, ""])
    scope = (
        "Means ± standard deviations over seeds, with 95% intervals over the seeds and"
        if seeded
        else "Scores, with 95% bootstrap intervals over"
    )
    parts = [
        f"{scope} {comparison.passages:,} passages:",
        _markdown(["System", *["Seeds"] * seeded, *(LABELS[name] for name in names), "Length"], rows),
    ]
    if others:
        parts += [
            f"Lead of {printable(first_name)}, with the {_test(comparison)} (* where p < {SIGNIFICANCE}):",
            _markdown(
                ["Over", *(LABELS[name] for name in detailed)],
                [[label, *(_lead(first, system, name) for name in detailed)] for label, system in others],
            ),
        ]
    if comparison.meteor_unavailable:
        parts.append(f"Unavailable: {comparison.meteor_unavailable}")
    return "\n\n".join([*parts, f"Signature: {comparison.signature}"])


def csv_table(comparison: Comparison) -> str:
    """A row for each system and score, as plotting libraries take them. Nothing is rounded."""
    text = io.StringIO()
    titles = "system score seeds value spread low high lead_of_first lead_low lead_high p_value signature"
    writer = csv.DictWriter(text, titles.split(), lineterminator="\n")
    writer.writeheader()
    for label, system in labelled(comparison):
        for name, estimate in system.scores.items():
            row = {"system": cell_text(label), "score": name, "seeds": system.seeds, "spread": system.spread.get(name)}
            row |= {"value": estimate.value, "low": estimate.low, "high": estimate.high}
            if lead := system.lead_of_first.get(name):
                row |= {"lead_of_first": lead.value, "lead_low": lead.low, "lead_high": lead.high}
                row |= {"p_value": lead.p_value}
            writer.writerow(row | {"signature": comparison.signature})
    for name, constant in (comparison.floor or {}).items():
        writer.writerow({"system": CONSTANT, "score": name, "value": constant.score, "signature": comparison.signature})
    return text.getvalue().removesuffix("\n")


def latex_table(comparison: Comparison) -> str:
    systems = labelled(comparison)
    names, floor = list(systems[0][1].scores), comparison.floor or {}
    # Marks go by the figures as printed: where BLEU-4 is 0.00 throughout, its later digits are only rounding guards.
    columns = {name: [round(system.scores[name].value, 2) for _, system in systems] for name in names}
    for name, constant in floor.items():
        columns[name].append(round(constant.score, 2))

    def figure(name: str, value: float, spread: float | None = None, lead: Lead | None = None) -> str:
        column, value = columns[name], round(value, 2)
        number = rf"\mathbf{{{value:.2f}}}" if min(column) < value == max(column) else f"{value:.2f}"
        below = "" if spread is None else rf"_{{\pm {spread:.2f}}}"
        above = r"^{\dagger}" if lead and lead.p_value < SIGNIFICANCE and value < column[0] else ""
        return f"${number}{below}{above}$"

    def row(label: str, cells: Sequence[str]) -> str:
        return " & ".join([_latex(label), *cells]) + r" \\"

    lines = [row("System", [LABELS[name] for name in names]), r"\midrule"]
    for label, each in systems:
        cells = [figure(n, each.scores[n].value, each.spread.get(n), each.lead_of_first.get(n)) for n in names]
        lines.append(row(label, cells))
    if floor:
        lines += [r"\midrule", row(CONSTANT, [figure(n, floor[n].score) if n in floor else "--" for n in names])]
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabular}}{{l{'c' * len(names)}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{_caption(comparison)}}}",
            r"\end{table*}",
        ]
    )


class TableFormat(NamedTuple):
    suffix: str
    render: Callable[[Comparison], str]


TABLES = {
    "markdown": TableFormat(".md", markdown_table),
    "csv": TableFormat(".csv", csv_table),
    "latex": TableFormat(".tex", latex_table),
}


def _caption(comparison: Comparison) -> str:
    systems = labelled(comparison)
    sentences = [f"Scores on {comparison.passages:,} passages, with the best in bold."]
    if _has_seeds(comparison):
        each = ", ".join(f"{_latex(label)}: {system.seeds}" for label, system in systems)
        seeds = {system.seeds for _, system in systems}
        sentences.append(
            rf"Means $\pm$ standard deviations over {f'{seeds.pop()} seeds' if len(seeds) == 1 else f'seeds ({each})'}."
        )
    if len(systems) > 1:
        sentences.append(rf"$\dagger$: below {_latex(systems[0][0])} ({_test(comparison)}, $p < {SIGNIFICANCE}$).")
    signature = r"\textbar\allowbreak{}".join(map(_latex, comparison.signature.split("|")))
    return "\n".join([*sentences, rf"Signature: \texttt{{{signature}}}"])


def _has_seeds(comparison: Comparison) -> bool:
    return any(system.seeds > 1 for system in comparison.systems.values())


def _test(comparison: Comparison) -> str:
    return "one-sided t-test over seeds and passages" if _has_seeds(comparison) else "one-sided paired t-test"


def _estimate(system: SystemScores, name: str) -> str:
    estimate = system.scores[name]
    spread = f" ± {system.spread[name]:.2f}" if system.spread else ""
    interval = f" [{estimate.low:.1f}, {estimate.high:.1f}]" if name in SHOWN_WITH_INTERVALS else ""
    return f"{estimate.value:.2f}{spread}{interval}"


def lead_with_interval(lead: Lead) -> str:
    return f"{lead.value:+.2f} [{lead.low:+.1f}, {lead.high:+.1f}]"


def _lead(first: SystemScores, other: SystemScores, name: str) -> str:
    # A BLEU of 0.00 is made of rounding guards, which a test would find to differ.
    if all(round(system.scores[name].value, 2) == 0 for system in (first, other)):
        return "both score 0"
    lead = other.lead_of_first[name]
    p_value = "p<0.001" if lead.p_value < 0.001 else f"p={lead.p_value:.3f}"
    return f"{lead_with_interval(lead)} {p_value}{'*' * (lead.p_value < SIGNIFICANCE)}"


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)
