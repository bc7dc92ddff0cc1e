"""Installs PyTorch on first use, through Slicer's PyTorch extension, which picks the right build."""

import logging
from importlib.util import find_spec

from dentoceph.errors import DentoCephError


def ensure_torch() -> None:
    """Asks before it downloads anything."""
    if find_spec("torch") is not None:
        return
    try:
        from PyTorchUtils import PyTorchUtilsLogic
    except ImportError as error:
        raise DentoCephError(
            "Detection needs PyTorch: install the PyTorch extension in the Extensions Manager and restart Slicer."
        ) from error
    try:
        torch = PyTorchUtilsLogic().installTorch(askConfirmation=True, torchVersionRequirement=">=2.1.2")
    except Exception as error:  # pip, the network, or the first import of torch
        logging.exception("Installing PyTorch failed")
        raise DentoCephError(
            "PyTorch could not be installed: check the connection, restart Slicer and click Detect again."
        ) from error
    if torch is None:
        raise DentoCephError("Detection needs PyTorch: click Detect again to install it.")
