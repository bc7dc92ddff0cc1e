"""The head's own upright frame, from whichever of its landmarks are known."""

import numpy as np
from scipy.spatial.transform import Rotation

from dentoceph.ceph.sampling import affine, moved
from dentoceph.landmarks.ceph import LABELS, LEFT, MIRRORED

_MIDLINE_AND_LEFT = {
    "S": (0, 27, 50), "N": (0, -42, 59), "Ba": (0, 46, 8), "ANS": (0, -41, 6), "PNS": (0, 10, 6), "A": (0, -38, 0),
    "B": (0, -37, -39), "Pog": (0, -40, -52), "Gn": (0, -38, -57), "Me": (0, -33, -59),
    "LPo": (58, 49, 30), "LOr": (33, -25, 30), "LCo": (51, 39, 29), "LGo": (47, 28, -30), "LFZyg": (47, -18, 56),
    "LSig": (49, 23, 10), "UL1O": (4, -41, -22), "LL1O": (3, -38, -20), "UL1R": (3, -33, -1), "LL1R": (2, -32, -39),
    "UL6MB": (26, -12, -19), "LL6MB": (23, -14, -18),
}  # fmt: skip
MIRROR = np.array([-1.0, 1, 1])


def both_sides(points: dict[str, tuple[float, float, float]]) -> dict[str, np.ndarray]:
    """Adds the right points of a head that is symmetric about x = 0."""
    given = {label: np.array(position, float) for label, position in points.items()}
    return given | {MIRRORED[label]: given[label] * MIRROR for label in LEFT if label in given}


TYPICAL = np.array([both_sides(_MIDLINE_AND_LEFT)[label] for label in LABELS])  # type: ignore[arg-type]
"""(34, 3) an adult head with the Frankfort plane level. It only says where to look: no result is drawn to it."""


def upright_frame(points: np.ndarray, weights: np.ndarray, typical: np.ndarray = TYPICAL) -> np.ndarray:
    """(4, 4) the rigid map that lays the typical head on the points (N, 3). Points that fit badly count less."""
    points, shares = np.nan_to_num(points), weights
    for _ in range(4):
        here, there = (np.average(cloud, axis=0, weights=shares) for cloud in (typical, points))
        axes = Rotation.align_vectors(points - there, typical - here, shares)[0].as_matrix()
        frame = affine(axes, there - axes @ here)
        shares = weights / (1 + (np.linalg.norm(moved(typical, frame) - points, axis=1) / 15) ** 2)
    return frame
