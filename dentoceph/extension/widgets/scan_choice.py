"""The panel's choice of a scan, which a saved scene remembers."""

from collections.abc import Callable
from typing import Any

import qt
import slicer

from dentoceph.extension.widgets.guide import Guide


class ScanChoice(slicer.util.VTKObservationMixin):
    """Shows the chosen scan's case, and chooses it again when its scene is loaded."""

    def __init__(self, selector: Any, guide: Guide, on_picked: Callable[[], None]) -> None:
        """`on_picked` is called whenever the selector changes, and must call `show`."""
        super().__init__()
        self._selector, self._guide, self._logic = selector, guide, guide.logic
        self._on_picked, self.is_loading = on_picked, False

    def connect(self) -> None:
        """List the scene's scans, and start with the one that it remembers."""
        scene = slicer.mrmlScene
        self._selector.nodeTypes = [self._logic.scan_class]
        self._selector.setMRMLScene(scene)
        self._selector.connect("currentNodeIDChanged(QString)", self._on_picked)
        self.addObserver(scene, scene.StartImportEvent, self._scene_loading)
        self.addObserver(scene, scene.EndImportEvent, self._scene_loaded)
        self._recall()

    def close(self) -> None:
        self._selector.blockSignals(True)  # Reload only hides the old widgets
        self.removeObservers()

    def show(self) -> None:
        """Bring the chosen scan's case forward, and remember the scan."""
        if (scan := self._selector.currentNode()) is not None and (owner := self._logic.scan_nodes.scan_of(scan)):
            self._selector.setCurrentNodeID(owner.GetID())  # an overlay stands for its scan
        scan = self._selector.currentNode()
        if scan is not None and not self.is_loading and not slicer.mrmlScene.IsBatchProcessing():
            self._guide.bring_forward(self._logic.case(scan))
        self._remember()

    def _remember(self) -> None:
        scan = self._selector.currentNode()
        if scan is not None and not self.is_loading and not slicer.mrmlScene.IsClosing():
            self._logic.getParameterNode().SetNodeReferenceID("scan", scan.GetID())

    def _scene_loading(self, *_: object) -> None:
        self.is_loading = True  # the selector is about to pick whichever scan is read first

    def _scene_loaded(self, *_: object) -> None:
        qt.QTimer.singleShot(0, self._recall)  # once the selector has listed the new nodes

    def _recall(self) -> None:
        if (scan := self._logic.getParameterNode().GetNodeReference("scan")) is not None:
            self._selector.setCurrentNodeID(scan.GetID())
        self.is_loading = False
        self._remember()
        if case := self._logic.case_points(self._selector.currentNode()):  # the scene may have held other cases already
            self._guide.bring_forward([x for x, points in case.items() if points.node.GetDisplayVisibility()] or case)
        for scan in self._logic.scan_nodes.by_scan():  # no row is selected, so none may hide its neighbours
            if (points := self._logic.points(scan)) is not None:
                self._guide.single_out(points, None)
