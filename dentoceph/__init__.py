"""DentoCeph: automatic landmarks on dental scans."""

from os import PathLike
from pathlib import Path

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status

__all__ = ["DentoCephError", "Landmark", "LandmarkSet", "Status", "detect"]


def detect(scan: str | PathLike[str], jaw: Jaw | None = None) -> LandmarkSet:
    """The landmarks of the jaw in a mesh file. `jaw` overrides the one recognised from its shape.

    Raises `DentoCephError` if the file cannot be read or shows no jaw.
    """
    # Slicer imports this package before torch is installed, and a bad file is refused without waiting for torch.
    from dentoceph.dental.mesh_files import read_mesh

    mesh = read_mesh(Path(scan))
    from dentoceph.dental.detector import DentalDetector

    return DentalDetector().detect(mesh, jaw).landmarks
