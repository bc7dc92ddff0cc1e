"""Finds each jaw's surface among the meshes that go with a set of points."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dentoceph.analysis.geometry import Positions
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.table import jaw_of

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

ON_SURFACE_MM, OFF_SURFACE_MM = 1.0, 2.0
"""Most of a jaw's points lie within the first of its surface, and none beyond the second."""
_PROBES = 40
"""So many of a jaw's points tell which mesh it is."""


def jaw_surfaces(positions: Positions, meshes: Iterable["Mesh"]) -> dict[Jaw, "Mesh"]:
    """Give each jaw the mesh that its points lie on. Of a mesh that holds both, each gets its own pieces."""
    points = {jaw: np.array(some) for jaw in JAWS if (some := [*_of_jaw(positions, jaw).values()])}
    probes, found = {jaw: places[:: 1 + len(places) // _PROBES] for jaw, places in points.items()}, []
    for mesh in meshes:
        near = [(gap, jaw, mesh) for jaw in points if (gap := np.median(mesh.gaps_mm(probes[jaw]))) < ON_SURFACE_MM]
        if near[1:]:
            parts = zip(points, _split(mesh, *points.values()), strict=True)
            near = [(np.median(part.gaps_mm(probes[jaw])), jaw, part) for jaw, part in parts if part]
        found += near
    return {jaw: part for gap_mm, jaw, part in sorted(found, key=lambda x: -x[0]) if gap_mm < ON_SURFACE_MM}


def _split(mesh: "Mesh", upper: np.ndarray, lower: np.ndarray) -> list["Mesh | None"]:
    """Give each jaw its own pieces. A mesh that cannot be parted goes to the jaw that fits it better."""
    from dentoceph.geometry.pieces import split_by_points  # points alone need no VTK

    is_upper = np.median(mesh.gaps_mm(upper)) < np.median(mesh.gaps_mm(lower))
    return [*(split_by_points(mesh, upper, lower) or ((mesh, None) if is_upper else (None, mesh)))]


def points_off_surface(positions: Positions, jaw: Jaw, surface: "Mesh") -> dict[str, str]:
    """Name those of a jaw's points that do not lie on it, each with the sentence that says so."""
    gaps_mm = zip(positions, surface.gaps_mm(np.reshape([*positions.values()], (-1, 3))), strict=True)
    return {x: f"{x} lies {gap:.0f} mm off the {jaw} jaw's surface." for x, gap in gaps_mm if gap > OFF_SURFACE_MM}


def _of_jaw(positions: Positions, jaw: Jaw) -> Positions:
    return {label: at for label, at in positions.items() if jaw_of(label) == jaw}
