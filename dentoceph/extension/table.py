"""The table of a scan's landmarks: those that need a look come first."""

from collections.abc import Callable

import qt

from dentoceph.extension.points import DOUBTFUL_RGB, needs_review
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status

Rgb = tuple[float, float, float]
_ABSENT_RGB = (0.5, 0.5, 0.5)
_TINT_ALPHA = 0.3


def summary(landmark_set: LandmarkSet) -> str:
    statuses = [point.status for point in landmark_set]
    counts = ", ".join(f"{statuses.count(status)} {status}" for status in Status if status in statuses)
    waiting = sum(map(needs_review, landmark_set))
    return f"{counts}.\nOrange points to check: {waiting}." if waiting else f"{counts}."


def _urgency(point: Landmark) -> tuple[int, float]:
    if point.status is Status.UNCERTAIN:
        return 0, -(point.uncertainty_mm or 0)
    return (1 if point.status is Status.ABSENT else 2), 0


class LandmarkTable:
    def __init__(self, widget: qt.QTableWidget, swatch: Callable[[str], Rgb | None]) -> None:
        self._widget, self._swatch = widget, swatch
        self._rows: list[Landmark] = []
        widget.horizontalHeader().setSectionResizeMode(qt.QHeaderView.Stretch)

    @property
    def selected(self) -> Landmark | None:
        row = self._widget.currentRow()
        return self._rows[row] if 0 <= row < len(self._rows) else None

    def select(self, label: str) -> None:
        labels = [point.label for point in self._rows]
        self._widget.setCurrentCell(labels.index(label) if label in labels else -1, 0)

    def show(self, landmark_set: LandmarkSet, record: LandmarkSet) -> None:
        """Rows are ordered by the detector's `record`, so that they stay put while the user corrects."""
        order = {point.label: rank for rank, point in enumerate(sorted(record, key=_urgency))}
        rows = sorted(landmark_set, key=lambda point: order.get(point.label, len(order)))
        previous, selected = self._rows, self.selected
        if rows == previous:
            return
        self._rows = rows
        was_blocked = self._widget.blockSignals(True)
        self._widget.setRowCount(len(rows))
        for row, point in enumerate(rows):
            if previous[row : row + 1] != [point]:
                self._fill(row, point)
        if selected is not None:
            self.select(selected.label)
        self._widget.blockSignals(was_blocked)

    def _fill(self, row: int, point: Landmark) -> None:
        note = ", reviewed" if point.reviewed and point.status is not Status.CORRECTED else ""
        uncertainty = "" if point.uncertainty_mm is None else f"{point.uncertainty_mm:.1f} mm"
        tint = DOUBTFUL_RGB if needs_review(point) else _ABSENT_RGB if point.status is Status.ABSENT else None
        for column, text in enumerate((point.label, f"{point.status}{note}", uncertainty)):
            item = qt.QTableWidgetItem(text)
            if tint is not None:
                item.setBackground(qt.QBrush(qt.QColor.fromRgbF(*tint, _TINT_ALPHA)))
            if column == 0 and (swatch := self._swatch(point.label)):
                item.setData(qt.Qt.DecorationRole, qt.QColor.fromRgbF(*swatch))
            self._widget.setItem(row, column, item)
