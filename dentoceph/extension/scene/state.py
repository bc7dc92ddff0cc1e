"""A scan's review as plain data, and the edits that it can undergo.

A point's status is never stored: it is the difference between where the point is placed and the record of what the
detector said. So a correction counts whichever tool made it.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from dentoceph.geometry.transforms import Point
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status, corrected
from dentoceph.landmarks.reviews import reviewed

NO_POINTS = LandmarkSet(())
_UNMOVED_MM = 0.001


def all_absent(labels: Iterable[str]) -> LandmarkSet:
    return LandmarkSet(tuple(Landmark(label, None, Status.ABSENT) for label in labels))


def _compare(recorded: Landmark, position_lps: Point | None) -> Landmark:
    if position_lps is None:
        is_unchanged = recorded.position_lps is None
    else:
        is_unchanged = math.dist(recorded.position_lps or (math.inf,) * 3, position_lps) < _UNMOVED_MM
    return recorded if is_unchanged else corrected(recorded.label, position_lps)


@dataclass(frozen=True)
class State:
    record: LandmarkSet = NO_POINTS
    placed: Mapping[str, Point] = field(default_factory=dict)
    named_teeth: LandmarkSet = NO_POINTS
    """A place on each renumbered tooth, labelled with its FDI number: `corrected`, or `uncertain` if it gave way."""
    jaw: Jaw | None = None
    """The user's answer to a doubt about the jaw."""

    def read(self) -> LandmarkSet:
        """Give the detector's points as they stand now, then those that the user added."""
        return self._current

    @cached_property
    def _current(self) -> LandmarkSet:
        placed = dict(self.placed)
        current = [_compare(point, placed.pop(point.label, None)) for point in self.record]
        return replace(self.record, landmarks=(*current, *(corrected(*custom) for custom in placed.items())))

    def showing(self, points: Iterable[Landmark]) -> "State":
        """Set these points as they are given. The record stays where it yields the same, so that a reset finds it."""
        record, placed = {point.label: point for point in self.record}, dict(self.placed)
        for point in points:
            placed.pop(point.label, None)
            if point.position_lps is not None:
                placed[point.label] = point.position_lps
            if point.label in record:
                if _compare(record[point.label], point.position_lps) != point:
                    record[point.label] = point
            elif point.position_lps is None or point != corrected(point.label, point.position_lps):
                record[point.label] = point
        return replace(self, record=replace(self.record, landmarks=tuple(record.values())), placed=placed)

    def after_detection(self, detected: LandmarkSet) -> "State":
        """Take a new detection, and leave alone every point that a person has reviewed."""
        kept = reviewed(self.read(), detected)
        return replace(self, record=detected, placed=detected.positions_lps()).showing(kept)

    def after_import(self, imported: LandmarkSet) -> "State":
        state = self.showing(imported)
        is_whole = not self.record.positions_lps().keys() - {point.label for point in imported}
        versions = dict.fromkeys([*([] if is_whole else [self.record.model_version]), imported.model_version])
        return replace(state, record=replace(state.record, model_version=", ".join(filter(None, versions))))

    def accepting(self, label: str) -> "State":
        return self.showing([replace(self.read()[label], reviewed=True)])

    def without(self, label: str) -> "State":
        """Mark a point absent. One that the user added goes altogether."""
        if any(point.label == label for point in self.record):
            return self.showing([corrected(label, None)])
        return replace(self, placed={other: position for other, position in self.placed.items() if other != label})

    def can_reset(self, label: str) -> bool:
        detected = {point.label for point in self.record if point.status is not Status.CORRECTED}
        return label in detected and self.read()[label].reviewed

    def resetting(self, label: str) -> "State":
        return self.showing([replace(self.record[label], reviewed=False)])
