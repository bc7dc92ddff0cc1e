"""Drops the pieces of a mesh that cannot belong to the jaw."""

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import lengths

REACH_MM, REACH_RADII = 80.0, 4.0
"""Nothing this far from the middle belongs to a jaw. The second, in median radii, spares a mesh in other units."""
CRUMB_MM2, CRUMB_SHARE = 60.0, 0.02
"""A crumb is smaller than both: a crown, and this share of the largest piece, which may itself be one crown."""
TOUCH_MM = 1.0


def without_debris(mesh: Mesh, jaw: Mesh) -> Mesh:
    """Drop floating crumbs, far pieces and spikes. `jaw` is the part that has the teeth, or else the whole."""
    if not mesh.pieces.any() and mesh.longest_edges.max() < 2 * REACH_MM:
        return mesh
    keep, pieces = _within_reach(mesh, jaw), mesh.pieces
    areas = np.bincount(pieces, mesh.areas * keep)
    crumbs = keep & (areas < min(CRUMB_MM2, CRUMB_SHARE * areas.max()))[pieces]
    if crumbs.any():
        places, is_rest = mesh.vertices[mesh.faces[crumbs, 0]], np.zeros(len(mesh.vertices), bool)
        is_rest[mesh.faces.compress(keep & ~crumbs, axis=0)] = True
        for column, own in zip(mesh.vertices.T, places.T, strict=True):  # a tree of all vertices is slow to build
            is_rest &= (column > own.min() - TOUCH_MM) & (column < own.max() + TOUCH_MM)
        rest = cKDTree(mesh.vertices[is_rest], balanced_tree=False, compact_nodes=False)
        gaps = rest.query(places, distance_upper_bound=TOUCH_MM)[0]
        keep &= ~crumbs | np.isin(pieces, pieces[crumbs][np.isfinite(gaps)])
    return mesh if keep.all() else mesh.keep_faces(keep)


def _within_reach(mesh: Mesh, jaw: Mesh) -> np.ndarray:
    """Mark the faces (F,) that are no spike, and whose piece comes near enough to the jaw's middle."""
    centre = np.median(jaw.vertices, axis=0)
    distances = lengths(mesh.vertices - centre)
    if distances.max() < REACH_MM:
        return np.ones(len(mesh.faces), bool)
    reach = max(REACH_MM, REACH_RADII * float(np.median(lengths(jaw.vertices - centre))))
    is_near = np.bincount(mesh.pieces, distances.take(mesh.faces.T).min(axis=0) < reach) > 0
    return is_near[mesh.pieces] & (mesh.longest_edges < 2 * reach)
