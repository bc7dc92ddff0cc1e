"""A set's points in the form that gives a measure its value and its uncertainty in one pass."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy

import numpy as np

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.examiners import examiner_radius_mm, radius_mm, without_examiners
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status, name_a_few
from dentoceph.landmarks.table import LandmarkTable

MOST_POINTS = 500
NUDGE_MM = 1e-5
_FARTHEST_MM = 1e6
"""Beyond this, rounding begins to swallow a nudge."""
_ROUNDING_MM = 0.01
_NO_TURN = np.eye(3)


def check_measurable(landmarks: LandmarkSet) -> None:
    """Refuse too many points, and coordinates that the arithmetic cannot hold."""
    if (count := len(positions := landmarks.positions_lps())) > MOST_POINTS:
        raise DentoCephError(f"There are {count:,} points, and at most {MOST_POINTS} can be measured.")
    if far := [label for label, at in positions.items() if not all(abs(value) <= _FARTHEST_MM for value in at)]:
        raise DentoCephError(f"{far[0]} lies over a kilometre from the origin, so it cannot be measured.")


def covariances(
    landmarks: LandmarkSet, table: LandmarkTable, axes: Mapping[str, np.ndarray], placement_mm: float
) -> np.ndarray:
    """Give (N, 3, 3) for the placed points: a round error of their own, plus the examiners' along each one's `axes`.

    A point that a person has placed or checked, or that states no uncertainty, errs as a second examiner does, and by
    at least `placement_mm`. If any stated radius is narrower than the examiners', the set's radii all leave them out.
    """
    placed = [point for point in landmarks if point.position_lps is not None]
    stated = {point.label: point.uncertainty_mm for point in placed if point.uncertainty_mm and not _is_checked(point)}
    are_own = any(radius < examiner_radius_mm(table.get(label)) - _ROUNDING_MM for label, radius in stated.items())
    owns_mm, examiners_mm = [], []
    for point in placed:
        row, own_mm = table.get(point.label), stated.get(point.label, placement_mm)
        if not (are_own and point.label in stated):
            own_mm = without_examiners(own_mm, row)
        owns_mm.append(min(own_mm, _FARTHEST_MM))
        examiners_mm.append((row and row.examiner_sd_mm) or (0, 0, 0))
    variances = np.square(examiners_mm).reshape(-1, 3)
    variances = variances * np.array([1 if point.label in stated else 2 for point in placed])[:, None]
    has_axes = np.array([point.label in axes for point in placed], bool)[:, None]
    variances = np.where(has_axes, variances, variances.mean(axis=1, keepdims=True))
    variances += np.square(np.divide(owns_mm, radius_mm((1, 1, 1))))[:, None]
    frames = np.reshape([axes.get(point.label, _NO_TURN) for point in placed], (-1, 3, 3))
    return (frames.swapaxes(1, 2) * variances[:, None]) @ frames


def _is_checked(point: Landmark) -> bool:
    return point.reviewed or point.status is Status.CORRECTED


class Cloud:
    """A set's points, each as (1 + 3 N, 3): as placed, then with each coordinate of each point nudged in turn.

    A formula that is written for such arrays gives its value and all its derivatives in one pass.
    """

    def __init__(self, landmarks: LandmarkSet, covariances: np.ndarray, suspects: Mapping[str, str]) -> None:
        """`suspects` are the points that anatomy speaks against, each with the sentence that says why."""
        positions = landmarks.positions_lps()
        self.labels, self.covariances, self.suspects = list(positions), covariances, suspects
        self.plausible = {label: at for label, at in positions.items() if label not in suspects}
        self.unchecked = {point.label for point in landmarks if point.needs_review}
        points = np.repeat(np.reshape([*positions.values()], (-1, 1)).astype(float), 1 + 3 * len(positions), axis=1)
        points[np.arange(len(points)), 1 + np.arange(len(points))] += NUDGE_MM
        # With the long axis innermost in memory, numpy is several times as fast on them.
        self._points = {label: points[3 * i : 3 * i + 3].T for i, label in enumerate(positions)}

    def __contains__(self, label: str) -> bool:
        return label in self._points

    def __getitem__(self, label: str) -> np.ndarray:
        return self._points[label]

    def missing(self, labels: Iterable[str]) -> list[str]:
        return [label for label in labels if label not in self]

    def unusable(self, labels: Iterable[str]) -> list[str]:
        """List those that are missing or suspect, which no plane may be fitted to."""
        return [label for label in labels if label not in self.plausible]

    def objections(self, labels: Iterable[str]) -> str:
        """Say what speaks against those of the points that are suspect, in three sentences at most."""
        return " ".join(list(dict.fromkeys(self.suspects[x] for x in labels if x in self.suspects))[:3])

    def lack_of(self, labels: Sequence[str], purpose: str = "") -> str:
        """Say why these missing or suspect points cannot serve."""
        lack = f"Lacks {name_a_few(missing)}{purpose}." if (missing := self.missing(labels)) else ""
        return f"{self.objections(labels)} {lack}".strip()

    def widened(self, labels: Collection[str], sd_mm: float) -> "Cloud":
        """Give a copy in which these points have a further, round error."""
        if not labels:
            return self
        cloud = copy(self)
        cloud.covariances = self.covariances + np.isin(self.labels, [*labels])[:, None, None] * sd_mm**2 * np.eye(3)
        return cloud

    def mean(self, labels: Iterable[str]) -> np.ndarray:
        first, *others = (self[label] for label in labels)
        return sum(others, first) / (1 + len(others))
