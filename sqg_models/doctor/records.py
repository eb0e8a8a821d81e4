"""What the doctor finds."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Finding:
    """One part of the installation, what was found of it, and what to do if anything is amiss."""

    part: str
    found: str
    remedy: str | None = None


@dataclass(slots=True)
class ModelCheck:
    """One model's trial. Differences are relative, and None where the trial did not get that far."""

    model: str
    loss_difference: float | None = None
    """Between the device and the CPU, from the same weights."""
    gradient_difference: float | None = None
    bf16_difference: float | None = None
    """Between the losses in bf16 and in fp32."""
    resume_difference: float | None = None
    """Between a resumed run's weights and an unbroken one's, as a share of how far they moved after the break."""
    same_questions: float | None = None
    """The share of questions that are the same on the device and on the CPU."""
    problem: str | None = None


@dataclass(slots=True)
class Timing:
    """The training speed of a model's `paper` preset."""

    model: str
    steps: int = 0
    questions_per_second: float | None = None
    peak_gigabytes: float | None = None
    """This and the next are known only for CUDA."""
    synchronisations: int | None = None
    """In one update."""
    problem: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    """What `diagnose` returns.

    Attributes:
        installation: For each `part`, what was `found`, and a `remedy` or None.
        device: The device that the models were tried on, or None.
        checks: For each `model`, how it differs from the CPU, and its `problem` or None.
        timings: For each timed `model`, its `questions_per_second`, and its `problem` or None.
    """

    installation: list[Finding]
    device: str | None = None
    checks: list[ModelCheck] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        """What went wrong in the trials. A part that is not installed is no problem."""
        trials: list[ModelCheck | Timing] = [*self.checks, *self.timings]
        return [f"{trial.model}: {trial.problem}" for trial in trials if trial.problem]
