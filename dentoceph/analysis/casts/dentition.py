"""The teeth that a set of points shows, and what all measures of model analysis share."""

import math
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from dentoceph.analysis.arches import mirrored, occlusal_axes
from dentoceph.analysis.casts.curve import ArchCurve
from dentoceph.analysis.cloud import Cloud
from dentoceph.analysis.geometry import UP, distance
from dentoceph.analysis.measure import Measure, Result, Withheld, evaluate
from dentoceph.analysis.occlusion import Occlusion
from dentoceph.landmarks.dental import QUADRANTS, Jaw, arch_order, is_primary, successor, tooth_name
from dentoceph.landmarks.table import JAW

CLOSED_GAP_MM = 3.0
"""Neighbours whose contact points lie closer than this have taken a missing tooth's place."""


def teeth_of(jaw: Jaw, places: Iterable[int]) -> list[int]:
    """List the FDI numbers of the teeth at these places from the midline: the right side's, then the left's."""
    return [10 * quadrant + place for quadrant in QUADRANTS[jaw] for place in places]


def jaw_of_tooth(tooth: int) -> Jaw:
    return "upper" if tooth // 10 in QUADRANTS["upper"] else "lower"


def labels_of(teeth: Iterable[int], *suffixes: str) -> tuple[str, ...]:
    return tuple(JAW.by_tooth[tooth, suffix].label for tooth in teeth for suffix in suffixes)


def tips_of(tooth: int) -> tuple[str, ...]:
    """Name the incisal edge or the buccal cusp tips."""
    return labels_of([tooth], *(["O"] if tooth % 10 < 4 else ["B"] if tooth % 10 < 6 else ["MB", "DB"]))


def names_of(teeth: Iterable[int]) -> str:
    return ", ".join(map(tooth_name, teeth))


class Dentition:
    """One or both jaws' points. Arrays have the leading axis of a `Cloud`."""

    def __init__(self, cloud: Cloud, occlusion: Occlusion) -> None:
        self.cloud, self.occlusion = cloud, occlusion
        self.teeth = {JAW[x].fdi for x in cloud.labels if x in JAW and len(JAW[x].teeth) == 1}
        """Those with any point, primary ones too."""
        self.behind_primary = {successor(tooth) for tooth in self.teeth if is_primary(tooth)}
        """The permanent teeth whose primary predecessors are there."""
        self.axes, self.curve, self.occlusal = cache(self._axes), cache(self._curve), cache(self._occlusal)
        self._widths = cache(self._width)

    def _axes(self, jaw: Jaw) -> np.ndarray:
        if reason := mirrored(self.cloud, jaw):
            raise Withheld(reason)
        return occlusal_axes(self.cloud, jaw)

    def _curve(self, jaw: Jaw) -> ArchCurve:
        return ArchCurve(self.cloud, jaw, self.axes(jaw))

    def _occlusal(self, jaw: Jaw) -> np.ndarray:
        """Give the normal of the jaw's occlusal plane, the way that its teeth point."""
        return self.axes(jaw)[:, UP] * (1 if jaw == "lower" else -1)

    def bite_axes(self) -> np.ndarray:
        """Give the lower jaw's axes: a plane through both jaws' incisors would tilt with the overbite."""
        if self.occlusion.apart:
            raise Withheld(self.occlusion.apart)
        return self.axes("lower")

    def width(self, teeth: Iterable[int]) -> np.ndarray:
        """Sum the teeth's mesiodistal widths."""
        return np.sum([*map(self._widths, teeth)], axis=0)

    def _width(self, tooth: int) -> np.ndarray:
        return distance(*(self.cloud[label] for label in labels_of([tooth], "M", "D")))

    def is_closed(self, missing: int) -> bool:
        """Tell whether the two neighbours of a missing tooth touch."""
        order = arch_order(jaw_of_tooth(missing))
        neighbours = (order[order.index(missing) + step] for step in (-1, 1))
        ends = [labels_of([x], "D" if x == missing - 1 else "M")[0] for x in neighbours]
        return not self.cloud.missing(ends) and math.dist(*(self.cloud[end][0] for end in ends)) < CLOSED_GAP_MM

    def in_bite(self, measure: Measure, formula: Callable[[], np.ndarray], note: str = "") -> Result:
        """Evaluate a measure that holds only if the teeth were in occlusion."""
        notes = " ".join(filter(None, (note, self.occlusion.note)))
        return evaluate(measure, self.cloud, formula, notes, self.occlusion.doubt)
