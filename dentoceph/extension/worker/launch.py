"""`python -m dentoceph.extension.worker.launch WORKER` runs a worker module, once PyTorch is known to work.

Nothing may import numpy before `main` has set the path.
"""

import logging
import re
import runpy
import sys
import sysconfig
from pathlib import Path

from dentoceph.startup import garbage_collection_paused, tune_process

OLDEST_TORCH = "2.1.2"
PRIVATE_PACKAGES = Path(sysconfig.get_path("purelib"), "dentoceph-torch")
"""On a Mac, a torch and the older numpy that it needs. Only workers have this folder on their path."""


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


@garbage_collection_paused()
def _fault_of_torch() -> str | None:
    try:
        import numpy as np
        import torch

        if _numbers(torch.__version__) < _numbers(OLDEST_TORCH):
            return f"PyTorch {torch.__version__} is too old, as detection needs {OLDEST_TORCH} or later"
        torch.from_numpy(np.zeros(1))  # a torch built for numpy 1 imports beside numpy 2, and fails here
    except Exception as error:  # a missing library raises OSError, a half-copied package anything
        logging.exception("PyTorch does not work")
        cause = str(error).partition("\n")[0].rstrip(".")
        return f"PyTorch is installed but does not work ({type(error).__name__}: {cause})"
    return None


def _refuse(fault: str) -> None:
    from dentoceph.extension.worker.protocol import REFUSAL, requested_folders

    remedy = f"delete the folder {PRIVATE_PACKAGES}" if PRIVATE_PACKAGES.is_dir() else "uninstall it in PyTorch Utils"
    sentence = f"{fault}: {remedy}, restart Slicer and click Detect again."
    if folder := next(requested_folders(), None):
        (folder / REFUSAL).write_text(sentence, encoding="utf-8")


def main() -> None:
    """Run the worker that the first argument names, or refuse its first request."""
    tune_process()
    if PRIVATE_PACKAGES.is_dir():
        sys.path.insert(0, str(PRIVATE_PACKAGES))
    if fault := _fault_of_torch():
        _refuse(fault)
    else:
        runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
