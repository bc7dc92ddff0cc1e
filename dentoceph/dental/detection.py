from dataclasses import dataclass

import numpy as np

from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.landmark_set import LandmarkSet


@dataclass(frozen=True, eq=False)
class Detection:
    """All that the detector found on one mesh, in that mesh's coordinates."""

    landmarks: LandmarkSet
    jaw: Jaw
    vertex_fdi: np.ndarray
    """(V,) the tooth number at each vertex of the mesh as it was given; 0 off the teeth."""
    axes: np.ndarray
    """(3, 3) right-handed rows: sideways, forwards, and the way that the teeth point."""
