"""Keeps a scan's companions, such as its point list, in the scan's frame whatever is done with transforms."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import qt
import slicer
import vtk

Node: TypeAlias = slicer.vtkMRMLTransformableNode
_SAME_MM = 0.01


def _sample(node: Node) -> np.ndarray:
    """(N, 3) some of the node's own coordinates."""
    if node.IsA("vtkMRMLMarkupsNode"):
        return slicer.util.arrayFromMarkupsControlPoints(node).reshape(-1, 3)
    mesh = node.GetMesh()
    count = 0 if mesh is None else mesh.GetNumberOfPoints()
    return np.array([mesh.GetPoint(index) for index in range(0, count, count // 16 + 1)]).reshape(-1, 3)


class _History:
    """Slicer does not announce hardening. It shows as coordinates that jump by a transform, which then goes."""

    def __init__(self, node: Node, parent: slicer.vtkMRMLTransformNode | None) -> None:
        self.node, self.parent = node, parent
        self._before = self._now = _sample(node)

    def note_coordinates(self) -> None:
        sample = _sample(self.node)
        if not np.array_equal(sample, self._now):
            self._before, self._now = self._now, sample

    def hardened_transform(self) -> vtk.vtkGeneralTransform | None:
        self.note_coordinates()
        if self.parent is None or self.node.GetParentTransformNode() is not None or self._before is self._now:
            return None
        transform = vtk.vtkGeneralTransform()
        self.parent.GetTransformToWorld(transform)
        expected = np.array([transform.TransformPoint(point) for point in self._before]).reshape(-1, 3)
        is_match = expected.shape == self._now.shape and np.allclose(expected, self._now, rtol=0, atol=_SAME_MM)
        return transform if is_match else None


class Tether(slicer.util.VTKObservationMixin):
    """`on_applied(companion, transform)` is called whenever a transform changes a companion's own coordinates."""

    def __init__(
        self, scan: Node, companions: list[Node], on_applied: Callable[[Node, vtk.vtkAbstractTransform], None]
    ) -> None:
        super().__init__()
        self._scan, self._companions, self._on_applied = scan, companions, on_applied
        self._align()
        for node in (scan, *companions):
            changed = node.PointModifiedEvent if node.IsA("vtkMRMLMarkupsNode") else node.MeshModifiedEvent
            self.addObserver(node, changed, self._coordinates_changed)
            self.addObserver(node, node.TransformModifiedEvent, self._transform_changed)

    def _coordinates_changed(self, node: Node, _event: str) -> None:
        self._histories[node].note_coordinates()

    def _transform_changed(self, node: Node, _event: str) -> None:
        history = self._histories[node]
        if node.GetParentTransformNode() is history.parent:
            return
        hardened = history.hardened_transform()
        history.parent = node.GetParentTransformNode()
        if node is self._scan:
            if hardened is not None:
                for companion in self._companions:
                    self._apply(companion, hardened)
            self._align()
        else:
            if hardened is not None:  # a companion alone: take it back
                self._on_applied(node, hardened)
                self._apply(node, hardened.GetInverse())
            # Slicer crashes if a node's transform is set from within the event that announces its change.
            qt.QTimer.singleShot(0, self._align_unless_released)

    def _apply(self, companion: Node, transform: vtk.vtkAbstractTransform) -> None:
        self._on_applied(companion, transform)
        companion.ApplyTransform(transform)

    def _align_unless_released(self) -> None:
        if self.Observations:
            self._align()

    def _align(self) -> None:
        parent = self._scan.GetParentTransformNode()
        self._histories: dict[Node, _History] = {
            node: _History(node, parent) for node in (self._scan, *self._companions)
        }
        for companion in self._companions:
            companion.SetAndObserveTransformNodeID(None if parent is None else parent.GetID())
