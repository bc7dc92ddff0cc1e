"""Cephalometric landmarks on a scalar volume node."""

import zlib
from functools import cache

import numpy as np
import slicer

from dentoceph.errors import DentoCephError
from dentoceph.extension.ceph.nodes import VolumeNode, own_volume, world_view
from dentoceph.extension.ceph.worker import OUTSIDE_MM
from dentoceph.extension.logic import LandmarkLogic, name_a_few
from dentoceph.extension.points import Points
from dentoceph.extension.protocol import Message
from dentoceph.extension.runner import worker_command
from dentoceph.samples import CEPH_SAMPLE

WORKER_MODULE = "dentoceph.extension.ceph.worker"


class CephLandmarksLogic(LandmarkLogic):
    def load_sample(self) -> VolumeNode:
        """The node loses its file name, so that saving the scene cannot overwrite the bundled file."""
        scan = slicer.modules.volumes.logic().AddArchetypeVolume(str(CEPH_SAMPLE), CEPH_SAMPLE.stem, 0)
        if scan is None:
            raise DentoCephError("The sample cannot be read: install DentoCeph again.")
        slicer.mrmlScene.RemoveNode(scan.GetStorageNode())
        _show_in_slices(scan)
        return scan

    def make_request(self, scan: VolumeNode) -> Message:
        volume = own_volume(scan)
        if volume is None:
            raise DentoCephError(f"{scan.GetName()} is no 3D volume with one grey value a voxel.")
        view = world_view(volume, scan.GetParentTransformNode())
        return Message({}, {"voxels": volume.voxels, "ijk_to_lps": volume.ijk_to_lps, **view})

    def fingerprint(self, scan: VolumeNode) -> object:
        volume = own_volume(scan)
        return volume and (volume.ijk_to_lps.tobytes(), volume.voxels.shape, zlib.crc32(volume.voxels.data))

    def show_result(self, scan: VolumeNode, result: Message, is_first: bool) -> None:
        _show_in_slices(scan)
        if is_first:
            slicer.util.resetThreeDViews()

    def style_points(self, display: slicer.vtkMRMLMarkupsDisplayNode) -> None:
        """A slice shows few points at once, so they can bear their names. Many lie deep in a rendered head."""
        display.SetGlyphScale(1.8)
        display.SetTextScale(2.6)
        display.SetPointLabelsVisibility(True)
        display.SetOccludedVisibility(True)
        display.SetOccludedOpacity(0.4)

    def reveal(self, points: Points, label: str) -> None:
        scan = self.companions.scan_of(points.node)
        if scan is not None and label in points.placed_labels():
            _show_in_slices(scan)
            slicer.modules.markups.logic().JumpSlicesToNthPointInMarkup(points.node.GetID(), points.index(label), True)

    def concerns(self, scan: VolumeNode, points: Points) -> list[str]:
        volume = own_volume(scan)
        outside = [
            label
            for label, position in points.read().positions_lps().items()
            if volume is None or volume.depth_mm(np.array(position)) < -OUTSIDE_MM
        ]
        return [f"Outside the volume: {name_a_few(outside)}."] if outside else []


@cache
def shared_logic() -> CephLandmarksLogic:
    return CephLandmarksLogic(worker_command(WORKER_MODULE))


def _show_in_slices(scan: VolumeNode) -> None:
    """Views that already show the scan, in any layer, stay as the user has set them."""
    for view in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
        if scan.GetID() in (view.GetBackgroundVolumeID(), view.GetForegroundVolumeID(), view.GetLabelVolumeID()):
            return
    slicer.util.setSliceViewerLayers(background=scan, fit=True)
