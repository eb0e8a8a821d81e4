"""One model's trial on a device, through the functions that users call: training, resuming and generating."""

import math
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.predictions import read_predictions
from sqg_models.doctor.records import ModelCheck, Timing
from sqg_models.doctor.stand_ins import StandIns
from sqg_models.generation import generate
from sqg_models.hardware import HOST
from sqg_models.precision import mixed_precision, tensor_float_32
from sqg_models.runs.run import Run
from sqg_models.training.launch import train

STEPS = 2  # before the break, and again after it

# Rounding in fp32 stays far below the first two. A GPU's sums vary in order, which Adam magnifies, hence the fourth.
MOST_LOSS_DIFFERENCE = 1e-4
MOST_GRADIENT_DIFFERENCE = 1e-3
MOST_BF16_DIFFERENCE = 0.03
MOST_RESUME_DIFFERENCE = 0.1
FEWEST_SAME_QUESTIONS = 0.75  # an untrained model's words are often nearly tied

_PACKAGE = Path(__file__).parents[1]
_TRAINING = {
    "batch_size": 6,
    "micro_batch_size": 3,
    "gradient_checkpointing": True,
    "learning_rate": 0.01,
    "precision": "fp32",
    "generation_precision": "fp32",
    "tf32": False,
    "epochs": 100,
    "patience": None,
    "validate_every": 100,
    "select_by": "loss",
    "logged_questions": 0,
    # Nothing may depend on the budget, which the break changes. Reinforcement learning runs from the start.
    "schedule": "constant",
    "warmup": 0.0,
    "kl_annealing": 1e-9,
    "reinforcement_share": 1.0,
    "rewarded_turns": 1,
}


def check_model(name: str, device: torch.device, dataset: Path, stand_ins: StandIns, folder: Path) -> ModelCheck:
    """Try the model on `dataset`, with its runs in `folder`. The trial ends at its first problem."""
    check, settings = ModelCheck(name), stand_ins.settings(name, **_TRAINING, device=str(device))

    def trained(run: str, steps: int) -> Run:
        return Run(
            train(dataset, model=name, output=folder / run, settings=settings | {"max_steps": steps}, resume=True).run
        )

    def questions(run: Run, changes: Mapping[str, object]) -> list[str]:
        generate(run.path, dataset, output=folder / "questions.jsonl", settings=changes)
        return [prediction.question for prediction in read_predictions(folder / "questions.jsonl")]

    with noting_problem(check) as begin:
        begin("training")
        halfway = _weights(trained("resumed", STEPS))
        run = trained("unbroken", 2 * STEPS)

        begin("resuming")
        resumed, unbroken = _weights(trained("resumed", 2 * STEPS)), _weights(run)
        check.resume_difference = _difference(resumed - halfway, unbroken - halfway)
        _require(check.resume_difference <= MOST_RESUME_DIFFERENCE, "the weights differ from an unbroken run's")

        begin("comparing with the CPU")
        (loss, gradient), (cpu_loss, cpu_gradient) = (_learn(run, dataset, each, "fp32") for each in (device, HOST))
        check.loss_difference = _difference(loss, cpu_loss)
        check.gradient_difference = _difference(gradient, cpu_gradient)
        _require(check.loss_difference <= MOST_LOSS_DIFFERENCE, "the losses differ")
        _require(check.gradient_difference <= MOST_GRADIENT_DIFFERENCE, "the gradients differ")

        begin("generating")
        pairs = list(zip(*(questions(run, {"device": str(each)}) for each in (device, HOST)), strict=True))
        check.same_questions = sum(own == other for own, other in pairs) / len(pairs)
        _require(check.same_questions >= FEWEST_SAME_QUESTIONS, "the questions differ from the CPU's")

        if device.type != "cuda" or torch.cuda.is_bf16_supported():
            begin("using bf16")
            loss, gradient = _learn(run, dataset, device, "bf16")
            check.bf16_difference = _difference(loss, cpu_loss)
            _require(check.bf16_difference <= MOST_BF16_DIFFERENCE, "the loss differs from that in fp32")
            _require(bool(gradient.isfinite().all()), "a gradient is not a number")
            questions(run, {"device": str(device), "generation_precision": "bf16", "tf32": True})
    return check


@contextmanager
def noting_problem(trial: ModelCheck | Timing) -> Iterator[Callable[[str], None]]:
    """Turn any error into the trial's problem, so that the other models are still tried. Call it to name each stage."""
    stages = ["preparing"]
    try:
        yield stages.append
    except SqgError as error:
        trial.problem = f"in {stages[-1]}, {error}"
    except Exception as error:
        ours = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(_PACKAGE))
        ]
        place = f"{Path(ours[-1].filename).relative_to(_PACKAGE.parent).as_posix()}, line {ours[-1].lineno}"
        message = "".join(str(error).strip().splitlines()[:1])
        trial.problem = f"in {stages[-1]}, {type(error).__name__} at {place}: {message}"


def _learn(run: Run, dataset: Path, device: torch.device, precision: str) -> tuple[Tensor, Tensor]:
    """The run's loss on the test split, and its gradient, with nothing left to chance."""
    model = run.load_model("last", run.settings.model_copy(update={"precision": precision})).to(device)
    for layer in model.modules():
        if isinstance(layer, nn.RNNBase):
            layer.train()  # or cuDNN gives no gradients
    batch = model.batch(model.examples(list(Dataset(dataset).passages("test"))))
    with tensor_float_32(enabled=False):
        with mixed_precision(model):
            loss = torch.stack([each.float() for each in model(batch, 1.0).values()]).sum()
        torch.autograd.backward(loss)
    return _flat([loss]), _flat(parameter.grad for parameter in model.parameters() if parameter.grad is not None)


def _weights(run: Run) -> Tensor:
    return _flat(run.load_model("last").parameters())


def _flat(tensors: Iterable[Tensor]) -> Tensor:
    return torch.cat([tensor.detach().flatten().cpu() for tensor in tensors])


def _difference(found: Tensor, expected: Tensor) -> float:
    difference = float((found - expected).norm() / expected.norm())
    _require(math.isfinite(difference), "a result is zero or not a number")
    return difference


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise SqgError(problem)
