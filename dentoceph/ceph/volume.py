"""A scan's voxels and where they lie."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Volume:
    voxels: np.ndarray
    """(K, J, I), of any number type and grey scale."""
    ijk_to_lps: np.ndarray
    """(4, 4) from a voxel's index to its centre in millimetres. Any affine map: oblique, mirrored or sheared."""

    @property
    def size_ijk(self) -> np.ndarray:
        return np.array(self.voxels.shape[::-1])

    @property
    def spacing_mm(self) -> np.ndarray:
        """(3,) along i, j and k."""
        return np.linalg.norm(self.ijk_to_lps[:3, :3], axis=0)

    def to_lps(self, ijk: np.ndarray) -> np.ndarray:
        return ijk @ self.ijk_to_lps[:3, :3].T + self.ijk_to_lps[:3, 3]

    def to_ijk(self, points_lps: np.ndarray) -> np.ndarray:
        return (points_lps - self.ijk_to_lps[:3, 3]) @ np.linalg.inv(self.ijk_to_lps[:3, :3]).T

    def depth_mm(self, points_lps: np.ndarray) -> np.ndarray:
        """(...) how far inside the box of voxels each point (..., 3) lies; negative outside."""
        ijk = self.to_ijk(points_lps)
        return (np.minimum(ijk + 0.5, self.size_ijk - 0.5 - ijk) * self.spacing_mm).min(axis=-1)
