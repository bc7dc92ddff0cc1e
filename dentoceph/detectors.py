"""Hands a scan to its detector. Importing torch takes a second, so it waits until the scan has been read."""

import re
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from dentoceph.errors import DentoCephError, as_path
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.table import Kind
from dentoceph.startup import garbage_collection_paused

if TYPE_CHECKING:
    from SimpleITK import Image
    from vtkmodules.vtkCommonDataModel import vtkPolyData

    from dentoceph.ceph.detector import CephDetector
    from dentoceph.dental.detector import DentalDetector
    from dentoceph.geometry.mesh import Mesh

DEVICE = re.compile(r"cpu|cuda(:\d{1,2})?")


def detect(
    scan: "str | PathLike[str] | vtkPolyData | Image | Mesh | Volume",
    jaw: str | None = None,
    device: str | None = None,
    model: str | PathLike[str] | None = None,
) -> LandmarkSet:
    """Find the dental landmarks of a mesh, or the cephalometric ones of a CT or CBCT.

    `scan` is a file, a DICOM folder, or a scan in memory, in LPS millimetres. A mesh that holds both jaws as
    separate pieces gives the points of both. `jaw` is `upper` or `lower`: it chooses one of those, or overrides the
    one recognised from a single jaw's shape. `device` is `cpu`, `cuda` or `cuda:N`; the default is a GPU if one
    works. `model` is a model folder to use in place of the bundled one. Raises `DentoCephError` for a bad
    argument, and for a scan that cannot be read or shows no jaw or head.

    >>> from dentoceph.samples import DENTAL_SAMPLE
    >>> detect(DENTAL_SAMPLE).kind
    'jaw'
    """
    from dentoceph.io.scans import as_scan  # not at the top: reading a point file needs neither VTK nor ITK
    from dentoceph.landmarks.placement import stamped

    jaw, device = (None if word is None else str(word).lower() for word in (jaw, device))
    if jaw not in (None, *JAWS):
        raise DentoCephError(f"The jaw must be 'upper' or 'lower', not {jaw!r}.")
    if device is not None and not DEVICE.fullmatch(device):
        raise DentoCephError(f"The device must be 'cpu', 'cuda' or 'cuda:N', not {device!r}.")
    folder = None if model is None else as_path(model, "A model")
    content = as_scan(scan)
    if not isinstance(content, Volume):
        detector = dental_detector(device, folder)
        from dentoceph.dental.detection import as_one_set
        from dentoceph.dental.each_jaw import detect_each_jaw

        detections = detect_each_jaw(detector, content, jaw=cast(Jaw | None, jaw))
        return stamped(as_one_set(detections), content)
    if jaw is not None:
        raise DentoCephError("A jaw can be chosen only for a mesh, and this scan is a volume.")
    return stamped(ceph_detector(device, folder).detect(content), content)


def dental_detector(device: str | None, model: Path | None = None) -> "DentalDetector":
    """Give the dental detector, which is loaded once a process."""
    return _loaded("jaw", device, model, _written_at(model))


def ceph_detector(device: str | None, model: Path | None = None) -> "CephDetector":
    """Give the cephalometric detector, which is loaded once a process."""
    return _loaded("head", device, model, _written_at(model))


def _written_at(model: Path | None) -> int:
    """Tell when a model was written, since its folder may be trained into again while a process holds it."""
    return max((path.stat().st_mtime_ns for path in model.glob("model.json")), default=0) if model else 0


@lru_cache(maxsize=4)
@garbage_collection_paused()
def _loaded(kind: Kind, device: str | None, model: Path | None, _: int) -> Any:
    if kind == "jaw":
        from dentoceph.dental.detector import DentalDetector

        return DentalDetector.load(model, device)
    from dentoceph.ceph.detector import CephDetector

    return CephDetector.load(model, device)
