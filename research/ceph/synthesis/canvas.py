"""Fields on an upright grid, for building a head."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.interpolate import RBFInterpolator
from torch import Tensor

from dentoceph.ceph.sampling import Grid, blurred
from dentoceph.geometry.transforms import affine
from dentoceph.training.optimiser import has_fast_bfloat16

Window = tuple[slice, slice, slice]
QUICK = torch.bfloat16 if has_fast_bfloat16(torch.device("cpu")) else torch.float32
"""Precise enough for grey values, and not for places."""


def ramp(values: Tensor, start: float, end: float) -> Tensor:
    """From 0 at `start` to 1 at `end`."""
    return (values - start).mul_(1 / (end - start)).clamp_(0, 1)


def union(first: Tensor, second: Tensor, fillet_mm: float | Tensor) -> Tensor:
    """Join two shapes, given by their distances, and round the crease between them."""
    return torch.minimum(first, second) - (fillet_mm - (first - second).abs()).clamp(min=0).square() / (4 * fillet_mm)


def intersection(first: Tensor, second: Tensor, fillet_mm: float) -> Tensor:
    return -union(-first, -second, fillet_mm)


def _interpolated(values: Tensor, places: list[Tensor], kind: torch.dtype = QUICK) -> Tensor:
    """Trilinear values of (..., K, J, I) at every combination of the places along i, j and k."""
    i, j, k = (
        (1 - (at.clamp(0, count - 1)[:, None] - torch.arange(count)).abs()).clamp(min=0).to(kind)
        for at, count in zip(places, values.shape[:-4:-1], strict=True)
    )
    planes = j @ (values.to(kind) @ i.T)
    return (k @ planes.flatten(-2)).unflatten(-1, planes.shape[-2:]).float()


@dataclass(frozen=True, eq=False)
class Canvas:
    low: np.ndarray
    spacing_mm: float
    size_ijk: tuple[int, ...]

    @staticmethod
    def between(low: np.ndarray, high: np.ndarray, spacing_mm: float) -> "Canvas":
        return Canvas(np.asarray(low, float), spacing_mm, Grid.between(low, high, spacing_mm).size_ijk)

    @property
    def grid(self) -> Grid:
        return Grid(self.size_ijk, affine(np.eye(3) * self.spacing_mm, self.low))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.size_ijk[::-1]

    def coordinates(self) -> tuple[Tensor, Tensor, Tensor]:
        """x, y and z, which broadcast to the canvas's shape."""
        x, y, z = (
            torch.arange(n) * self.spacing_mm + float(low) for n, low in zip(self.size_ijk, self.low, strict=True)
        )
        return x[None, None], y[None, :, None], z[:, None, None]

    def part(self, points: np.ndarray, margin_mm: float | np.ndarray) -> tuple["Canvas", Window]:
        """The box around the points (N, 3), and where it lies in this canvas."""
        size = np.array(self.size_ijk)
        first = np.clip((points.min(axis=0) - margin_mm - self.low) // self.spacing_mm, 0, size - 2).astype(int)
        last = np.clip((points.max(axis=0) + margin_mm - self.low) // self.spacing_mm + 2, first + 2, size).astype(int)
        i, j, k = (slice(*ends) for ends in zip(first, last, strict=True))
        return Canvas(self.low + first * self.spacing_mm, self.spacing_mm, tuple((last - first).tolist())), (k, j, i)

    def blur(self, values: Tensor, sigma_mm: float) -> Tensor:
        return blurred(values.to(QUICK), sigma_mm / self.spacing_mm).float()

    def stretched(self, values: Tensor, kind: torch.dtype = QUICK) -> Tensor:
        """A coarser field (..., k, j, i) with the same corners, on this canvas."""
        counts = zip(values.shape[:-4:-1], self.size_ijk, strict=True)
        return _interpolated(values, [torch.linspace(0, old - 1, new) for old, new in counts], kind)

    def taken_from(self, other: "Canvas", values: Tensor) -> Tensor:
        lines = zip(self.coordinates(), other.low.tolist(), strict=True)
        return _interpolated(values, [(line.flatten() - low) / other.spacing_mm for line, low in lines])

    def noise(self, rng: np.random.Generator, grain_mm: float) -> Tensor:
        """Smooth, with a standard deviation of about one."""
        shape = [max(2, round(count * self.spacing_mm / grain_mm)) for count in self.shape]
        return self.stretched(torch.from_numpy(rng.standard_normal(shape, np.float32)) * 1.8)

    def ball(self, centre: np.ndarray, radii_mm: float | Sequence[float] | np.ndarray) -> Tensor:
        """One at the centre, zero on the ellipsoid's surface, and negative outside."""
        terms = zip(self.coordinates(), centre.tolist(), np.broadcast_to(radii_mm, 3).tolist(), strict=True)
        x, y, z = (((axis - middle) / radius).square() for axis, middle, radius in terms)
        return (1 - z - y) - x

    def ellipsoid(self, centre: np.ndarray, radii_mm: Sequence[float] | np.ndarray, axes: np.ndarray) -> Tensor:
        """Return about the distance from an ellipsoid whose axes are the columns, negative inside."""
        radii = torch.tensor(radii_mm).float()
        scaled = (self.grid.points() - torch.tensor(centre).float()) @ torch.tensor(axes).float() / radii + 1e-4
        level = scaled.norm(dim=-1)
        return level * (level - 1) / (scaled / radii).norm(dim=-1)

    def cone(self, start: np.ndarray, end: np.ndarray, start_mm: float, end_mm: float) -> Tensor:
        """Return about the distance from a cone with round ends of these radii, negative inside."""
        x, y, z = (axis - at for axis, at in zip(self.coordinates(), start.tolist(), strict=True))
        a, b, c = (end - start).tolist()
        way = ((x * a + y * b + z * c) / (a * a + b * b + c * c)).clamp_(0, 1)
        return torch.hypot(torch.hypot(x - way * a, y - way * b), z - way * c) - start_mm - way * (end_mm - start_mm)

    def warped(self, here: np.ndarray, there: np.ndarray) -> Tensor:
        """(K, J, I, 3) where each voxel goes under the thin-plate spline that takes `here` (N, 3) to `there`."""
        ends = zip(self.low, self.size_ijk, strict=True)
        lines = [
            np.linspace(low, low + (n - 1) * self.spacing_mm, max(2, int(n * self.spacing_mm / 6))) for low, n in ends
        ]
        knots = np.stack(np.meshgrid(*lines[::-1], indexing="ij")[::-1], axis=-1)
        targets = RBFInterpolator(here, there, smoothing=20)(knots.reshape(-1, 3)).reshape(knots.shape)
        return self.stretched(torch.from_numpy(targets).float().permute(3, 0, 1, 2), torch.float32).permute(1, 2, 3, 0)
