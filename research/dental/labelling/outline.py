"""Defines the points on a crown's outline: gingival margins, the facial axis point, and marginal ridges.

They follow 3DTeethLand's classes. All work on a tooth at positive x, whose axes are buccal, mesial and occlusal.
"""

import numpy as np
import torch

from dentoceph.dental.sampling import sample_surface
from dentoceph.geometry.cells import Cells
from dentoceph.geometry.vectors import lengths, unit
from dentoceph.training.dental.jaws import LabelledJaw
from research.dental.labelling.definitions import extreme

MARGIN_SD_MM = 0.7
"""The margin is averaged over about this length, because tooth labels follow the edges of coarse triangles."""
ROOT_MM = 4.0
"""A tooth whose own surface goes on this far below its crown has a bare root, and no gingival margin."""
CORNERS = {21: (1.3, 1.5), 22: (1.3, 1.5), 23: (0.5, 0.5), 41: (0.8, 0.6), 42: (0.6, 0.6), 43: (0.4, 0.5)}
RIDGE = (1.3, 0.6)
"""MR or DR is the farthest point along a line of this slope, sought from this many millimetres above the contact.
They are set so that the points lie as far from our contacts as 3DTeethLand's do."""
UP = np.array([0.0, 0.0, 1.0])


def outline_points(
    jaw: LabelledJaw, number: int, surface: Cells, settled: dict[str, np.ndarray], axes: np.ndarray
) -> dict[str, np.ndarray | None]:
    """Place FA, CB, CL, MR and DR from a crown's surface and its other points. None is absent; unknown is left out."""
    points: dict[str, np.ndarray | None] = {}
    slope, rise_mm = CORNERS.get(number, RIDGE)
    reach_mm = np.array([0.9 if number % 10 < 4 else 0.35, 1.0, 1.5])
    for side, sign in (("M", 1), ("D", -1)):
        mark = settled[side] + np.array([0, -0.4 * sign, rise_mm]) @ axes
        points[f"{side}R"] = extreme(surface, mark, axes, np.array([0, sign, slope]), reach_mm)
    if _has_bare_root(jaw, number, surface):
        return points | dict.fromkeys(("FA", "CB", "CL"))
    for suffix, sign in (("CB", 1), ("CL", -1)):
        if (margin := _gingival_margin(jaw, number, surface, axes, sign)) is not None:
            points[suffix] = margin
    if (margin := points.get("CB")) is not None:
        tip = np.mean([settled[suffix] for suffix in ("O", "B", "MB", "DB") if suffix in settled], axis=0)
        points["FA"] = _facial_point(surface, axes, (margin + tip) / 2)
    return points


def _has_bare_root(jaw: LabelledJaw, number: int, surface: Cells) -> bool:
    own = np.isin(jaw.mesh.pieces, jaw.mesh.pieces[jaw.fdi == number])
    is_alone = set(jaw.fdi[own].tolist()) == {0, number}
    return is_alone and jaw.mesh.centroids[own, 2].min() < surface.centres[:, 2].min() - ROOT_MM


def _middle_mm(surface: Cells, axes: np.ndarray, sign: int, below_mm: float = np.inf) -> float:
    """Find the mesiodistal middle of the crown as it is seen from the buccal (1) or lingual (-1) side."""
    _, mesial, height = axes @ surface.centres.T
    seen = surface.areas * np.maximum(sign * surface.normals @ axes[0], 0) * (height < below_mm)
    return float(np.average(mesial, weights=seen + 1e-12))


def _gingival_margin(jaw: LabelledJaw, number: int, surface: Cells, axes: np.ndarray, sign: int) -> np.ndarray | None:
    """Find where the crown's border crosses the middle of one side. None if the scan ends before the gum there."""
    edges, is_open = jaw.crown_border(number)
    ends = jaw.mesh.vertices[edges]
    steps = np.linspace(0.1, 0.9, 5)[:, None, None]
    border = (steps * ends[:, 0] + (1 - steps) * ends[:, 1]).reshape(-1, 3)
    buccal, mesial, height = axes @ border.T
    middle = _middle_mm(surface, axes, sign, float(np.percentile(surface.centres @ axes[2], 65)))
    weights = np.tile(lengths(ends[:, 0] - ends[:, 1]), 5) * np.exp(-(((mesial - middle) / MARGIN_SD_MM) ** 2) / 2)
    weights *= sign * (buccal - np.average(surface.centres @ axes[0], weights=surface.areas)) > 0
    if weights.sum() < MARGIN_SD_MM:
        return None
    weights *= height < np.average(height, weights=weights) + 1.0  # not the border of a hole further up
    if (jaw.fdi == 0).any() and np.average(np.tile(is_open, 5), weights=weights) > 0.5:
        return None
    margin = np.average(border, axis=0, weights=weights)
    return margin + axes[1] * (middle - margin @ axes[1])


def _facial_point(surface: Cells, axes: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Find the middle of the facial surface, at the height of the point `level`."""
    buccal, mesial, height = axes @ surface.centres.T
    squares = (mesial - _middle_mm(surface, axes, 1)) ** 2 + (height - level @ axes[2]) ** 2
    score = buccal - squares / (2 * 0.15**2) - 100 * (surface.normals @ axes[0] < 0)
    return np.average(surface.centres, axis=0, weights=np.exp(score - score.max()))


def primary_contacts(jaw: LabelledJaw, number: int) -> dict[str, np.ndarray]:
    """Place M and D on a primary tooth, which the shape model lacks: they are the crown's ends along the arch."""
    faces, centre = torch.from_numpy(np.flatnonzero(jaw.fdi == number)), jaw.crown_centre(number)
    surface = sample_surface(jaw.surface, 0.12, faces)
    turn = np.radians((10, 30, 52, 66, 72)[number % 10 - 1])
    mesial = np.array([-np.cos(turn), np.sin(turn), 0])
    for other in jaw.teeth:
        towards = (jaw.crown_centre(other) - centre) * (1, 1, 0)
        if other != number and np.linalg.norm(towards) < 11.5 and abs(unit(towards) @ mesial) > 0.85:
            mesial = unit(mesial + 0.7 * unit(towards) * np.sign(towards @ mesial))
    axes = np.stack([np.cross(mesial, UP), mesial, UP])
    top = surface[surface.centres[:, 2] > np.percentile(surface.centres[:, 2], 40)]
    contacts = {}
    for suffix, sign in (("M", 1), ("D", -1)):
        mark = np.average(top.centres, axis=0, weights=top.areas * np.exp(sign * (top.centres - centre) @ mesial / 0.8))
        contacts[suffix] = extreme(surface, mark, axes, np.array([0, sign, 0.1]), np.array([0.5, 0.7, 0.6]))
    return contacts
