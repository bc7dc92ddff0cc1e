"""Reading a volume at any points. Only the part that is asked for is ever turned into floats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from dentoceph.ceph.volume import Volume

Convert = Callable[[Tensor], Tensor]


def affine(linear: np.ndarray, offset: np.ndarray | float = 0.0) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, offset
    return matrix


def turn(degrees: Sequence[float] | np.ndarray) -> np.ndarray:
    """(3, 3) from a rotation vector."""
    return Rotation.from_rotvec(degrees, degrees=True).as_matrix()


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@dataclass(frozen=True, eq=False)
class Grid:
    size_ijk: tuple[int, ...]
    ijk_to_lps: np.ndarray

    @staticmethod
    def around(centre: np.ndarray, size: int | Sequence[int], spacing_mm: float, axes: np.ndarray) -> "Grid":
        """The columns of `axes` (3, 3) are the directions of i, j and k."""
        size_ijk = np.broadcast_to(size, 3)
        linear = axes * spacing_mm
        return Grid(tuple(size_ijk.tolist()), affine(linear, centre - linear @ (size_ijk - 1) / 2))

    @staticmethod
    def between(low: np.ndarray, high: np.ndarray, spacing_mm: float) -> "Grid":
        size = np.ceil((np.asarray(high) - low) / spacing_mm).astype(int) + 1
        return Grid(tuple(size.tolist()), affine(np.eye(3) * spacing_mm, low))

    def moved(self, matrix: np.ndarray) -> "Grid":
        return Grid(self.size_ijk, matrix @ self.ijk_to_lps)

    def points(self, device: torch.device | None = None) -> Tensor:
        """(K, J, I, 3)"""
        matrix = torch.tensor(self.ijk_to_lps[:3].T, dtype=torch.float32, device=device)
        i, j, k = (torch.arange(n, device=device)[:, None] * matrix[axis] for axis, n in enumerate(self.size_ijk))
        return (k[:, None, None] + matrix[3] + j[None, :, None]) + i[None, None]

    def corners(self) -> np.ndarray:
        return moved(np.indices((2, 2, 2)).reshape(3, 8).T * (np.array(self.size_ijk) - 1), self.ijk_to_lps)

    def holding(self, values: Tensor) -> Volume:
        return Volume(values.cpu().numpy(), self.ijk_to_lps)


def grid_of(volume: Volume) -> Grid:
    return Grid(tuple(volume.size_ijk.tolist()), volume.ijk_to_lps)


def part_of(volume: Volume, low_ijk: np.ndarray, high_ijk: np.ndarray) -> Volume:
    """The voxels from `low_ijk` up to, but without, `high_ijk`, as far as they exist. Shares the volume's memory."""
    low = np.clip(low_ijk, 0, volume.size_ijk - 1).astype(int)
    high = np.clip(high_ijk, low + 1, volume.size_ijk).astype(int)
    voxels = volume.voxels[low[2] : high[2], low[1] : high[1], low[0] : high[0]]
    return Volume(voxels, volume.ijk_to_lps @ affine(np.eye(3), low))


def as_tensor(voxels: np.ndarray, device: torch.device | None = None) -> Tensor:
    return torch.from_numpy(voxels.astype(np.float32, order="C")).to(device)


def pooled(volume: Volume, spacing_mm: float, convert: Convert = lambda values: values) -> Volume:
    """Means over blocks of voxels that are about `spacing_mm` wide."""
    factors = np.clip(np.round(spacing_mm / volume.spacing_mm - 0.01), 1, volume.size_ijk).astype(int)
    kernel, step = factors[::-1].tolist(), factors[2] * 4
    slabs = (volume.voxels[k : k + step] for k in range(0, len(volume.voxels) // kernel[0] * kernel[0], step))
    means = [functional.avg_pool3d(convert(as_tensor(slab))[None], kernel)[0] for slab in slabs]
    return Volume(torch.cat(means).numpy(), volume.ijk_to_lps @ affine(np.diag(factors), (factors - 1) / 2))


def _unit_cube(volume: Volume) -> np.ndarray:
    """From LPS to grid_sample's coordinates, in which the volume's box runs from -1 to 1."""
    return affine(np.diag(2 / volume.size_ijk), 1 / volume.size_ijk - 1) @ np.linalg.inv(volume.ijk_to_lps)


def _interpolate(values: Tensor, at: Tensor, outside: float) -> Tensor:
    flat = at.reshape(1, 1, 1, -1, 3)
    above = values - outside if outside else values  # registration reads one volume thousands of times
    inside = functional.grid_sample(above[None, None], flat, align_corners=False)
    return inside.reshape(at.shape[:-1]) + outside


def resample(volume: Volume, grid: Grid, outside: float = 0.0, device: torch.device | None = None) -> Tensor:
    """(K, J, I) trilinear values on the grid."""
    volume = reach_of(volume, grid)
    return _interpolate(as_tensor(volume.voxels, device), grid.moved(_unit_cube(volume)).points(device), outside)


def reach_of(volume: Volume, grid: Grid, margin: int = 0) -> Volume:
    """The part of the volume that the grid touches."""
    ijk = volume.to_ijk(grid.corners())
    return part_of(volume, np.floor(ijk.min(axis=0)) - margin, np.floor(ijk.max(axis=0)) + 2 + margin)


def sample(volume: Volume, points_lps: Tensor, outside: float = 0.0) -> Tensor:
    """(...) trilinear values at the points (..., 3), with gradients for the points."""
    matrix = torch.tensor(_unit_cube(volume), dtype=torch.float32)
    values = torch.from_numpy(np.ascontiguousarray(volume.voxels, np.float32))
    at = points_lps.float().reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    return _interpolate(values, at, outside).reshape(points_lps.shape[:-1])


def blurred(values: Tensor, sigmas: float | Sequence[float]) -> Tensor:
    """A Gaussian blur of (..., K, J, I), with `sigmas` in voxels along k, j and i, as three matrix products."""
    for axis, sigma in zip((-3, -2, -1), np.broadcast_to(sigmas, 3), strict=True):
        if sigma > 0.2:
            index = torch.arange(values.shape[axis], dtype=torch.float32, device=values.device)
            steps = (index[:, None] - index) / float(sigma)
            weights = torch.exp(-0.5 * steps.square().clamp(max=16)) * (steps.abs() < 4)
            weights /= weights.sum(dim=1, keepdim=True)
            if axis == -3:
                values = (weights @ values.flatten(-2)).reshape(values.shape)
            else:
                values = weights @ values if axis == -2 else values @ weights.T
    return values


def smoothed(volume: Volume, sigma_mm: float) -> Volume:
    return grid_of(volume).holding(blurred(as_tensor(volume.voxels), (sigma_mm / volume.spacing_mm[::-1]).tolist()))
