"""A scan's landmarks as a markups point list.

The list carries a record of what the detector said. A point's status is never stored: it is the difference
between the list and that record. So a correction counts whichever tool made it, and is saved with the scene.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import slicer
import vtk

from dentoceph.extension.protocol import landmarks_from_json, landmarks_to_json
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Point, Status
from dentoceph.landmarks.markups_formats import describe

SURE_RGB, DOUBTFUL_RGB, ACTIVE_RGB = (0.0, 0.45, 1.0), (1.0, 0.42, 0.0), (0.1, 1.0, 0.1)
_RECORD = "DentoCeph.detected"
_UNMOVED_MM = 0.001


def flip(point: Sequence[float]) -> Point:
    """RAS to LPS, or back."""
    return -float(point[0]), -float(point[1]), float(point[2])


def needs_review(point: Landmark) -> bool:
    return point.status is Status.UNCERTAIN and not point.reviewed


@dataclass(frozen=True)
class Points:
    """Points are known by their labels. Positions are in the scan's own frame, before any transform."""

    node: slicer.vtkMRMLMarkupsFiducialNode

    @property
    def record(self) -> LandmarkSet:
        text = self.node.GetAttribute(_RECORD)
        return landmarks_from_json(text) if text else LandmarkSet(())

    def read(self) -> LandmarkSet:
        """The detector's points as they stand now, then those that the user added."""
        record, placed = self.record, dict(self._placed())
        current = [_compare(point, placed.pop(point.label, None)) for point in record]
        added = [Landmark(label, position, Status.CORRECTED, reviewed=True) for label, position in placed.items()]
        return replace(record, landmarks=(*current, *added))

    def read_in_world(self) -> LandmarkSet:
        to_world = vtk.vtkGeneralTransform()
        slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(self.node.GetParentTransformNode(), None, to_world)
        return _transformed(self.read(), to_world)

    def placed_labels(self) -> list[str]:
        return [label for label, _ in self._placed()]

    def index(self, label: str) -> int:
        """Of points that share a label, one that has a position; -1 if there is none."""
        return max(self._indices(label), key=lambda index: (self._is_placed(index), index), default=-1)

    def merge(self, detected: LandmarkSet) -> None:
        """Takes over a new detection, but leaves alone every point that a person has reviewed."""
        reviewed = {point.label for point in self.read() if point.reviewed}
        old = {point.label: point for point in self.record}
        with slicer.util.NodeModify(self.node):
            self.node.SetFixedNumberOfControlPoints(False)
            for label in old.keys() - reviewed - {point.label for point in detected}:
                for index in reversed(self._indices(label)):
                    self.node.RemoveNthControlPoint(index)
            for point in detected:
                if point.label not in reviewed:
                    self._put(point.label, point.position_lps)
            kept = {label: old.get(label, Landmark(label, None, Status.ABSENT)) for label in reviewed}
            self._set_record(detected, (kept.get(point.label, point) for point in detected))

    def accept(self, label: str) -> None:
        record = self.record
        self._set_record(record, (replace(point, reviewed=point.reviewed or point.label == label) for point in record))

    def mark_absent(self, label: str) -> None:
        self._put(label, None)
        if label not in self.record.positions_lps():  # no difference from the record would show the decision
            self.accept(label)

    def start_placing(self, label: str) -> None:
        """The user's next click in a view places this absent point."""
        self._put(label, None)
        self.node.UnsetNthControlPointPosition(self.index(label))
        self.node.SetControlPointPlacementStartIndex(self.index(label))
        application = slicer.app.applicationLogic()
        application.GetSelectionNode().SetReferenceActivePlaceNodeClassName(self.node.GetClassName())
        application.GetSelectionNode().SetActivePlaceNodeID(self.node.GetID())
        application.GetInteractionNode().SwitchToSinglePlaceMode()

    def transform_record(self, transform: vtk.vtkAbstractTransform) -> None:
        """For when a transform is applied to the list itself, which is no correction."""
        self.node.SetAttribute(_RECORD, landmarks_to_json(_transformed(self.record, transform)))

    def show_statuses(self) -> None:
        """Markups have two colours, chosen by a point's selected flag. A description of the user's own is kept."""
        landmark_set = self.read()
        by_label = {point.label: point for point in landmark_set}
        with slicer.util.NodeModify(self.node):
            for index in range(self.node.GetNumberOfControlPoints()):
                if point := by_label.get(self.node.GetNthControlPointLabel(index)):
                    self.node.SetNthControlPointSelected(index, not needs_review(point))
                    if self.node.GetNthControlPointDescription(index).partition("=")[0] in ("", "status"):
                        self.node.SetNthControlPointDescription(index, describe(point, landmark_set.model_version))

    def _set_record(self, landmark_set: LandmarkSet, landmarks: Iterable[Landmark]) -> None:
        self.node.SetAttribute(_RECORD, landmarks_to_json(replace(landmark_set, landmarks=tuple(landmarks))))

    def _put(self, label: str, position_lps: Point | None) -> None:
        with slicer.util.NodeModify(self.node):
            if self.index(label) < 0:
                self.node.SetFixedNumberOfControlPoints(False)
                self.node.AddControlPoint(0, 0, 0, label)
            if position_lps is None:
                self.node.SetNthControlPointPositionMissing(self.index(label))
            else:
                self.node.SetNthControlPointPosition(self.index(label), *flip(position_lps))

    def _indices(self, label: str) -> list[int]:
        indices = range(self.node.GetNumberOfControlPoints())
        return [index for index in indices if self.node.GetNthControlPointLabel(index) == label]

    def _is_placed(self, index: int) -> bool:
        return self.node.GetNthControlPointPositionStatus(index) == self.node.PositionDefined

    def _placed(self) -> list[tuple[str, Point]]:
        return [
            (self.node.GetNthControlPointLabel(index), flip(self.node.GetNthControlPointPosition(index)))
            for index in range(self.node.GetNumberOfControlPoints())
            if self._is_placed(index)
        ]


def _compare(recorded: Landmark, position_lps: Point | None) -> Landmark:
    if position_lps is None:
        is_unchanged = recorded.position_lps is None
    else:
        is_unchanged = math.dist(recorded.position_lps or (math.inf,) * 3, position_lps) < _UNMOVED_MM
    if is_unchanged:
        return recorded
    return Landmark(recorded.label, position_lps, Status.CORRECTED if position_lps else Status.ABSENT, reviewed=True)


def _transformed(landmark_set: LandmarkSet, transform: vtk.vtkAbstractTransform) -> LandmarkSet:
    moved = (
        replace(point, position_lps=point.position_lps and flip(transform.TransformPoint(flip(point.position_lps))))
        for point in landmark_set
    )
    return replace(landmark_set, landmarks=tuple(moved))
