"""Reads a volume file or a DICOM series, with its geometry in LPS millimetres."""

from collections.abc import Callable
from pathlib import Path

from dentoceph.geometry.volume import Volume
from dentoceph.io.formats import why_unread
from dentoceph.io.quiet import PROCESS_LOCK
from dentoceph.io.unreadable import Unreadable, refusing
from dentoceph.io.volume.nifti import pair_file, read_nifti
from dentoceph.io.volume.text_headers import read_metaimage, read_nrrd

_READERS = {
    **dict.fromkeys((".nrrd", ".nhdr"), read_nrrd),
    **dict.fromkeys((".nii", ".nii.gz", ".hdr", ".hdr.gz"), read_nifti),
    **dict.fromkeys((".mha", ".mhd"), read_metaimage),
}
VOLUME_SUFFIXES = (*_READERS, ".dcm")


def reader_for(path: Path) -> Callable[[Path], Volume] | None:
    """Choose the reader of a path. A folder stands for a DICOM series, and a DICOM file may have any name."""
    name = path.name.lower()
    if not path.is_dir():
        if read := next((read for suffix, read in _READERS.items() if name.endswith(suffix)), None):
            return read
        if name.endswith((".img", ".img.gz")) and pair_file(path, ".hdr"):
            return read_nifti
    from dentoceph.io.dicom.series import read_series  # the other formats need not wait for pydicom's import
    from dentoceph.io.dicom.tags import is_dicom

    return read_series if path.is_dir() or name.endswith(".dcm") or (path.is_file() and is_dicom(path)) else None


def is_volume_path(path: str | Path) -> bool:
    """Tell whether `read_volume` has a reader for the path."""
    return reader_for(Path(path)) is not None


def read_volume(path: str | Path) -> Volume:
    """Read a volume, whose voxels keep the file's number type. One slice of a DICOM series stands for that series."""
    with refusing(Path(path)):
        with PROCESS_LOCK:  # another thread's reader may have entered a folder
            path = Path(path).absolute()
        if not path.is_dir() and path.stat().st_size == 0:
            raise Unreadable("the file is empty")
        if cause := why_unread(path):
            raise Unreadable(cause)
        if (read := reader_for(path)) is None:
            raise Unreadable(f"a volume file's name ends in one of {', '.join(VOLUME_SUFFIXES)}")
        return read(path)
