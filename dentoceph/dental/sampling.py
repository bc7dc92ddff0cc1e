"""Samples a surface evenly, and gathers the samples into cells."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dentoceph.dental.indexing import dot, least_by, pick, runs, sort_keys, sum_by, unit, where_true
from dentoceph.dental.surface import Surface
from dentoceph.geometry.cells import Cells

SAMPLES_ACROSS_CELL = 3
SLIVER_SHARE = 0.15
"""A cell with less than this share of a full cell's area is dropped."""
FACES_AT_ONCE = 250_000
R2_STEPS = np.array([0.7548776662466927, 0.5698402909980532])
"""Multiples of these, modulo one, fill a square evenly at any count."""
Fields = tuple[Tensor, Tensor, Tensor, Tensor]
"""Those of `Cells`, with the cells along their last axis."""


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


def sample(surface: Surface, step_mm: float, faces: Tensor | None = None) -> Iterator[Samples]:
    """Sample the listed faces (default: all) about `step_mm` apart or closer. A large mesh is done in parts."""
    listed = torch.arange(len(surface.areas), device=surface.device) if faces is None else faces
    return (_sampled(surface, step_mm, part) for part in listed.split(FACES_AT_ONCE))


def _sampled(surface: Surface, step_mm: float, faces: Tensor) -> Samples:
    areas, edges = pick(surface.areas, faces), pick(surface.longest_edges, faces)
    counts = torch.maximum(areas / step_mm**2, edges / (2 * step_mm)).ceil_().clamp_(min=1).long()
    owners, ranks = runs(torch.zeros_like(counts), counts)
    u, v = (1 / 3 + R2_STEPS[:, None] * np.arange(int(counts.max()) if len(counts) else 0)) % 1
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    faces = pick(faces, owners)
    weights = pick(areas.new_tensor(np.stack([1 - u - v, u, v])), ranks)
    return Samples(faces, pick(surface.faces, faces), weights, pick(areas / counts, owners))


def sample_surface(surface: Surface, step_mm: float, faces: Tensor | None = None) -> Cells:
    """Give the samples themselves as cells, with smoothly varying normals."""
    return _fetched(*_joined([_blended(surface, part) for part in sample(surface, step_mm, faces)]))


def make_cells(surface: Surface, spacing_mm: float, faces: Tensor | None = None) -> Cells:
    """Make one cell for the listed faces' surface within each cube of side `spacing_mm`, in order of x."""
    samples = sample(surface, spacing_mm / SAMPLES_ACROSS_CELL, faces)
    parts = [_gathered(spacing_mm, *_blended(surface, part)) for part in samples]
    centres, normals, areas, owners = _gathered(spacing_mm, *_joined(parts)) if parts[1:] else parts[0]
    kept = where_true(areas > SLIVER_SHARE * spacing_mm**2)
    return _fetched(*(pick(x, kept) for x in (centres.float(), unit(normals).float(), areas.float(), owners.int())))


def cell_centres(surface: Surface, spacing_mm: float) -> Tensor:
    """Give only the centres (3, N) of the cells that `make_cells` would make, in half its time."""
    samples = sample(surface, spacing_mm / SAMPLES_ACROSS_CELL)
    parts = [_means(spacing_mm, part.areas, part.blend(surface.vertices))[1:] for part in samples]
    areas, centres = _means(spacing_mm, *_joined(parts))[1:] if parts[1:] else parts[0]
    return pick(centres, where_true(areas > SLIVER_SHARE * spacing_mm**2)).float()


def _blended(surface: Surface, samples: Samples) -> Fields:
    return samples.blend(surface.vertices), unit(samples.blend(surface.vertex_normals)), samples.areas, samples.faces


def _gathered(side_mm: float, points: Tensor, normals: Tensor, areas: Tensor, faces: Tensor) -> Fields:
    """Give each cube's mean point and normal, its area, and the face of its most central point."""
    groups, totals, centres, normals = _means(side_mm, areas, points, normals)
    offsets = pick(centres, groups).sub_(points)
    return centres, normals, totals, pick(faces, least_by(groups, dot(offsets, offsets), len(totals)))


def _means(side_mm: float, areas: Tensor, *values: Tensor) -> list[Tensor]:
    """Give each sample's cube, each cube's area, and its mean of each of the values (3, N), which start with points."""
    groups, count = cubes(values[0], side_mm)
    totals = sum_by(groups, areas[None], count)[0]
    return [groups, totals, *(sum_by(groups, x * areas, count) / totals.clamp(min=1e-12) for x in values)]


def _joined(parts: Sequence[Sequence[Tensor]]) -> list[Tensor]:
    return [torch.cat(field, dim=-1) for field in zip(*parts, strict=True)]


def _fetched(*fields: Tensor) -> Cells:
    return Cells(*(np.ascontiguousarray(values.cpu().numpy().T) for values in fields))


def cubes(points: Tensor, side_mm: float) -> tuple[Tensor, int]:
    """Number (N,) the cubes that hold the points (C, N), in order of their coordinates, and count them."""
    places = (points / side_mm).floor_()
    keys, bound = places[0], 1.0
    if len(keys):
        places -= places.amin(dim=1, keepdim=True)
        sizes = (places.amax(dim=1) + 1).tolist()
        for axis, size in zip(places[1:], sizes[1:], strict=True):
            keys.mul_(size).add_(axis)
        bound = math.prod(sizes)
    occupied, groups = torch.unique(sort_keys(keys, bound), return_inverse=True)
    return groups, len(occupied)
