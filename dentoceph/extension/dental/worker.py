"""The process that runs the dental detector."""

from collections.abc import Callable

from dentoceph.dental.detection import Detection
from dentoceph.dental.mesh import Mesh
from dentoceph.extension.protocol import Message, landmarks_to_json, serve
from dentoceph.landmarks.dental import Jaw
from dentoceph.progress import Progress


def serve_detector(detect: Callable[[Mesh, Jaw | None, Progress], Detection]) -> None:
    def work(request: Message, progress: Progress) -> Message:
        found = detect(Mesh(request.arrays["vertices_lps"], request.arrays["faces"]), request.fields["jaw"], progress)
        fields = {"landmarks": landmarks_to_json(found.landmarks), "jaw": found.jaw}
        return Message(fields, {"vertex_fdi": found.vertex_fdi, "axes_lps": found.axes})

    serve(work)


def _detect(mesh: Mesh, jaw: Jaw | None, progress: Progress) -> Detection:
    progress(0, "Loading the networks")
    from dentoceph.dental.detector import DentalDetector  # importing torch takes seconds

    return DentalDetector().detect(mesh, jaw=jaw, progress=progress)


if __name__ == "__main__":
    serve_detector(_detect)
