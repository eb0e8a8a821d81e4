"""A GPU simulated on the CPU. The values are real, so all code runs on it, searches too, which meta tensors cannot do.

It refuses what CUDA refuses, a tensor of the host's beside one of its own. It notes each call that would make CUDA
synchronise, and it can run out of memory. It knows nothing of CUDA's kernels, such as the types that they support.
"""

import sys
import weakref
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

GPU = torch.device("cpu", 1)  # torch takes it for the CPU, and our code for a device like any other

_TORCH = str(Path(torch.__file__).parent)
_MOVES = (Tensor.to, Tensor.cpu)
_READS = (Tensor.tolist, Tensor.numpy)
_FROM_PYTHON = (torch.tensor, torch.as_tensor, Tensor.new_tensor)
_INDEXING = (Tensor.__getitem__, Tensor.__setitem__)
_ACROSS_DEVICES = (Tensor.copy_, Tensor.data.__set__, torch._has_compatible_shallow_copy_type)
_SIZE_OR_VALUE_OF_DATA = {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output}


class WrongDeviceError(RuntimeError):
    pass


class SimulatedGPU(TorchFunctionMode):
    """Within it, `GPU` is a device. `synchronisations` lists the caller of each, as "file:line"."""

    def __init__(self, memory=float("inf")):
        super().__init__()
        self.memory, self.used, self.peak = memory, 0, 0
        self.synchronisations = []
        self._storages, self._kernels = weakref.WeakSet(), _Kernels()

    def __enter__(self):
        self._kernels.__enter__()
        return super().__enter__()

    def __exit__(self, *error):
        super().__exit__(*error)
        self._kernels.__exit__(*error)

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function in _MOVES:
            return self._move(function, args, kwargs)
        tensors = list(_tensors([*args, *kwargs.values()]))
        reads_device = any(map(self._holds, tensors))
        if not (kwargs["device"] == GPU if kwargs.get("device") else reads_device):
            return function(*args, **kwargs)
        if function == Tensor.device.__get__:
            return GPU

        strays = [tensor for tensor in tensors if tensor.dim() and not self._holds(tensor)]
        if function in _INDEXING and self._holds(args[0]):  # indices from the host are copied over
            parts = args[1] if isinstance(args[1], tuple) else (args[1],)
            copies = bool(strays) or any(isinstance(part, list) for part in parts)
        elif strays and reads_device and function not in _ACROSS_DEVICES:
            raise WrongDeviceError(f"{function.__name__} mixes the host's tensors and the GPU's, at {_caller()}")
        else:
            copies = function in _FROM_PYTHON or (function is Tensor.copy_ and bool(strays))

        self._kernels.synchronised = False
        result = function(*args, **kwargs)
        if copies or function in _READS or self._kernels.synchronised:
            self.synchronisations.append(_caller())
        if function is not Tensor.copy_:
            self._take(result)
        return result

    def _move(self, function, args, kwargs):
        tensor, *options = args
        if function is Tensor.cpu:
            target, dtype, non_blocking = torch.device("cpu"), None, False
        elif options and isinstance(options[0], Tensor):
            target, dtype, non_blocking = GPU if self._holds(options[0]) else options[0].device, options[0].dtype, False
        else:
            named = {key: value for key, value in kwargs.items() if key != "copy"}
            target, dtype, non_blocking, _ = torch._C._nn._parse_to(*options, **named)
        if sys._getframe(2).f_code.co_filename == torch.nn.utils.clip_grad.__file__:
            target = None  # it has the gradients' device from C++, which knows no simulation
        arrives = self._holds(tensor) if target is None else target == GPU
        crosses = arrives != self._holds(tensor)
        if crosses and not (arrives and non_blocking):
            self.synchronisations.append(_caller())
        moved = tensor.to(dtype or tensor.dtype, copy=crosses or kwargs.get("copy", False))
        return self._take(moved) if arrives else moved

    def _holds(self, tensor):
        return tensor.untyped_storage() in self._storages

    def _take(self, result):
        for tensor in _tensors([result]):
            if not self._holds(tensor):
                storage = tensor.untyped_storage()
                self._storages.add(storage)
                self.used += storage.nbytes()
                weakref.finalize(storage, self._free, storage.nbytes())
                self.peak = max(self.peak, self.used)
                if self.used > self.memory:
                    raise torch.OutOfMemoryError("The simulated GPU is out of memory.")
        return result

    def _free(self, size):
        self.used -= size


class _Kernels(TorchDispatchMode):
    """Watches the kernels, those of a backward pass too, for any whose result the host must read."""

    synchronised = False

    def __torch_dispatch__(self, kernel, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if _is_composite(kernel):  # in inference mode, calls such as `bool` arrive whole
            with self:
                return kernel.decompose(*args, **kwargs)
        if kernel.overloadpacket in (torch.ops.aten.index, torch.ops.aten.index_put, torch.ops.aten.index_put_):
            self.synchronised |= any(index is not None and index.dtype == torch.bool for index in args[1])
        elif not _SIZE_OR_VALUE_OF_DATA.isdisjoint(kernel.tags):
            self.synchronised = True
        return kernel(*args, **kwargs)


@cache
def _is_composite(kernel):
    return kernel.has_kernel_for_dispatch_key(torch.DispatchKey.CompositeImplicitAutograd)


def _tensors(values):
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


def _caller():
    frame = sys._getframe()
    while frame.f_code.co_filename == __file__ or frame.f_code.co_filename.startswith(_TORCH):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
