"""Puts any scan on one grey scale: air is -1, soft tissue 0 and compact bone about 1.

CBCT is not in Hounsfield units and 8-bit exports are windowed, so the three levels are read off the histogram.
Every step is unchanged by a linear rescaling of the values.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy  # which loads ndimage only when it is needed

from dentoceph.errors import DentoCephError
from dentoceph.geometry.volume import Volume

if TYPE_CHECKING:  # the report reads the levels inside Slicer, without torch
    from torch import Tensor

AIR, BRIGHTEST = -1.0, 3.0
SAMPLE_SPACING_MM = 2.5
MOST_SAMPLES = 2**24
BESIDE_BONE_SAMPLES = 7
BONE_PERCENTILE = 85
MOST_EVEN_AIR = 4
"""Where one value fills most of the volume, this many of its voxels count for each other one."""
FAINTEST_TISSUE = 0.06
"""As a share of the scan's range. Fainter than this, as in a dry skull or a bone window, all background is tissue."""
NO_BONE = "The volume shows no bone: it must be a CT or CBCT of the head."


@dataclass(frozen=True)
class GreyScale:
    air: float
    soft: float
    bone: float

    def __call__(self, values: Tensor) -> Tensor:
        """Every voxel of a scan passes through here, so it works in place."""
        up, down = self.bone - self.soft, self.soft - self.air
        above = values.nan_to_num(self.air, self.air, self.air).sub_(self.soft).clamp_(AIR * down, BRIGHTEST * up)
        return above.clamp(max=0).mul_(1 / down - 1 / up).add_(above, alpha=1 / up)


@dataclass(frozen=True)
class MaskScale:
    """For a segmentation: everything but the background is bone, in soft tissue."""

    background: float

    def __call__(self, values: Tensor) -> Tensor:
        return (values.nan_to_num(*[self.background] * 3) > self.background).float()


def sampled(volume: Volume) -> np.ndarray:
    """Enough of the voxels for a histogram. Shares their memory."""
    steps = np.maximum(np.round(SAMPLE_SPACING_MM / volume.spacing_mm), 1).astype(int)
    i, j, k = steps * int(np.ceil((np.prod(volume.size_ijk / steps) / MOST_SAMPLES) ** (1 / 3)))
    return volume.voxels[::k, ::j, ::i]


def grey_scale(volume: Volume) -> GreyScale | MaskScale:
    voxels = sampled(volume).astype(np.float64)
    finite = np.isfinite(voxels)
    if not finite.any() or voxels[finite].min() == voxels[finite].max():
        raise DentoCephError("The volume is blank: all its voxels have one value.")
    voxels[~finite] = voxels[finite].min()
    if is_segmentation(voxels):
        return MaskScale(voxels.min())
    values = without_dark_padding(voxels[finite])
    low, high = usual_range(values)
    if low == high:
        raise DentoCephError(NO_BONE)
    soft = _soft_tissue(voxels, values, low, high)
    if soft - low > FAINTEST_TISSUE * (high - low):
        air = float(np.median(values[values < (low + soft) / 2]))
    else:
        air = soft - (high - low)
    dense = values[values > soft + min(0.25 * (soft - air), 0.5 * (high - soft))]
    if not dense.size:
        raise DentoCephError(NO_BONE)
    return GreyScale(air, soft, float(np.percentile(dense, BONE_PERCENTILE)))


def is_segmentation(voxels: np.ndarray) -> bool:
    """Tell a label map from a scan, whose noise makes its brighter voxels differ from their neighbours."""
    both = (voxels[..., 1:] > voxels.min()) & (voxels[..., :-1] > voxels.min())
    return len(np.unique(voxels)) < 128 and (voxels[..., 1:] == voxels[..., :-1])[both].sum() >= 0.7 * both.sum()


def without_dark_padding(voxels: np.ndarray) -> np.ndarray:
    """Scanners fill the corners with one value, such as -3024. It is padding if a gap parts it from all others."""
    rest = voxels[voxels > voxels.min()]
    next_lowest, high = np.percentile(rest, [0.2, 99])
    return rest if next_lowest - voxels.min() > 0.2 * (high - next_lowest) else voxels.ravel()


def usual_range(values: np.ndarray) -> list[float]:
    """Give the range without the extremes, which must not include the bone however much air surrounds a head."""
    middle = np.median(values)
    rest = values[values != middle]
    even = np.full(min(len(values) - len(rest), MOST_EVEN_AIR * len(rest) + 1), middle)
    return np.percentile(np.r_[even, rest], [0.2, 99.8]).tolist()


def _soft_tissue(voxels: np.ndarray, values: np.ndarray, low: float, high: float) -> float:
    """Most of what lies around dense bone is soft tissue. That median is then narrowed onto its peak."""
    near = scipy.ndimage.maximum_filter(voxels > low + 0.7 * (high - low), BESIDE_BONE_SAMPLES)
    soft = float(np.median(voxels[near & (voxels >= low) & (voxels <= low + 0.7 * (high - low))]))
    for _ in range(5):
        soft = float(np.median(values[np.abs(values - soft) <= 0.3 * (soft - low) + 0.01 * (high - low)]))
    return soft
