"""Runs networks on the GPU where that works, and otherwise on the CPU."""

import copy
import logging
from collections.abc import Callable
from typing import Generic, TypeVar

import torch
from torch import nn

from dentoceph.progress import Progress

Networks = TypeVar("Networks", bound=nn.Module)
Result = TypeVar("Result")

_GPU_ERRORS = (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError)
"""Torch has no narrower type for a card that it cannot drive. A fault of our own recurs on the CPU, and shows there."""
_log = logging.getLogger(__name__)


def is_processor(device: torch.device | None) -> bool:
    """Tell whether work should come in pieces that fit a processor's cache. A GPU is faster with all at once."""
    return device is None or device.type == "cpu"


class PlacedNetworks(Generic[Networks]):
    """The GPU gets a copy, because weights cannot always be fetched back from one that has failed."""

    def __init__(self, networks: Networks, device: str | None = None) -> None:
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        self._on_cpu = networks.cpu().eval()
        self._on_gpu: Networks | None = None

    @torch.no_grad()
    def run(self, work: Callable[[Networks, Progress], Result], progress: Progress) -> Result:
        """Do the work on the device. After one failure on the GPU, this and all later work is done on the CPU."""
        if self.device.type == "cpu":
            return work(self._on_cpu, progress)
        try:
            if self._on_gpu is None:
                self._on_gpu = copy.deepcopy(self._on_cpu).to(self.device)
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):  # so that all devices agree
                return work(self._on_gpu, progress)
        except _GPU_ERRORS as error:
            cause = "ran out of memory" if "out of memory" in str(error) else "cannot be used"
            notice = f"The GPU {cause}, so the CPU is used"
            _log.warning("%s (%s).", notice, str(error).partition("\n")[0].rstrip("."))
        self.device, self._on_gpu = torch.device("cpu"), None
        return work(self._on_cpu, lambda fraction, step: progress(fraction, f"{notice}. {step}"))
