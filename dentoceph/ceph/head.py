"""A scan made ready for the networks: one axis order, one grey scale, and a coarse copy."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from dentoceph.ceph.grey import AIR, MaskScale, grey_scale
from dentoceph.ceph.sampling import Convert, Grid, affine, pooled, reach_of, resample
from dentoceph.ceph.volume import Volume

COARSE_MM = 2.0
ScanKind = Literal["mask", "coarse", "sharp"]


@dataclass(frozen=True, eq=False)
class Head:
    scan: Volume
    grey: Convert
    """From the scan's values to the common grey scale."""
    coarse: Volume
    """On the common grey scale."""

    @property
    def kind(self) -> ScanKind:
        if isinstance(self.grey, MaskScale):
            return "mask"
        return "coarse" if np.median(self.scan.spacing_mm) > COARSE_MM else "sharp"

    def fine_crop(self, grid: Grid, device: torch.device | None = None) -> Tensor:
        """(K, J, I) from the scan's own voxels, which are averaged where they are much finer than the grid."""
        spacing_mm = float(np.linalg.norm(grid.ijk_to_lps[:3, 0]))
        return resample(pooled(reach_of(self.scan, grid, margin=3), spacing_mm, self.grey), grid, AIR, device)

    def coarse_crop(self, grid: Grid, device: torch.device | None = None) -> Tensor:
        return resample(self.coarse, grid, AIR, device)


def in_lps_order(volume: Volume) -> Volume:
    """The same voxels at the same places, with i, j and k as near to left, posterior and superior as can be."""
    directions = volume.ijk_to_lps[:3, :3] / volume.spacing_mm
    order = linear_sum_assignment(np.abs(directions), maximize=True)[1]
    signs = np.where(directions[range(3), order] < 0, -1, 1)
    voxels = volume.voxels.transpose(2 - order[::-1])[:: signs[2], :: signs[1], :: signs[0]]
    new_to_old = np.eye(3)[:, order] * signs
    start = np.eye(3)[:, order] @ np.where(signs < 0, volume.size_ijk[order] - 1, 0)
    return Volume(voxels, volume.ijk_to_lps @ affine(new_to_old, start))


def prepare(volume: Volume) -> Head:
    scan = in_lps_order(volume)
    grey = grey_scale(scan)
    return Head(scan, grey, pooled(scan, COARSE_MM, grey))
