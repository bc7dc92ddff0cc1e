"""Settles each point of a fitted crown on the real surface, by its anatomical definition about the tooth's axis.

Every extreme is a soft one, a mean weighted by height, so that a flat or worn cusp gives its middle and a label
does not jump between two nearly equal vertices.
"""

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.geometry.cells import Cells
from dentoceph.geometry.vectors import unit

SOFTNESS_MM = 0.12
FARTHEST_MM = 1.6


def tooth_axes(marks: dict[str, np.ndarray], long_axis: np.ndarray) -> np.ndarray:
    """(3, 3) rows: buccal, mesial and the long axis, for a tooth at positive x."""
    buccal = unit(np.cross(marks["M"] - marks["D"], long_axis))
    return np.stack([buccal, np.cross(long_axis, buccal), long_axis])


def extreme(surface: Cells, mark: np.ndarray, axes: np.ndarray, way: np.ndarray, reach_mm: np.ndarray) -> np.ndarray:
    """The farthest point along `way`, within about `reach_mm` (3,) of the mark. Both are in the tooth's axes."""
    offsets = (surface.centres - mark) @ axes.T
    score = offsets @ unit(way) / SOFTNESS_MM - ((offsets / reach_mm) ** 2).sum(axis=1) / 2
    distances = np.linalg.norm(offsets, axis=1)
    score[distances > distances.min() + FARTHEST_MM] = -np.inf
    return np.average(surface.centres, axis=0, weights=surface.areas * np.exp(score - score.max()))


def settle(number: int, surface: Cells, marks: dict[str, np.ndarray], axes: np.ndarray) -> dict[str, np.ndarray]:
    """`surface` is the real crown, finely sampled, and `marks` are the fitted model's points."""
    points = {}
    for suffix, sign in (("M", 1), ("D", -1)):
        points[suffix] = extreme(surface, marks[suffix], axes, np.array([0, sign, 0.1]), np.array([0.5, 0.7, 0.6]))
    for suffix, mark in marks.items():
        if suffix == "O" and number % 10 < 3:
            middle = (points["M"] + points["D"]) / 2
            mark = mark + axes[1] * (axes[1] @ (middle - mark)) / 2
            edge = extreme(surface, mark, axes, np.array([0, 0, 1.0]), np.array([0.7, 0.7, 2.0]))
            points[suffix] = edge + axes[1] * (axes[1] @ (mark - edge))
        elif suffix == "CF":
            points[suffix] = extreme(surface, mark, axes, np.array([0, 0, -1.0]), np.array([0.6, 0.6, 1.0]))
        elif suffix not in points:
            points[suffix] = _cusp_tip(surface, mark, axes, _cusp_lean(number, suffix))
    return points


def _cusp_lean(number: int, suffix: str) -> np.ndarray:
    """A small cusp on the slope of a large one has no summit along the long axis; it points away from the slope."""
    leans = {(44, "L"): (-0.5, 0), (45, "L"): (-0.2, 0), (46, "DC"): (0, -0.2), (27, "DL"): (0, -0.35)}
    return np.array([*leans.get((number, suffix), (0, 0)), 1.0])


def _cusp_tip(surface: Cells, mark: np.ndarray, axes: np.ndarray, way: np.ndarray) -> np.ndarray:
    """Two short climbs: the second finishes a summit that the first only neared, and neither reaches the next cusp."""
    reach_mm = np.array([0.6, 0.55, 2.0])
    return extreme(surface, extreme(surface, mark, axes, way, reach_mm), axes, way, reach_mm)


def groove_depth(surface: Cells, tip: np.ndarray, other_tip: np.ndarray, axes: np.ndarray) -> float:
    """How far the surface dips below the line between two cusp tips. Near zero, the two are one cusp."""
    line = np.linspace(tip, other_tip, 21) @ axes.T
    top = surface.centres[surface.normals @ axes[2] > 0] @ axes.T
    return float((line[:, 2] - top[cKDTree(top[:, :2]).query(line[:, :2])[1], 2]).max())
