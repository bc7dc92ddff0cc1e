"""Makes a volume of parallel DICOM slices, from their stated positions alone."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from dentoceph.ceph.dicom_headers import Slice, has_all_pixels
from dentoceph.ceph.itk_images import Unreadable, read_image
from dentoceph.ceph.volume import Volume

_SAME_MM = 0.05
"""Headers round their positions."""
_OFF_LINE_MM = 0.3
_HARMLESS_GAP_MM = 3.0


def stack_slices(slices: list[Slice]) -> Volume:
    """A tilted gantry gives a sheared volume. Slices at uneven distances are interpolated onto even ones."""
    along_row, along_column = slices[0].steps_lps
    normal = np.cross(along_row, along_column)
    normal /= np.linalg.norm(normal)
    ordered = sorted(slices, key=lambda piece: piece.position_lps @ normal)
    offsets = np.array([piece.position_lps for piece in ordered]) - ordered[0].position_lps
    heights_mm = offsets @ normal
    _check_gaps(np.diff(heights_mm), np.array([piece.thickness_mm for piece in ordered]))
    if np.abs(offsets - np.outer(heights_mm / heights_mm[-1], offsets[-1])).max() > _OFF_LINE_MM:
        raise Unreadable("its slices are shifted against each other, and form no straight stack")
    voxels = _evenly_spaced(_planes(ordered), heights_mm)
    ijk_to_lps = np.eye(4)
    ijk_to_lps[:3] = np.c_[along_row, along_column, offsets[-1] / (len(voxels) - 1), ordered[0].position_lps]
    return Volume(voxels, ijk_to_lps)


def _check_gaps(gaps_mm: np.ndarray, thicknesses_mm: np.ndarray) -> None:
    if gaps_mm.min() < 0.01:
        raise Unreadable("several of its slices share a position, so it is not one volume")
    covered_mm = 1.5 * np.maximum(thicknesses_mm[:-1], thicknesses_mm[1:])
    holes_mm = gaps_mm[gaps_mm > np.maximum(covered_mm, max(_HARMLESS_GAP_MM, 2.5 * float(np.median(gaps_mm))))]
    if len(holes_mm):
        raise Unreadable(f"slices are missing, which leaves a gap of {holes_mm.max():.0f} mm")


def _planes(slices: list[Slice]) -> list[np.ndarray]:
    by_file: dict[Path, list[Slice]] = {}
    for piece in slices:
        by_file.setdefault(piece.path, []).append(piece)
    planes = {}
    for path, pieces in by_file.items():
        if not has_all_pixels(path):
            raise Unreadable("a file of the series is cut short or damaged")
        image = read_image(path, "DICOM")
        frames = sitk.GetArrayViewFromImage(image).reshape(-1, *pieces[0].shape)
        first = min(pieces, key=lambda piece: piece.frame)
        for piece in pieces:
            plane = frames[piece.frame]
            if piece.rescale != first.rescale:  # ITK gives every frame of a file the first one's rescale
                plane = (plane - first.rescale[1]) / first.rescale[0] * piece.rescale[0] + piece.rescale[1]
            planes[piece] = _compact_copy(plane)
    return [planes[piece] for piece in slices]


def _compact_copy(plane: np.ndarray) -> np.ndarray:
    """ITK widens rescaled values to 32 or 64 bits, which they seldom need."""
    if plane.itemsize <= 2:
        return plane.copy()
    short = np.clip(plane, -(2**15), 2**15 - 1).astype(np.int16)
    if np.array_equal(short, plane):
        return short
    return plane.astype(np.float32 if plane.dtype.kind == "f" else np.int32)


def _evenly_spaced(planes: list[np.ndarray], heights_mm: np.ndarray) -> np.ndarray:
    if np.abs(heights_mm - np.linspace(0, heights_mm[-1], len(planes))).max() <= _SAME_MM:
        return np.stack(planes)
    gaps_mm = np.diff(heights_mm)
    count = round(heights_mm[-1] / max(gaps_mm.min(), np.median(gaps_mm) / 2)) + 1
    voxels = np.empty((count, *planes[0].shape), np.result_type(*{plane.dtype for plane in planes}))
    for k, place in enumerate(np.interp(np.linspace(0, heights_mm[-1], count), heights_mm, range(len(planes)))):
        below = min(int(place), len(planes) - 2)
        share = float(place - below)
        plane = (1 - share) * planes[below] + share * planes[below + 1]
        voxels[k] = plane if voxels.dtype.kind == "f" else np.rint(plane)
    return voxels
