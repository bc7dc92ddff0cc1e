"""Hands a scan to the detector for its kind. Torch is imported last, so that a bad file is refused at once."""

from pathlib import Path

from dentoceph.ceph.volume_files import VOLUME_SUFFIXES, is_volume_path, read_volume
from dentoceph.dental.mesh_files import MESH_SUFFIXES, read_mesh
from dentoceph.errors import DentoCephError
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.landmark_set import LandmarkSet


def detect_in_file(path: Path, jaw: Jaw | None) -> LandmarkSet:
    if not path.exists():
        raise DentoCephError(f"Cannot read {path}: No such file or directory.")
    if path.suffix.lower() in MESH_SUFFIXES and not path.is_dir():
        mesh = read_mesh(path)
        from dentoceph.dental.detector import DentalDetector

        return DentalDetector().detect(mesh, jaw).landmarks
    if not is_volume_path(path):
        raise DentoCephError(
            f"Cannot read {path.name}: a scan is a mesh ({', '.join(MESH_SUFFIXES)}), "
            f"a volume ({', '.join(VOLUME_SUFFIXES)}) or a DICOM folder."
        )
    if jaw is not None:
        raise DentoCephError(f"A jaw can be chosen only for a mesh, and {path.resolve().name} is a volume.")
    volume = read_volume(path)
    from dentoceph.ceph.detector import CephDetector

    return CephDetector().detect(volume)
