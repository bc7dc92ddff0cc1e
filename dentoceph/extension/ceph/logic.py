"""Cephalometric landmarks on a scalar volume node."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import slicer

from dentoceph.analysis.planes import PlaneSettings
from dentoceph.errors import DentoCephError
from dentoceph.extension.ceph.nodes import (
    VolumeNode,
    add_volume,
    grey_window,
    image_of,
    local_volume,
    matrix_lps,
    set_geometry,
    show_in_slices,
    source_of,
    world_view,
)
from dentoceph.extension.ceph.planes import carry_settings, orientation_of, plane_settings, set_plane_settings
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.scene.state import State
from dentoceph.extension.worker.ceph import OUTSIDE_MM
from dentoceph.extension.worker.protocol import Message
from dentoceph.extension.worker.warp import Warp
from dentoceph.geometry.transforms import Point
from dentoceph.geometry.volume import Volume, check_voxel_count
from dentoceph.landmarks.landmark_set import name_a_few
from dentoceph.landmarks.source import Source
from dentoceph.samples import CEPH_SAMPLE

WORKER_MODULE = "dentoceph.extension.worker.ceph"


class CephLandmarksLogic(LandmarkLogic):
    """Finds cephalometric landmarks on a volume node. In Slicer's Python console:

    from CephLandmarks import CephLandmarksLogic

    points = CephLandmarksLogic().process(getNode("cbct"))
    print(points["N"].position_lps, points["N"].status)
    points.save("head.csv")
    """

    kind, scan_class, worker_module = "head", "vtkMRMLScalarVolumeNode", WORKER_MODULE
    _latest_source: tuple[object, Source | None] = None, None

    def load_sample(self) -> VolumeNode:
        """Load the sample without its file name, so that saving the scene cannot overwrite the bundled file."""
        scan = slicer.modules.volumes.logic().AddArchetypeVolume(str(CEPH_SAMPLE), CEPH_SAMPLE.stem, 0)
        if scan is None:
            raise DentoCephError("The sample cannot be read: install DentoCeph again.")
        slicer.mrmlScene.RemoveNode(scan.GetStorageNode())
        show_in_slices(scan)
        return scan

    def prepare_scan(self, content: Volume) -> Callable[[str], VolumeNode]:
        return partial(add_volume, image_of(content), content.ijk_to_lps, grey_window(content))

    def make_request(self, scan: VolumeNode, state: State) -> Message:
        volume = local_volume(scan)
        if volume is None:
            raise DentoCephError(f"{scan.GetName()} is no 3D volume with one grey value a voxel.")
        check_voxel_count(volume.voxels.shape)
        view = world_view(volume, scan.GetParentTransformNode())
        fields = dict(zip(("source", "is_changed"), source_of(scan), strict=True))
        return Message(fields, {"voxels": volume.voxels, "ijk_to_lps": volume.ijk_to_lps, **view})

    def mend(self, scan: VolumeNode, result: Message) -> None:
        """Put the slices in their true order. What the user has placed or set on the mirrored head would be wrong."""
        if "ijk_to_lps" not in result.arrays:
            return
        if self.points(scan) is not None or scan.GetParentTransformNode() is not None:
            raise DentoCephError(
                f"Slicer shows {scan.GetName()} mirrored, with its slices in reverse order: "
                "load it again and click Detect first, which mends the order."
            )
        set_geometry(scan, result.arrays["ijk_to_lps"])

    def revision(self, scan: VolumeNode) -> object:
        """Note the geometry, the time of the last edit, and a sample of voxels for edits that are not announced."""
        if (volume := local_volume(scan)) is None:
            return None
        changed_at = scan.GetImageData().GetPointData().GetScalars().GetMTime()
        sample = volume.voxels[tuple(slice(None, None, max(7, length // 40)) for length in volume.voxels.shape)]
        return volume.ijk_to_lps.tobytes(), volume.voxels.shape, changed_at, sample.tobytes()

    def source(self, scan: VolumeNode) -> Source | None:
        if (revision := self.revision(scan)) != self._latest_source[0]:
            self._latest_source = revision, super().source(scan)
        return self._latest_source[1]

    def style_points(self, display: slicer.vtkMRMLMarkupsDisplayNode) -> None:
        """Show names, as a slice holds few points, and show the points that lie deep in a rendered head."""
        display.SetGlyphScale(1.8)
        display.SetTextScale(2.6)
        display.SetPointLabelsVisibility(True)
        display.SetOccludedVisibility(True)
        display.SetOccludedOpacity(0.8)

    def hardened(self, scan: VolumeNode, transform: slicer.vtkMRMLTransformNode) -> None:
        carry_settings(scan, orientation_of(transform))

    def concerns(self, scan: VolumeNode, positions: Mapping[str, Point]) -> list[str]:
        outside = _outside(scan, positions)
        return [f"Outside the volume: {name_a_few(outside)}."] if outside else []

    def frame(self, scan: VolumeNode) -> slicer.vtkMRMLTransformNode | None:
        """Give Orient head's transform, under which the scan's axes keep their meaning."""
        return orientation_of(scan)

    def plane_settings(self, scan: VolumeNode) -> PlaneSettings:
        return plane_settings(scan)

    def set_plane_settings(self, scan: VolumeNode, settings: PlaneSettings) -> None:
        set_plane_settings(scan, settings)

    def content(self, scan: VolumeNode) -> Volume | None:
        if (volume := local_volume(scan)) is None:
            return None
        view = world_view(volume, scan.GetParentTransformNode())
        shown = Volume(volume.voxels, np.linalg.inv(matrix_lps(self.frame(scan))) @ view["ijk_to_world"])
        return Warp(view["low"], view["high"], view["shifts"]).resample(shown) if "shifts" in view else shown

    def local_content(self, scan: VolumeNode) -> Volume | None:
        return local_volume(scan)


def _outside(scan: VolumeNode, positions: Mapping[str, Point]) -> list[str]:
    volume = local_volume(scan)
    return [x for x, at in positions.items() if volume is None or volume.depth_mm(np.array(at)) < -OUTSIDE_MM]
