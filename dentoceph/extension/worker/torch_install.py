"""Installs PyTorch on first use, and leaves Slicer's own packages as they are."""

import logging
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions, version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import slicer

from dentoceph.errors import DentoCephError
from dentoceph.extension.worker.launch import OLDEST_TORCH, PRIVATE_PACKAGES

MAC_REQUIREMENTS = ("torch==2.2.2", "numpy==1.26.4")
"""The last torch built for x86-64 Macs, and the last numpy that it accepts."""
HELD = ("numpy", "scipy", "pillow", "vtk", "SimpleITK", "pydicom", "packaging", "requests", "typing_extensions")
"""Slicer's packages that we use or that torch may ask for. Not pip: the PyTorch extension patches given versions."""

_installing = Lock()  # Slicer goes on handling clicks while pip runs


def has_torch() -> bool:
    """Tell whether PyTorch is installed. It is not imported: the worker finds out if it works."""
    return not _installing.locked() and (
        PRIVATE_PACKAGES.is_dir() or (not _needs_older_numpy() and find_spec("torch") is not None)
    )


def ensure_torch() -> None:
    """Install PyTorch if it is missing and the user agrees."""
    if _installing.locked():
        raise DentoCephError("PyTorch is still being installed.")
    if has_torch():
        return
    try:
        with _installing:
            is_installed = _install_privately() if _needs_older_numpy() else _install_with_extension()
    except DentoCephError:
        raise
    except Exception as error:  # pip, the network, or the first import of torch
        logging.exception("Installing PyTorch failed")
        raise DentoCephError(
            "PyTorch could not be installed: check the connection and the free disk space, restart Slicer and click "
            "Detect again (the Python console has the details)."
        ) from error
    if not is_installed:
        raise DentoCephError("Detection needs PyTorch: click Detect again to install it.")


def _needs_older_numpy() -> bool:
    """Here the PyTorch extension would put numpy 1 in the place of Slicer's. Rosetta reports x86_64 too."""
    return (platform.system(), platform.machine()) == ("Darwin", "x86_64") and not version("numpy").startswith("1.")


def _install_privately() -> bool:
    question = "Detection needs PyTorch, a download of about 200 MB that takes some minutes. Install it now?"
    if not slicer.util.confirmOkCancelDisplay(question):
        return False
    with TemporaryDirectory(prefix="dentoceph-", dir=PRIVATE_PACKAGES.parent) as folder:
        draft = Path(folder, "packages")
        slicer.util.pip_install([*MAC_REQUIREMENTS, "--only-binary=:all:", "--target", str(draft)])
        draft.rename(PRIVATE_PACKAGES)
    return True


def _install_with_extension() -> bool:
    """The PyTorch extension picks the build that suits the graphics card."""
    try:
        from PyTorchUtils import PyTorchUtilsLogic
    except ImportError as error:
        raise DentoCephError(
            "Detection needs PyTorch: install the PyTorch extension in the Extensions Manager and restart Slicer."
        ) from error
    with _versions_held():
        torch = PyTorchUtilsLogic().installTorch(askConfirmation=True, torchVersionRequirement=f">={OLDEST_TORCH}")
    return torch is not None


@contextmanager
def _versions_held() -> Iterator[None]:
    """Any pip started meanwhile fails sooner than change a package in `HELD`."""
    pins = [f"{name}=={found.version}" for name in HELD if (found := next(iter(distributions(name=name)), None))]
    earlier = os.environ.get("PIP_CONSTRAINT")
    with TemporaryDirectory(prefix="dentoceph-", ignore_cleanup_errors=True) as folder:
        constraints = Path(folder, "constraints.txt")
        constraints.write_text("\n".join(pins), encoding="utf-8")
        os.environ["PIP_CONSTRAINT"] = f"{earlier or ''} {constraints.as_uri()}"  # pip splits the value at spaces
        try:
            yield
        finally:
            if earlier is None:
                del os.environ["PIP_CONSTRAINT"]
            else:
                os.environ["PIP_CONSTRAINT"] = earlier
