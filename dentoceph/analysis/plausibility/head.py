"""Finds the points of a head that lie where no head has them.

A head is modelled as the table's typical one plus Gaussian deviations: of its proportions, of each jaw, arch and tooth,
of neighbouring points together, and of each point alone. Each point, pair and structure is then compared with where
all the other points put it. So a large or crooked jaw passes, since its points agree with each other.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist

from dentoceph.analysis.geometry import LEFT, Positions
from dentoceph.analysis.plausibility.size import scale_of, wrong_size
from dentoceph.analysis.plausibility.swaps import with_swapped
from dentoceph.landmarks.landmark_set import name_a_few
from dentoceph.landmarks.table import HEAD, Definition

LIMIT_SD = 5.0
_AS_LIKELY = 0.85
"""A suspect that explains the misfit nearly as well as the worst one is named too."""
_POINT_MM = {"bone": 1.4, "crown": 1.2, "root": 1.8, "skin": 2.2}
_TOOTH_MM, _ARCH_MM, _JAW_MM, _SKIN_MM, _ANYWHERE_MM = 1.2, 2.5, 4.0, 3.0, 100.0
_SYMMETRIC_MM, _ONE_SIDED_MM, _NEIGHBOURHOOD_MM = 3.0, 2.0, 25.0
_HEAD_STRAIN, _MANDIBLE_STRAIN = 0.06, 0.08
"""Of the whole head, and of the mandible about its joints, which also lets the mouth open."""


def implausible_head_points(positions: Positions) -> dict[str, str]:
    """Name the suspect points, each with the sentence that says why."""
    return with_swapped(_suspects, {label: at for label, at in positions.items() if label in HEAD})


def _suspects(positions: Positions, slack: float) -> dict[str, str]:
    labels = [label for label in HEAD.typical_by_label if label in positions]
    suspects: dict[str, str] = {}
    while len(labels) > 1:
        placed, typical = np.array([positions[x] for x in labels], float), HEAD.select(labels).typical_lps
        if reason := wrong_size(scale := scale_of(placed, typical), "head"):
            return suspects | dict.fromkeys((x for x in positions if x not in suspects), reason)
        found = _worst(labels, _laid_on(placed / scale, typical) - typical, scale, slack * LIMIT_SD)
        if not found:
            break
        suspects |= found
        labels = [label for label in labels if label not in found]
    return suspects


def _laid_on(placed: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Align by the points whose distances fit best. A mirrored head is a possible shape: the planes refuse it."""
    misfits_mm = np.median(np.abs(cdist(placed, placed) - cdist(typical, typical)), axis=1)
    weights = 1 / (1 + (misfits_mm / 5) ** 2) ** 2
    start, end = (np.average(points, axis=0, weights=weights) for points in (placed, typical))
    left, _, right = np.linalg.svd(((placed - start).T * weights) @ (typical - end))
    return (placed - start) @ left @ right + end


def _worst(labels: Sequence[str], deviations: np.ndarray, scale: float, limit_sd: float) -> dict[str, str]:
    """Test each part for a shift against the rest, and give the worst if it is past the limit."""
    parts, weights, stiffness = _tests(tuple(labels))
    pulls = np.einsum("apm,ma->pa", weights, deviations)
    shifts = pulls / stiffness
    scores = np.sqrt((pulls * shifts).sum(axis=1))
    suspects: dict[str, str] = {}
    limit_sd = max(limit_sd, _AS_LIKELY * scores.max())
    for index in np.argsort(scores):
        if scores[index] > limit_sd:
            part, off_mm = parts[index], scale * np.linalg.norm(shifts[index])
            lies, it = ("lie", "them") if part[1:] else ("lies", "it")
            sentence = f"{name_a_few(part)} {lies} {off_mm:.0f} mm from where the head's other points put {it}."
            suspects |= dict.fromkeys(part, sentence)
    return suspects


@lru_cache(maxsize=8)
def _tests(labels: tuple[str, ...]) -> tuple[list[tuple[str, ...]], np.ndarray, np.ndarray]:
    """Give the parts, the weights (3, P, N) by which deviations pull on each, and its precision (P, 3) of a shift."""
    rows = [HEAD[label] for label in labels]
    parts = _parts(rows)
    members = np.array([[label in part for label in labels] for part in parts], float)
    weights = members @ np.linalg.inv(_covariance(rows))
    return parts, weights, np.einsum("apm,pm->pa", weights, members)


def _parts(rows: Sequence[Definition]) -> list[tuple[str, ...]]:
    parts = defaultdict(list)
    for row in rows:
        for key in (row.label, frozenset((row.label, row.mirror)), (row.structure, row.jaw), (row.jaw,)):
            parts[key].append(row.label)
    return [part for part in dict.fromkeys(map(tuple, parts.values())) if len(part) < len(rows)]


def _covariance(rows: Sequence[Definition]) -> np.ndarray:
    """Give (3, N, N): how the points' deviations to the left, back and up go together."""

    def shared(keys: Sequence[object]) -> np.ndarray:
        numbers = np.array([keys.index(key) if key else np.nan for key in keys])
        return numbers[:, None] == numbers

    def near(points: np.ndarray) -> np.ndarray:
        return np.exp(-cdist(points, points) / _NEIGHBOURHOOD_MM / 2)

    typical, is_lower = np.array([row.typical_lps for row in rows]), np.array([[row.jaw == "lower"] for row in rows])
    from_centre = typical - typical.mean(axis=0)
    from_joints = is_lower * (typical - np.multiply(HEAD["RCo"].typical_lps or 0, (0, 1, 1)))
    common = (
        _ANYWHERE_MM**2
        + _HEAD_STRAIN**2 * from_centre @ from_centre.T
        + _MANDIBLE_STRAIN**2 * from_joints @ from_joints.T
        + _JAW_MM**2 * shared([row.jaw for row in rows])
        + _ARCH_MM**2 * shared([row.teeth and row.jaw for row in rows])
        + _TOOTH_MM**2 * shared([row.teeth for row in rows])
        + _SKIN_MM**2 * shared([row.tissue == "skin" for row in rows])
        + _ONE_SIDED_MM**2 * near(typical)
        + np.diag([_POINT_MM[row.tissue] ** 2 for row in rows])
    )
    sides = np.sign(typical[:, LEFT])
    folded = _SYMMETRIC_MM**2 * near(np.column_stack([np.abs(typical[:, LEFT]), typical[:, 1:]]))
    examiners = np.square([row.examiner_sd_mm or (0, 0, 0) for row in rows]).T / 2
    return (
        common + np.stack([np.outer(sides, sides) * folded, folded, folded]) + examiners[..., None] * np.eye(len(rows))
    )
