"""Samples a surface evenly, and gathers the samples into cells."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dentoceph.dental.indexing import dot, least_by, pick, runs, sum_by, unit, where_true
from dentoceph.dental.surface import Surface
from dentoceph.geometry.cells import Cells

SAMPLES_ACROSS_CELL = 3
SLIVER_SHARE = 0.15
"""A cell with less than this share of a full cell's area is dropped."""
R2_STEPS = np.array([0.7548776662466927, 0.5698402909980532])
"""Multiples of these, modulo one, fill a square evenly at any count."""


@dataclass(frozen=True, eq=False)
class Samples:
    faces: Tensor  # (N,)
    corners: Tensor  # (3, N) the vertices of each sample's face
    weights: Tensor  # (3, N) barycentric
    areas: Tensor  # (N,)

    def blend(self, values: Tensor) -> Tensor:
        """Interpolate the vertices' values (C, V) to (C, N)."""
        blended = pick(values, self.corners[0]).mul_(self.weights[0])
        for corner, weight in zip(self.corners[1:], self.weights[1:], strict=True):
            blended.addcmul_(pick(values, corner), weight)
        return blended


def sample(surface: Surface, step_mm: float, faces: Tensor | None = None) -> Samples:
    """Sample the listed faces (default: all) about `step_mm` apart or closer."""
    areas, edges = (x if faces is None else pick(x, faces) for x in (surface.areas, surface.longest_edges))
    counts = torch.maximum(areas / step_mm**2, edges / (2 * step_mm)).ceil_().clamp_(min=1).long()
    owners, ranks = runs(torch.zeros_like(counts), counts)
    u, v = (1 / 3 + R2_STEPS[:, None] * np.arange(int(counts.max()) if len(counts) else 0)) % 1
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    faces = owners if faces is None else pick(faces, owners)
    weights = pick(areas.new_tensor(np.stack([1 - u - v, u, v])), ranks)
    return Samples(faces, pick(surface.faces, faces), weights, pick(areas / counts, owners))


def sample_surface(surface: Surface, step_mm: float, faces: Tensor | None = None) -> Cells:
    """Give the samples themselves as cells, with smoothly varying normals."""
    samples = sample(surface, step_mm, faces)
    centres, normals = samples.blend(surface.vertices), unit(samples.blend(surface.vertex_normals))
    return _fetched(centres, normals, samples.areas, samples.faces)


def make_cells(surface: Surface, spacing_mm: float, faces: Tensor | None = None) -> Cells:
    """Make one cell for the listed faces' surface within each cube of side `spacing_mm`, in order of x."""
    samples = sample(surface, spacing_mm / SAMPLES_ACROSS_CELL, faces)
    points = samples.blend(surface.vertices)
    groups, count = cubes(points, spacing_mm)
    areas = sum_by(groups, samples.areas[None], count)[0]
    centres = (sum_by(groups, points * samples.areas, count) / areas.clamp(min=1e-12)).float()
    normals = unit(sum_by(groups, unit(samples.blend(surface.vertex_normals)).mul_(samples.areas), count))
    offsets = points.sub_(pick(centres.double(), groups))
    owners = pick(samples.faces, least_by(groups, dot(offsets, offsets), count))
    kept = where_true(areas > SLIVER_SHARE * spacing_mm**2)
    return _fetched(*(pick(x, kept) for x in (centres, normals.float(), areas.float(), owners.int())))


def _fetched(*fields: Tensor) -> Cells:
    return Cells(*(np.ascontiguousarray(values.cpu().numpy().T) for values in fields))


def cubes(points: Tensor, side_mm: float) -> tuple[Tensor, int]:
    """Number (N,) the cubes that hold the points (C, N), in order of their coordinates, and count them."""
    places = (points / side_mm).floor_()
    keys = places[0]
    if len(keys):
        places -= places.amin(dim=1, keepdim=True)
        for axis, most in zip(places[1:], places[1:].amax(dim=1).tolist(), strict=True):
            keys.mul_(most + 1).add_(axis)
    occupied, groups = torch.unique(keys.long(), return_inverse=True)
    return groups, len(occupied)
