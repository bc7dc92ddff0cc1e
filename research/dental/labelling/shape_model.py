"""The tooth shape model, with every landmark marked once on its mean crowns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.geometry.vectors import unit

# In the arch frame, in millimetres from the mean crown's centroid. These are x and y on the surface seen from above.
OCCLUSAL_MARKS: dict[int, dict[str, tuple[float, float]]] = {
    21: {"O": (0.0, 1.5)},
    22: {"O": (0.5, 1.4)},
    23: {"O": (1.0, 1.0)},
    24: {"B": (2.6, 0.9), "L": (-3.0, -0.4)},
    25: {"B": (2.55, 1.1), "L": (-3.0, -0.5)},
    26: {"MB": (2.8, 3.9), "DB": (3.6, -1.1), "ML": (-3.2, 0.5), "DL": (-2.3, -3.7), "CF": (0.5, 0.8)},
    27: {"MB": (2.5, 2.9), "DB": (2.75, -1.6), "ML": (-3.4, 0.0), "DL": (-2.3, -3.4)},
    41: {"O": (0.0, 0.9)},
    42: {"O": (0.1, 1.0)},
    43: {"O": (0.3, 0.7)},
    44: {"B": (0.75, 0.8), "L": (-2.5, -0.4)},
    45: {"B": (1.0, 1.2), "L": (-2.9, 0.15)},
    46: {"MB": (1.3, 3), "DB": (2.5, -0.6), "ML": (-3.9, 2.1), "DL": (-3, -3.4), "DC": (2, -3.7), "CF": (-0.8, -0.2)},
    47: {"MB": (1.9, 2.2), "DB": (2.7, -1.6), "ML": (-3.3, 1.9), "DL": (-2.4, -3.2)},
}
# Mesial and distal. Each is the median place where crowns fitted to 60 training jaws touch their neighbours, raised
# by 0.7 mm (front teeth: 1.1) to the border of the contact area, which is all of it that a scan shows. The marks at
# the midline and behind the second molars are at the widest part of the crown.
CONTACT_MARKS = {
    21: ((-4.1, 0.95, 2.5), (4.05, -0.4, 1.7)),
    22: ((-2.8, 1.95, 1.7), (2.9, -1.3, 1.45)),
    23: ((-2.15, 3.0, 1.4), (1.75, -3.3, 1.55)),
    24: ((-0.65, 3.55, 0.55), (1.7, -3.0, 1.2)),
    25: ((-0.2, 3.45, 1.0), (1.15, -3.0, 0.9)),
    26: ((-0.7, 5.25, 1.5), (1.25, -4.8, 0.6)),
    27: ((-2.1, 4.05, 1.75), (1.1, -4.35, -0.1)),
    41: ((-2.55, 0.55, 2.5), (2.65, 0.5, 2.25)),
    42: ((-2.5, 1.4, 2.5), (2.9, -0.4, 1.7)),
    43: ((-2.2, 2.45, 2.2), (2.05, -2.5, 1.7)),
    44: ((-1.7, 3.05, 0.9), (0.9, -3.2, 1.35)),
    45: ((-1.05, 3.6, 0.9), (0.8, -3.1, 1.25)),
    46: ((-1.7, 5.2, 0.7), (1.2, -5.15, 1.85)),
    47: ((-0.6, 5.0, 0.2), (0.8, -4.9, 1.4)),
}
TO_ARCH_FRAME = {2: np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]), 4: np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])}


@dataclass(frozen=True, eq=False)
class CrownModel:
    points: np.ndarray  # (P, 3) the mean crown, about its centroid
    normals: np.ndarray  # (P, 3)
    modes: np.ndarray  # (M, P, 3) one standard deviation of each
    marks: dict[str, np.ndarray]  # (P,) weights that average the points into each landmark
    axis: np.ndarray  # (3,) the long axis, towards the biting surface


def read_shape_model(path: Path) -> dict[int, CrownModel]:
    """The crowns of the two quadrants at positive x. The other two are labelled in a mirror."""
    with np.load(path) as file:
        numbers, means, modes, variances = (file[name] for name in ("fdi", "mean", "modes", "variance"))
    models = {}
    for number, marked in OCCLUSAL_MARKS.items():
        index, turn = list(numbers).index(number), TO_ARCH_FRAME[number // 10].T
        points = (means[index] - means[index].mean(axis=0)) @ turn
        marks = {suffix: _top_at(points, xy) for suffix, xy in marked.items()}
        marks |= {suffix: _around(points, xyz) for suffix, xyz in zip(("M", "D"), CONTACT_MARKS[number], strict=True)}
        deviations = modes[index] @ turn * np.sqrt(variances[index])[:, None, None]
        axis = _long_axis({suffix: weights @ points for suffix, weights in marks.items()})
        models[number] = CrownModel(points, _normals(points), deviations, marks, axis)
    return models


def _top_at(points: np.ndarray, xy: tuple[float, float]) -> np.ndarray:
    weights = np.exp(-((points[:, :2] - xy) ** 2).sum(axis=1) / (2 * 0.25**2) + points[:, 2] / 0.5)
    return weights / weights.sum()


def _around(points: np.ndarray, xyz: tuple[float, float, float]) -> np.ndarray:
    weights = np.exp(-((points - xyz) ** 2).sum(axis=1) / (2 * 0.3**2))
    return weights / weights.sum()


def _normals(points: np.ndarray) -> np.ndarray:
    near = points[cKDTree(points).query(points, 10)[1]]
    normals = np.linalg.svd(near - near.mean(axis=1, keepdims=True))[2][:, 2]
    return normals * np.sign(np.einsum("nd,nd->n", normals, points))[:, None]


def _long_axis(marks: dict[str, np.ndarray]) -> np.ndarray:
    """Through the edge or tip of a front tooth, upright in a premolar, and square to the cusps of a molar."""
    if "O" in marks:
        return unit(marks["O"])
    if "B" in marks:
        return np.array([0.0, 0.0, 1.0])
    normal = np.cross(marks["MB"] - marks["DL"], marks["ML"] - marks["DB"])
    return unit(normal * np.sign(normal[2]))
