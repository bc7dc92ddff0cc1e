"""The part of the panel that runs the detector and shows its progress."""

from typing import TYPE_CHECKING

import qt

from dentoceph.errors import DentoCephError
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.worker.torch_install import has_torch

if TYPE_CHECKING:
    from dentoceph.extension.widgets.panel import LandmarkPanel


class DetectionSection:
    """Detects the scans of the panel's case, and then calls the panel's `detected`."""

    def __init__(self, panel: "LandmarkPanel") -> None:
        self._panel, self._logic = panel, panel.logic
        panel.ui.detectButton.connect("clicked()", lambda: self._detect(self._logic.case(panel.scan)))
        panel.ui.cancelButton.connect("clicked()", self.cancel)

    def launch_worker(self) -> None:
        """Let the worker import torch while the user looks at a scan that has no points yet."""
        panel = self._panel
        is_shown = not panel.is_closed and panel.parent.visible and panel.scan is not None
        if is_shown and not self._logic.case_points(panel.scan) and has_torch():
            self._logic.runner.launch()

    def show_progress(self, fraction: float, message: str) -> None:
        if self._logic.runner.is_running:
            self._panel.ui.progressBar.value = round(100 * fraction)
            self._panel.say(message)

    def cancel(self, *_: object) -> None:
        was_running = self._logic.runner.is_running
        self._logic.runner.cancel()
        self._panel.say("Detection was cancelled." if was_running else "")

    def _detect(self, scans: list[Scan], is_new: bool = False) -> None:
        """Detect one after the other. A refusal ends the run."""
        scan, *rest = scans
        subject = f"{scan.GetName()}: " if len(self._logic.case(scan)) > 1 else ""
        is_new = is_new or self._logic.points(scan) is None

        def conclude() -> None:
            if not self._panel.is_closed:
                self._panel.detected(is_new)

        def finish(refusal: DentoCephError | None) -> None:
            if refusal is not None:
                self._panel.say(f"{subject}{refusal}", is_refusal=True)
            elif rest:
                self._detect(rest, is_new)
            else:
                qt.QTimer.singleShot(0, conclude)  # showing the points has held Slicer up for long enough

        with self._panel.showing_refusals(subject):
            self._logic.detect(scan, lambda fraction, message: self.show_progress(fraction, subject + message), finish)
            self.show_progress(0, f"{subject}Starting the detector")
