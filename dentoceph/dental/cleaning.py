"""Mends the mixed or reversed winding that exporters leave in a mesh."""

import numpy as np
import torch
from vtkmodules.vtkFiltersCore import vtkOrientPolyData

from dentoceph.dental.indexing import columns, least_by, pick, sum_by, unit, where_true
from dentoceph.dental.sampling import cubes, sample
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import Mesh

PIXEL_MM = 1.5
LEAST_PIECE_MM2 = 30.0
"""A smaller piece shows too little to tell its outside, and is wound like the rest of the mesh."""
_SAMPLED_MM2 = PIXEL_MM**2 / 12
"""Of smaller faces, one in each such area is drawn."""


def wound_alike(mesh: Mesh) -> Mesh:
    """Make neighbouring faces run along their common edge in opposite directions, as they mostly do already."""
    edges = np.sort((mesh.faces << 32) + mesh.faces[:, [1, 2, 0]], axis=None)
    if (edges[1:] != edges[:-1]).all():
        return mesh
    orient = vtkOrientPolyData()
    orient.SetInputData(mesh.to_polydata())
    orient.ConsistencyOn()
    orient.NonManifoldTraversalOff()
    orient.Update()
    return Mesh.from_polydata(orient.GetOutput())


def facing_outwards(surface: Surface, pieces: np.ndarray) -> Surface:
    """Wind each piece of a surface in the arch frame so that what is seen of it from above faces up.

    `pieces` (F,) numbers the faces' pieces, within each of which they are wound alike.
    """
    count, numbers = int(pieces.max()) + 1, columns(pieces, surface.device, torch.int64)
    shares = (surface.areas.cumsum(0) / _SAMPLED_MM2).long()
    parts = [*sample(surface, PIXEL_MM / 2, where_true(shares.diff(prepend=shares[:1] - 1)))]
    faces, places = torch.cat([x.faces for x in parts]), torch.cat([x.blend(surface.vertices) for x in parts], dim=1)
    depths = -places[2]
    places[2] = pick(numbers, faces) * (2 * PIXEL_MM)  # so each piece has a picture of its own
    pixels, pixel_count = cubes(places, PIXEL_MM)
    seen = pick(faces, least_by(pixels, depths, pixel_count))
    votes = sum_by(pick(numbers, seen), unit(pick(surface.area_vectors, seen))[2:], count)[0]
    votes = torch.where(sum_by(numbers, surface.areas[None], count)[0] < LEAST_PIECE_MM2, votes.sum(), votes)
    return surface.reversed_at(pick(votes < 0, numbers)) if (votes < 0).any() else surface
