"""A worker that speaks the real protocol, around a detector without networks.

It lays the jaw's points in a grid over the mesh as seen from above. Its first argument picks a behaviour.
"""

import os
import signal
import sys
import time

import numpy as np

sys.path.insert(0, os.getcwd())

from dentoceph.dental.detection import Detection
from dentoceph.errors import DentoCephError
from dentoceph.extension.dental.worker import serve_detector
from dentoceph.landmarks.dental import jaw_landmarks
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status

BEHAVIOUR = sys.argv[1]


def detect(mesh, jaw, progress):
    sys.stdout.buffer.write("Grüße from a library, without a line end".encode("latin-1"))
    progress(0.5, "Numbering the teeth")
    if BEHAVIOUR == "hang":
        time.sleep(60)
    if BEHAVIOUR == "refuse":
        raise DentoCephError("This mesh is no jaw \N{EN DASH} it has no teeth.")
    if BEHAVIOUR == "raise":
        raise MemoryError("cannot allocate 9 GB")
    if BEHAVIOUR == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    jaw = jaw or "upper"
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    shift = 0.03 if BEHAVIOUR == "shifted" else 0
    landmarks = []
    for index, landmark in enumerate(jaw_landmarks(jaw)):
        above = low + (high - low) * (0.15 + shift + 0.1 * (index % 8), 0.15 + 0.1 * (index // 8), 1)
        position = tuple(mesh.closest_points(above[None])[0][0])
        if landmark.fdi % 10 == 5 and landmark.fdi // 10 in (1, 4) and BEHAVIOUR != "shifted":
            landmarks.append(Landmark(landmark.label, None, Status.ABSENT))
        elif landmark.suffix == "CF":
            landmarks.append(Landmark(landmark.label, position, Status.UNCERTAIN, 1 + index / 50))
        else:
            landmarks.append(Landmark(landmark.label, position, Status.DETECTED, np.float32(0.5)))
    vertex_fdi = np.where(mesh.vertices[:, 0] > mesh.vertices[:, 0].mean(), 21, 0).astype(np.uint8)
    return Detection(LandmarkSet(tuple(landmarks), BEHAVIOUR), jaw, vertex_fdi, np.eye(3))


if __name__ == "__main__":
    serve_detector(detect)
