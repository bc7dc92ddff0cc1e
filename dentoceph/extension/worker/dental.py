"""The process that runs the dental detector."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from dentoceph.dental.detection import Detection, NamedTooth, as_one_set
from dentoceph.detectors import dental_detector
from dentoceph.extension.dental.crowns import teeth_surface
from dentoceph.extension.worker.protocol import Message, landmarks_from_json, landmarks_to_json, serve
from dentoceph.geometry.mesh import Mesh
from dentoceph.landmarks.landmark_set import Status
from dentoceph.progress import Progress

Detect = Callable[..., list[Detection]]


def serve_detector(detect_with: Callable[[Path | None], Detect]) -> None:
    """Load the bundled detector, and answer requests with each jaw's points and the surface of its teeth."""

    def work(request: Message, progress: Progress) -> Message:
        named = [
            NamedTooth(np.array(tooth.position_lps), int(tooth.label), tooth.status is Status.CORRECTED)
            for tooth in landmarks_from_json(request.fields["named_teeth"])
        ]
        mesh = Mesh(request.arrays["vertices_lps"], request.arrays["faces"])
        found = detect_with(request.model)(mesh, progress, jaw=request.fields["jaw"], named=named)
        by_jaw = {x.jaw: teeth_surface(mesh, x.face_fdi(mesh), x.axes[2]) for x in found}
        surfaces = {f"{jaw}_{name}": array for jaw, arrays in by_jaw.items() for name, array in arrays.items()}
        return Message({"landmarks": landmarks_to_json(as_one_set(found))}, surfaces)

    with suppress(Exception):  # a request will meet the same failure, and report it
        detect_with(None)
    serve(work)


def _detect_with(model: Path | None) -> Detect:
    from dentoceph.dental.each_jaw import detect_each_jaw  # with torch, whose failure is then a request's answer

    return partial(detect_each_jaw, dental_detector(None, model))


if __name__ == "__main__":
    serve_detector(_detect_with)
