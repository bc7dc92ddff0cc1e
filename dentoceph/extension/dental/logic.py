"""Dental landmarks on a model node."""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

import numpy as np
import slicer
import vtk

from dentoceph.dental.mesh import Mesh
from dentoceph.dental.mesh_files import read_mesh
from dentoceph.errors import DentoCephError
from dentoceph.extension.dental.overlay import paint_teeth, smooth_shaded
from dentoceph.extension.logic import LandmarkLogic, name_a_few
from dentoceph.extension.points import Points
from dentoceph.extension.protocol import Message
from dentoceph.extension.runner import worker_command
from dentoceph.landmarks.dental import JAWS, Jaw, jaw_landmarks
from dentoceph.samples import DENTAL_SAMPLE

WORKER_MODULE = "dentoceph.extension.dental.worker"

Model: TypeAlias = slicer.vtkMRMLModelNode
_FLIP = np.array([-1.0, -1.0, 1.0])  # RAS to LPS, or back
_CHOSEN_JAW, _FOUND_JAW = "DentalLandmarks.chosenJaw", "DentalLandmarks.foundJaw"
_OFF_SURFACE_MM = 1.0


class DentalLandmarksLogic(LandmarkLogic):
    def chosen_jaw(self, model: Model) -> Jaw | None:
        """None for automatic. The choice belongs to the model, so that it cannot carry over to the next one."""
        return model.GetAttribute(_CHOSEN_JAW) or None

    def choose_jaw(self, model: Model, jaw: Jaw | None) -> None:
        model.SetAttribute(_CHOSEN_JAW, jaw or "")

    def found_jaw(self, model: Model) -> Jaw | None:
        return None if self.points(model) is None else model.GetAttribute(_FOUND_JAW)

    def overlay(self, model: Model | None) -> Model | None:
        return self.companions.find(model, "vtkMRMLModelNode")

    def load_sample(self) -> Model:
        """The node gets no file name, so that saving the scene cannot overwrite the bundled file."""
        mesh = read_mesh(DENTAL_SAMPLE)
        model = slicer.modules.models.logic().AddModel(smooth_shaded(Mesh(mesh.vertices * _FLIP, mesh.faces)))
        model.SetName(slicer.mrmlScene.GenerateUniqueName(DENTAL_SAMPLE.stem))
        model.GetDisplayNode().SetColor(0.93, 0.9, 0.84)
        slicer.util.resetThreeDViews()
        return model

    def make_request(self, scan: Model) -> Message:
        mesh = _mesh_ras(scan)
        if len(mesh.faces) == 0:
            raise DentoCephError(f"{scan.GetName()} has no surface.")
        if not _is_rigid(scan.GetParentTransformNode()):
            raise DentoCephError(
                f"A transform mirrors, scales or warps {scan.GetName()}: harden it, then click Detect."
            )
        return Message({"jaw": self.chosen_jaw(scan)}, {"vertices_lps": mesh.vertices * _FLIP, "faces": mesh.faces})

    def fingerprint(self, scan: Model) -> object:
        mesh = _mesh_ras(scan)
        return mesh.vertices.tobytes(), mesh.faces.tobytes()

    def style_points(self, display: slicer.vtkMRMLMarkupsDisplayNode) -> None:
        display.SetGlyphScale(2.2)
        display.SetTextScale(2.0)
        display.SetPointLabelsVisibility(False)

    def show_result(self, scan: Model, result: Message, is_first: bool) -> None:
        scan.SetAttribute(_FOUND_JAW, result.fields["jaw"])
        overlay = self.overlay(scan)
        if overlay is None:
            overlay = self.companions.add(scan, "vtkMRMLModelNode", f"{scan.GetName()} teeth")
            overlay.GetDisplayNode().SetVisibility(False)
        mesh, (_, forwards, occlusal) = _mesh_ras(scan), result.arrays["axes_lps"] * _FLIP
        paint_teeth(overlay, mesh, result.arrays["vertex_fdi"], occlusal)
        if is_first:
            _face_the_teeth(scan, mesh, forwards if result.fields["jaw"] == "upper" else -forwards, occlusal)

    def settle(self, scan: Model, position_ras: Sequence[float]) -> Sequence[float]:
        mesh = _mesh_ras(scan)
        return mesh.closest_points(np.array([tuple(position_ras)]))[0][0] if len(mesh.faces) else position_ras

    def concerns(self, scan: Model, points: Points) -> list[str]:
        positions, mesh, jaw = points.read().positions_lps(), _mesh_ras(scan), self.found_jaw(scan)
        ras = np.array(list(positions.values())).reshape(-1, 3) * _FLIP
        gaps_mm = np.linalg.norm(mesh.closest_points(ras)[0] - ras, axis=1) if len(mesh.faces) else [np.inf] * len(ras)
        foreign = {landmark.label for other in JAWS if other != jaw for landmark in jaw_landmarks(other)}
        findings = {
            "Off the model's surface": [
                label for label, gap in zip(positions, gaps_mm, strict=True) if gap > _OFF_SURFACE_MM
            ],
            "Named for the other jaw": [label for label in positions if label in foreign],
        }
        return [f"{finding}: {name_a_few(labels)}." for finding, labels in findings.items() if labels]


@cache
def shared_logic() -> DentalLandmarksLogic:
    return DentalLandmarksLogic(worker_command(WORKER_MODULE))


def _mesh_ras(model: Model) -> Mesh:
    """The model's surface in its own frame."""
    surface = vtk.vtkGeometryFilter()
    surface.SetInputData(vtk.vtkPolyData() if model.GetMesh() is None else model.GetMesh())
    surface.Update()
    return Mesh.from_polydata(surface.GetOutput())


def _is_rigid(transform: slicer.vtkMRMLTransformNode | None) -> bool:
    if transform is None:
        return True
    if not transform.IsTransformToWorldLinear():
        return False
    rotation = slicer.util.arrayFromTransformMatrix(transform, toWorld=True)[:3, :3]
    return bool(np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01) and np.linalg.det(rotation) > 0)


def _face_the_teeth(model: Model, mesh: Mesh, up: np.ndarray, occlusal: np.ndarray) -> None:
    camera = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLCameraNode")
    if camera is None:
        return
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    centre = (low + high) / 2
    radius_mm = np.linalg.norm(mesh.vertices - centre, axis=1).max()
    eye = centre + occlusal * radius_mm / np.sin(np.radians(camera.GetViewAngle() / 2))
    world = np.zeros((3, 3))
    for point, in_world in zip((centre, eye, centre + up), world, strict=True):
        model.TransformPointToWorld(point, in_world)
    camera.SetFocalPoint(world[0])
    camera.SetPosition(world[1])
    camera.SetViewUp(world[2] - world[0])
    camera.SetParallelScale(radius_mm)
    camera.ResetClippingRange()
