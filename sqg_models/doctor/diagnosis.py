"""`diagnose`, and its report."""

import textwrap
from collections.abc import Iterator, Sequence

from sqg_data.terminal import aligned, printable
from sqg_models.doctor.installation import installation
from sqg_models.doctor.records import Diagnosis, Finding, ModelCheck, Timing
from sqg_models.models import MODELS, model_class

_WIDTH = 100
_CORPUS_QUESTIONS = 100_000


def diagnose(device: str | None = None, *, models: Sequence[str] = (), timing: bool = True) -> Diagnosis:
    """Find what is installed and, given a device, try the models on it. Nothing is downloaded.

    Args:
        device: "cuda", "cuda:N", "mps" or "cpu". Each model is trained, resumed and run there at a tiny size, and is
            compared with the CPU.
        models: The models to try. By default, all that come with the toolkit.
        timing: Whether also to time the `paper` presets of `dual-graph` and `ignd`.

    Returns:
        The findings. Their `problems` are empty if every trial passed.

    Example:
        >>> import sqg_models
        >>> sqg_models.diagnose().installation[0].part
        'sqg-toolkit'
    """
    if device is None:
        return Diagnosis(installation=installation())
    from sqg_models.hardware import choose_device  # these need the 'models' extra, which may be what is missing

    chosen = choose_device(device)
    for name in models:
        model_class(name)
    from sqg_models.doctor.trials import try_models

    checks, timings = try_models(list(dict.fromkeys(models or MODELS)), chosen, timed=timing)
    return Diagnosis(installation=installation(), device=str(chosen), checks=checks, timings=timings)


def format_diagnosis(diagnosis: Diagnosis) -> str:
    sections = ["\n".join(_installation_lines(diagnosis.installation))]
    if diagnosis.checks:
        heading = f"Tiny models on {diagnosis.device}. Loss, gradient and questions are compared with the CPU's."
        sections.append(f"{heading}\n{_checks_table(diagnosis.checks)}")
    if diagnosis.timings:
        heading = f"Training the paper presets on {diagnosis.device}, on synthetic passages of CoQA's shape."
        sections.append(f"{heading}\n{_timings_table(diagnosis.timings)}")
    if diagnosis.device is None:
        sections.append("To try every model on a GPU, run: sqg doctor --device cuda")
    else:
        sections.append("\n".join(diagnosis.problems) or "Every check passed.")
    return printable("\n\n".join(sections))


def _installation_lines(findings: Sequence[Finding]) -> Iterator[str]:
    indent = " " * (max(len(finding.part) for finding in findings) + 2)
    for finding in findings:
        label = finding.part.ljust(len(indent))
        yield textwrap.fill(
            finding.found, _WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False
        )
        if finding.remedy:
            yield f"{indent}-> {finding.remedy}"


def _checks_table(checks: Sequence[ModelCheck]) -> str:
    rows = [["Model", "Loss", "Gradient", "bf16", "Resumed", "Same questions", "Result"]]
    for check in checks:
        differences = check.loss_difference, check.gradient_difference, check.bf16_difference, check.resume_difference
        figures = [
            *(_shown(each, ".0e" if each else ".0f") for each in differences),
            _shown(check.same_questions, ".0%"),
        ]
        rows.append([check.model, *figures, "FAILED" if check.problem else "ok"])
    return aligned(rows)


def _timings_table(timings: Sequence[Timing]) -> str:
    rows = [["Model", "Steps", "Questions/s", f"Minutes per {_CORPUS_QUESTIONS:,}", "Peak GB", "Synchronisations"]]
    for timing in timings:
        speed = timing.questions_per_second
        minutes = _CORPUS_QUESTIONS / speed / 60 if speed else None
        on_cuda = _shown(timing.peak_gigabytes, ".1f"), _shown(timing.synchronisations, "d")
        rows.append([timing.model, f"{timing.steps:,}", _shown(speed, ",.1f"), _shown(minutes, ",.1f"), *on_cuda])
    return aligned(rows)


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
