"""Weights and resumable state as safetensors files, which hold no code. Each file is replaced atomically."""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_file
from sqg_models.models.bases.generator import AnyGenerator
from sqg_models.runs.state import TrainingState

_OPTIMIZER = "optimizer/"
CHECKSUMS = "crc32"  # in a file's metadata: a JSON object, by tensor. Safetensors itself checks only the header.
_CHECKSUM_TABLE = TypeAdapter(dict[str, int])


def save_weights(path: Path, model: AnyGenerator) -> None:
    write_tensors(path, model.stored_parameters(), {})


def load_weights(path: Path, model: AnyGenerator) -> None:
    """Load from a file of `save_weights` or of `save_checkpoint`."""
    with _opened(path) as file, torch.no_grad():
        checksums, names = _checksums(file), set(file.keys())
        for name, parameter in model.stored_parameters().items():
            is_buffer = not isinstance(parameter, torch.nn.Parameter)
            if name not in names:
                if is_buffer:  # an earlier release stored none
                    continue
                raise SqgError(
                    f"{path} is damaged, or the model's code or settings have changed: it lacks '{name}'. "
                    "Restore them, or train the run again."
                )
            stored = _intact_tensor(file, name, checksums, finite=not is_buffer)  # a mask may hold infinities
            if stored.shape != parameter.shape:
                raise SqgError(f"{path} does not fit the run's settings: '{name}' has another size. Restore them.")
            # Without a checksum, only gross damage shows. Some matrices start as zeros, and may stay so.
            if name not in checksums and stored.dim() > 1 and not stored.any() and parameter.any():
                raise ValueError(f"'{name}' holds only zeros")
            parameter.copy_(stored)


def save_checkpoint(
    path: Path, model: AnyGenerator, optimizer: torch.optim.Optimizer | None, state: TrainingState
) -> None:
    """Weights, optimiser state and training state share one file, so that they always belong to the same step."""
    tensors = model.stored_parameters()
    for index, moments in (optimizer.state_dict()["state"] if optimizer else {}).items():
        tensors |= {f"{_OPTIMIZER}{index}/{name}": tensor for name, tensor in moments.items()}
    write_tensors(path, tensors, {"state": state.model_dump_json()})


def load_optimizer(path: Path, optimizer: torch.optim.Optimizer) -> None:
    moments: defaultdict[int, dict[str, Tensor]] = defaultdict(dict)
    with _opened(path) as file:
        checksums = _checksums(file)
        for key in filter(lambda key: key.startswith(_OPTIMIZER), file.keys()):
            _, index, name = key.split("/")
            moments[int(index)][name] = _intact_tensor(file, key, checksums).clone()
    if moments:
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(moments)})


def load_state(path: Path) -> TrainingState:
    with _opened(path) as file:
        return TrainingState.model_validate_json((file.metadata() or {}).get("state", ""))


def checkpoint_sha256(path: Path) -> str:
    with _opened(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    checksums = json.dumps({name: _crc32(tensor) for name, tensor in tensors.items()})
    with atomic_file(path) as draft:
        draft.touch()
        usual_mode = draft.stat().st_mode  # safetensors would make the file private
        try:
            save_file(tensors, draft, metadata | {CHECKSUMS: checksums})
        except SafetensorError as error:
            raise SqgError(f"{path} could not be written ({error}). The earlier checkpoint is unharmed.") from error
        draft.chmod(usual_mode)


def _checksums(file: Any) -> dict[str, int]:
    """Empty for a file of an earlier release."""
    return _CHECKSUM_TABLE.validate_json((file.metadata() or {}).get(CHECKSUMS, "{}"))


def _intact_tensor(file: Any, name: str, checksums: dict[str, int], *, finite: bool = True) -> Tensor:
    tensor: Tensor = file.get_tensor(name)
    if name in checksums and _crc32(tensor) != checksums[name]:
        raise ValueError(f"'{name}' has changed since it was saved")
    if finite and not tensor.isfinite().all():
        raise ValueError(f"'{name}' holds NaN or infinity")
    return tensor


def _crc32(tensor: Tensor) -> int:
    return zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    if not path.is_file():
        raise SqgError(f"{path} is missing. Copy the run's folder whole, or train it again.")
    try:
        # The default backend opens the path twice, and so can mix two checkpoints of a run that is still training.
        with safe_open(path, framework="pt", backend="pread") as file:
            yield file
    except (SafetensorError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise SqgError(f"{path} is damaged ({cause}). Copy it again, or train the run again.") from error
