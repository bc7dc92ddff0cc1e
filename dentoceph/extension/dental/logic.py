"""Dental landmarks on a model node."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import slicer

from dentoceph.errors import DentoCephError
from dentoceph.extension.background import in_background
from dentoceph.extension.dental.crowns import surface_near_points
from dentoceph.extension.dental.nodes import Model, Surface, add_model, is_moved_rigidly, mesh_in_world, surface_of
from dentoceph.extension.dental.overlay import paint_teeth
from dentoceph.extension.dental.parts import add_parts, parts_of, whole_of
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.measuring import state_occlusion
from dentoceph.extension.scene.state import State
from dentoceph.extension.worker.protocol import Message, landmarks_to_json
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.transforms import Point, swap_lps_ras
from dentoceph.io.mesh.files import read_mesh
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.kinds import jaw_of_set, jaws_of_set, split_by_scan
from dentoceph.landmarks.landmark_set import LandmarkSet, name_a_few
from dentoceph.landmarks.source import Source
from dentoceph.landmarks.table import jaw_of
from dentoceph.samples import DENTAL_SAMPLE

WORKER_MODULE = "dentoceph.extension.worker.dental"

_CHOSEN_JAW, _PARTNER = "DentalLandmarks.chosenJaw", "DentalLandmarksOtherJaw"
_WAS_PAIRED = "DentalLandmarks.wasPaired"
_OFF_SURFACE_MM, _SAME_SURFACE_MM = 1.0, 0.01


class DentalLandmarksLogic(LandmarkLogic):
    """Finds dental landmarks on a model node. In Slicer's Python console:

    from DentalLandmarks import DentalLandmarksLogic

    points = DentalLandmarksLogic().process(getNode("upper"))
    print(points["UR6MB"].position_lps, points["UR6MB"].status)
    points.save("upper.csv")
    """

    kind, scan_class, worker_module = "jaw", "vtkMRMLModelNode", WORKER_MODULE

    def chosen_jaw(self, model: Model) -> Jaw | None:
        """Give the user's choice, or None for automatic. The model holds it, so it cannot carry over to the next."""
        return self.state(model).jaw or model.GetAttribute(_CHOSEN_JAW) or None

    def choose_jaw(self, model: Model, jaw: Jaw | None) -> None:
        model.SetAttribute(_CHOSEN_JAW, jaw or "")
        if (points := self.points(model)) is not None and points.state.jaw:
            points.write(replace(points.state, jaw=None))

    def found_jaw(self, model: Model | None) -> Jaw | None:
        if (points := self.points(model)) is not None:
            return jaw_of_set(points.record)
        return next((jaw for jaw, part in parts_of(whole_of(model)).items() if part is model), None)

    def partner(self, model: Model | None) -> Model | None:
        partner = None if model is None else model.GetNodeReference(_PARTNER)
        return partner if partner is not None and partner.GetNodeReference(_PARTNER) is model else None

    def was_paired(self, model: Model) -> bool:
        """Tell whether a model's other jaw has ever been chosen, even as none, after which it is left to the user."""
        return bool(model.GetAttribute(_WAS_PAIRED) or model.GetNodeReference(_PARTNER))

    def pair(self, model: Model, partner: Model | None) -> None:
        """Make two jaws one case. A pairing counts only while both ends hold it, so this ends any earlier ones."""
        if partner is not self.partner(model):
            state_occlusion([model], False)
        for member in filter(None, (model, partner)):
            member.SetAttribute(_WAS_PAIRED, "1")
        model.SetNodeReferenceID(_PARTNER, None if partner is None else partner.GetID())
        if partner is not None:
            partner.SetNodeReferenceID(_PARTNER, model.GetID())

    def parts(self, scan: Model) -> list[Model]:
        return [*parts_of(scan).values()] or [scan]

    def case(self, scan: Model | None) -> list[Model]:
        return [*parts_of(scan).values()] or [model for model in (scan, self.partner(scan)) if model is not None]

    def divide(self, scan: Model, landmarks: LandmarkSet) -> dict[Model, LandmarkSet]:
        """Part a model that holds both jaws. Points that it has already, of one jaw, go with that jaw."""
        if len(jaws_of_set(landmarks)) < len(JAWS):
            return {scan: landmarks}
        add_parts(scan, landmarks)
        parts = parts_of(scan)
        for model, other in zip(parts.values(), reversed(parts.values()), strict=True):
            model.SetNodeReferenceID(_PARTNER, other.GetID())
        if jaw := self.found_jaw(scan):
            self.set_states({parts[jaw]: self.state(scan)})
            for node in self.scan_nodes.by_scan()[scan]:
                slicer.mrmlScene.RemoveNode(node)
        return {parts[jaw]: points for points in split_by_scan(landmarks) if (jaw := jaw_of_set(points))}

    def overlay(self, model: Model | None) -> Model | None:
        return self.scan_nodes.find(model, "vtkMRMLModelNode")

    def join(self, scans: Sequence[Model]) -> None:
        self.pair(scans[0], next(iter(scans[1:]), None))

    def load_sample(self) -> Model:
        return self.prepare_scan(read_mesh(DENTAL_SAMPLE))(DENTAL_SAMPLE.stem)

    def prepare_scan(self, content: Mesh) -> Callable[[str], Model]:
        def add(name: str) -> Model:
            model = add_model(surface, polydata, name)
            model.GetDisplayNode().SetColor(0.93, 0.9, 0.84)
            slicer.util.resetThreeDViews()
            return model

        surface = Surface(content)
        polydata = surface.polydata_ras()
        surface.warm_up()
        return add

    def make_request(self, scan: Model, state: State) -> Message:
        """Collect the mesh and the user's answers, and start to work out what the points will need of the mesh."""
        surface = surface_of(scan)
        if len(surface.mesh.faces) == 0:
            raise DentoCephError(f"{scan.GetName()} has no surface.")
        if not is_moved_rigidly(scan):
            raise DentoCephError(
                f"A transform mirrors, scales or warps {scan.GetName()}: harden it, then click Detect."
            )
        in_background(surface.warm_up)
        fields = {"jaw": state.jaw or self.chosen_jaw(scan), "named_teeth": landmarks_to_json(state.named_teeth)}
        return Message(fields, {"vertices_lps": surface.mesh.vertices, "faces": surface.mesh.faces})

    def revision(self, scan: Model) -> object:
        return surface_of(scan).checksums

    def style_points(self, display: slicer.vtkMRMLMarkupsDisplayNode) -> None:
        display.SetGlyphScale(2.2)
        display.SetTextScale(2.0)
        display.SetPointLabelsVisibility(False)
        display.SetOccludedVisibility(True)  # a contact point can lie deep between two crowns
        display.SetOccludedOpacity(0.45)

    def show_result(self, scan: Model, result: Message) -> None:
        overlay = self.overlay(scan) or self.scan_nodes.add(scan, "vtkMRMLModelNode", f"{scan.GetName()} teeth")
        prefix = f"{self.found_jaw(scan)}_"
        paint_teeth(overlay, {name.removeprefix(prefix): array for name, array in result.arrays.items()})

    def paint_from_points(self, model: Model) -> None:
        """Colour the teeth around their points, for points that came from a file."""
        if (mesh := self.local_content(model)) is not None and (placed := self.state(model).placed):
            self.show_result(model, Message({}, surface_near_points(mesh, placed)))

    def settle(self, scan: Model, position_ras: Sequence[float]) -> Sequence[float]:
        if not len((mesh := surface_of(scan).mesh).faces):
            return position_ras
        return swap_lps_ras(mesh.closest_points(swap_lps_ras([tuple(position_ras)]))[0][0]).tolist()

    def concerns(self, scan: Model, positions: Mapping[str, Point]) -> list[str]:
        jaw, partner = self.found_jaw(scan), self.partner(scan)
        gaps_mm = surface_of(scan).mesh.gaps_mm(np.reshape([*positions.values()], (-1, 3)))
        findings = {
            "Off the model's surface": [x for x, gap in zip(positions, gaps_mm, strict=True) if gap > _OFF_SURFACE_MM],
            "Named for the other jaw": [label for label in positions if jaw and jaw_of(label) not in (None, jaw)],
        }
        twins = (
            [f"Both scans are {jaw} jaws, so they are not one case."] if jaw and self.found_jaw(partner) == jaw else []
        )
        return twins + [f"{finding}: {name_a_few(labels)}." for finding, labels in findings.items() if labels]

    def content(self, scan: Model) -> Mesh | None:
        mesh = mesh_in_world(scan)
        return mesh if len(mesh.faces) else None

    def local_content(self, scan: Model) -> Mesh | None:
        return mesh if len((mesh := _named_surface(scan).mesh).faces) else None

    def source(self, scan: Model) -> Source | None:
        return _named_surface(scan).source


def _named_surface(model: Model) -> Surface:
    """Give the jaw's surface or, if it was parted from a model and still lies on it, that model's, which files name."""
    own = surface_of(model)
    if (whole := whole_of(model)) is None or not len(own.mesh.faces):
        return own
    probes, both = own.mesh.centroids[:: len(own.mesh.faces) // 16 + 1], surface_of(whole)
    return both if both.mesh.gaps_mm(probes).max() < _SAME_SURFACE_MM else own
