"""Recognises a scan by its content, in any file format, axis order and pose. No header or name goes into it."""

import hashlib
from itertools import permutations, product
from typing import TYPE_CHECKING

import numpy as np

from dentoceph.geometry.volume import Volume

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

_HALF_SAMPLES = 20
_TETRAHEDRON = np.vstack([np.zeros(3), np.eye(3)])
_TIE = 1e-4


def fingerprint(scan: "Mesh | Volume") -> tuple[str, np.ndarray]:
    """Give a scan's fingerprint, and its anchors: (4, 3) LPS positions of four places that its content singles out.

    Scans with one fingerprint are affine images of each other, and the anchors give the map between them.
    """
    return _of_volume(scan) if isinstance(scan, Volume) else _of_mesh(scan)


def _digest(prefix: str, *values: np.ndarray) -> str:
    """Start with a letter, or a spreadsheet could take the digest for a number."""
    return prefix + hashlib.sha256(b"".join(np.asarray(x, "<i4").tobytes() for x in values)).hexdigest()[:12]


def _of_volume(volume: Volume) -> tuple[str, np.ndarray]:
    """Hash the ranks of a lattice of voxels in all 48 axis orders, and keep the smallest hash."""
    shape = np.array(volume.voxels.shape)
    halves = [np.arange(1, 2 * _HALF_SAMPLES, 2) * length // (4 * _HALF_SAMPLES) for length in shape]
    lattice = np.ix_(*(np.r_[half, length - 1 - half[::-1]] for half, length in zip(halves, shape, strict=True)))
    sample = np.nan_to_num(volume.voxels[lattice].astype(np.float32), nan=-np.inf)
    ranks = np.unique(sample, return_inverse=True)[1].reshape(sample.shape).astype("<i4")
    choices = []
    for order, flips in product(map(list, permutations(range(3))), product((False, True), repeat=3)):
        turned = np.flip(ranks, tuple(np.flatnonzero(flips))).transpose(order)
        corners_kji = np.abs(_TETRAHEDRON[:, np.argsort(order)] - flips) * shape - 0.5
        anchors = volume.to_lps(corners_kji[:, ::-1])
        # Among the orders that symmetric content cannot tell apart, the one nearest to LPS.
        choices.append((_digest("v", shape[order], turned), -np.trace(anchors[1:] - anchors[0]), anchors))
    digest, _, anchors = min(choices, key=lambda choice: choice[:2])
    return digest, anchors


def _of_mesh(mesh: "Mesh") -> tuple[str, np.ndarray]:
    """Hash moments of the faces' whitened centres: averages that outlast the rounding of a file's coordinates."""
    blocks = (_centres(*corners) for _, corners in mesh.without_broken_faces().corner_blocks())
    centres = np.hstack([np.empty((3, 0)), *blocks])
    if centres.shape[1] < len(_TETRAHEDRON):
        return _digest("m"), _TETRAHEDRON
    offsets = centres - centres.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(offsets @ offsets.T / (offsets.shape[1] - 1))
    whitened = (axes / np.sqrt(variances.clip(1e-6))).T @ offsets
    squares = np.einsum("df,df->f", whitened, whitened)
    moments = np.sqrt(squares).mean(), np.log1p(squares).mean(), np.log1p(np.square(squares).mean())
    chosen = [_farthest(whitened)]
    rest = np.subtract(whitened, whitened[:, chosen], out=whitened)
    for _ in range(3):  # the farthest from that point, then from their line, then from their plane
        chosen.append(_farthest(rest))
        way = rest[:, chosen[-1]] / max(float(np.linalg.norm(rest[:, chosen[-1]])), 1e-12)
        rest -= np.outer(way, way @ rest)
    return _digest("m", np.array(len(squares)), np.round(np.multiply(moments, 1e4))), centres[:, chosen].T


def _centres(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Give the centres (3, n) of the faces whose three corners differ. STL readers drop the others."""
    return ((a + b + c) / 3).compress((a != b).any(axis=0) & (b != c).any(axis=0) & (c != a).any(axis=0), axis=1)


def _farthest(vectors: np.ndarray) -> int:
    """Give the first of the longest vectors (3, F), so that rounding does not choose between mirror images."""
    squares = np.einsum("df,df->f", vectors, vectors)
    return int(np.argmax(squares >= (1 - _TIE) * squares.max()))
