"""The panel that every landmark module shares."""

from collections.abc import Iterator
from contextlib import contextmanager

import qt
import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleWidget

from dentoceph.errors import DentoCephError
from dentoceph.extension import ROOT
from dentoceph.extension.companions import Scan
from dentoceph.extension.export_dialog import export_with_dialog
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.review import ReviewSection
from dentoceph.extension.table import Rgb


class LandmarkPanel(ScriptedLoadableModuleWidget, slicer.util.VTKObservationMixin):
    """A module's panel sets `logic` and `scan_class`, and may override `setup_options`, `refresh` and `swatch`."""

    logic: LandmarkLogic
    scan_class: str

    def __init__(self, parent: qt.QWidget = None) -> None:
        self._is_loading = False
        slicer.util.VTKObservationMixin.__init__(self)
        ScriptedLoadableModuleWidget.__init__(self, parent)

    def setup(self) -> None:
        super().setup()
        widget = slicer.util.loadUI(str(ROOT / "Resources" / "UI" / "LandmarkPanel.ui"))
        self.layout.addWidget(widget)
        self.ui = ui = slicer.util.childWidgetVariables(widget)
        self.review = ReviewSection(ui, self.swatch, self.logic.reveal)
        self.setup_options()
        ui.scanSelector.nodeTypes = [self.scan_class]
        ui.scanSelector.setMRMLScene(slicer.mrmlScene)
        ui.scanSelector.connect("currentNodeIDChanged(QString)", self._scan_picked)
        ui.sampleButton.connect("clicked()", self._load_sample)
        ui.detectButton.connect("clicked()", self._detect)
        ui.cancelButton.connect("clicked()", self._cancel)
        ui.exportButton.connect("clicked()", self._export)
        scene = slicer.mrmlScene
        self.addObserver(scene, scene.StartCloseEvent, self._cancel)
        self.addObserver(scene, scene.StartImportEvent, self._scene_loading)
        self.addObserver(scene, scene.EndImportEvent, self._scene_loaded)
        self.logic.companions.listeners.append(self.refresh)
        self.logic.companions.pick_listeners.append(self.review.select)
        self._recall_scan()
        self._say("")

    def cleanup(self) -> None:
        self.logic.runner.cancel()
        self.logic.companions.listeners.remove(self.refresh)
        self.logic.companions.pick_listeners.remove(self.review.select)
        self.removeObservers()

    def setup_options(self) -> None:
        """Adds the module's own widgets to the layouts of `ui.inputs` and `ui.displayRow`."""

    def swatch(self, label: str) -> Rgb | None:
        """The colour beside a landmark's name in the table."""
        return None

    @property
    def scan(self) -> Scan | None:
        return self.ui.scanSelector.currentNode()

    def refresh(self) -> None:
        is_running, points = self.logic.runner.is_running, self.logic.points(self.scan)
        self.ui.inputs.enabled = not is_running
        self.ui.detectButton.enabled = self.scan is not None and not is_running
        self.ui.progressRow.visible = is_running
        self.ui.exportButton.enabled = points is not None and not is_running
        self.review.show(points)

    def _say(self, sentence: str, is_refusal: bool = False) -> None:
        self.ui.messageLabel.text = sentence
        self.ui.messageLabel.styleSheet = "color: #e03c31; font-weight: bold" if is_refusal else ""
        self.ui.messageLabel.visible = bool(sentence)
        self.refresh()

    @contextmanager
    def _showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except DentoCephError as refusal:
            self._say(str(refusal), is_refusal=True)

    def _scan_picked(self) -> None:
        if self.scan is not None and (owner := self.logic.companions.scan_of(self.scan)) is not None:
            self.ui.scanSelector.setCurrentNodeID(owner.GetID())  # an overlay stands for its scan
        self._remember_scan()
        self._say("")

    def _load_sample(self) -> None:
        with self._showing_refusals():
            self.ui.scanSelector.setCurrentNodeID(self.logic.load_sample().GetID())

    def _detect(self) -> None:
        with self._showing_refusals():
            self.logic.detect(self.scan, self._show_progress, self._detected)
            if self.logic.runner.is_running:
                self._show_progress(0, "Starting the detector")

    def _show_progress(self, fraction: float, message: str) -> None:
        self.ui.progressBar.value = round(100 * fraction)
        self._say(message)

    def _detected(self, refusal: DentoCephError | None) -> None:
        points = self.logic.points(self.scan)
        if refusal is not None or points is None:
            self._say(str(refusal or ""), is_refusal=True)
            return
        kept = sum(point.reviewed for point in points.read())
        sentences = [f"Points that you reviewed stay as they are: {kept}."] if kept else []
        self._say(" ".join(sentences + self.logic.concerns(self.scan, points)))

    def _cancel(self, *_: object) -> None:
        was_running = self.logic.runner.is_running
        self.logic.runner.cancel()
        self._say("Detection was cancelled." if was_running else "")

    def _export(self) -> None:
        with self._showing_refusals():
            self._say(export_with_dialog(self.parent, self.logic, self.scan))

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
