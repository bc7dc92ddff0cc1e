"""A scan made ready for the networks: one axis order, one grey scale, and a coarse copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from dentoceph.ceph.padding import with_dark_padding
from dentoceph.ceph.sampling import Convert, Grid, as_it_is, crops, pooled, resample
from dentoceph.errors import DentoCephError
from dentoceph.geometry.grey import AIR, MaskScale, grey_scale
from dentoceph.geometry.transforms import affine
from dentoceph.geometry.volume import Volume, check_voxel_count

COARSE_MM, THINNED_MM = 2.0, 0.625
SMALLEST_MM, LARGEST_MM = 35.0, (1500.0, 1500.0, 2500.0)
"""The longest side of the smallest dental field, and sides that even a whole body's scan keeps within."""
LARGEST_VOXEL_MM = 12.0
ScanKind = Literal["mask", "coarse", "sharp"]


@dataclass(frozen=True, eq=False)
class Head:
    scan: Volume
    grey: Convert
    """From the scan's values to the common grey scale."""
    coarse: Volume
    """On the common grey scale."""

    @cached_property
    def kind(self) -> ScanKind:
        if isinstance(self.grey, MaskScale):
            return "mask"
        return "coarse" if np.median(self.scan.spacing_mm) > COARSE_MM else "sharp"

    def source(self, spacing_mm: float) -> tuple[Volume, float, Convert]:
        """Choose what a grid with these steps is read from: a volume, the blocks that are averaged, and its greys."""
        if spacing_mm > COARSE_MM:
            return self.coarse, COARSE_MM * (spacing_mm // COARSE_MM), as_it_is
        return _thinned(self.scan) if spacing_mm > 1 else self.scan, spacing_mm, self.grey

    def crops(self, grids: Sequence[Grid], device: torch.device | None = None) -> Tensor:
        """Crop (N, K, J, I) on the common grey scale. Voxels are averaged where they are much finer than the grids."""
        volume, block_mm, grey = self.source(grids[0].spacing_mm)
        return crops(volume, grids, AIR, device, block_mm, grey)

    def fine_crop(self, grid: Grid) -> Tensor:
        """Crop (K, J, I) from the scan's own voxels."""
        return crops(self.scan, [grid], AIR, None, grid.spacing_mm, self.grey)[0]

    def coarse_crop(self, grid: Grid, device: torch.device | None = None) -> Tensor:
        return resample(self.coarse, grid, AIR, device)


def _thinned(scan: Volume) -> Volume:
    """Skip the fine voxels that would add only work to a coarse refiner's blocks."""
    i, j, k = steps = np.maximum(THINNED_MM // scan.spacing_mm, 1).astype(int)
    return Volume(scan.voxels[::k, ::j, ::i], scan.ijk_to_lps @ affine(np.diag(steps)))


def in_lps_order(volume: Volume) -> Volume:
    """Reorder the axes so that i, j and k point as near to left, posterior and superior as can be."""
    directions = volume.ijk_to_lps[:3, :3] / volume.spacing_mm
    order = linear_sum_assignment(np.abs(directions), maximize=True)[1]
    signs = np.where(directions[range(3), order] < 0, -1, 1)
    voxels = volume.voxels.transpose(2 - order[::-1])[:: signs[2], :: signs[1], :: signs[0]]
    new_to_old = np.eye(3)[:, order] * signs
    start = np.eye(3)[:, order] @ np.where(signs < 0, volume.size_ijk[order] - 1, 0)
    return Volume(voxels, volume.ijk_to_lps @ affine(new_to_old, start))


def _check_size(volume: Volume) -> None:
    check_voxel_count(volume.voxels.shape)
    is_finite = np.isfinite(volume.ijk_to_lps).all()
    if not is_finite or abs(np.linalg.det(volume.ijk_to_lps)) <= 0.1 * np.prod(volume.spacing_mm):
        raise DentoCephError("The volume's voxel size or axes are zero, parallel or no numbers.")
    sides_mm = volume.size_ijk * volume.spacing_mm
    is_too_large = (np.sort(sides_mm) > LARGEST_MM).any() or volume.spacing_mm.max() > LARGEST_VOXEL_MM
    if is_too_large or sides_mm.max() < SMALLEST_MM:
        sides = " x ".join(f"{side:.4g}" for side in sides_mm)
        raise DentoCephError(
            f"The volume measures {sides} mm, which no CT or CBCT of a head does, "
            f"so its {'' if is_too_large else 'field of view is too small, or its '}voxel size is not in millimetres."
        )


def prepare(volume: Volume, device: torch.device | None = None) -> Head:
    _check_size(volume)
    scan = with_dark_padding(in_lps_order(volume))
    grey = grey_scale(scan)
    return Head(scan, grey, pooled(scan, COARSE_MM, grey, device))
