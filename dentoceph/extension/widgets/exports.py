"""The panel's buttons that write a case's files."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

import qt

from dentoceph.extension.background import in_background
from dentoceph.extension.widgets.file_dialogs import ask_for_path, case_name, export_points, still_waiting
from dentoceph.extension.widgets.my_cases import add_to_cases
from dentoceph.extension.widgets.other_records import other_records
from dentoceph.landmarks.files import LANDMARK_SUFFIXES

if TYPE_CHECKING:
    from dentoceph.extension.widgets.panel import LandmarkPanel

_RESULT_NAMES = {".csv": "measurements", ".html": "report", ".svg": "cephalogram"}


class ExportSection:
    """Exports the panel's case. Its pictures are drawn in a thread, from the points as they were at the click."""

    def __init__(self, panel: "LandmarkPanel") -> None:
        self._panel, ui = panel, panel.ui
        self.is_writing = False
        ui.formatComboBox.addItems(list(LANDMARK_SUFFIXES))
        ui.exportButton.connect("clicked()", lambda: self.ask(export_points, ui.formatComboBox.currentText))
        ui.measuresButton.connect("clicked()", lambda: self._export_measurements(".csv"))
        ui.reportButton.connect("clicked()", lambda: self._export_measurements(".html"))
        ui.cephalogramButton.connect("clicked()", lambda: self._export_measurements(".svg"))
        ui.cephalogramButton.visible = panel.logic.kind == "head"
        ui.casesButton.connect("clicked()", lambda: self.ask(add_to_cases))

    def refresh(self, has_points: bool) -> None:
        ui = self._panel.ui
        for button in (ui.exportButton, ui.measuresButton, ui.reportButton, ui.cephalogramButton, ui.casesButton):
            button.enabled = has_points and not self.is_writing

    def ask(self, action: Callable[..., str], *arguments: str) -> None:
        """Run an action of `file_dialogs` on the panel's scan, and show what it says."""
        panel = self._panel
        with panel.showing_refusals():
            panel.say(action(panel.parent, panel.logic, panel.scan, *arguments))

    def _export_measurements(self, suffix: str) -> None:
        panel, logic, scan = self._panel, self._panel.logic, self._panel.scan

        def finish(written: Future[None]) -> None:
            self.is_writing = False
            if not panel.is_closed and path is not None:
                with panel.showing_refusals():
                    panel.say("")
                    written.result()
                    if suffix != ".csv":
                        qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(path)))
                    panel.say(told)

        with panel.showing_refusals():
            other = other_records(logic, scan) if suffix == ".html" else None
            name = f"{case_name(scan)}_{_RESULT_NAMES[suffix]}{suffix}"
            if (path := ask_for_path(panel.parent, logic, scan, name, (suffix,))) is None:
                panel.say("")
                return
            measurements = logic.measure_for_export(scan, suffix != ".csv", other)
            told = f"Saved {path.name}{', with the head and the casts' * bool(other)}.{still_waiting(logic, scan)}"
            self.is_writing = True
            in_background(partial(measurements.save, path, overwrite=True), finish)
            panel.say(f"Writing {path.name}")
