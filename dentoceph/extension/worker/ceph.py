"""The process that runs the cephalometric detector."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from dentoceph.detectors import ceph_detector
from dentoceph.extension.worker.protocol import Message, landmarks_to_json, serve
from dentoceph.extension.worker.source import as_stated
from dentoceph.extension.worker.warp import Warp
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status
from dentoceph.progress import Progress

OUTSIDE_MM = 1.0


def serve_detector(detect_with: Callable[[Path | None], Callable[[Volume, Progress], LandmarkSet]]) -> None:
    """Answer requests. The detector sees the head as shown, and the points go back in the volume's local frame.

    If Slicer has the slices in the wrong order, that frame is the mended one, and the result holds its `ijk_to_lps`.
    """

    def work(request: Message, progress: Progress) -> Message:
        arrays = request.arrays
        local, shown = (Volume(arrays["voxels"], arrays[name]) for name in ("ijk_to_lps", "ijk_to_world"))
        stated = as_stated(local, shown, Path(request.fields["source"]), request.fields.get("is_changed", False))
        warp = Warp(arrays["low"], arrays["high"], arrays["shifts"]) if "shifts" in arrays else None
        if warp is not None:
            progress(0, "Applying the transform")
        given = stated if warp is None else replace(warp.resample(stated), order_is_assumed=stated.order_is_assumed)
        found = detect_with(request.model)(given, progress)
        if given.ordered_to_hold(np.array([*found.positions_lps().values()])) is not given:
            stated = stated.with_reversed_order()
        is_mirrored = np.linalg.det(stated.ijk_to_lps) * np.linalg.det(shown.ijk_to_lps) < 0
        local = local.with_reversed_order() if is_mirrored else local
        landmarks = tuple(_in_local_frame(point, local, stated, warp) for point in found)
        mended = {"ijk_to_lps": local.ijk_to_lps} if is_mirrored else {}
        return Message({"landmarks": landmarks_to_json(replace(found, landmarks=landmarks))}, mended)

    with suppress(Exception):  # a request will meet the same failure, and report it
        detect_with(None)
    serve(work)


def _in_local_frame(point: Landmark, local: Volume, shown: Volume, warp: Warp | None) -> Landmark:
    if point.position_lps is None:
        return point
    ijk = shown.to_ijk(np.array(point.position_lps))
    position = local.to_lps(ijk if warp is None else warp.source_ijk(ijk))
    if warp is not None and local.depth_mm(position) < -OUTSIDE_MM:  # in the padding around the warped volume
        return Landmark(point.label, None, Status.ABSENT, reason="outside the scan")
    return replace(point, position_lps=tuple(position))


if __name__ == "__main__":
    serve_detector(lambda model: ceph_detector(None, model).detect)
