"""Reading a volume at any points. Only the part that is asked for is ever turned into floats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.volume import Volume
from dentoceph.models.devices import is_processor

Convert = Callable[[Tensor], Tensor]
SLAB_VOXELS = 2**20


def as_it_is(values: Tensor) -> Tensor:
    return values


def turn(degrees: Sequence[float] | np.ndarray) -> np.ndarray:
    """Make a matrix (3, 3) from a rotation vector."""
    return Rotation.from_rotvec(degrees, degrees=True).as_matrix()


@dataclass(frozen=True, eq=False)
class Grid:
    size_ijk: tuple[int, ...]
    ijk_to_lps: np.ndarray

    @staticmethod
    def around(centre: np.ndarray, size: int | Sequence[int], spacing_mm: float, axes: np.ndarray) -> "Grid":
        """Centre a grid on a point. The columns of `axes` (3, 3) are the directions of i, j and k."""
        size_ijk = np.broadcast_to(size, 3)
        linear = axes * spacing_mm
        return Grid(tuple(size_ijk.tolist()), affine(linear, centre - linear @ (size_ijk - 1) / 2))

    @staticmethod
    def between(low: np.ndarray, high: np.ndarray, spacing_mm: float) -> "Grid":
        size = np.ceil((np.asarray(high) - low) / spacing_mm).astype(int) + 1
        return Grid(tuple(size.tolist()), affine(np.eye(3) * spacing_mm, low))

    @property
    def spacing_mm(self) -> float:
        """The step along i."""
        return float(np.linalg.norm(self.ijk_to_lps[:3, 0]))

    def moved(self, matrix: np.ndarray) -> "Grid":
        return Grid(self.size_ijk, matrix @ self.ijk_to_lps)

    def points(self, device: torch.device | None = None) -> Tensor:
        """Give the position (K, J, I, 3) of each node."""
        return _points(self.ijk_to_lps[None], self.size_ijk, device)[0]

    def corners(self) -> np.ndarray:
        return moved(np.indices((2, 2, 2)).reshape(3, 8).T * (np.array(self.size_ijk) - 1), self.ijk_to_lps)

    def holding(self, values: Tensor) -> Volume:
        return Volume(values.cpu().numpy(), self.ijk_to_lps)


def _points(matrices: np.ndarray, size_ijk: tuple[int, ...], device: torch.device | None) -> Tensor:
    """Give (N, K, J, I, 3) where each of the maps (N, 4, 4) takes the indices."""
    *steps, origin = torch.tensor(matrices[:, None, :3], dtype=torch.float32, device=device).unbind(dim=3)
    i, j, k = (torch.arange(n, device=device)[:, None] * step for n, step in zip(size_ijk, steps, strict=True))
    return (k + origin)[:, :, None, None] + (j[:, :, None] + i[:, None])[:, None]


def grid_of(volume: Volume) -> Grid:
    return Grid(tuple(volume.size_ijk.tolist()), volume.ijk_to_lps)


def part_of(volume: Volume, low_ijk: np.ndarray, high_ijk: np.ndarray) -> Volume:
    """Take the voxels from `low_ijk` up to, but without, `high_ijk`, as far as they exist, without a copy."""
    low = np.clip(low_ijk, 0, volume.size_ijk - 1).astype(int)
    high = np.clip(high_ijk, low + 1, volume.size_ijk).astype(int)
    voxels = volume.voxels[low[2] : high[2], low[1] : high[1], low[0] : high[0]]
    return Volume(voxels, volume.ijk_to_lps @ affine(np.eye(3), low))


def _shared(voxels: np.ndarray) -> Tensor:
    """Hand voxels to torch, whose copies use every core. Only those that it cannot share are copied here."""
    kind = voxels.dtype if voxels.dtype in (np.int16, np.uint8) else np.float32
    return torch.from_numpy(np.require(voxels, kind, ("W", "C") if min(voxels.strides) <= 0 else ("W", "A")))


def as_tensor(voxels: np.ndarray, device: torch.device | None = None) -> Tensor:
    """Copy to float32. The usual types travel to the device as they are, which is fewer bytes."""
    return _shared(voxels).to(device).to(torch.float32, copy=True, memory_format=torch.contiguous_format)


def _block_sides(volume: Volume, spacing_mm: float) -> np.ndarray:
    return np.clip(np.round(spacing_mm / volume.spacing_mm - 0.01), 1, volume.size_ijk).astype(int)


def _block_means(
    volume: Volume, sides: np.ndarray, convert: Convert, device: torch.device | None
) -> tuple[Tensor, np.ndarray]:
    """With their map to LPS. Slabs keep the floats few, and within the processor's cache."""
    i, j, k = sides.tolist()
    step = max(1, SLAB_VOXELS * (1 if is_processor(device) else 16) // (k * volume.voxels[0].size))
    means = torch.empty((volume.size_ijk // sides)[::-1].tolist(), device=device)  # pieces would fragment the heap
    for index, part in enumerate(means.split(step)):
        slab = convert(as_tensor(volume.voxels[index * step * k :][: len(part) * k], device))
        part.copy_(functional.avg_pool2d(slab.unflatten(0, (-1, k)).mean(dim=1), (j, i)) if i * j * k > 1 else slab)
    return means, volume.ijk_to_lps @ affine(np.diag(sides), (sides - 1) / 2)


def pooled(
    volume: Volume, spacing_mm: float, convert: Convert = as_it_is, device: torch.device | None = None
) -> Volume:
    """Average over blocks of voxels that are about `spacing_mm` wide."""
    means, ijk_to_lps = _block_means(volume, _block_sides(volume, spacing_mm), convert, device)
    return Volume(means.cpu().numpy(), ijk_to_lps)


def _boxes(
    volume: Volume, points_lps: np.ndarray, spacing_mm: float, convert: Convert, device: torch.device | None
) -> tuple[Tensor, np.ndarray]:
    """Pool a box around each of N groups of points (N, P, 3), or one around all if that is less work.

    Return their values (N or 1, K, J, I) and maps to LPS. The blocks are those of the whole volume.
    """
    sides = _block_sides(volume, spacing_mm)
    blocks, whole = volume.to_ijk(points_lps) // sides, volume.size_ijk // sides
    lows = np.clip(blocks.min(axis=1) - 1, 0, whole - 1).astype(int)
    highs = np.clip(blocks.max(axis=1) + 2, lows + 1, whole).astype(int)
    size, joint = (highs - lows).max(axis=0), highs.max(axis=0) - lows.min(axis=0)
    lows, size = (lows.min(axis=0)[None], joint) if joint.prod() <= len(lows) * size.prod() else (lows, size)
    parts = [part_of(volume, low * sides, (low + size) * sides) for low in np.minimum(lows, whole - size)]
    piled = parts[0].voxels if len(parts) == 1 else torch.cat([_shared(part.voxels) for part in parts]).numpy()
    values, to_voxels = _block_means(Volume(piled, np.eye(4)), sides, convert, device)
    return values.unflatten(0, (len(parts), -1)), np.array([part.ijk_to_lps for part in parts]) @ to_voxels


def pooled_around(volume: Volume, points_lps: Tensor, spacing_mm: float, convert: Convert = as_it_is) -> Volume:
    """Give the part of `pooled(volume, spacing_mm, convert)` that holds the points (..., 3)."""
    low, high = (ends.numpy() for ends in points_lps.reshape(-1, 3).aminmax(dim=0))
    corners = Grid((2, 2, 2), affine(np.diag(high - low), low)).corners()
    values, ijk_to_lps = _boxes(volume, corners[None], spacing_mm, convert, None)
    return Volume(values[0].numpy(), ijk_to_lps[0])


def crops(
    volume: Volume,
    grids: Sequence[Grid],
    outside: float,
    device: torch.device | None = None,
    spacing_mm: float = 0.0,
    convert: Convert = as_it_is,
) -> Tensor:
    """Interpolate (N, K, J, I) trilinear values of `pooled(volume, spacing_mm, convert)` on grids of one size."""
    size_ijk, matrices = grids[0].size_ijk, np.array([grid.ijk_to_lps for grid in grids])
    corners = np.c_[Grid(size_ijk, np.eye(4)).corners(), np.ones(8)] @ matrices[:, :3].swapaxes(1, 2)
    values, ijk_to_lps = _boxes(volume, corners, spacing_mm, convert, device)
    at = _points(_unit_cube(Grid(values.shape[:0:-1], ijk_to_lps)) @ matrices, size_ijk, device)
    # As a batch, because grid_sample gives each of its threads whole items.
    above = values.sub_(outside)[:, None].expand(len(grids), -1, -1, -1, -1)
    return functional.grid_sample(above, at, align_corners=False)[:, 0].add_(outside)


def _unit_cube(grid: Grid) -> np.ndarray:
    """From LPS to grid_sample's coordinates, in which the grid's box runs from -1 to 1."""
    size_ijk = np.array(grid.size_ijk)
    return affine(np.diag(2 / size_ijk), 1 / size_ijk - 1) @ np.linalg.inv(grid.ijk_to_lps)


def resample(volume: Volume, grid: Grid, outside: float = 0.0, device: torch.device | None = None) -> Tensor:
    """Interpolate (K, J, I) trilinear values on the grid."""
    return crops(volume, [grid], outside, device)[0]


def sample(volume: Volume, points_lps: Tensor, outside: float = 0.0) -> Tensor:
    """Interpolate trilinear values (...) at the points (..., 3), with gradients for the points."""
    matrix = torch.tensor(_unit_cube(grid_of(volume)), dtype=torch.float32)
    values = torch.from_numpy(np.ascontiguousarray(volume.voxels, np.float32))
    at = points_lps.float().reshape(1, 1, 1, -1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    above = values - outside if outside else values  # registration reads one volume thousands of times
    return functional.grid_sample(above[None, None], at, align_corners=False).reshape(points_lps.shape[:-1]) + outside


def blurred(values: Tensor, sigmas: float | Sequence[float] | Tensor) -> Tensor:
    """Blur (..., K, J, I) by a Gaussian, as three matrix products.

    `sigmas` are in voxels along k, j and i. A tensor (..., 3) gives each volume its own.
    """
    alike = [sigmas] * 3 if isinstance(sigmas, float | int) else sigmas
    each: Sequence[Tensor | float] = alike.unbind(dim=-1) if isinstance(alike, Tensor) else [*map(float, alike)]
    for axis, sigma in zip((-3, -2, -1), each, strict=True):
        if isinstance(sigma, Tensor) or sigma > 0.2:
            index = torch.arange(values.shape[axis], dtype=torch.float32, device=values.device)
            width = sigma.clamp(min=0.1)[..., None, None, None] if isinstance(sigma, Tensor) else sigma
            steps = (index[:, None] - index) / width
            weights = torch.exp(-0.5 * steps.square().clamp(max=16)) * (steps.abs() < 4)
            weights = (weights / weights.sum(dim=-1, keepdim=True)).to(values.dtype)
            if axis == -3:
                values = (weights @ values.flatten(-2).unsqueeze(-3)).reshape(values.shape)
            else:
                values = weights @ values if axis == -2 else values @ weights.mT
    return values


def smoothed(volume: Volume, sigma_mm: float) -> Volume:
    return grid_of(volume).holding(blurred(as_tensor(volume.voxels), (sigma_mm / volume.spacing_mm[::-1]).tolist()))
