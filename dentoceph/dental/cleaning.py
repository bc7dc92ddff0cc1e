"""Mends the mixed or reversed winding that exporters leave in a mesh."""

import numpy as np
import torch
from vtkmodules.vtkFiltersCore import vtkOrientPolyData

from dentoceph.dental.indexing import columns, least_by, pick, sum_by, unit
from dentoceph.dental.sampling import cubes, sample
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import Mesh

PIXEL_MM = 1.5
LEAST_PIECE_MM2 = 30.0
"""A smaller piece shows too little to tell its outside, and is wound like the rest of the mesh."""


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
    samples = sample(surface, PIXEL_MM / 2)
    places = samples.blend(surface.vertices)
    depths = -places[2]
    places[2] = pick(numbers.double(), samples.faces) * 2 * PIXEL_MM  # so each piece has a picture of its own
    pixels, pixel_count = cubes(places, PIXEL_MM)
    seen = pick(samples.faces, least_by(pixels, depths, pixel_count))
    votes = sum_by(pick(numbers, seen), unit(pick(surface.area_vectors, seen))[2:], count)[0]
    votes = torch.where(sum_by(numbers, surface.areas[None], count)[0] < LEAST_PIECE_MM2, votes.sum(), votes)
    return surface.reversed_at(pick(votes < 0, numbers)) if (votes < 0).any() else surface
