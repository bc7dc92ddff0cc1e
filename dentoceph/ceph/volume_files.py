"""Reads a volume file or a DICOM series, with its geometry in LPS millimetres."""

import gzip
import zlib
from os import SEEK_END
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from dentoceph.ceph.dicom_headers import is_dicom
from dentoceph.ceph.dicom_series import read_series
from dentoceph.ceph.itk_images import Unreadable, read_image
from dentoceph.ceph.volume import Volume
from dentoceph.errors import DentoCephError

_FORMATS = {
    ".nrrd": "NRRD",
    ".nhdr": "NRRD",
    ".nii": "NIfTI",
    ".nii.gz": "NIfTI",
    ".mha": "MetaImage",
    ".mhd": "MetaImage",
}
VOLUME_SUFFIXES = (*_FORMATS, ".dcm")


def is_volume_path(path: str | Path) -> bool:
    """A folder stands for a DICOM series, and a DICOM file may have any name."""
    path = Path(path)
    return path.is_dir() or path.name.lower().endswith(VOLUME_SUFFIXES) or (path.is_file() and is_dicom(path))


def read_volume(path: str | Path) -> Volume:
    """The voxels keep the file's number type. One slice of a DICOM series stands for that series."""
    path = Path(path)
    try:
        return _read(path)
    except OSError as error:
        raise DentoCephError(f"Cannot read {path}: {error.strerror}.") from error
    except Unreadable as cause:
        raise DentoCephError(f"Cannot read {path.resolve().name}: {cause}.") from cause


def _read(path: Path) -> Volume:
    if path.is_dir():
        return read_series(path)
    with path.open("rb") as file:
        if not file.read(1):
            raise Unreadable("the file is empty")
    for suffix, format_name in _FORMATS.items():
        if path.name.lower().endswith(suffix):
            return _read_file(path, format_name)
    if not is_volume_path(path):
        raise Unreadable(f"a volume file's name ends in one of {', '.join(VOLUME_SUFFIXES)}")
    return read_series(path)


def _read_file(path: Path, format_name: str) -> Volume:
    image = read_image(path, format_name)
    if image.GetDimension() > 3:
        raise Unreadable("it is a 4D image, not one volume")
    if image.GetDimension() < 3 or min(image.GetSize()) == 1:
        raise Unreadable("it is a 2D image, not a volume")
    ijk_to_lps = np.eye(4)
    ijk_to_lps[:3] = np.c_[np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing(), image.GetOrigin()]
    if format_name == "NIfTI":
        _check_nifti_is_whole(path, image)
        if (sform := _sheared_sform(image)) is not None:
            ijk_to_lps[:3] = sform * [[-1], [-1], [1]]
    return Volume(sitk.GetArrayFromImage(image), ijk_to_lps)


def _check_nifti_is_whole(path: Path, image: sitk.Image) -> None:
    """ITK fills in what is missing without a word."""
    needed = float(image.GetMetaData("vox_offset")) + image.GetNumberOfPixels() * int(image.GetMetaData("bitpix")) // 8
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            is_whole = file.seek(0, SEEK_END) >= needed
    except (EOFError, gzip.BadGzipFile, zlib.error):
        is_whole = False
    if not is_whole:
        raise Unreadable("it is cut short or damaged")


def _sheared_sform(image: sitk.Image) -> np.ndarray | None:
    """(3, 4) to RAS. ITK passes over a sheared sform, as of a tilted gantry, for the qform, which has no shear."""
    if int(image.GetMetaData("sform_code")) == 0:
        return None
    sform = np.array([image.GetMetaData(f"srow_{axis}").split() for axis in "xyz"], float)
    products = sform[:, :3].T @ sform[:, :3]
    return sform if np.abs(np.triu(products, 1)).max() > 1e-4 * products.diagonal().min() else None
