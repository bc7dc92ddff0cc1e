"""Puts a point on the skin that the scan's own voxels show."""

from collections.abc import Sequence

import numpy as np

from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import Grid, blurred
from dentoceph.geometry.grey import AIR
from dentoceph.geometry.transforms import moved

STEP_MM, REACH_MM = 0.4, 2.0
SMOOTHING_MM = 0.4


def nearest_skin(head: Head, points_lps: Sequence[np.ndarray], axes: np.ndarray) -> list[np.ndarray | None]:
    """Find each point's nearest place half way between air and soft tissue, or None if there is none within reach."""
    grids = [Grid.around(point, 2 * round(REACH_MM / STEP_MM) + 5, STEP_MM, axes) for point in points_lps]
    levels = blurred(head.crops(grids), SMOOTHING_MM / STEP_MM).numpy() - AIR / 2 if grids else []
    return [_nearest_zero(own.T, grid, point) for own, grid, point in zip(levels, grids, points_lps, strict=True)]


def _nearest_zero(levels: np.ndarray, grid: Grid, point_lps: np.ndarray) -> np.ndarray | None:
    crossings = []
    for axis in range(3):
        here, beyond = np.delete(levels, -1, axis), np.delete(levels, 0, axis)
        crosses = here * beyond < 0
        shares = here[crosses] / (here - beyond)[crosses]
        crossings.append(np.argwhere(crosses) + np.outer(shares, np.eye(3)[axis]))
    surface = moved(np.concatenate(crossings), grid.ijk_to_lps)
    distances = np.linalg.norm(surface - point_lps, axis=1)
    if not (distances < REACH_MM).any():
        return None
    return np.average(surface, axis=0, weights=np.exp((distances.min() - distances) / 0.05))
