"""The panel that every landmark module shares."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import qt
import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget

from dentoceph.errors import DentoCephError
from dentoceph.extension import ROOT
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.widgets.compare import CompareSection
from dentoceph.extension.widgets.detection import DetectionSection
from dentoceph.extension.widgets.exports import ExportSection
from dentoceph.extension.widgets.file_dialogs import concerns, import_points
from dentoceph.extension.widgets.folders import FolderSection
from dentoceph.extension.widgets.guide import Guide
from dentoceph.extension.widgets.handover import Handover
from dentoceph.extension.widgets.measurements import MeasurementsSection
from dentoceph.extension.widgets.model_choice import ModelChoice
from dentoceph.extension.widgets.own_analysis import OwnAnalysisChoice
from dentoceph.extension.widgets.review import ReviewSection
from dentoceph.extension.widgets.scan_choice import ScanChoice
from dentoceph.extension.widgets.study import StudySection


def load_ui(name: str, layout: qt.QLayout) -> Any:
    """Add a file's widgets to the layout, and return them by name."""
    widget = slicer.util.loadUI(str(ROOT / "Resources" / "UI" / f"{name}.ui"))
    layout.addWidget(widget)
    return slicer.util.childWidgetVariables(widget)


class LandmarkPanel(ScriptedLoadableModuleWidget, slicer.util.VTKObservationMixin):
    """Joins the sections. A module sets `logic` and `guide`, and may extend `setup_options` and `refresh_sections`."""

    logic: LandmarkLogic
    guide: Guide

    def __init__(self, parent: qt.QWidget = None) -> None:
        self.is_closed = False
        slicer.util.VTKObservationMixin.__init__(self)
        ScriptedLoadableModuleWidget.__init__(self, parent)

    def setup(self) -> None:
        super().setup()
        self.ui = ui = load_ui("LandmarkPanel", self.layout)
        refuse = partial(self.say, is_refusal=True)
        self.review = ReviewSection(ui, self.guide, refuse)
        self.model_choice = ModelChoice(ui.modelComboBox, self.logic.model_folder, refuse)
        self.measurements = MeasurementsSection(ui, self.guide, self.refresh)
        self.own_analysis = OwnAnalysisChoice(ui.analysisComboBox, self.logic, self.say)
        self.scan_choice = ScanChoice(ui.scanSelector, self.guide, self._scan_picked)
        self.detection, self.exports = DetectionSection(self), ExportSection(self)
        self.folders = FolderSection(self)
        self.study, self.handover = StudySection(self), Handover(self)
        self.compare = CompareSection(self, load_ui("CompareBox", ui.comparePage.layout()))
        self.setup_options()
        ui.sampleButton.connect("clicked()", self._load_sample)
        ui.importButton.connect("clicked()", self._import)
        scene = slicer.mrmlScene
        self.addObserver(scene, scene.StartCloseEvent, self.detection.cancel)
        self.addObserver(scene, scene.StartCloseEvent, lambda *_: self.compare.clear())
        self.logic.scan_nodes.listeners.append(self.refresh)
        self.logic.scan_nodes.pick_listeners.append(self.review.select)
        Guide.in_use.append(self.guide)
        self.scan_choice.connect()
        self.say("")

    def enter(self) -> None:
        """Show the case again if the other module has hidden it, and that module's study."""
        self.study.follow()
        case = self.logic.case_points(self.scan)
        if case and not any(points.node.GetDisplayVisibility() for points in case.values()):
            self.review.overview()
        self.handover.arrive()
        self.detection.launch_worker()

    def exit(self) -> None:
        """End place mode when the user goes to another module, where a click would else place a point unseen."""
        self.review.placing.stop()
        self.measurements.table.select(None)
        self.review.single_out()

    def cleanup(self) -> None:
        self.is_closed = True
        self.study.close()
        Guide.in_use.remove(self.guide)
        self.scan_choice.close()
        self.review.placing.stop()
        self.logic.runner.stop()
        self.folders.runner.stop()
        self.compare.close()
        self.logic.scan_nodes.listeners.remove(self.refresh)
        self.logic.scan_nodes.pick_listeners.remove(self.review.select)
        self.removeObservers()
        self.measurements.lines.remove()

    def setup_options(self) -> None:
        """Add the module's widgets to the layouts of `ui.inputs`, `ui.displayRow` and the two pages."""

    @property
    def scan(self) -> Scan | None:
        return self.ui.scanSelector.currentNode()

    def refresh(self) -> None:
        """Show the scene as it is. While many nodes change, that waits for the end, which calls this again."""
        if not self.logic.scan_nodes.is_changing:
            self.refresh_sections()

    def refresh_sections(self) -> None:
        ui, is_running, case = self.ui, self.logic.runner.is_running, self.logic.case_points(self.scan)
        ui.inputs.enabled = not is_running
        ui.detectButton.enabled = ui.importButton.enabled = self.scan is not None and not is_running
        ui.progressRow.visible = is_running
        ui.results.enabled = bool(case)
        self.exports.refresh(bool(case) and not is_running)
        self.compare.refresh()
        self.measurements.show(self.scan if case else None)
        self.review.show(case, self.measurements.needs(), self.measurements.choice)
        self.study.refresh()

    def say(self, sentence: str, is_refusal: bool = False) -> None:
        self.ui.messageLabel.text = sentence
        self.ui.messageLabel.styleSheet = "color: #e03c31; font-weight: bold" if is_refusal else ""
        self.ui.messageLabel.visible = bool(sentence)
        self.refresh()

    @contextmanager
    def showing_refusals(self, subject: str = "") -> Iterator[None]:
        try:
            yield
        except DentoCephError as refusal:
            self.say(f"{subject}{refusal}", is_refusal=True)

    def _scan_picked(self) -> None:
        self.scan_choice.show()
        self.say("")
        qt.QTimer.singleShot(0, self.detection.launch_worker)  # by then, a scan that comes with points has them

    def _load_sample(self) -> None:
        with self.showing_refusals():
            self.ui.scanSelector.setCurrentNodeID(self.logic.load_sample().GetID())

    def detected(self, is_new: bool) -> None:
        """Tell what a detection has kept, and start the review of a case that had no points."""
        kept = sum(point.reviewed for points in self.logic.case_points(self.scan).values() for point in points.read())
        sentences = [f"Points that you reviewed stay as they are: {kept}."] if kept else []
        self.say(" ".join(sentences + concerns(self.logic, self.scan, only_reviewed=True)))
        with self.logic.scan_nodes.changing():
            self.review.begin() if is_new else self.review.single_out()

    def _import(self) -> None:
        is_new = not self.logic.case_points(self.scan)
        self.exports.ask(import_points)
        if is_new:
            self.review.overview()
