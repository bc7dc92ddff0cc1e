"""Finds a way to see a point that lies under a crown's bulge, as contact points do."""

from itertools import product

import numpy as np

from dentoceph.extension.dental.nodes import Model, mesh_in_world

_TILTS_DEG, _STRAIGHT_DEG, _OBLIQUE_DEG = (0, 15, 30, 45, 60), (0, 180, 90, 270), (30, 60, 120, 150, 210, 240, 300, 330)
"""An oblique tilt makes the arch seem to roll, so it comes last."""
_NEAR_MM, _FAR_MM = 0.2, 60.0


def clear_direction(model: Model, target_lps: np.ndarray, eye: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Find the direction nearest to `eye` from which the target is in sight. All are (3,), in the world."""
    if not len((mesh := mesh_in_world(model)).faces):
        return eye
    for tilt, turn in np.radians([*product(_TILTS_DEG, _STRAIGHT_DEG), *product(_TILTS_DEG[1:], _OBLIQUE_DEG)]):
        way = np.cos(tilt) * eye + np.sin(tilt) * (np.cos(turn) * up + np.sin(turn) * np.cross(eye, up))
        if np.isnan(mesh.first_hits((target_lps + _NEAR_MM * way)[None], (_FAR_MM - _NEAR_MM) * way)).all():
            return way
    return eye
