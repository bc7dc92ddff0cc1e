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


def _wound_against_neighbours(mesh: Mesh) -> np.ndarray:
    """Mark the faces (F,) to reverse, so that any two that alone share an edge run along it in opposite directions."""
    edges = np.sort((mesh.faces << 32) + np.roll(mesh.faces, -1, axis=1), axis=None)
    repeated = edges[1:][edges[1:] == edges[:-1]]
    both_ways = np.stack([repeated, (repeated % 2**32 << 32) + (repeated >> 32)])
    if ((edges.searchsorted(both_ways, "right") - edges.searchsorted(both_ways)).sum(axis=0) > 2).all():
        return np.zeros(len(mesh.faces), bool)
    orient = vtkOrientPolyData()
    orient.SetInputData(mesh.to_polydata())
    orient.ConsistencyOn()
    orient.NonManifoldTraversalOff()
    orient.Update()
    return Mesh.from_polydata(orient.GetOutput()).faces[:, 0] != mesh.faces[:, 0]


def facing_outwards(surface: Surface, mesh: Mesh) -> Surface:
    """Wind each piece of a surface in the arch frame so that what is seen of it from above faces up.

    `mesh` is the same surface in any pose.
    """
    if (is_against := _wound_against_neighbours(mesh)).any():
        surface = surface.reversed_at(columns(is_against, surface.device, torch.bool))
    count, numbers = int(mesh.pieces.max()) + 1, columns(mesh.pieces, surface.device, torch.int64)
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
