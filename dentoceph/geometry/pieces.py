"""Parts a mesh that holds both jaws between its connected pieces. No piece is ever cut."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull, cKDTree, distance

from dentoceph.geometry.mesh import Mesh, sum_by
from dentoceph.geometry.welding import welded

LEAST_JAW_MM2, MOST_LARGE_PIECES = 400.0, 4
LEAST_CROWN_MM2, _LARGEST_TOOTH_MM2, CROWN_COUNTS = 30.0, 1000.0, (8, 64)
_NEIGHBOURS_MM, _SHAPE_WEIGHT = 6.0, 4.0
"""As set on the training pairs in bite."""
_MOST_SAMPLES = 50_000


def _large_pieces(mesh: Mesh) -> list[int]:
    """List the few pieces that are large enough to be a jaw, the largest first."""
    areas = np.bincount(mesh.pieces, mesh.areas)
    return [int(piece) for piece in np.argsort(-areas)[:MOST_LARGE_PIECES] if areas[piece] > LEAST_JAW_MM2]


def large_parts(mesh: Mesh) -> list[Mesh]:
    """Give the large pieces, if there are several. Two that leave only scraps share those as in `jaw_splits`."""
    large = _large_pieces(mesh)
    if len(large) == 2 and mesh.areas[~np.isin(mesh.pieces, large)].sum() < LEAST_CROWN_MM2 * CROWN_COUNTS[0]:
        is_first = _grown(mesh, *np.c_[large])
        return [mesh.keep_faces(is_first), mesh.keep_faces(~is_first)]
    return [mesh.keep_faces(mesh.pieces == piece) for piece in large] if large[1:] else []


def jaw_splits(mesh: Mesh) -> Iterator[list[Mesh]]:
    """Give each way in which a welded mesh's pieces may form two jaws."""
    tried = set()
    for first, second in _seeds(mesh) if len(mesh.faces) else ():
        is_first = _grown(mesh, first, second)
        key = np.packbits(is_first == is_first[0]).tobytes()
        if key not in tried and min(mesh.areas[is_first].sum(), mesh.areas[~is_first].sum()) > LEAST_JAW_MM2:
            tried.add(key)
            yield [mesh.keep_faces(is_first), mesh.keep_faces(~is_first)]


def split_by_points(mesh: Mesh, first: np.ndarray, second: np.ndarray) -> list[Mesh] | None:
    """Part a mesh by two sets of points (N, 3) that lie on it. None if they lie on the same pieces."""
    mesh = welded(mesh)
    count = mesh.pieces.max() + 1
    one, other = (np.bincount(mesh.pieces[mesh.closest_points(x)[1]], minlength=count) for x in (first, second))
    if 2 * one[one > other].sum() <= len(first) or 2 * other[other > one].sum() <= len(second):
        return None
    is_first = _grown(mesh, np.flatnonzero(one > other), np.flatnonzero(other > one))
    return [mesh.keep_faces(is_first), mesh.keep_faces(~is_first)]


def _seeds(mesh: Mesh) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Give pairs of lists of pieces: two whole jaws or gums, then two rows of crowns, then a jaw and a row."""
    areas, large = np.bincount(mesh.pieces, mesh.areas), _large_pieces(mesh)
    whole = [piece for piece in large if areas[piece] > _LARGEST_TOOTH_MM2 or areas[piece] > 0.15 * areas.sum()]
    for first, second in combinations(whole, 2):
        yield np.array([first]), np.array([second])
    crowns = np.setdiff1d(np.flatnonzero(areas > LEAST_CROWN_MM2), whole)
    if not CROWN_COUNTS[0] <= len(crowns) <= CROWN_COUNTS[1]:
        return
    centres = sum_by(mesh.pieces, mesh.centroids * mesh.areas[:, None], len(areas))[crowns] / areas[crowns, None]
    for is_first in (_heights_over_neighbours_mm(mesh, crowns, centres) > 0, _beyond_the_widest_gap(centres)):
        if is_first.any() and not is_first.all():
            yield crowns[is_first], crowns[~is_first]
    if whole:
        yield np.array(whole[:1]), crowns


def _heights_over_neighbours_mm(mesh: Mesh, crowns: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Tell two rows of crowns in bite apart by the sign. One plane would not: the bite curves, and incisors overlap."""
    offsets = centres - centres.mean(axis=0)
    axes = np.linalg.eigh(offsets.T @ offsets)[1].T
    heights, across = offsets @ axes[0], offsets @ axes[1:].T
    weights = np.exp(-distance.cdist(across, across, "sqeuclidean") / (2 * _NEIGHBOURS_MM**2)) + 1e-12
    np.fill_diagonal(weights, 0)
    pointing = np.array([_pointing(mesh.keep_faces(mesh.pieces == crown)) for crown in crowns])
    return heights - weights @ heights / weights.sum(axis=1) - _SHAPE_WEIGHT * pointing @ axes[0]


def _pointing(crown: Mesh) -> np.ndarray:
    """Give a vector towards a crown's biting end, up to about 2 long as far as its shape shows that end.

    The centre of its surface lies nearer to that end than that of its volume, and an open crown faces it.
    """
    if len(crown.vertices) < 5:
        return np.zeros(3)
    offsets = crown.vertices - np.average(crown.centroids, axis=0, weights=crown.areas)
    corners = offsets[ConvexHull(offsets, qhull_options="QJ").simplices]
    taper = -np.average(corners.sum(axis=1) / 4, axis=0, weights=np.abs(np.linalg.det(corners)) + 1e-12)
    facing = crown.area_vectors.sum(axis=0) / crown.areas.sum()
    return taper + facing * np.sign(facing @ taper)


def _beyond_the_widest_gap(centres: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import fclusterdata  # few meshes get this far

    return fclusterdata(centres, 2, "maxclust") == 1


def _grown(mesh: Mesh, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Mark the faces (F,) of the `first` pieces, and of each other piece that lies nearer to them than to `second`."""
    is_first, is_second = np.isin(mesh.pieces, first), np.isin(mesh.pieces, second)
    if (is_free := ~(is_first | is_second)).any():
        seeds = (mesh.centroids[x[:: len(x) // _MOST_SAMPLES + 1]] for x in map(np.flatnonzero, (is_first, is_second)))
        to_first, to_second = (cKDTree(x, balanced_tree=False).query(mesh.centroids[is_free])[0] for x in seeds)
        pieces = mesh.pieces[is_free]
        is_first[is_free] = np.bincount(pieces, (to_first - to_second) * mesh.areas[is_free])[pieces] < 0
    return is_first
