"""Whether two jaws lie in bite. Points show that they do not; only the surfaces' contact shows that they do."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.analysis.arches import mirrored, occlusal_axes, typical_arch
from dentoceph.analysis.cloud import Cloud
from dentoceph.analysis.geometry import LEFT, UP, degrees_between, rough_frame
from dentoceph.analysis.occlusion import Occlusion
from dentoceph.geometry.vectors import lengths
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.table import JAW

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

MOST_TILT_DEG, MOST_OFFSET_MM, FACING_MM = 16.0, (12.0, 15.0, 10.0), 6.0
_ARCH_MIDDLE = np.array([0.0, 20.0, 0.0])
CLOSEST_CUSPS_MM = (-5.0, 0.3)
"""In a bite, the least height of an upper cusp tip over a facing lower one lies in this range: tips overlap."""

TOUCH, FIT, EACH_SIDE, OVERLAP = (10.0, 0.4), (80.0, 1.0), (20.0, 1.0), (5.0, 1.15)
"""Areas in square millimetres, each with the gap or depth that goes with it in a bite, as set on the training pairs.

Scanners' own bites often overlap by up to a millimetre, so touching alone does not prove a bite.
"""
_GRID_MM, _AROUND_MM, _REACH_MM = 0.7, 4.0, 5.0


def contact_occlusion(cloud: Cloud, surfaces: "Mapping[Jaw, Mesh]", is_stated: bool) -> Occlusion:
    """Judge the bite by the jaws' surfaces, if both are at hand. The points only tell where the teeth are."""
    if len(surfaces) < len(JAWS):
        return Occlusion.unproven("Without both scans, the points cannot show that the teeth touch.", is_stated)
    gaps_mm, is_left = _gaps_between_surfaces_mm(cloud, surfaces)
    if _gap_at(gaps_mm, TOUCH[0]) > TOUCH[1]:
        return Occlusion.contradicted("The jaws are apart: their teeth hardly touch.", is_stated)
    if (depth_mm := -_gap_at(gaps_mm, OVERLAP[0])) > OVERLAP[1]:
        verdict = Occlusion.contradicted if depth_mm > 1.5 * OVERLAP[1] else Occlusion.unproven
        return verdict(f"The teeth pass through each other by {depth_mm:.1f} mm.", is_stated)
    if max(_gap_at(gaps_mm[side], EACH_SIDE[0]) for side in (is_left, ~is_left)) > EACH_SIDE[1]:
        return Occlusion.unproven("The teeth meet on one side only.", is_stated)
    if _gap_at(gaps_mm, FIT[0]) > FIT[1]:
        return Occlusion.unproven("The teeth touch in few places, and may be slightly apart.", is_stated)
    return Occlusion()


def out_of_bite(cloud: Cloud) -> str:
    """Say how the points show that the jaws are not in bite, or nothing."""
    upper, lower = (rough_frame(cloud.plausible, typical_arch(jaw)) for jaw in JAWS)
    if upper is None or lower is None:
        return cloud.objections(cloud.labels) or "Needs more points of both jaws to find their bite."
    if reason := mirrored(cloud, "upper") or mirrored(cloud, "lower"):
        return reason
    if (tilt_deg := degrees_between(upper[1], lower[1])) > MOST_TILT_DEG:
        return f"The jaws are not in bite: they are turned by {tilt_deg:.0f} degrees against each other."
    axes = occlusal_axes(cloud, "lower")[0]
    upper_middle, lower_middle = (origin + _ARCH_MIDDLE @ its_axes for origin, its_axes in (upper, lower))
    if (np.abs(offset := axes @ (upper_middle - lower_middle)) > MOST_OFFSET_MM).any():
        return f"The jaws are not in bite: they lie {np.linalg.norm(offset):.0f} mm apart."
    upper_tips, lower_tips = (_points(cloud, jaw, "cusp", first_place=4) @ axes.T for jaw in JAWS)
    steps = upper_tips[:, None] - lower_tips
    gaps_mm = steps[..., UP][lengths(steps[..., :UP]) < FACING_MM]
    if not gaps_mm.size:
        return "No back teeth face each other, so the jaws are not known to be in bite."
    if gaps_mm.min() > CLOSEST_CUSPS_MM[1]:
        return f"The jaws are not in bite: their back teeth are {gaps_mm.min():.1f} mm apart."
    if gaps_mm.min() < CLOSEST_CUSPS_MM[0]:
        return "The jaws are not in bite: their back teeth pass through each other."
    return ""


def _points(cloud: Cloud, jaw: Jaw, *features: str, first_place: int = 1) -> np.ndarray:
    rows = (JAW[label] for label in typical_arch(jaw) if label in cloud.plausible)
    labels = [row.label for row in rows if row.feature in features and row.fdi % 10 >= first_place]
    return np.reshape([cloud.plausible[label] for label in labels], (-1, 3))


def _gaps_between_surfaces_mm(cloud: Cloud, surfaces: "Mapping[Jaw, Mesh]") -> tuple[np.ndarray, np.ndarray]:
    """Give, on a grid over the lower teeth, the upper surface's height above them and which places are on the left."""
    axes = occlusal_axes(cloud, "lower")[0]
    tops = _points(cloud, "lower", "cusp", "fossa", "contact") @ axes.T
    low, high = tops.min(axis=0) - _AROUND_MM, tops.max(axis=0) + _AROUND_MM
    grid = np.mgrid[low[0] : high[0] : _GRID_MM, low[1] : high[1] : _GRID_MM].reshape(2, -1).T
    aside_mm, nearest = cKDTree(tops[:, :UP]).query(grid, distance_upper_bound=_AROUND_MM)
    is_near = aside_mm < _AROUND_MM
    starts = np.column_stack([grid[is_near], tops[nearest[is_near], UP] + _REACH_MM]) @ axes
    on_lower = surfaces["lower"].first_hits(starts, -2 * _REACH_MM * axes[UP])
    on_lower = on_lower[np.isfinite(on_lower[:, 0])]
    on_upper = surfaces["upper"].first_hits(on_lower - _REACH_MM * axes[UP], 2 * _REACH_MM * axes[UP])
    return np.nan_to_num((on_upper - on_lower) @ axes[UP], nan=np.inf), on_lower @ axes[LEFT] > (low + high)[LEFT] / 2


def _gap_at(gaps_mm: np.ndarray, area_mm2: float) -> float:
    """The gap within which this much of the surfaces lies."""
    count = round(area_mm2 / _GRID_MM**2)
    return float(np.sort(gaps_mm)[count - 1]) if len(gaps_mm) >= count else np.inf
