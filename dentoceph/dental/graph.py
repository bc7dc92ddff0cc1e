"""Geodesic neighbourhoods of cells, and the curvatures measured over them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from dentoceph.dental.cells import Cells

LINK_SPACINGS = 1.6
"""Cells this many spacings apart touch, unless they face each other across a gap or lie back to back."""
OPPOSED_COSINE = -0.6
SOURCES_AT_ONCE = 400


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The rows of A + I: cell i has `counts[i]` members, itself among them, listed in turn in `members`."""

    counts: np.ndarray
    members: np.ndarray

    def matrix(self) -> csr_matrix:
        starts = np.concatenate([[0], np.cumsum(self.counts, dtype=np.int32)])
        return csr_matrix((np.ones(len(self.members)), self.members, starts), shape=(len(self.counts),) * 2)


@dataclass(frozen=True, eq=False)
class CellGraph:
    cells: Cells
    neighbourhoods: tuple[Neighbourhoods, ...]  # one for each radius
    curvatures: np.ndarray  # (N, 9)

    def moved(self, origin: np.ndarray, matrix: np.ndarray) -> "CellGraph":
        """As `Cells.moved`, for a map that is rigid or nearly so."""
        return CellGraph(self.cells.moved(origin, matrix), self.neighbourhoods, self.curvatures)


def build_graph(cells: Cells, spacing_mm: float, radii_mm: tuple[float, ...]) -> CellGraph:
    scales_mm = (LINK_SPACINGS * spacing_mm, (LINK_SPACINGS * spacing_mm + max(radii_mm)) / 2, max(radii_mm))
    balls = geodesic_balls(cells, spacing_mm, (*radii_mm, *scales_mm))
    measured = np.stack([curvatures(cells, ball) for ball in balls[-3:]], axis=2).reshape(-1, 9)
    return CellGraph(cells, balls[:-3], measured.astype(np.float32))


def geodesic_balls(cells: Cells, spacing_mm: float, radii_mm: tuple[float, ...]) -> tuple[Neighbourhoods, ...]:
    """For each radius, the cells within that distance of each cell along the surface."""
    links, reach = _links(cells, spacing_mm), max(radii_mm)
    x = cells.centres[:, 0]
    found = []
    # No path is shorter than its chord, so a run of cells in order of x needs only the slab around it.
    for start in range(0, len(cells), SOURCES_AT_ONCE):
        sources = np.arange(start, min(start + SOURCES_AT_ONCE, len(cells)))
        slab = np.flatnonzero((x >= x[sources].min() - reach) & (x <= x[sources].max() + reach))
        low, high = slab[0], slab[-1] + 1
        table = dijkstra(links[low:high, low:high], indices=sources - low, limit=reach)
        row, column = np.nonzero(table <= reach)
        found.append((row + start, column + low, table[row, column]))
    rows, columns, distances = (np.concatenate(part) for part in zip(*found, strict=True))
    columns = columns.astype(np.min_scalar_type(len(cells)))
    return tuple(
        Neighbourhoods(np.bincount(rows[distances <= radius]).astype(np.int32), columns[distances <= radius])
        for radius in radii_mm
    )


def _links(cells: Cells, spacing_mm: float) -> csr_matrix:
    a, b = cKDTree(cells.centres).query_pairs(LINK_SPACINGS * spacing_mm, output_type="ndarray").T
    joined = np.einsum("nd,nd->n", cells.normals[a], cells.normals[b]) > OPPOSED_COSINE
    a, b = a[joined], b[joined]
    lengths = np.linalg.norm(cells.centres[a] - cells.centres[b], axis=1).astype(np.float64)
    return csr_matrix((np.tile(lengths, 2), (np.r_[a, b], np.r_[b, a])), shape=(len(cells),) * 2)


def curvatures(cells: Cells, ball: Neighbourhoods) -> np.ndarray:
    """(N, 3) Gaussian, maximum and minimum curvature in 1/mm^2 and 1/mm, positive on a cusp.

    The shape operator is the least-squares slope of normal against position over the ball.
    """
    points, normals = cells.centres.astype(np.float64), cells.normals.astype(np.float64)
    both = np.hstack([points, normals])
    products = (both[:, :, None] * points[:, None, :]).reshape(-1, 18)
    sums = ball.matrix() @ (np.column_stack([np.ones(len(cells)), both, products]) * cells.areas[:, None])
    means = sums[:, 1:] / sums[:, :1]
    covariance = means[:, 6:].reshape(-1, 6, 3) - means[:, :6, None] * means[:, None, :3]
    basis = tangents(normals)
    spread = basis @ covariance[:, :3] @ basis.transpose(0, 2, 1) + 1e-3 * np.eye(2)
    turn = basis @ covariance[:, 3:] @ basis.transpose(0, 2, 1)
    shape = np.linalg.solve(spread, turn.transpose(0, 2, 1))
    mean = (shape[:, 0, 0] + shape[:, 1, 1]) / 2
    half_gap = np.hypot(shape[:, 0, 0] - shape[:, 1, 1], shape[:, 0, 1] + shape[:, 1, 0]) / 2
    return np.column_stack([mean**2 - half_gap**2, mean + half_gap, mean - half_gap])


def tangents(normals: np.ndarray) -> np.ndarray:
    """(N, 2, 3) what x and y become when z is turned the shortest way onto each unit normal (N, 3)."""
    x, y, z = normals.T
    k = 1 / np.maximum(1 + z, 1e-6)
    return np.stack([1 - k * x * x, -k * x * y, -x, -k * x * y, 1 - k * y * y, -y], axis=1).reshape(-1, 2, 3)
