"""The smooth curve that a jaw's teeth would stand on if they were aligned without a change of arch form."""

import numpy as np

from dentoceph.analysis.arches import typical_arch
from dentoceph.analysis.cloud import Cloud
from dentoceph.analysis.geometry import BACK, LEFT, distinct_rows, marked_rows, rough_frame
from dentoceph.analysis.measure import Withheld
from dentoceph.geometry.vectors import dot
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.table import JAW

_POLE = np.array([0.0, 30.0, 0.0])
"""Between the first molars of a typical arch."""
_OUTLIER_MM, _ROUNDS = 1.5, 3
"""A contact point this far from the curve counts half, so that a blocked-out tooth does not bend it."""
_TYPICAL_WEIGHT = 0.002
"""Where there are no teeth, the curve follows a typical arch."""
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(12)


class ArchCurve:
    """Is fitted to all contact points. Places in the occlusal plane are forwards + 1j * leftwards of a pole.

    The inverse distance from the pole is a sum of the direction's first two harmonics, which covers tapered, ovoid
    and skewed arches. A polynomial of as many terms gives the molars a false waist.
    """

    def __init__(self, cloud: Cloud, jaw: Jaw, axes: np.ndarray) -> None:
        layout = typical_arch(jaw)
        contacts = [label for label in layout if JAW[label].is_contact]
        labels = [label for label in contacts if label in cloud.plausible]
        if (frame := rough_frame({label: cloud.plausible[label] for label in labels}, layout)) is None:
            raise Withheld(f"Needs more contact points of the {jaw} jaw for the curve of its arch.")
        self._axes, self._pole = axes, frame[0] + _POLE @ frame[1]
        places, back = distinct_rows(self._flat(np.stack([cloud[label] for label in labels])).T)
        typical = np.array([layout[label] for label in contacts if not JAW[label].is_primary]) - _POLE
        prior = _terms(usual := 1j * typical[:, LEFT] - typical[:, BACK])
        terms, radii, weights = _terms(places), np.abs(places)[..., None], np.ones((*places.shape, 1))
        for _ in range(_ROUNDS):
            weighted = (terms * weights).swapaxes(1, 2)
            matrix = weighted @ terms + _TYPICAL_WEIGHT * prior.T @ prior
            fit = np.linalg.solve(matrix, weighted @ radii + _TYPICAL_WEIGHT * prior.T @ np.abs(usual)[:, None])
            weights = 1 / (1 + np.square((terms @ fit - radii) / _OUTLIER_MM))
        self._waves = np.vstack([fit[:, 0, 0], (fit[:, 1::2, 0] - 1j * fit[:, 2::2, 0]).T])[:, back]
        """(3, B): the constant and the two harmonics."""
        self._is_bent = back > 0
        """(B,): the nudges that change the curve."""

    def length_between(self, right: np.ndarray, left: np.ndarray) -> np.ndarray:
        """Measure along the curve between the places that are level with two points."""
        waves, ends, back = self._distinct(right, left)
        start, end = _nearest_angle(waves, ends)
        angles = (start + end) / 2 + _NODES[:, None] * (end - start) / 2
        return (_NODE_WEIGHTS @ np.abs(_place_and_tangent(waves, angles)[1]) * (end - start) / 2)[back]

    def leftwards(self, point: np.ndarray) -> np.ndarray:
        """Give the curve's direction, from right to left, where it passes a point."""
        waves, (place,), back = self._distinct(point)
        tangent = _place_and_tangent(waves, _nearest_angle(waves, place))[1]
        way = (tangent / np.abs(tangent))[back]
        return (way.imag * self._axes[:, LEFT].T - way.real * self._axes[:, BACK].T).T

    def _flat(self, points: np.ndarray) -> np.ndarray:
        offsets = points - self._pole
        return 1j * dot(offsets, self._axes[:, LEFT]) - dot(offsets, self._axes[:, BACK])

    def _distinct(self, *points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the curve and the points' places for the nudges that change any, and the indices that restore all."""
        places = np.array([*map(self._flat, points)])
        rows, back = marked_rows(self._is_bent | (places != places[:, :1]).any(axis=0))
        return self._waves[:, rows], places[:, rows], back


def _place_and_tangent(waves: np.ndarray, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    turn = np.exp(1j * angles)
    first, second = waves[1] * turn, waves[2] * turn * turn
    radius = 1 / (waves[0] + first + second).real
    place = radius * turn
    return place, place * (1j + radius * (first + 2 * second).imag)


def _nearest_angle(waves: np.ndarray, target: np.ndarray) -> np.ndarray:
    angle = np.angle(target)
    for _ in range(_ROUNDS):
        place, tangent = _place_and_tangent(waves, angle)
        angle = angle + ((target - place) / tangent).real
    return angle


def _terms(places: np.ndarray) -> np.ndarray:
    """Give the harmonics (..., 5) times the squared distance, so that a misfit is in millimetres."""
    squares = np.abs(places) ** 2
    first, second = places * np.abs(places), places * places
    return np.stack([squares, first.real, first.imag, second.real, second.imag], axis=-1)
