"""Moves roughly placed skin points to where their definitions put them, with the Frankfort plane level."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import ndimage
from torch import Tensor

from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import Grid, resample, smoothed, turn
from dentoceph.geometry.transforms import moved
from dentoceph.geometry.vectors import unit
from dentoceph.training.ceph.cases import Points
from research.ceph.labelling.surface import FRONT, LEFT, UP

STEP_MM = 0.5
BodyOn = Callable[[Grid], Tensor]
"""Above one half under the skin."""


@dataclass(frozen=True)
class Rule:
    """The point is where the skin reaches furthest `outward`, or least if it is in a hollow.

    The pulls, in mm of height for each squared mm, keep it near its start where the skin is flat.
    """

    outward: np.ndarray
    reach_mm: float
    hollow: bool = False
    pull_along: float = 0.01
    pull_across: float = 5.0
    across: tuple[float, float, float] = (1, 0, 0)


RULES = {
    "sG": Rule(FRONT, 9, pull_along=0.004),
    "sN": Rule(FRONT, 8, hollow=True, pull_along=0.005),
    "Prn": Rule(FRONT, 9, pull_along=0.002, pull_across=0.02),
    "Cm": Rule(-UP, 5, pull_along=0.02),
    "Sn": Rule(FRONT - 0.8 * UP, 6, hollow=True),
    "Ls": Rule(FRONT, 4, pull_along=0.04),
    "Sto": Rule(FRONT, 3, hollow=True, pull_along=0.2),
    "Li": Rule(FRONT, 4, pull_along=0.03),
    "sB": Rule(FRONT, 7, hollow=True),
    "sPog": Rule(FRONT, 8, pull_along=0.012),
    "sMe": Rule(-UP, 8, pull_along=5),
    "RAl": Rule(-LEFT, 2, pull_along=0.1, across=(0, 1, 0)),
    "LAl": Rule(LEFT, 2, pull_along=0.1, across=(0, 1, 0)),
    **{label: Rule(FRONT, 3, pull_along=5) for label in ("RCh", "LCh")},
}
FROM_BONE = {
    "sG": ("N", 0, -7, 7), "sN": ("N", 0, -6, -6), "Prn": ("ANS", 0, -26, 7), "Sn": ("ANS", 0, -12, -4),
    "sB": ("B", 0, -11, 2), "sPog": ("Pog", 0, -11, 2), "sMe": ("Me", 0, 0, -7),
}  # fmt: skip
"""Where the search starts for the points that 4 mm voxels still show."""


def _settled(body_on: BodyOn, label: str, start: np.ndarray, axes: np.ndarray, pull: float) -> np.ndarray | None:
    """Return the point, or None if no skin is near. `axes` (3, 3) has the head's left, back and up as columns."""
    rule = RULES[label]
    outward, across = unit(rule.outward), np.array(rule.across)
    size = 2 * np.round(np.array([3 if rule.pull_across < 1 else 0, rule.reach_mm, 10]) / STEP_MM).astype(int) + 1
    grid = Grid.around(start, size.tolist(), STEP_MM, axes @ np.stack([across, np.cross(outward, across), outward], 1))
    body = ndimage.gaussian_filter(body_on(grid).numpy(), 0.7)
    inner, outer = body[:-1], body[1:]
    leaves = (inner >= 0.5) & (outer < 0.5)
    steps = np.arange(len(inner))[:, None, None] + (inner - 0.5) / np.where(leaves, inner - outer, 1)
    steps = np.where(leaves, steps, np.inf)
    nearest = np.take_along_axis(steps, np.abs(steps - size[2] // 2).argmin(axis=0)[None], axis=0)[0]
    j, i = np.nonzero(np.isfinite(nearest))
    places = np.c_[i, j, nearest[j, i]]
    aside, along, height = ((places - size // 2) * STEP_MM).T
    merits = (-height if rule.hollow else height) - (rule.pull_along + pull) * along**2 - rule.pull_across * aside**2
    if not len(merits) or merits.max() < -12:
        return None
    is_near = np.linalg.norm(places - places[merits.argmax()], axis=1) < 3 / STEP_MM
    return moved(np.average(places, 0, is_near * np.exp((merits - merits.max()) / 0.05)), grid.ijk_to_lps)


def skin_points(body_on: BodyOn, starts: Points, axes: np.ndarray, pull: float = 0.0) -> Points:
    """Settle each start. A receding chin has no foremost point, so there the rules lean with the line Li to sPog.

    Columella is the place furthest below the line from Sn to Prn. `pull` is added to each rule's own.
    """
    _, back, up = (starts["sPog"] - starts["Li"]) @ axes if {"Li", "sPog"} <= starts.keys() else (0, 3, -25)
    lean = np.clip(np.degrees(np.arctan2(back, -up)), 0, 35)
    leaning = {"sB": axes @ turn((lean, 0, 0)), "sPog": axes @ turn((0.8 * lean, 0, 0))}
    _, back, up = (starts["Prn"] - starts["Sn"]) @ axes if {"Prn", "Sn"} <= starts.keys() else (0, -16, 10)
    leaning["Cm"] = axes @ turn((-np.degrees(np.arctan2(up, -back)), 0, 0))
    settled = {label: _settled(body_on, label, at, leaning.get(label, axes), pull) for label, at in starts.items()}
    return {
        label: point
        for label, point in settled.items()
        if point is not None and np.linalg.norm(point - starts[label]) < RULES[label].reach_mm + 3
    }


def coarse_skin_points(head: Head, bone: Points, axes: np.ndarray) -> Points:
    """Label a coarse CT's profile from its bone points. The steps of its voxels must not pass for peaks and hollows."""
    body = smoothed(replace(head.coarse, voxels=1 + head.coarse.voxels.clip(max=0)), 1.8)
    starts = {label: bone[near] + axes @ offset for label, (near, *offset) in FROM_BONE.items() if near in bone}
    return skin_points(partial(resample, body), starts, axes, pull=0.04)
