"""Tells from the anatomy whether points lie on a scan: on a mesh's surface, or with the bone points on bone."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy  # which loads ndimage only when a volume needs it
from numpy.typing import ArrayLike

from dentoceph.errors import DentoCephError
from dentoceph.geometry.grey import GreyScale, MaskScale, grey_scale
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.table import HEAD

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

OFF_SCAN_MM = 2.0
_SURFACE_MM = 0.5
_BONE_MM, _BONE_VOXELS = 1.5, 0.1
"""The limit on the bone points' mean distance from the bone's surface, and what each millimetre of voxel adds."""
_MANDIBLE_SLACK = 1.5
_REACH_MM, _STEP_MM = 5.0, 0.5
_BONE_LEVELS = np.array([0.15, 0.3, 0.5])
"""From soft tissue to compact bone. Thin bone never reaches the upper levels, and blur widens it at the lower."""
_FEWEST_ON_BONE = 5


class Misfit(NamedTuple):
    """How badly points fit a scan."""

    ratio: float
    """Above 1, they are not the scan's."""
    finding: str
    """Empty where the anatomy could not tell."""


def lie_off(scan: "Mesh | Volume", points_lps: ArrayLike) -> np.ndarray:
    """Mark the points (N,) that lie far from a mesh's surface, or outside a volume."""
    points = np.reshape(points_lps, (-1, 3)).astype(float)
    gaps_mm = -scan.ordered_to_hold(points).depth_mm(points) if isinstance(scan, Volume) else scan.gaps_mm(points)
    return gaps_mm > OFF_SCAN_MM


def judge_for(scan: "Mesh | Volume") -> Callable[[LandmarkSet], Misfit]:
    """Make the function that measures how badly points in its own LPS fit this scan."""
    if not isinstance(scan, Volume):
        return partial(_surface_misfit, scan)
    grey = None
    with suppress(DentoCephError):  # without bone, only the volume's box can tell
        grey = grey_scale(scan)
    return partial(_bone_misfit, scan, grey)


def _surface_misfit(mesh: "Mesh", points: LandmarkSet) -> Misfit:
    gaps_mm = mesh.gaps_mm(points.to_array(list(points.positions_lps())))
    ratio = np.sort(gaps_mm)[(len(gaps_mm) - 1) // 2] / _SURFACE_MM if len(gaps_mm) else 0.0
    return Misfit(ratio, f"{(gaps_mm > _SURFACE_MM).sum()} of its {len(gaps_mm)} points lie off the scan")


def _bone_misfit(volume: Volume, grey: GreyScale | MaskScale | None, points: LandmarkSet) -> Misfit:
    labels = list(points.positions_lps())
    volume = volume.ordered_to_hold(points.to_array(labels))
    outside = lie_off(volume, points.to_array(labels))
    if 2 * outside.sum() > len(labels):
        return Misfit(1 + outside.mean() + _REACH_MM, f"{outside.sum()} of its {len(labels)} points lie off the scan")
    on_bone = [x for x in compress(labels, ~outside) if x in HEAD and HEAD[x].tissue == "bone"]
    if len(sure := [label for label in on_bone if not points[label].needs_review]) >= 2 * _FEWEST_ON_BONE:
        on_bone = sure
    if grey is None or len(on_bone) < _FEWEST_ON_BONE:
        return Misfit(0.5 + outside.sum() / (len(labels) or 1), "")
    ratios = _bone_gaps_mm(volume, grey, points.to_array(on_bone)) / (_BONE_MM + _BONE_VOXELS * volume.spacing_mm.max())
    # Two visits that were laid on each other by the cranium differ in the mandible.
    mandible = ratios[[HEAD[label].jaw == "lower" for label in on_bone]]
    ratio = max(ratios.mean(), mandible.mean() / _MANDIBLE_SLACK if len(mandible) >= _FEWEST_ON_BONE else 0)
    return Misfit(ratio, f"{(ratios > 1).sum()} of its {len(on_bone)} bone points lie off the bone's surface")


def _bone_gaps_mm(volume: Volume, grey: GreyScale | MaskScale, points_lps: np.ndarray) -> np.ndarray:
    """(N,) the radius of the smallest ball around each point that holds both bone and something else."""
    rays = np.indices((5, 5, 5)).reshape(3, -1).T - 2
    rays = rays[np.abs(rays).max(axis=1) == 2]
    radii_mm = np.arange(_STEP_MM, _REACH_MM, _STEP_MM)
    shells = radii_mm[:, None, None] * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    kji = np.moveaxis(volume.to_ijk(points_lps[:, None, None] + shells)[..., ::-1], -1, 0)
    voxels = volume.voxels.astype(np.float32) if volume.voxels.dtype == np.float16 else volume.voxels
    is_mask = isinstance(grey, MaskScale)
    values = scipy.ndimage.map_coordinates(voxels, kji, np.float64, order=0 if is_mask else 1, mode="nearest")
    bone = values > grey.background if isinstance(grey, MaskScale) else (values - grey.soft) / (grey.bone - grey.soft)
    above = bone[..., None] > _BONE_LEVELS
    has_bone, has_other = (np.logical_or.accumulate(x.any(axis=2), axis=1) for x in (above, ~above))
    return _STEP_MM * (1 + (~(has_bone & has_other).any(axis=-1)).sum(axis=1))
