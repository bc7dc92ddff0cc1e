"""A scan's landmarks as a markups point list, which carries their whole `State` into a saved scene."""

from collections.abc import Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
import slicer
import vtk

from dentoceph.errors import DentoCephError
from dentoceph.extension.scene.state import NO_POINTS, State
from dentoceph.extension.worker.protocol import landmarks_from_json, landmarks_to_json
from dentoceph.geometry.transforms import Point, as_point, swap_lps_ras
from dentoceph.landmarks.csv_format import describe
from dentoceph.landmarks.landmark_set import LandmarkSet

SURE_RGB, DOUBTFUL_RGB, ACTIVE_RGB = (0.0, 0.45, 1.0), (1.0, 0.42, 0.0), (0.1, 1.0, 0.1)
_RECORD, _NAMED_TEETH, _JAW = "DentoCeph.detected", "DentoCeph.namedTeeth", "DentoCeph.jaw"


def between(
    source: slicer.vtkMRMLTransformNode | None, target: slicer.vtkMRMLTransformNode | None
) -> vtk.vtkGeneralTransform:
    """Give the transform from the nodes under one transform node to those under another. None is the world."""
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(source, target, transform)
    return transform


def transformed(landmark_set: LandmarkSet, transform_ras: vtk.vtkAbstractTransform) -> LandmarkSet:
    return landmark_set.transformed(lambda at: swap_lps_ras(transform_ras.TransformPoint(swap_lps_ras(at))))


def moved_between(
    landmark_set: LandmarkSet, source: slicer.vtkMRMLTransformNode | None, target: slicer.vtkMRMLTransformNode | None
) -> LandmarkSet:
    """Move points as `between` does, one transform at a time, so that their frame tells a turn from a warp below it."""
    while source is not target:
        following = target if source is None else source.GetParentTransformNode()
        landmark_set, source = transformed(landmark_set, between(source, following)), following
    return landmark_set


@lru_cache(maxsize=16)
def _parsed(text: str | None) -> LandmarkSet:
    return landmarks_from_json(text) if text else NO_POINTS


@lru_cache(maxsize=16)
def _state(record: str | None, named_teeth: str | None, jaw: Any, placed_ras: tuple[tuple[str, Point], ...]) -> State:
    positions_lps = swap_lps_ras(np.reshape([at for _, at in placed_ras], (-1, 3))).tolist()
    placed = {label: as_point(at) for (label, _), at in zip(placed_ras, positions_lps, strict=True)}
    return State(_parsed(record), placed, _parsed(named_teeth), jaw or None)


@dataclass(frozen=True)
class Points:
    """Reads and edits a point list by label. Positions are in the scan's local frame, before any transform."""

    node: slicer.vtkMRMLMarkupsFiducialNode

    @property
    def record(self) -> LandmarkSet:
        return _parsed(self.node.GetAttribute(_RECORD))

    @property
    def state(self) -> State:
        record, named_teeth, jaw = map(self.node.GetAttribute, (_RECORD, _NAMED_TEETH, _JAW))
        return _state(record, named_teeth, jaw, self._placed_ras())

    def read(self) -> LandmarkSet:
        return self.state.read()

    def read_under(self, transform: slicer.vtkMRMLTransformNode | None) -> LandmarkSet:
        """Read the points in the frame of the nodes under that transform, or in the world's."""
        return moved_between(self.read(), self.node.GetParentTransformNode(), transform)

    def placed_labels(self) -> list[str]:
        return [label for label, _ in self._placed_ras()]

    def check_names(self) -> None:
        """Refuse a list in which a point has no name, or shares one."""
        labels = self.placed_labels()
        if repeated := [label for label in labels if labels.count(label) > 1]:
            raise DentoCephError(f"Two points are named {repeated[0]}: rename or delete one in the Markups module.")
        if not all(label.strip() for label in labels):
            raise DentoCephError("A point has no name: name or delete it in the Markups module.")

    def make_display(self) -> slicer.vtkMRMLMarkupsDisplayNode:
        """Give the list a display node with the colours of the statuses."""
        self.node.CreateDefaultDisplayNodes()
        display = self.node.GetDisplayNode()
        display.SetSelectedColor(SURE_RGB)
        display.SetColor(DOUBTFUL_RGB)
        display.SetActiveColor(ACTIVE_RGB)
        display.SetSnapMode(display.SnapModeToVisibleSurface)
        return display

    def index(self, label: str) -> int:
        """Find a label's control point, preferring one that has a position; -1 if there is none."""
        return max(self._indices(label), key=lambda index: (self._is_placed(index), index), default=-1)

    def write(self, state: State) -> None:
        """Apply a state, touching only the control points that differ."""
        old, new = ({point.label: x.placed.get(point.label) for point in x.read()} for x in (self.state, state))
        with slicer.util.NodeModify(self.node):
            self.node.SetFixedNumberOfControlPoints(False)
            for label in old.keys() - new.keys():
                for index in reversed(self._indices(label)):
                    self.node.RemoveNthControlPoint(index)
            known = set(map(self.node.GetNthControlPointLabel, range(self.node.GetNumberOfControlPoints())))
            for label, position in new.items():
                if label not in old or position != old[label]:
                    self._put(label, position, self.index(label) if label in known else -1)
            self._store(state.record, state.named_teeth)
            self.node.SetAttribute(_JAW, state.jaw or "")

    def open_for_click(self, label: str) -> None:
        with slicer.util.NodeModify(self.node):
            self._put(label, None, self.index(label))
        self.node.UnsetNthControlPointPosition(self.index(label))
        self.node.SetControlPointPlacementStartIndex(self.index(label))

    def is_next_to_place(self, label: str) -> bool:
        index, node = self.index(label), self.node
        if index < 0 or index != node.GetControlPointPlacementStartIndex():
            return False
        return node.GetNthControlPointPositionStatus(index) in (node.PositionUndefined, node.PositionPreview)

    def close_for_click(self, label: str) -> None:
        """Stop waiting for a click, or Slicer would give this name to whichever point is placed next."""
        if (index := self.index(label)) < 0 or self._is_placed(index):
            return
        if any(point.label == label for point in self.record):
            self.node.SetNthControlPointPositionMissing(index)
        else:
            self.node.RemoveNthControlPoint(index)

    def transform_record(self, transform: vtk.vtkAbstractTransform) -> None:
        """Move the record by a transform that was applied to the list itself, which is no correction."""
        self._store(transformed(self.record, transform), transformed(self.state.named_teeth, transform))

    def show_statuses(self) -> None:
        """Colour each point through its selected flag, and describe it unless the user has written a description."""
        landmark_set = self.read()
        by_label = {point.label: point for point in landmark_set}
        with slicer.util.NodeModify(self.node):
            for index in range(self.node.GetNumberOfControlPoints()):
                if point := by_label.get(self.node.GetNthControlPointLabel(index)):
                    self.node.SetNthControlPointSelected(index, not point.needs_review)
                    if self.node.GetNthControlPointDescription(index).partition("=")[0] in ("", "status"):
                        self.node.SetNthControlPointDescription(index, describe(point, landmark_set))

    def hide_only(self, labels: Set[str]) -> None:
        with slicer.util.NodeModify(self.node):
            for index in range(self.node.GetNumberOfControlPoints()):
                self.node.SetNthControlPointVisibility(index, self.node.GetNthControlPointLabel(index) not in labels)

    def _store(self, record: LandmarkSet, named_teeth: LandmarkSet) -> None:
        with slicer.util.NodeModify(self.node):
            self.node.SetAttribute(_RECORD, landmarks_to_json(record))
            self.node.SetAttribute(_NAMED_TEETH, landmarks_to_json(named_teeth))

    def _put(self, label: str, position_lps: Point | None, index: int) -> None:
        if index < 0:
            self.node.SetFixedNumberOfControlPoints(False)
            index = self.node.AddControlPoint(0, 0, 0, label)
        if position_lps is None:
            self.node.SetNthControlPointPositionMissing(index)
        else:
            self.node.SetNthControlPointPosition(index, *swap_lps_ras(position_lps).tolist())

    def _indices(self, label: str) -> list[int]:
        indices = range(self.node.GetNumberOfControlPoints())
        return [index for index in indices if self.node.GetNthControlPointLabel(index) == label]

    def _is_placed(self, index: int) -> bool:
        return self.node.GetNthControlPointPositionStatus(index) == self.node.PositionDefined

    def _placed_ras(self) -> tuple[tuple[str, Point], ...]:
        node, indices = self.node, range(self.node.GetNumberOfControlPoints())
        is_placed = map(node.PositionDefined.__eq__, map(node.GetNthControlPointPositionStatus, indices))
        placed = list(compress(indices, is_placed))
        labels, positions = map(node.GetNthControlPointLabel, placed), map(node.GetNthControlPointPosition, placed)
        return tuple(zip(labels, positions, strict=True))
