"""Mends the split vertices and the repeated and empty faces that exporters leave in a mesh."""

import numpy as np

from dentoceph.geometry.mesh import Mesh

_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power, 2**64) for power in range(1, 7)], np.uint64)


def _first_of_equal_rows(rows: np.ndarray, multipliers: np.ndarray = _MULTIPLIERS) -> np.ndarray:
    """Give (N,), for each row of three 64-bit values, the index of the first that equals it.

    Each slot of a hash table keeps its first row, and the few rows that differ from theirs try another hash.
    """
    bits = len(rows).bit_length()
    slots = (np.einsum("nk,k->n", rows.view(np.uint32), multipliers) >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(2**bits, np.int32)
    table[slots[::-1]] = np.arange(len(rows) - 1, -1, -1, dtype=np.int32)
    firsts = table.take(slots).astype(np.int64)
    x, y, z = (rows.take(firsts, axis=0) != rows).T
    if len(rest := np.flatnonzero(x | y | z)):
        firsts[rest] = rest.take(_first_of_equal_rows(rows.take(rest, axis=0), multipliers * _MULTIPLIERS))
    return firsts


def welded(mesh: Mesh) -> Mesh:
    """Merge vertices that coincide, and drop faces that are broken, empty or repeated."""
    mesh = mesh.without_broken_faces()
    if len(mesh.faces) == 0:
        return mesh
    vertices = np.add(mesh.vertices, 0.0, dtype=np.float64, order="C")  # which also turns -0.0 into 0.0
    mesh = Mesh(vertices, _first_of_equal_rows(vertices).take(mesh.faces)).keep_faces(slice(None))
    a, b, c = mesh.faces.T
    unordered = np.stack([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c), a + b + c], axis=1)
    is_kept = (_first_of_equal_rows(unordered) == np.arange(len(unordered))) & (mesh.areas > 0)
    return mesh if is_kept.all() else mesh.keep_faces(is_kept)
