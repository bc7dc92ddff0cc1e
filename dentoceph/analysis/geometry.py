"""Vectors (..., 3) and frames. A frame's axes are the rows left, back and up, as in LPS."""

from collections.abc import Mapping, Sequence

import numpy as np

from dentoceph.analysis.cloud import Cloud
from dentoceph.geometry.vectors import dot, lengths, unit

Positions = Mapping[str, Sequence[float] | np.ndarray]
Frame = tuple[np.ndarray, np.ndarray]
"""An origin (3,) and axes (3, 3)."""
LEFT, BACK, UP = range(3)
_LEAST_BREADTH_MM = 4.0
"""Points that lie closer than this to one line leave the turn about it open."""


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return lengths(first - second)


def direction(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors to length one. A zero vector has no direction: it gives NaN, which leaves its measure blank."""
    return unit(vectors, shortest=0.0)


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give what `np.cross` does for arrays of one shape, in a third of its time and with the long axis innermost."""
    (x, y, z), (u, v, w) = first.T, second.T
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u]).T


def flattened(vectors: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Take away the part along a unit normal."""
    return vectors - dot(vectors, normal)[..., None] * normal


def axes_from(up: np.ndarray, backwards: np.ndarray) -> np.ndarray:
    """Make (..., 3, 3) axes that keep the unit vector `up` as it is."""
    back = direction(flattened(backwards, up))
    return np.asfortranarray(np.stack([np.cross(back, up), back, up], axis=-2))


def along(axes: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return dot(axes, vectors[..., None, :])


def distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the first row and those that differ from it, and the indices that restore all rows from these.

    A fit to a few of a `Cloud`'s points need not be repeated for the nudges of all the others.
    """
    rows, back = marked_rows((values != values[0]).reshape(len(values), -1).any(axis=1))
    return values[rows], back


def marked_rows(differs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the indices of the first row and of those that are marked as differing, and those that restore all rows."""
    return np.append(0, differs.nonzero()), differs.cumsum() * differs


def plane_normal(cloud: Cloud, labels: Sequence[str], towards: np.ndarray) -> np.ndarray:
    """Give the normal of the plane that fits the points best."""
    spread = np.stack([cloud[label] for label in labels], axis=1) - cloud.mean(labels)[:, None]
    rows, back = distinct_rows(spread)
    normal = np.asfortranarray(np.linalg.eigh(rows.swapaxes(1, 2) @ rows)[1][back, :, 0])
    return normal * np.sign(dot(normal, towards))[:, None]


def span_a_plane(points: np.ndarray) -> bool:
    """Tell whether (N, 3) points lie far enough from any one line."""
    return len(points) > 2 and np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[1] >= _LEAST_BREADTH_MM


def rough_frame(positions: Positions, typical: Positions) -> Frame | None:
    """Lay a typical layout on those of its points that are there."""
    labels = [label for label in typical if label in positions]
    placed, model = np.array([positions[label] for label in labels]), np.array([typical[label] for label in labels])
    if not (span_a_plane(model) and span_a_plane(placed)):
        return None
    left, _, right = np.linalg.svd((model - model.mean(axis=0)).T @ placed)  # Kabsch's method
    axes = left * (1, 1, np.sign(np.linalg.det(left @ right))) @ right
    return placed.mean(axis=0) - model.mean(axis=0) @ axes, axes


def degrees_between(first_axes: np.ndarray, second_axes: np.ndarray) -> float:
    """Give the angle of the turn from one set of axes (3, 3) to another."""
    return float(np.degrees(np.arccos(np.clip((np.sum(first_axes * second_axes) - 1) / 2, -1, 1))))
