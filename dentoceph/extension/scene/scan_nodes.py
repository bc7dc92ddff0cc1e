"""The nodes that a module keeps for each scan, and the watch that it keeps over them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import qt
import slicer
import vtk

from dentoceph.extension.scene.history import Node
from dentoceph.extension.scene.points import Points
from dentoceph.extension.scene.transform_sync import OnHardened, TransformSync
from dentoceph.extension.scene.undo import Snapshot, Undo
from dentoceph.geometry.transforms import Point
from dentoceph.landmarks.landmark_set import Status

Scan: TypeAlias = slicer.vtkMRMLDisplayableNode
Settle = Callable[[Scan, Sequence[float]], Sequence[float]]


class ScanNodes(slicer.util.VTKObservationMixin):
    """Attaches nodes to scans by a reference, which survives renaming, saving and loading into another scene."""

    def __init__(self, module_name: str, settle: Settle, on_hardened: OnHardened) -> None:
        super().__init__()
        self.listeners: list[Callable[[], None]] = []
        """Called after any change to an attached node."""
        self.pick_listeners: list[Callable[[Points, str], None]] = []
        """Called with the label of a point that the user has clicked, dragged or placed."""
        self._role, self._settle, self._on_hardened = f"{module_name}Scan", settle, on_hardened
        self._syncs: list[TransformSync] = []
        self.undo = Undo()
        self._surfaces: set[Node] = set()
        self._grabbed_at: Mapping[str, Point] = {}
        self.is_dragging = self._is_showing = self._is_step_due = self.is_changing = False
        scene = slicer.mrmlScene
        for event in (scene.NodeRemovedEvent, scene.EndBatchProcessEvent):
            self.addObserver(scene, event, self._watch)
        self.addObserver(scene, scene.StartCloseEvent, self._release)
        self._watch()

    def scan_of(self, node: Node) -> Scan | None:
        return node.GetNodeReference(self._role)

    def find(self, scan: Scan | None, class_name: str) -> Node | None:
        nodes = slicer.util.getNodesByClass(class_name) if scan is not None else []
        return next((node for node in nodes if self.scan_of(node) is scan), None)

    def by_scan(self) -> dict[Scan, list[Node]]:
        found: dict[Scan, list[Node]] = {}
        for node in slicer.util.getNodesByClass("vtkMRMLDisplayableNode"):
            if (scan := self.scan_of(node)) is not None:
                found.setdefault(scan, []).append(node)
        return found

    def add(self, scan: Scan, class_name: str, name: str) -> Node:
        node = slicer.mrmlScene.AddNewNodeByClass(class_name, slicer.mrmlScene.GenerateUniqueName(name))
        node.SetNodeReferenceID(self._role, scan.GetID())
        self._watch()
        return node

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Tell the listeners once, at the end, however many nodes change."""
        was_changing, self.is_changing = self.is_changing, True
        try:
            yield
        finally:
            self.is_changing = was_changing
            self._notify()

    def _release(self, *_: object) -> None:
        for handler in (self._changed, self._defined, self._grabbed, self._dropped, self._notify):
            self.removeObservers(handler)
        self.is_dragging = False
        while self._syncs:
            self._syncs.pop().removeObservers()

    def _watch(self, *_: object) -> None:
        if slicer.mrmlScene.IsBatchProcessing():
            return
        self._release()
        by_scan = self.by_scan()
        for node in (node for nodes in by_scan.values() for node in nodes):
            self._observe(node)
        self._syncs = [
            TransformSync(scan, nodes, self._transform_applied, self._on_hardened) for scan, nodes in by_scan.items()
        ]
        self._schedule_step()
        self._notify()

    def _observe(self, node: Node) -> None:
        self.addObserver(node, node.DisplayModifiedEvent, self._notify)
        if node.IsA("vtkMRMLModelNode"):
            self._surfaces.add(node)
        else:
            for event in (node.PointModifiedEvent, node.PointRemovedEvent, vtk.vtkCommand.ModifiedEvent):
                self.addObserver(node, event, self._changed)
            self.addObserver(node, node.TransformModifiedEvent, self._notify)
            self.addObserver(node, node.PointStartInteractionEvent, self._grabbed)
            self.addObserver(node, node.PointEndInteractionEvent, self._dropped)
            self.addObserver(node, node.PointPositionDefinedEvent, self._defined)

    def _transform_applied(self, node: Node, transform: vtk.vtkAbstractTransform) -> None:
        if node.IsA("vtkMRMLMarkupsNode"):
            Points(node).transform_record(transform)
            self.undo.forget(Points(node))  # its steps are in the old frame

    def _grabbed(self, node: Node, _event: str) -> None:
        self.is_dragging, self._grabbed_at = True, Points(node).state.placed

    def _defined(self, node: Node, event: str) -> None:
        interaction = slicer.app.applicationLogic().GetInteractionNode()
        if interaction.GetCurrentInteractionMode() == interaction.Place and not self.is_changing:
            self._grabbed_at = {}
            self._dropped(node, event)

    def _dropped(self, node: Node, _event: str) -> None:
        """Settles the point under the mouse, unless the user only clicked it."""
        self.is_dragging = False
        self._schedule_step()
        index, scan = node.GetDisplayNode().GetActiveControlPoint(), self.scan_of(node)
        corrections = (point for point in Points(node).read() if point.status is Status.CORRECTED)
        moved = {point.label for point in corrections if point.position_lps != self._grabbed_at.get(point.label)}
        if scan is None or not 0 <= index < node.GetNumberOfControlPoints():
            return
        label = node.GetNthControlPointLabel(index)
        if label in moved and node.GetNthControlPointPositionStatus(index) == node.PositionDefined:
            node.SetNthControlPointPosition(index, *self._settle(scan, node.GetNthControlPointPosition(index)))
        for listener in self.pick_listeners:
            listener(Points(node), label)

    def _changed(self, node: Node, _event: str) -> None:
        if self._is_showing:
            return
        self._is_showing = True
        try:
            Points(node).show_statuses()
        finally:
            self._is_showing = False
        self._schedule_step()
        self._notify()

    def _schedule_step(self) -> None:
        """One action of the user's fires many events, and is over when the event loop next runs."""
        if not self._is_step_due:
            self._is_step_due = True
            qt.QTimer.singleShot(0, self._note_step)

    def _note_step(self) -> None:
        self._is_step_due = False
        if self.is_dragging or slicer.mrmlScene.IsBatchProcessing():
            return
        self._remove_stray_surfaces()
        now = {}
        for nodes in self.by_scan().values():
            surfaces = {node: node.GetPolyData() for node in nodes if node.IsA("vtkMRMLModelNode")}
            for points in (Points(node) for node in nodes if node.IsA("vtkMRMLMarkupsNode")):
                now[points] = Snapshot(points.state, surfaces)
        self.undo.note(now)
        self._notify()

    def _remove_stray_surfaces(self) -> None:
        """Without its scan, an overlay would pass for one. A point list stays, since it holds the user's work."""
        strays = {node for node in self._surfaces if self.scan_of(node) is None}
        self._surfaces -= strays
        for node in filter(slicer.mrmlScene.IsNodePresent, strays):
            slicer.mrmlScene.RemoveNode(node)

    def _notify(self, *_: object) -> None:
        for listener in [] if self.is_changing else self.listeners:
            listener()
