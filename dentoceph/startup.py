"""Sets up the processes that DentoCeph starts itself, and shortens their start. It imports no library."""

import ctypes
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_THREADS = {"OMP_WAIT_POLICY": "passive", "GOMP_SPINCOUNT": "3000", "OPENBLAS_NUM_THREADS": "1"}
"""By default, idle threads spin for milliseconds. Beside any busy program, that makes a jaw several times slower."""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    """Let idle threads sleep, and keep freed memory for the next array. Call it before numpy or torch is imported."""
    for name, value in _THREADS.items():
        os.environ.setdefault(name, value)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Pause the garbage collector. Importing torch and scipy makes no garbage, and sets it off hundreds of times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()
            gc.unfreeze()  # the new objects now count as old, or the next collection would go through them all
            gc.enable()
