"""Draws shaded meshes with a depth buffer, a part at a time: a large scan needs little memory, and no OpenGL."""

import numpy as np

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit

LIGHT = unit(np.array([-0.35, 0.45, 0.82]))
_FACES_AT_ONCE, _PIXELS_AT_ONCE = 50_000, 100_000
_LONGEST_EDGE_MM, _DEPTH_STEP_MM, _NOTHING = 150.0, 0.01, np.iinfo(np.int64).min
_OVERLAP = 1e-6
"""In pixels: a centre on the edge between two faces belongs to both."""


class Raster:
    """A parallel view. `axes` are its rightwards, its upwards and the way to the viewer; `corner` is its top left."""

    def __init__(self, axes: np.ndarray, corner: complex, size: complex, pixel_mm: float) -> None:
        self._axes, self._matrix = axes, axes * [[1 / pixel_mm], [-1 / pixel_mm], [1 / _DEPTH_STEP_MM]]
        self._shift = np.array([[corner.real / pixel_mm + 0.5], [0.5 - corner.imag / pixel_mm], [0]])
        self._nearest = np.full((int(size.imag / pixel_mm), int(size.real / pixel_mm)), _NOTHING)
        """Each pixel's depth, label and shade in one number, so that the greatest is the nearest."""

    def draw(self, mesh: Mesh, face_labels: np.ndarray | None = None) -> None:
        """Add a mesh. `face_labels` (F,) choose among the colours of `pixels`, and are 0 by default."""
        labels = np.zeros(len(mesh.faces), np.uint8) if face_labels is None else face_labels
        with np.errstate(all="ignore"):  # a missing vertex is NaN or huge, and a face may be seen edge on
            for start in range(0, len(mesh.faces), _FACES_AT_ONCE):
                chosen = slice(start, start + _FACES_AT_ONCE)
                self._draw_part(mesh.keep_faces(chosen), labels[chosen])

    def pixels(self, colours: np.ndarray) -> np.ndarray:
        """Give the picture (H, W, 3) in bytes, on white. `colours` (L, 3) are those of the labels, from 0 to 1."""
        palette = (colours[:, None] * np.arange(256)[:, None]).astype(np.uint8).reshape(-1, 3)
        return np.where(self._nearest[..., None] == _NOTHING, np.uint8(255), palette[self._nearest % 2**16])

    def _draw_part(self, mesh: Mesh, labels: np.ndarray) -> None:
        height, width = self._nearest.shape
        shades = 50 + 200 * np.nan_to_num(np.abs(mesh.vertex_normals @ (LIGHT @ self._axes))) ** 1.3
        x, y, *values = np.vstack([self._matrix @ mesh.vertices.T - self._shift, shades]).take(mesh.faces.T, axis=1)
        tops, rows = _covered(y.min(axis=0), y.max(axis=0), height)
        columns = _covered(x.min(axis=0), x.max(axis=0), width)[1]
        areas = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
        shown = np.flatnonzero((rows * columns > 0) & (abs(areas) > 1e-9) & (mesh.longest_edges < _LONGEST_EDGE_MM))
        batches = np.cumsum((rows + np.minimum(abs(areas), rows * columns))[shown]) // _PIXELS_AT_ONCE
        for faces in np.split(shown, np.flatnonzero(np.diff(batches)) + 1):
            (x1, x2), (y1, y2) = (v.take(faces, axis=1)[[[1, 2, 0], [2, 0, 1]]] for v in (x, y))
            weights = np.stack([y1 - y2, x2 - x1, x1 * y2 - x2 * y1]) / areas[faces]
            planes = np.stack([(weights * v.take(faces, axis=1)).sum(axis=1) for v in values], axis=1)
            self._fill(tops[faces], rows[faces], weights, planes, labels[faces])

    def _fill(
        self, tops: np.ndarray, rows: np.ndarray, weights: np.ndarray, planes: np.ndarray, labels: np.ndarray
    ) -> None:
        """Fill faces row by row. Their corners' `weights` (3, 3, F), and their depth and shade (3, 2, F), are each
        the a, b and c of ax + by + c."""
        faces, y = _runs(tops, rows)
        a, b, c = weights.take(faces, axis=2)
        crossings, width = -(b * y + c) / a, self._nearest.shape[1]
        left, right = np.where(a > 0, crossings, -np.inf).max(axis=0), np.where(a < 0, crossings, np.inf).min(axis=0)
        spans, x = _runs(*_covered(left, right, width))
        faces, y = faces.take(spans), y.take(spans)
        a, b, c = planes.take(faces, axis=2)
        depths, shades = (a * x + b * y + c).astype(np.int64)
        packed = (depths * 256 + labels.take(faces)) * 256 + shades.clip(0, 254)
        np.maximum.at(self._nearest.ravel(), y * width + x, packed)


def _covered(low: np.ndarray, high: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Give the first of the `count` pixels whose centres lie between two coordinates, and how many do."""
    first, last = np.ceil(low - _OVERLAP).clip(0, count), np.floor(high + _OVERLAP).clip(-1, count - 1)
    return first.astype(np.int64), np.fmax(last - first + 1, 0).astype(np.int64)


def _runs(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    owners = np.arange(len(counts)).repeat(counts)
    return owners, (starts + counts - counts.cumsum()).take(owners) + np.arange(len(owners))
