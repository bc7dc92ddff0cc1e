"""The panel that every landmark module shares."""

from collections.abc import Callable, Iterator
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
from dentoceph.extension.widgets.file_dialogs import concerns, export_measurements, export_points, import_points
from dentoceph.extension.widgets.folders import FolderSection
from dentoceph.extension.widgets.guide import Guide
from dentoceph.extension.widgets.handover import Handover
from dentoceph.extension.widgets.measurements import MeasurementsSection
from dentoceph.extension.widgets.model_choice import ModelChoice
from dentoceph.extension.widgets.my_cases import add_to_cases
from dentoceph.extension.widgets.own_analysis import OwnAnalysisChoice
from dentoceph.extension.widgets.review import ReviewSection
from dentoceph.extension.widgets.study import StudySection
from dentoceph.extension.worker.torch_install import has_torch
from dentoceph.landmarks.files import LANDMARK_SUFFIXES


def load_ui(name: str, layout: qt.QLayout) -> Any:
    """Add a file's widgets to the layout, and return them by name."""
    widget = slicer.util.loadUI(str(ROOT / "Resources" / "UI" / f"{name}.ui"))
    layout.addWidget(widget)
    return slicer.util.childWidgetVariables(widget)


class LandmarkPanel(ScriptedLoadableModuleWidget, slicer.util.VTKObservationMixin):
    """Joins the sections. A module sets `logic` and `guide`, and may override `setup_options` and `refresh`."""

    logic: LandmarkLogic
    guide: Guide

    def __init__(self, parent: qt.QWidget = None) -> None:
        self._is_loading = self._is_closed = False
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
        self.folders = FolderSection(self)
        self.study, self.handover = StudySection(self), Handover(self)
        self.compare = CompareSection(self, load_ui("CompareBox", ui.comparePage.layout()))
        self.setup_options()
        ui.formatComboBox.addItems(list(LANDMARK_SUFFIXES))
        ui.scanSelector.nodeTypes = [self.logic.scan_class]
        ui.scanSelector.setMRMLScene(slicer.mrmlScene)
        ui.scanSelector.connect("currentNodeIDChanged(QString)", self._scan_picked)
        ui.sampleButton.connect("clicked()", self._load_sample)
        ui.detectButton.connect("clicked()", lambda: self._detect(self.logic.case(self.scan)))
        ui.cancelButton.connect("clicked()", self._cancel)
        ui.importButton.connect("clicked()", self._import)
        ui.exportButton.connect("clicked()", lambda: self._ask(export_points, ui.formatComboBox.currentText))
        ui.measuresButton.connect("clicked()", lambda: self._ask(export_measurements, ".csv"))
        ui.reportButton.connect("clicked()", lambda: self._ask(export_measurements, ".html"))
        ui.cephalogramButton.connect("clicked()", lambda: self._ask(export_measurements, ".svg"))
        ui.cephalogramButton.visible = self.logic.kind == "head"
        ui.casesButton.connect("clicked()", lambda: self._ask(add_to_cases))
        scene = slicer.mrmlScene
        self.addObserver(scene, scene.StartCloseEvent, self._cancel)
        self.addObserver(scene, scene.StartCloseEvent, lambda *_: self.compare.clear())
        self.addObserver(scene, scene.StartImportEvent, self._scene_loading)
        self.addObserver(scene, scene.EndImportEvent, self._scene_loaded)
        self.logic.scan_nodes.listeners.append(self.refresh)
        self.logic.scan_nodes.pick_listeners.append(self.review.select)
        Guide.in_use.append(self.guide)
        self._recall_scan()
        self.say("")

    def enter(self) -> None:
        """Show the case again if the other module has hidden it, and that module's study."""
        self.study.follow()
        case = self.logic.case_points(self.scan)
        if case and not any(points.node.GetDisplayVisibility() for points in case.values()):
            self.review.overview()
        self.handover.arrive()
        self._launch_worker()

    def exit(self) -> None:
        """End place mode when the user goes to another module, where a click would else place a point unseen."""
        self.review.placing.stop()
        self.measurements.table.select(None)
        self.review.single_out()

    def cleanup(self) -> None:
        self._is_closed = True
        self.study.close()
        Guide.in_use.remove(self.guide)
        self.ui.scanSelector.blockSignals(True)  # Reload only hides the old widgets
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
        ui, is_running, case = self.ui, self.logic.runner.is_running, self.logic.case_points(self.scan)
        ui.inputs.enabled = not is_running
        ui.detectButton.enabled = ui.importButton.enabled = self.scan is not None and not is_running
        ui.progressRow.visible = is_running
        ui.results.enabled = bool(case)
        for button in (ui.exportButton, ui.measuresButton, ui.reportButton, ui.cephalogramButton, ui.casesButton):
            button.enabled = bool(case) and not is_running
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

    def show_progress(self, fraction: float, message: str) -> None:
        if self.logic.runner.is_running:
            self.ui.progressBar.value = round(100 * fraction)
            self.say(message)

    def _scan_picked(self) -> None:
        if self.scan is not None and (owner := self.logic.scan_nodes.scan_of(self.scan)) is not None:
            self.ui.scanSelector.setCurrentNodeID(owner.GetID())  # an overlay stands for its scan
        if self.scan is not None and not self._is_loading and not slicer.mrmlScene.IsBatchProcessing():
            self.guide.bring_forward(self.logic.case(self.scan))
        self._remember_scan()
        self.say("")
        qt.QTimer.singleShot(0, self._launch_worker)  # by then, a scan that is loaded with its points has them

    def _launch_worker(self) -> None:
        """Let the worker import torch while the user looks at a scan that has no points yet."""
        is_wanted = not self._is_closed and self.parent.visible and self.scan is not None
        if is_wanted and not self.logic.case_points(self.scan) and has_torch():
            self.logic.runner.launch()

    def _load_sample(self) -> None:
        with self.showing_refusals():
            self.ui.scanSelector.setCurrentNodeID(self.logic.load_sample().GetID())

    def _detect(self, scans: list[Scan], is_new: bool = False) -> None:
        """One after the other. A refusal ends the run."""
        scan, *rest = scans
        subject = f"{scan.GetName()}: " if len(self.logic.case(scan)) > 1 else ""
        is_new = is_new or self.logic.points(scan) is None

        def finish(refusal: DentoCephError | None) -> None:
            if refusal is not None:
                self.say(f"{subject}{refusal}", is_refusal=True)
            elif rest:
                self._detect(rest, is_new)
            else:
                self._detected(is_new)

        with self.showing_refusals(subject):
            self.logic.detect(scan, lambda fraction, message: self.show_progress(fraction, subject + message), finish)
            self.show_progress(0, f"{subject}Starting the detector")

    def _detected(self, is_new: bool) -> None:
        kept = sum(point.reviewed for points in self.logic.case_points(self.scan).values() for point in points.read())
        sentences = [f"Points that you reviewed stay as they are: {kept}."] if kept else []
        self.say(" ".join(sentences + concerns(self.logic, self.scan, only_reviewed=True)))
        if is_new:
            self.review.begin()
        else:
            self.review.single_out()

    def _cancel(self, *_: object) -> None:
        was_running = self.logic.runner.is_running
        self.logic.runner.cancel()
        self.say("Detection was cancelled." if was_running else "")

    def _ask(self, action: Callable[..., str], *arguments: str) -> None:
        with self.showing_refusals():
            self.say(action(self.parent, self.logic, self.scan, *arguments))

    def _import(self) -> None:
        is_new = not self.logic.case_points(self.scan)
        self._ask(import_points)
        if is_new:
            self.review.overview()

    def _remember_scan(self) -> None:
        if self.scan is not None and not self._is_loading and not slicer.mrmlScene.IsClosing():
            self.logic.getParameterNode().SetNodeReferenceID("scan", self.scan.GetID())

    def _scene_loading(self, *_: object) -> None:
        self._is_loading = True  # the selector is about to pick whichever scan is read first

    def _scene_loaded(self, *_: object) -> None:
        qt.QTimer.singleShot(0, self._recall_scan)  # once the selector has listed the new nodes

    def _recall_scan(self) -> None:
        if (scan := self.logic.getParameterNode().GetNodeReference("scan")) is not None:
            self.ui.scanSelector.setCurrentNodeID(scan.GetID())
        self._is_loading = False
        self._remember_scan()
        if case := self.logic.case_points(self.scan):  # the scene may have held other cases already
            self.guide.bring_forward([x for x, points in case.items() if points.node.GetDisplayVisibility()] or case)
        for scan in self.logic.scan_nodes.by_scan():  # no row is selected, so none may hide its neighbours
            if (points := self.logic.points(scan)) is not None:
                self.guide.single_out(points, None)
