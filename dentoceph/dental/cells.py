"""Cells: patches of surface of a fixed size in millimetres, whatever the size of the triangles."""

from dataclasses import dataclass

import numpy as np

from dentoceph.dental.mesh import Mesh, sum_by, unit

SAMPLES_ACROSS_CELL = 3
SLIVER_SHARE = 0.15
"""A cell with less than this share of a full cell's area is dropped."""
R2_STEPS = np.array([0.7548776662466927, 0.5698402909980532])
"""Multiples of these, modulo one, fill a square evenly at any count."""


@dataclass(frozen=True, eq=False)
class Cells:
    centres: np.ndarray  # (N, 3)
    normals: np.ndarray  # (N, 3)
    areas: np.ndarray  # (N,)
    faces: np.ndarray  # (N,) a mesh face that lies in the cell

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, chosen: np.ndarray) -> "Cells":
        return Cells(self.centres[chosen], self.normals[chosen], self.areas[chosen], self.faces[chosen])

    def moved(self, origin: np.ndarray, matrix: np.ndarray) -> "Cells":
        """With `origin` at zero, then mapped by `matrix` (3, 3), which may mirror and stretch."""
        centres = (self.centres - origin) @ matrix.T
        normals = unit(self.normals @ np.linalg.inv(matrix))
        return Cells(centres.astype(np.float32), normals.astype(np.float32), self.areas, self.faces)

    def highest(self, count: int) -> "Cells":
        return self if len(self) <= count else self[np.sort(np.argsort(-self.centres[:, 2])[:count])]


def sample_surface(mesh: Mesh, step_mm: float, faces: np.ndarray | None = None) -> Cells:
    """Points on `faces` (default: all) about `step_mm` apart or closer, with smoothly varying normals."""
    faces = np.arange(len(mesh.faces)) if faces is None else faces
    wanted = np.maximum(mesh.areas[faces] / step_mm**2, mesh.longest_edges[faces] / (2 * step_mm))
    counts = np.maximum(np.ceil(wanted), 1).astype(np.int64)
    owners = np.repeat(faces, counts)
    rank = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    uv = (1 / 3 + rank[:, None] * R2_STEPS) % 1
    uv = np.where(uv[:, :1] + uv[:, 1:] > 1, 1 - uv, uv)
    weights = np.column_stack([1 - uv[:, 0] - uv[:, 1], uv])
    corners = mesh.faces[owners]
    points = np.einsum("nk,nkd->nd", weights, mesh.vertices.take(corners, axis=0))
    normals = np.einsum("nk,nkd->nd", weights, mesh.vertex_normals.take(corners, axis=0))
    return Cells(points, unit(normals), np.repeat(mesh.areas[faces] / counts, counts), owners)


def make_cells(mesh: Mesh, spacing_mm: float, faces: np.ndarray | None = None) -> Cells:
    """One cell for the surface within each cube of side `spacing_mm`, in order of x."""
    samples = sample_surface(mesh, spacing_mm / SAMPLES_ACROSS_CELL, faces)
    cubes = np.floor(samples.centres / spacing_mm).astype(np.int64) + 2**19
    keys, groups = np.unique((cubes[:, 0] << 40) + (cubes[:, 1] << 20) + cubes[:, 2], return_inverse=True)
    areas = np.bincount(groups, samples.areas, len(keys))
    sums = sum_by(groups, np.hstack([samples.centres, samples.normals]) * samples.areas[:, None], len(keys))
    centres = sums[:, :3] / np.maximum(areas, 1e-12)[:, None]
    offsets = samples.centres - centres[groups]
    distances = np.einsum("nd,nd->n", offsets, offsets)
    least = np.full(len(keys), np.inf)
    np.minimum.at(least, groups, distances)
    central = distances == least[groups]
    owners = np.zeros(len(keys), np.int32)
    owners[groups[central]] = samples.faces[central]
    cells = Cells(centres.astype(np.float32), unit(sums[:, 3:]).astype(np.float32), areas.astype(np.float32), owners)
    return cells[areas > SLIVER_SHARE * spacing_mm**2]
