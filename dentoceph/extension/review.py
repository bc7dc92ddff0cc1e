"""The part of the panel where the user goes through a scan's points."""

from collections.abc import Callable
from typing import Any

from dentoceph.extension.points import Points
from dentoceph.extension.table import LandmarkTable, Rgb, summary
from dentoceph.landmarks.landmark_set import LandmarkSet, Status


class ReviewSection:
    def __init__(self, ui: Any, swatch: Callable[[str], Rgb | None], reveal: Callable[[Points, str], None]) -> None:
        self._ui, self._reveal = ui, reveal
        self._is_picked_in_view = False
        self._points: Points | None = None
        self._table = LandmarkTable(ui.table, swatch)
        ui.table.connect("currentCellChanged(int,int,int,int)", self._row_picked)
        ui.acceptButton.connect("clicked()", lambda: self._act(Points.accept))
        ui.absentButton.connect("clicked()", lambda: self._act(Points.mark_absent))
        ui.placeButton.connect("clicked()", lambda: self._act(Points.start_placing))
        ui.labelsCheckBox.connect("clicked(bool)", self._show_labels)

    def show(self, points: Points | None) -> None:
        self._points = points
        self._ui.results.enabled = points is not None
        if points is None:
            self._ui.summaryLabel.text = "No landmarks yet."
            self._table.show(LandmarkSet(()), LandmarkSet(()))
        else:
            landmark_set, display = points.read(), points.node.GetDisplayNode()
            self._ui.summaryLabel.text = summary(landmark_set)
            self._ui.labelsCheckBox.checked = display is not None and display.GetPointLabelsVisibility()
            self._table.show(landmark_set, points.record)
        self._enable_buttons()

    def select(self, points: Points, label: str) -> None:
        """A point of another scan clears the selection, lest a button act on the wrong one."""
        self._is_picked_in_view = True
        self._table.select(label if points == self._points else "")
        self._is_picked_in_view = False

    def _enable_buttons(self) -> None:
        point = self._table.selected
        self._ui.acceptButton.enabled = point is not None and not point.reviewed
        self._ui.absentButton.enabled = point is not None and point.status is not Status.ABSENT
        self._ui.placeButton.enabled = point is not None and point.status is Status.ABSENT

    def _row_picked(self) -> None:
        self._enable_buttons()
        self._act(lambda points, label: points.node.GetDisplayNode().SetActiveControlPoint(points.index(label)))
        if not self._is_picked_in_view:  # the view must not move under the mouse
            self._act(self._reveal)

    def _act(self, action: Callable[[Points, str], None]) -> None:
        if self._points is not None and self._table.selected is not None:
            action(self._points, self._table.selected.label)

    def _show_labels(self, is_shown: bool) -> None:
        if self._points is not None:
            self._points.node.GetDisplayNode().SetPointLabelsVisibility(is_shown)
