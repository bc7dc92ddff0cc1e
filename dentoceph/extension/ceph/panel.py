"""What the cephalometric panel adds to the shared one: the reference planes."""

from typing import cast

import qt
import slicer

from dentoceph.analysis.head import HeadAnalysis
from dentoceph.analysis.planes import PlaneSettings
from dentoceph.errors import DentoCephError
from dentoceph.extension.ceph import planes
from dentoceph.extension.ceph.guide import CephGuide
from dentoceph.extension.ceph.logic import CephLandmarksLogic
from dentoceph.extension.ceph.surfaces import HeadSurfaces
from dentoceph.extension.measuring import measure_case
from dentoceph.extension.widgets.panel import LandmarkPanel, load_ui
from dentoceph.landmarks.table import HEAD


class CephPanel(LandmarkPanel):
    logic: CephLandmarksLogic

    def setup(self) -> None:
        self.logic = CephLandmarksLogic()
        self.guide = CephGuide(self.logic)
        self.picture = planes.PlanesPicture("Reference planes")
        self.surfaces = HeadSurfaces(self.refresh)
        super().setup()

    def cleanup(self) -> None:
        self.picture.hide()
        super().cleanup()
        self.surfaces.forget()

    def setup_options(self) -> None:
        self.planes_ui = ui = load_ui("PlanesBox", self.ui.measurementsPage.layout())
        self._boxes = (ui.pitchBox, ui.rollBox, ui.yawBox, ui.leftBox, ui.forwardsBox, ui.upBox)
        for box in self._boxes:
            box.connect("valueChanged(double)", self._adjust)
        ui.sourceComboBox.connect("activated(int)", self._adjust)
        ui.planesCheckBox.connect("clicked(bool)", self._show_planes)
        ui.orientButton.connect("clicked()", self._orient)
        ui.restoreButton.connect("clicked()", self._restore_pose)
        self.surfacesCheckBox = qt.QCheckBox("Head in 3D")
        self.surfacesCheckBox.toolTip = "Shows the bone in the 3D view, and the skin while a skin point is selected."
        self.surfacesCheckBox.checked = True
        self.surfacesCheckBox.connect("clicked(bool)", self._draw_surfaces)
        self.ui.displayRow.layout().addWidget(self.surfacesCheckBox)
        self.review.listeners.append(self._draw_surfaces)
        self.measurements.listeners.append(self._draw_surfaces)
        self.compare.listeners.append(self._draw_surfaces)

    def refresh_sections(self) -> None:
        super().refresh_sections()
        ui, scan = self.planes_ui, self.scan
        settings = PlaneSettings() if scan is None else planes.plane_settings(scan)
        ui.sourceComboBox.currentIndex = int(settings.from_scan)
        for box, value in zip(self._boxes, settings.turn_deg + settings.shift_mm, strict=True):
            if box.value != value:
                was_blocked = box.blockSignals(True)
                box.value = value
                box.blockSignals(was_blocked)
        ui.planesCheckBox.checked = scan is not None and planes.shows_planes(scan)
        for box in self._boxes:
            box.visible = ui.planesCheckBox.checked or any(settings.turn_deg + settings.shift_mm)
        ui.restoreButton.enabled = scan is not None and planes.orientation_of(scan) is not None
        if not slicer.mrmlScene.IsBatchProcessing():
            self._draw_planes()

    def _head(self) -> HeadAnalysis:
        return cast(HeadAnalysis, measure_case(self.logic, self.scan).head)

    def _draw_surfaces(self) -> None:
        if slicer.mrmlScene.IsBatchProcessing() or self.logic.scan_nodes.is_dragging:
            return
        if (points := self.logic.points(self.scan)) is None:
            self.surfaces.forget()
        elif self.compare.shows_colours or not (self.surfacesCheckBox.checked and points.node.GetDisplayVisibility()):
            self.surfaces.hide()
        else:
            result, point = self.measurements.selected, self.review.selected
            labels = result.measure.labels if result else [point[1].label] if point else []
            is_skin = any(HEAD[label].tissue == "skin" for label in labels if label in HEAD)
            self.surfaces.show(self.scan, self.logic.revision(self.scan), "skin" if is_skin else "bone")

    def _draw_planes(self) -> None:
        if not self.planes_ui.planesCheckBox.checked or self.logic.points(self.scan) is None:
            self.picture.hide()
            return
        try:
            self.picture.draw(self.scan, self._head())
        except DentoCephError:  # the measures that need the planes say why
            self.picture.hide()

    def _adjust(self) -> None:
        pitch, roll, yaw, left, forwards, up = (box.value for box in self._boxes)
        from_scan = self.planes_ui.sourceComboBox.currentIndex == 1
        planes.set_plane_settings(self.scan, PlaneSettings(from_scan, (pitch, roll, yaw), (left, forwards, up)))
        self._show_planes(True)

    def _show_planes(self, are_shown: bool) -> None:
        planes.set_shows_planes(self.scan, are_shown)
        with self.showing_refusals():
            if are_shown:
                planes.frame_of(self._head())
            self.say("")

    def _orient(self) -> None:
        with self.showing_refusals():
            planes.orient(self.scan, self._head())
            self.say("The head lies along its planes. Exported points are in this pose, until you restore the scan's.")
            self.review.overview()

    def _restore_pose(self) -> None:
        planes.restore_pose(self.scan)
        self.say("")
        self.review.overview()
