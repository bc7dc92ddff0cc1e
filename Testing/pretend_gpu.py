"""A stand-in for CUDA on the CPU. It keeps torch's rules about devices.

It shows a tensor in the wrong place, and nothing about speed.
"""

from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_flatten

CUDA, CPU = torch.device("cuda"), torch.device("cpu")
PRODUCTS = {"conv2d", "conv3d", "conv_transpose2d", "linear", "matmul", "__matmul__", "bmm", "baddbmm", "addmm"}
HEAVY = PRODUCTS | {"grid_sample", "embedding_bag"}


def _tensors(values):
    return [value for value in tree_flatten(values)[0] if isinstance(value, torch.Tensor)]


def _is_on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def _is_cuda(value):
    return isinstance(value, str | torch.device) and str(value).startswith("cuda")


class PretendGPU(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.calls = Counter()
        """Of the heavy operations, by where they ran."""
        self.fetched_bytes = 0

    @contextmanager
    def installed(self):
        with patch.object(torch.cuda, "_lazy_init"), self:
            yield self

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        if name == "__get__" and function.__self__ is torch.Tensor.device:
            return CUDA if _is_on_gpu(args[0]) else CPU
        if name in ("__get__", "__set__", "__deepcopy__", "_parse_to", "device", "_has_compatible_shallow_copy_type"):
            return function(*args, **kwargs)
        given = _tensors((args, kwargs))
        is_on_gpu = any(map(_is_on_gpu, given))
        if is_on_gpu and name in ("numpy", "__array__"):
            raise TypeError("can't convert a cuda tensor to numpy")
        if is_on_gpu and name == "cpu":
            self.fetched_bytes += args[0].nbytes
            return args[0].clone()
        if any(map(_is_cuda, (*args, *kwargs.values()))):
            args = [CPU if _is_cuda(value) else value for value in args]
            kwargs = {key: CPU if _is_cuda(value) else value for key, value in kwargs.items()}
            result = function(*args, **kwargs)
            return self._placed(result if is_on_gpu else result.clone())
        if not is_on_gpu:
            self.calls["cpu"] += name in HEAVY
            return function(*args, **kwargs)
        may_be_on_cpu = _tensors(args[1:]) if name in ("__getitem__", "copy_") else []
        if any(x.dim() and not _is_on_gpu(x) and not any(x is other for other in may_be_on_cpu) for x in given):
            raise TypeError(f"{name} got tensors on two devices")
        self.calls["cuda"] += name in HEAVY
        return self._placed(function(*args, **kwargs))

    def _placed(self, result):
        for tensor in _tensors(result):
            tensor.untyped_storage().is_on_gpu = True
        return result
