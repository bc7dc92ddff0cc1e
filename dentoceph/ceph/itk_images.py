"""Reads one image file through SimpleITK, quietly."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import SimpleITK as sitk

_IMAGE_IO = {"NRRD": "NrrdImageIO", "NIfTI": "NiftiImageIO", "MetaImage": "MetaImageIO", "DICOM": "GDCMImageIO"}
_SILENT_FAILURES = (b"Uncompress failed", b"data not read completely")


class Unreadable(Exception):
    """Its message ends the sentence "Cannot read this file: ...", and quotes nothing that could identify a patient."""


def read_image(path: Path, format_name: str) -> sitk.Image:
    """An image of any dimension with one real number a voxel."""
    damaged = Unreadable(f"it is cut short, damaged or not in {format_name} format")
    with _native_output() as output:
        try:
            image = sitk.ReadImage(str(path), imageIO=_IMAGE_IO[format_name])
        except RuntimeError as error:
            if "orthonormal" in str(error):
                raise Unreadable("its axes are sheared in a way that ITK cannot read") from error
            if path.suffix.lower() in (".nhdr", ".mhd"):
                raise Unreadable("it or the data file that it names is missing, cut short or damaged") from error
            raise damaged from error
        output.seek(0)
        printed = output.read()
    if any(failure in printed for failure in _SILENT_FAILURES):
        raise damaged
    if image.GetNumberOfComponentsPerPixel() > 1:
        raise Unreadable("it holds colours, vectors or several volumes, not one grey value a voxel")
    return image


@contextmanager
def _native_output() -> Iterator[IO[bytes]]:
    """Collects what the C libraries under ITK print, which no setting turns off."""
    with TemporaryFile() as output:
        originals = {stream: os.dup(stream) for stream in (1, 2)}
        try:
            for stream in originals:
                os.dup2(output.fileno(), stream)
            yield output
        finally:
            for stream, original in originals.items():
                os.dup2(original, stream)
                os.close(original)
