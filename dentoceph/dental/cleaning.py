"""Mends what exporters do to a mesh: split vertices, repeated and empty faces, and mixed or reversed winding."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from vtkmodules.vtkFiltersCore import vtkOrientPolyData

from dentoceph.dental.cells import sample_surface
from dentoceph.dental.mesh import Mesh

PIXEL_MM = 1.5
LEAST_PIECE_MM2 = 30.0
"""A smaller piece shows too little to tell its outside, and is wound like the rest of the mesh."""


def _first_of_equal_rows(rows: np.ndarray) -> np.ndarray:
    """(N,) for each row, the index of the first that equals it."""
    order = np.lexsort(rows.T)
    starts = np.r_[True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1)]
    firsts = np.empty(len(rows), np.int64)
    firsts[order] = order[starts][np.cumsum(starts) - 1]
    return firsts


def welded(mesh: Mesh) -> Mesh:
    mesh = mesh.keep_faces(np.isfinite(mesh.vertices).all(axis=1)[mesh.faces].all(axis=1))
    if len(mesh.faces) == 0:
        return mesh
    mesh = Mesh(mesh.vertices, _first_of_equal_rows(mesh.vertices)[mesh.faces])
    is_first = _first_of_equal_rows(np.sort(mesh.faces, axis=1)) == np.arange(len(mesh.faces))
    return mesh.keep_faces(is_first & (mesh.areas > 0))


def facing_outwards(mesh: Mesh) -> Mesh:
    """Winds each piece of a mesh in the arch frame so that what is seen of it from above faces up."""
    orient = vtkOrientPolyData()
    orient.SetInputData(mesh.to_polydata())
    orient.ConsistencyOn()
    orient.NonManifoldTraversalOff()
    orient.Update()
    mesh = Mesh.from_polydata(orient.GetOutput())

    count, vertex_pieces = connected_components(mesh.adjacency(), directed=False)
    pieces = vertex_pieces[mesh.faces[:, 0]].astype(np.int64)
    samples = sample_surface(mesh, PIXEL_MM / 2)
    samples = samples[np.argsort(-samples.centres[:, 2])]
    x, y = (np.floor(samples.centres[:, :2] / PIXEL_MM).astype(np.int64) + 2**11).T
    seen = samples[np.unique((pieces[samples.faces] << 24) + (x << 12) + y, return_index=True)[1]]
    votes = np.bincount(pieces[seen.faces], seen.normals[:, 2], count)
    votes[np.bincount(pieces, mesh.areas, count) < LEAST_PIECE_MM2] = votes.sum()
    return Mesh(mesh.vertices, np.where(votes[pieces, None] < 0, mesh.faces[:, ::-1], mesh.faces))
