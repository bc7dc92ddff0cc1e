"""Finds a peak, a hollow or a pit of the bone's surface near a starting point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import ndimage, special
from torch import Tensor

from dentoceph.ceph.sampling import Grid
from dentoceph.geometry.transforms import moved

LEFT, FRONT, UP = np.array([1.0, 0, 0]), np.array([0, -1.0, 0]), np.array([0, 0, 1.0])
STEP_MM = 0.5
HELD = 5.0
"""A pull that lets a point move only onto the surface."""
PIT_RADIUS_MM, PIT_DEPTH_MM = 2.5, 2.0
BoneOn = Callable[[Grid], Tensor]
"""Above one half inside bone."""


@dataclass(frozen=True)
class Start:
    """Starts a point from the mean of others that are settled before it, instead of from the atlas's guess."""

    others: tuple[str, ...]
    offset_mm: tuple[float | None, float | None, float | None]
    """Outward, back and up. Along an axis with None, the guess is kept."""


@dataclass(frozen=True)
class Chord:
    """Pitches a definition's directions with the line between two points, instead of with the Frankfort plane."""

    ends: tuple[str, str]
    unpitched_degrees: float
    """The line's slope, from back towards up, at which the directions are those of the head."""
    usual_degrees: float
    """The slope to assume when an end is unknown."""


@dataclass(frozen=True)
class Definition:
    """Seen from `outward`, the surface has a crest that runs at right angles to `across`.

    The point is the crest's peak or the bottom of its hollow, or else the middle of a pit's opening. The pulls, in mm
    of height for each squared mm, keep it near where it started when the bone is flat.
    """

    outward: np.ndarray
    across: np.ndarray
    shape: Literal["peak", "hollow", "pit"] = "peak"
    pull_along: float = 0.03
    pull_across: float = 0.1
    reach_mm: float = 5.0
    blur_mm: float = 0.35
    tie_mm: float = 0.15
    """Places whose heights differ by about this much are averaged, which finds the middle of a flat top."""
    outermost: bool = False
    """For thin or hollow bone: takes the last surface along each ray instead of the nearest."""
    level: float = 0.5
    beyond_mm: np.ndarray | None = None
    """The point lies on the surface this far left, back and up from the place that the rest describes."""
    chord: Chord | None = None
    start: Start | None = None


def _heights(bone: np.ndarray, offsets: np.ndarray, definition: Definition) -> np.ndarray:
    """(along, across) where each ray leaves the bone; NaN if it does not."""
    inner, outer = bone[:-1] - definition.level, bone[1:] - definition.level
    leaving = (inner >= 0) & (outer < 0)
    places = offsets[:-1, None, None] + STEP_MM * inner / np.where(leaving, inner - outer, 1)
    chosen = np.where(leaving, -places if definition.outermost else np.abs(places), np.inf).argmin(axis=0)
    return np.take_along_axis(np.where(leaving, places, np.nan), chosen[None], axis=0)[0]


def _without_pits(heights: np.ndarray) -> np.ndarray:
    """The surface closed over its pits. Its slope is taken off first, since the closing is flat."""
    known = np.isfinite(heights)
    terms = np.dstack([*np.indices(heights.shape), np.ones(heights.shape)])
    plane = terms @ np.linalg.lstsq(terms[known], heights[known], rcond=None)[0]
    relief = np.where(known, heights - plane, -PIT_DEPTH_MM)
    return plane + ndimage.grey_closing(relief, round(2 * PIT_RADIUS_MM / STEP_MM) + 1, mode="nearest")


def _place(heights: np.ndarray, offsets: np.ndarray, definition: Definition) -> np.ndarray:
    """(3,) across, along and height of the defined place, in millimetres from the start."""
    across, along = np.meshgrid(offsets, offsets)
    if definition.shape == "pit":
        lid = _without_pits(heights)
        merit = ndimage.gaussian_filter(np.fmin(lid - heights, PIT_DEPTH_MM), 1.5)
        heights = lid - merit
    else:
        merit = np.nan_to_num(heights, nan=-1e3)
    merit = merit - definition.pull_across * across**2
    if definition.shape == "hollow":
        best, crest = merit.max(axis=1, keepdims=True), np.take_along_axis(heights, merit.argmax(1)[:, None], 1)
        merit = merit - best - np.where(best > -1.5 * definition.reach_mm, crest, 1e3)
    shares = special.softmax((merit - definition.pull_along * along**2) / definition.tie_mm)
    return np.array([np.nansum(shares * values) for values in (across, along, heights)])


def settled(bone_on: BoneOn, start: np.ndarray, definition: Definition, axes: np.ndarray) -> np.ndarray:
    """Move a point to its defined place. It stays where no surface is near.

    `axes` (3, 3) has the head's left, back and up as columns.
    """
    if definition.beyond_mm is not None:
        way = axes @ definition.beyond_mm
        place = settled(bone_on, start - way, replace(definition, beyond_mm=None), axes)
        return settled(bone_on, place + way, onto_surface(definition), axes)
    outward = definition.outward / np.linalg.norm(definition.outward)
    along = np.cross(outward, definition.across) / np.linalg.norm(np.cross(outward, definition.across))
    half = round(definition.reach_mm / STEP_MM)
    grid = Grid.around(start, 2 * half + 1, STEP_MM, axes @ np.stack([np.cross(along, outward), along, outward], 1))
    offsets = np.arange(-half, half + 1) * STEP_MM
    bone = ndimage.gaussian_filter(bone_on(grid).numpy(), definition.blur_mm / STEP_MM)
    heights = _heights(bone, offsets, definition)
    if np.isnan(heights).all():
        return start
    return moved(_place(heights, offsets, definition) / STEP_MM + half, grid.ijk_to_lps)


def onto_surface(definition: Definition) -> Definition:
    """Make the rule that only moves a point onto the surface, along the definition's direction."""
    return replace(definition, shape="peak", pull_along=HELD, pull_across=HELD, beyond_mm=None)
