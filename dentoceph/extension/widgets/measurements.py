"""The part of the panel that shows a case's measurements."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import qt
import slicer

from dentoceph.analysis.cephalometry import DISTANCES
from dentoceph.analysis.constructions import segments_of
from dentoceph.analysis.measure import Result
from dentoceph.analysis.measurements import Analysis, Measurements
from dentoceph.analysis.priorities import Need, needs_of
from dentoceph.analysis.table import norm_origin, norm_text, norms_of, value_text
from dentoceph.errors import DentoCephError
from dentoceph.extension.measuring import is_in_occlusion, measure_case, state_occlusion
from dentoceph.extension.scene.measure_lines import MeasureLines
from dentoceph.extension.scene.points import DOUBTFUL_RGB, between
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.widgets.guide import Guide
from dentoceph.extension.widgets.patient import PatientFields
from dentoceph.extension.widgets.review_rows import ABSENT_RGB
from dentoceph.extension.widgets.table import Row, Table
from dentoceph.geometry.transforms import swap_lps_ras
from dentoceph.landmarks.dental import JAWS

_MAIN, _EVERYTHING = "All analyses", "Every point and measure"
_OUTSIDE_RGB, _ARROWS = (
    (0.85, 0.1, 0.45),
    {"low": " \N{BLACK DOWN-POINTING TRIANGLE}", "high": " \N{BLACK UP-POINTING TRIANGLE}"},
)


class MeasurementsSection:
    """Shows the chosen analysis of a case, and draws the selected measure."""

    def __init__(self, ui: Any, guide: Guide, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the user chooses an analysis, or states something of the case."""
        self._ui, self._guide, self._logic, self._on_change = ui, guide, guide.logic, on_change
        self._scan: Scan | None = None
        self._measurements: Measurements | None = None
        self._groups: list[str] = []
        self._hint = ""
        self.table, self.lines = Table(ui.measuresTable, fitted=()), MeasureLines()
        for column, sample in enumerate(("Maxilla to cranial base (SNA)_", "-100.0 ± 10.0 mm ?")):
            ui.measuresTable.setColumnWidth(column, qt.QFontMetrics(ui.measuresTable.font).horizontalAdvance(sample))
        self._patient = PatientFields(ui, on_change)
        self.listeners: list[Callable[[], None]] = []
        """Called when the selected measure may have changed."""
        self._list_groups([])
        ui.measuresTable.connect("currentCellChanged(int,int,int,int)", self._row_picked)
        ui.groupComboBox.connect("activated(int)", lambda: on_change())
        ui.occlusionCheckBox.connect("clicked(bool)", self._state_occlusion)
        ui.tabs.connect("currentChanged(int)", lambda: self.show(self._scan))

    @property
    def selected(self) -> Result | None:
        results: Mapping[Any, Result] = self._measurements or {}
        return results.get(self.table.selected) if self._ui.tabs.currentIndex == 1 else None

    @property
    def choice(self) -> str:
        return self._ui.groupComboBox.currentText

    def show(self, scan: Scan | None) -> None:
        """Show the case of a scan that has points, or nothing. In a drag, it is measured only if that can be seen."""
        is_seen = self._ui.tabs.currentIndex == 1
        if self._logic.scan_nodes.is_dragging and not is_seen:
            return
        self._scan, self._measurements, self._hint = scan, None, "Select a row to see it in the views."
        case, box, warnings = self._logic.case(scan), self._ui.occlusionCheckBox, []
        self._patient.show(case)
        box.enabled = len(case) == (len(JAWS) if self._logic.kind == "jaw" else 1)
        box.checked = box.enabled and is_in_occlusion(case)
        if scan is not None:
            try:
                self._measurements = measurements = measure_case(self._logic, scan)
                warnings = measurements.warnings
                self._list_groups([result.measure.group for result in measurements.values()])
            except DentoCephError as refusal:
                self._hint = str(refusal)
        self._ui.warningsLabel.text, self._ui.warningsLabel.visible = " ".join(warnings), bool(warnings)
        if is_seen:
            results = self._measurements.values() if self._measurements else ()
            shown = filter(_is_listed, self._chosen(results)) if self.choice == _MAIN else self._chosen(results)
            self.table.show([_row(x) for x in sorted(shown, key=lambda x: self._groups.index(x.measure.group))])
        self._explain()

    def needs(self, measurements: Measurements | None = None) -> dict[str, Need] | None:
        """List the points that the chosen analysis waits for, by default in the shown case, if it is measured."""
        measurements = measurements or self._measurements
        if measurements is None or (analysis := self._own(measurements)) is None:
            return None
        needs = needs_of(analysis, self._chosen(measurements.results_of(analysis)))
        rest = [x for x in analysis.landmarks if x.needs_review and x.label not in needs]
        rest = rest if self.choice == _EVERYTHING else []
        needs |= {x.label: Need(0, "") for x in sorted(rest, key=lambda x: -(x.uncertainty_mm or 0))}
        return dict(sorted(needs.items(), key=lambda item: -item[1].weight))

    def _own(self, measurements: Measurements) -> Analysis | None:
        return measurements.head if self._logic.kind == "head" else measurements.teeth

    def _chosen(self, results: Iterable[Result]) -> list[Result]:
        choice = self.choice
        return [x for x in results if choice in (_EVERYTHING, x.measure.group) or (choice == _MAIN and _is_main(x))]

    def _list_groups(self, groups: list[str]) -> None:
        if (groups := list(dict.fromkeys([_MAIN, *groups, _EVERYTHING]))) != self._groups:
            box, choice, self._groups = self._ui.groupComboBox, self.choice, groups
            box.clear()
            box.addItems(groups)
            box.currentIndex = groups.index(choice) if choice in groups else 0

    def _state_occlusion(self, is_stated: bool) -> None:
        state_occlusion(self._logic.case(self._scan), is_stated)
        self._on_change()

    def _segments(self) -> list[np.ndarray]:
        """Give the selected measure's lines in the world."""
        if (result := self.selected) is None or not (analysis := self._measurements and self._own(self._measurements)):
            return []
        to_world = between(self._logic.frame(self._scan), None).TransformPoint
        segments_ras = map(swap_lps_ras, segments_of(result, analysis))
        return [swap_lps_ras(np.array([to_world(end) for end in ends])) for ends in segments_ras]

    def _row_picked(self) -> None:
        self._explain()
        if (result := self.selected) is not None and (segments := self._segments()):
            case = self._logic.case_points(self._scan)
            scans = [x for x, points in case.items() if points.state.placed.keys() & set(result.measure.labels)]
            self._guide.reveal_measure(scans or list(case), np.array(segments))
            for points in case.values():
                points.hide_only({*points.placed_labels()} - {*result.measure.labels})

    def _explain(self) -> None:
        sentences = [self._hint]
        if (result := self.selected) is not None:
            norms = [f"Norm {_norms(result)}: {x}." for x in dict.fromkeys(map(norm_origin, norms_of(result)))]
            outside = f"It is {result.outside} for its norm." if result.outside else ""
            named = result.title if result.measure.name in result.title else f"{result.title} ({result.measure.name})"
            sentences = [f"{named}:", result.measure.definition, outside, result.note, *norms]
        self._ui.measureLabel.text = " ".join(filter(None, sentences))
        if not slicer.mrmlScene.IsBatchProcessing():
            self.lines.show(self._segments())
        for listener in self.listeners:
            listener()


def _is_main(result: Result) -> bool:
    return result.measure.group != DISTANCES and not result.measure.tooth


def _is_listed(result: Result) -> bool:
    """A later edition's measure needs points that many files lack, so its blank shows only under its own group."""
    return result.value is not None or result.measure.edition == 1


def _norms(result: Result) -> str:
    return ", ".join(norm_text(norm, result.measure.unit) for norm in norms_of(result))


def _row(result: Result) -> Row:
    value = value_text(result) + _ARROWS.get(result.outside, "") + " ?" * result.is_doubtful or result.note
    tint = DOUBTFUL_RGB if result.is_doubtful else _OUTSIDE_RGB if result.outside else None
    return Row(result.measure.name, (result.title, value, _norms(result)), ABSENT_RGB if result.value is None else tint)
