"""The meshes that the detector declines, and why."""

import numpy as np

from dentoceph.dental.mesh import Mesh
from dentoceph.dental.numbering import Numbering
from dentoceph.errors import DentoCephError

MOST_FACES = 5_000_000
RADIUS_MM = (4.0, 60.0)
"""The root mean square distance of the surface from its centre: about 23 for a jaw."""
MOST_AREA_MM2 = 100_000.0
LEAST_SURE_TEETH, SURE = 2, 0.8


def check_size(mesh: Mesh) -> None:
    if len(mesh.faces) == 0:
        raise DentoCephError("The model has no surface: it holds no triangles with an area.")
    if len(mesh.faces) > MOST_FACES:
        raise DentoCephError(f"The model has {len(mesh.faces):,} triangles, and the limit is {MOST_FACES:,}.")
    corners = mesh.vertices[mesh.faces]
    centre = np.average(mesh.centroids, axis=0, weights=mesh.areas)
    radius = np.sqrt(np.average(((corners - centre) ** 2).sum(axis=2).mean(axis=1), weights=mesh.areas))
    if not RADIUS_MM[0] < radius < RADIUS_MM[1] or mesh.areas.sum() > MOST_AREA_MM2:
        across = np.ptp(mesh.vertices, axis=0).max()
        raise DentoCephError(f"The model is {across:.3g} units across, which is not one jaw in millimetres.")


def check_teeth(numbering: Numbering) -> None:
    sure = [tooth for tooth, confidence in numbering.confidence.items() if confidence >= SURE and tooth % 10 < 8]
    if len(sure) < LEAST_SURE_TEETH:
        raise DentoCephError("No row of permanent teeth was found: the model must be a scan or cast of one jaw.")
