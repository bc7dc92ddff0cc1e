"""A head's bone on a grid that is level with its face, so that any two scans can be compared voxel by voxel."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from dentoceph.errors import DentoCephError
from dentoceph.geometry.grey import MaskScale, grey_scale, sampled
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.table import HEAD
from dentoceph.registration.visit import Visit

FACE_MM = np.array([[-84, -76, -92], [84, 76, 100]])
"""The corners of the grid in the typical head. Its voxels measure 1 mm."""
BLUR_MM = 0.9
_RIM_MM = 5
_PADDING_MM = 12
"""Even black that is wider than this lies outside the head, where a scanner's field may end."""


@dataclass(frozen=True, eq=False)
class Bone:
    """Soft tissue and air are 0, and compact bone, enamel and metal 1. Arrays are indexed left, back, up."""

    density: np.ndarray
    is_seen: np.ndarray
    """Marks the voxels that lie well inside the scanner's field."""
    to_lps: np.ndarray
    """(4, 4), rigid, from an index."""

    @classmethod
    def of(cls, visit: Visit, voxel_mm: float) -> "Bone":
        """Resample a head, and blur it to the sharpness of a scan with voxels of `voxel_mm`."""
        assert isinstance(visit.scan, Volume)
        if (frame := visit.typical_to_lps(HEAD)) is None:
            raise DentoCephError(f"{visit.name} has too few landmarks to be superimposed.")
        to_lps, size = frame @ affine(np.eye(3), FACE_MM[0]), FACE_MM[1] - FACE_MM[0]
        grey, volume = grey_scale(visit.scan), visit.scan
        if isinstance(grey, MaskScale):
            values = resampled(
                Volume((volume.voxels > grey.background) * np.uint8(255), volume.ijk_to_lps), to_lps, size, 1.0
            )
            is_outside, density = np.isnan(values), values / 255
        else:
            values = resampled(volume, to_lps, size, 1.0)
            darkest = max(np.nanmin(sampled(volume)) + 1e-3 * (grey.bone - grey.soft), 2 * grey.air - grey.soft)
            is_black = ndimage.minimum_filter(values[::2, ::2, ::2] <= darkest, _PADDING_MM // 2 + 1)
            is_padding = ndimage.maximum_filter(is_black, _PADDING_MM // 2 + 1).repeat(2, 0).repeat(2, 1).repeat(2, 2)
            is_outside = np.isnan(values) | is_padding
            density = (values - np.float32(grey.soft)) / np.float32(grey.bone - grey.soft)
        own_mm2 = np.square(frame[:3, :3].T @ volume.ijk_to_lps[:3, :3]).sum(axis=1)
        blur_mm = np.sqrt(BLUR_MM**2 + (max(voxel_mm, 1) ** 2 - own_mm2.clip(1)).clip(0) / 4)
        density = ndimage.gaussian_filter(np.nan_to_num(density).clip(0, 1), blur_mm, truncate=3)
        return cls(density, ~ndimage.maximum_filter(is_outside, _RIM_MM, mode="constant", cval=True), to_lps)

    def at(self, points_lps: np.ndarray) -> np.ndarray:
        """Give the density (...) at points (..., 3), or NaN where the scan does not show it."""
        index = np.moveaxis(moved(points_lps, np.linalg.inv(self.to_lps)), -1, 0)
        is_seen = ndimage.map_coordinates(self.is_seen, index, order=0)
        return np.where(is_seen, ndimage.map_coordinates(self.density, index, order=1), np.nan)

    def gradient_at(self, points_lps: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """Give (N, 3) the density's rise a millimetre along the rows of `axes` (3, 3)."""
        return self.at(points_lps[:, None] + axes / 2) - self.at(points_lps[:, None] - axes / 2)


def resampled(volume: Volume, to_lps: np.ndarray, size: np.ndarray, spacing_mm: float) -> np.ndarray:
    """Resample a volume on a grid of `size` (3,), whose millimetres `to_lps` (4, 4) places. Outside it is NaN."""
    corners = volume.to_ijk(moved(np.indices((2, 2, 2)).reshape(3, -1).T * size * spacing_mm, to_lps))
    low = (corners.min(axis=0) - 2).clip(0, volume.size_ijk - 1).astype(int)
    high = (corners.max(axis=0) + 3).clip(low + 1, volume.size_ijk).astype(int)
    crop = volume.voxels[low[2] : high[2], low[1] : high[1], low[0] : high[0]]
    bins = np.floor(1.05 * spacing_mm / volume.spacing_mm).clip(1, high - low).astype(int)
    to_crop = affine(np.eye(3), -low) @ np.linalg.inv(volume.ijk_to_lps) @ to_lps
    transform = sitk.AffineTransform((spacing_mm * to_crop[:3, 2::-1]).ravel().tolist(), to_crop[:3, 3].tolist())
    grid = sitk.Image(size[::-1].tolist(), sitk.sitkUInt8)
    image = _binned(crop, bins)
    return sitk.GetArrayFromImage(sitk.Resample(image, grid, transform, sitk.sitkLinear, np.nan, sitk.sitkFloat32))


def _binned(voxels: np.ndarray, bins: np.ndarray) -> sitk.Image:
    """Average blocks of `bins` (3,) voxels, a slab at a time, since ITK copies what it is given."""
    kind, depth = voxels.dtype if voxels.dtype in (np.uint8, np.int16, np.uint16) else np.float32, 16 * bins[2]
    slabs = (voxels[k : k + depth].astype(kind) for k in range(0, len(voxels) - bins[2] + 1, depth))
    means = [sitk.GetArrayFromImage(sitk.BinShrink(sitk.GetImageFromArray(slab), bins.tolist())) for slab in slabs]
    image = sitk.GetImageFromArray(np.concatenate(means))
    image.SetSpacing(bins.tolist())
    image.SetOrigin(((bins - 1) / 2).tolist())
    return image
