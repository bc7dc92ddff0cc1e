"""Geodesic neighbourhoods of cells, and the curvatures measured over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from dentoceph.dental.curvature import curvatures
from dentoceph.dental.geodesics import geodesic_balls
from dentoceph.dental.indexing import columns, pick
from dentoceph.dental.surface import CPU
from dentoceph.geometry.cells import Cells

LINK_SPACINGS = 1.6
"""Cells this many spacings apart touch."""


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The rows of A + I: cell i has `counts[i]` members, itself among them, listed in turn in `members`."""

    counts: np.ndarray
    members: np.ndarray


@dataclass(frozen=True, eq=False)
class CellGraph:
    cells: Cells
    neighbourhoods: tuple[Neighbourhoods, ...]  # one for each radius
    curvatures: np.ndarray  # (N, 9)

    def moved(self, origin: np.ndarray, matrix: np.ndarray) -> "CellGraph":
        """Move the graph as `Cells.moved` does, by a map that is rigid or nearly so."""
        return CellGraph(self.cells.moved(origin, matrix), self.neighbourhoods, self.curvatures)


def build_graph(cells: Cells, spacing_mm: float, radii_mm: tuple[float, ...], device: torch.device = CPU) -> CellGraph:
    """Find the cells' neighbourhoods at each radius, and their curvatures."""
    return build_graphs([cells], spacing_mm, radii_mm, device)[0]


def build_graphs(
    parts: Sequence[Cells], spacing_mm: float, radii_mm: tuple[float, ...], device: torch.device
) -> list[CellGraph]:
    """Build a graph for each part. They are laid in a row and worked on as one, which spares many small calls."""
    link_mm = LINK_SPACINGS * spacing_mm
    scales_mm = (link_mm, (link_mm + max(radii_mm)) / 2, max(radii_mm))
    cells, edges = Cells.joined(parts), np.cumsum([0, *map(len, parts)])
    centres, normals, areas = (columns(x, device) for x in (cells.centres, cells.normals, cells.areas))
    owners = torch.repeat_interleave(torch.as_tensor(np.diff(edges), dtype=torch.int64, device=device))
    firsts = pick(owners.new_tensor(edges), owners)
    centres = centres - pick(centres, firsts)
    row = centres.clone()
    row[0] += owners * (2 * centres[0].abs().max() + 2 * max(scales_mm))
    balls = geodesic_balls(row, normals, link_mm, (*radii_mm, *scales_mm))
    measured = np.split(curvatures(centres, normals, areas, balls[-3:]).float().contiguous().cpu().numpy(), edges[1:-1])
    by_radius = {x: _split(*ball, firsts, edges) for x, ball in dict(zip(radii_mm, balls, strict=False)).items()}
    return [CellGraph(part, tuple(by_radius[x][i] for x in radii_mm), measured[i]) for i, part in enumerate(parts)]


def _split(counts: Tensor, members: Tensor, firsts: Tensor, edges: np.ndarray) -> list[Neighbourhoods]:
    """Part the row's neighbourhoods at the `edges` between its parts. `firsts` gives each cell its part's first."""
    own = torch.arange(len(firsts), device=firsts.device) - firsts
    listed = pick(own.short() if np.diff(edges).max() <= 2**15 else own.int(), members).cpu().numpy()
    sizes = counts.int().cpu().numpy()
    starts = np.r_[0, sizes.cumsum()]
    return [Neighbourhoods(sizes[first:last], listed[starts[first] : starts[last]]) for first, last in pairwise(edges)]
