"""A table widget that is redrawn only where its rows change, and keeps its selection."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

import qt

from dentoceph.extension.widgets.guide import Rgb

_TINT_ALPHA = 0.3


@dataclass(frozen=True)
class Row:
    key: Hashable
    cells: tuple[str, ...]
    tint: Rgb | None = None
    swatch: Rgb | None = None


@cache
def _brush(tint: Rgb) -> qt.QBrush:
    return qt.QBrush(qt.QColor.fromRgbF(*tint, _TINT_ALPHA))


class Table:
    def __init__(self, widget: qt.QTableWidget, fitted: Sequence[int] = (0,)) -> None:
        """The `fitted` columns are only as wide as their text."""
        self._widget, self._fitted = widget, fitted
        self.rows: Sequence[Row] = []
        widget.horizontalHeader().stretchLastSection = True
        widget.setColumnWidth(1, qt.QFontMetrics(widget.font).horizontalAdvance("uncertain, reviewed__"))

    @property
    def selected(self) -> Hashable | None:
        row = self._widget.currentRow()
        return self.rows[row].key if 0 <= row < len(self.rows) else None

    def select(self, key: Hashable | None) -> None:
        keys = [row.key for row in self.rows]
        self._widget.setCurrentCell(keys.index(key) if key in keys else -1, 0)

    def show(self, rows: Sequence[Row]) -> None:
        previous, selected = self.rows, self.selected
        if rows == previous:
            return
        self.rows = rows
        was_blocked = self._widget.blockSignals(True)
        self._widget.setRowCount(len(rows))
        for index, row in enumerate(rows):
            if index >= len(previous) or previous[index] != row:
                self._fill(index, row, previous[index] if index < len(previous) else None)
        for column in self._fitted:
            if {row.cells[column] for row in rows} != {row.cells[column] for row in previous}:
                self._widget.resizeColumnToContents(column)
        if self.selected != selected:
            self.select(selected)
        self._widget.blockSignals(was_blocked)

    def _fill(self, index: int, row: Row, before: Row | None) -> None:
        kept = before.cells if before is not None and (before.tint, before.swatch) == (row.tint, row.swatch) else ()
        for column, text in enumerate(row.cells):
            if kept and kept[column] == text:
                continue
            item = qt.QTableWidgetItem(text)
            if row.tint is not None:
                item.setBackground(_brush(row.tint))
            if column == 0 and row.swatch is not None:
                item.setData(qt.Qt.DecorationRole, qt.QColor.fromRgbF(*row.swatch))
            self._widget.setItem(index, column, item)
