"""What a DICOM file says about its slices: where they lie, and what they belong to."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom


@dataclass(frozen=True, eq=False)
class Slice:
    path: Path
    frame: int
    instance_uid: str
    series_uid: str
    series_number: int
    modality: str
    shape: tuple[int, int]
    """Rows, columns."""
    steps_lps: np.ndarray
    """(2, 3) millimetres from a pixel to the next one in its row, and to the next one in its column."""
    position_lps: np.ndarray
    """(3,) the centre of the first pixel."""
    thickness_mm: float
    rescale: tuple[float, float]
    """Slope, intercept."""

    def stacks_with(self, other: "Slice") -> bool:
        is_alike = (self.series_uid, self.modality, self.shape) == (other.series_uid, other.modality, other.shape)
        return is_alike and np.abs(self.steps_lps - other.steps_lps).max() * max(self.shape) < 0.1


def is_dicom(path: Path) -> bool:
    """Some scanners leave the preamble out, and start with the first group of tags."""
    with path.open("rb") as file:
        start = file.read(132)
    return start[128:] == b"DICM" or start[:2] in (b"\x02\x00", b"\x08\x00")


def read_slices(path: Path) -> list[Slice]:
    """Empty for a scout, a report, an index, a picture without a place in the patient, or any other stray file."""
    if not is_dicom(path):
        return []
    with warnings.catch_warnings(action="ignore"):  # pydicom's warnings quote the header
        try:
            header = pydicom.dcmread(path, stop_before_pixels=True, force=True)
            if "LOCALIZER" in (header.get("ImageType") or ()):
                return []
            return [_slice(path, header, frame) for frame in range(int(header.get("NumberOfFrames") or 1))]
        except Exception:  # pydicom has no one exception for a malformed header
            return []


def has_all_pixels(path: Path) -> bool:
    """ITK fills in what is missing without a word."""
    with warnings.catch_warnings(action="ignore"):
        try:
            dataset = pydicom.dcmread(path, force=True)
            pixels = dataset["PixelData"]
            count = dataset.Rows * dataset.Columns * int(dataset.get("NumberOfFrames") or 1)
            return bool(pixels.is_undefined_length or 8 * len(pixels.value) >= count * dataset.BitsAllocated)
        except Exception:
            return False


def _slice(path: Path, header: pydicom.Dataset, frame: int) -> Slice:
    own = list(header.get("PerFrameFunctionalGroupsSequence", ()))[frame : frame + 1]
    groups = [*own, *header.get("SharedFunctionalGroupsSequence", ())]

    def value(sequence: str, keyword: str) -> Any:
        sources = [*(item for group in groups for item in group.get(sequence, ())), header]
        return next((source.get(keyword) for source in sources if source.get(keyword) not in (None, "")), None)

    directions = np.array(value("PlaneOrientationSequence", "ImageOrientationPatient"), float).reshape(2, 3)
    spacing_mm = np.array(value("PixelMeasuresSequence", "PixelSpacing"), float).reshape(2, 1)[::-1]
    position = np.array(value("PlanePositionSequence", "ImagePositionPatient"), float).reshape(3)
    thickness_mm = float(value("PixelMeasuresSequence", "SliceThickness") or 0)
    normal = np.cross(directions[0], directions[1])
    if not (abs(np.linalg.norm(normal) - 1) < 0.01 and spacing_mm.min() > 0 and np.isfinite(position).all()):
        raise ValueError("The slice has no place in the patient")
    if not any("PlanePositionSequence" in group for group in own):  # only the first frame's position is given
        position += frame * normal * float(value("PixelMeasuresSequence", "SpacingBetweenSlices") or thickness_mm)
    slope, intercept = (value("PixelValueTransformationSequence", f"Rescale{name}") for name in ("Slope", "Intercept"))
    return Slice(
        path=path,
        frame=frame,
        instance_uid=str(header.get("SOPInstanceUID", path)),
        series_uid=str(header.get("SeriesInstanceUID", "")),
        series_number=int(header.get("SeriesNumber") or 0),
        modality=str(header.get("Modality") or ""),
        shape=(int(header.Rows), int(header.Columns)),
        steps_lps=directions * spacing_mm,
        position_lps=position,
        thickness_mm=thickness_mm,
        rescale=(float(slope or 1), float(intercept or 0)),
    )
