"""The meshes that the detector declines, and why."""

import numpy as np

from dentoceph.dental.numbering import Numbering
from dentoceph.errors import DentoCephError
from dentoceph.geometry.mesh import MOST_FACES, Mesh
from dentoceph.landmarks.dental import is_primary

RADIUS_MM = (4.0, 60.0)
"""The root mean square distance of the surface from its centre: about 23 for a jaw."""
AREA_MM2 = (100.0, 100_000.0)
MOST_EDGES_MM = 2e6
"""The sum of the faces' longest edges. With the area, it bounds the samples that are taken of a surface."""
USUAL_JAW = {"metres": 0.065, "inches": 2.6, "centimetres": 6.5}
LEAST_SURE_TEETH = 2
TOOTH_SCALE = (0.7, 1.4)
"""Of the usual size, for the tooth at the upper quartile. The training jaws' median teeth have 0.81 to 1.18."""
NO_TEETH = "No row of teeth was found: the model must show one jaw with its teeth, and not the opposing jaw."


def check_count(triangles: int) -> None:
    if triangles > MOST_FACES:
        raise DentoCephError(f"The model has {triangles:,} triangles, and the limit is {MOST_FACES:,}: decimate it.")


def size_fault(mesh: Mesh) -> str | None:
    """Say why a mesh cannot be one jaw in millimetres, if its size shows that."""
    if len(mesh.faces) == 0:
        return "The model has no surface: it holds no triangles with an area."
    offsets = mesh.vertices - mesh.centre
    squares = np.einsum("vd,vd->v", offsets, offsets)
    radius = np.sqrt(np.einsum("f,cf->c", mesh.areas, squares.take(mesh.faces.T)).mean() / mesh.areas.sum())
    across = max(map(np.ptp, mesh.vertices.T))
    if radius < RADIUS_MM[0]:
        unit = min(USUAL_JAW, key=lambda name: abs(np.log(across / USUAL_JAW[name])))
        return f"The model is {across:.3g} units across, too small for one jaw in millimetres: is it in {unit}?"
    if radius > RADIUS_MM[1]:
        return f"The model is {across:,.0f} units across, too large for one jaw in millimetres, which is about 65."
    if mesh.areas.sum() > AREA_MM2[1] or mesh.longest_edges.sum() > MOST_EDGES_MM:
        return "The model has far more surface than one jaw: it is a tangle of triangles, or shows something else."
    return NO_TEETH if mesh.areas.sum() < AREA_MM2[0] else None


def check_teeth(numbering: Numbering, scales: dict[int, float]) -> None:
    """Refuse too few teeth, or teeth of another size. `scales` are their sizes as shares of the usual ones."""
    if len(numbering.sure_teeth) < LEAST_SURE_TEETH:
        raise DentoCephError(NO_TEETH)
    # A shrunken adult's teeth pass for primary ones, but its last molars do not. A child's may be half erupted.
    permanent = [scale for tooth, scale in scales.items() if not is_primary(tooth)]
    scale = np.percentile(permanent if len(permanent) >= 4 else [scales[x] for x in numbering.sure_teeth], 75)
    if not TOOTH_SCALE[0] < scale < TOOTH_SCALE[1]:
        raise DentoCephError(
            f"The teeth are {scale:.1f} times their usual size: the model must be life-size, in millimetres."
        )
