"""A head's three reference planes."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from dentoceph.analysis.cloud import Cloud
from dentoceph.analysis.geometry import (
    BACK,
    LEFT,
    UP,
    along,
    axes_from,
    degrees_between,
    flattened,
    plane_normal,
    rough_frame,
    span_a_plane,
)
from dentoceph.analysis.measure import Withheld
from dentoceph.errors import DentoCephError
from dentoceph.geometry.transforms import Point, as_point
from dentoceph.geometry.vectors import dot, lengths
from dentoceph.landmarks.table import HEAD

FRANKFORT, MIDSAGITTAL = ("RPo", "LPo", "ROr", "LOr"), ("N", "Ba")
ANCHORS = ("N", "ANS", "A", "B")
"""Planes along the scan's axes meet in the first of these that is there."""
_STEEPEST_SCAN_DEG = 60.0
_MOST_ASKEW_DEG = 10.0
"""A side view from further off than this shortens lengths by over 1.5%."""
_SHORTEST_MIDLINE_MM = 10.0
_ADVICE = "; the scan's own axes can stand in"


@dataclass(frozen=True)
class PlaneSettings:
    """Where a head's planes come from, and their adjustments, which are relative to them and so hold in any pose."""

    from_scan: bool = False
    turn_deg: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Raises the planes' front, raises their left side, and swings their front to the left."""
    shift_mm: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Moves their common point to the left, forwards and up."""

    @classmethod
    def from_options(cls, planes: object, turn: object, shift: object) -> "PlaneSettings":
        """Take the values of `--planes`, `--turn` and `--shift`, or refuse them."""
        if (source := str(planes).lower()) not in ("landmarks", "scan"):
            raise DentoCephError(f"The planes come from 'landmarks' or 'scan', not from {planes!r}.")
        return cls(source == "scan", _three_numbers(turn, "turn"), _three_numbers(shift, "shift"))


def _three_numbers(values: Any, name: str) -> Point:
    with suppress(TypeError, ValueError, OverflowError):
        if np.shape(values) == (3,) and np.isfinite(numbers := as_point(values)).all():
            return numbers
    raise DentoCephError(f"The {name} of the planes must be three finite numbers.")


@dataclass(frozen=True, eq=False)
class Planes:
    origin: np.ndarray
    axes: np.ndarray
    """(B, 3) and (B, 3, 3), for each row of a `Cloud`."""
    note: str = ""
    """How they differ from the usual ones."""
    no_horizontal: str = ""
    no_midline: str = ""
    """Why a plane is unknown. The axes then still serve for a side view, which hardly changes with a small tilt."""
    doubt: str = ""
    """Why even the side view may be distorted."""
    suspect: str = ""
    """What speaks against a point that they would have been laid through."""

    def from_the_side(self, points: np.ndarray) -> np.ndarray:
        """Project (B, 3) points onto the midsagittal plane, as forwards plus i times upwards."""
        local = along(self.axes, points - self.origin)
        return -local[:, BACK] + 1j * local[:, UP]


def find_planes(cloud: Cloud, settings: PlaneSettings) -> Planes:
    """Lay the planes through the plausible points. Raises `Withheld` if these give not even a side view."""
    rough = _rough_axes(cloud)
    if settings.from_scan:
        planes = _along_scan(cloud, rough)
    elif rough is not None:
        planes = _through_landmarks(cloud, rough)
    elif lacking := cloud.unusable(FRANKFORT + MIDSAGITTAL):
        raise Withheld(cloud.lack_of(lacking, f" for the planes{_ADVICE}"))
    else:
        raise Withheld("The points lie too close to one line to give planes.")
    planes = _adjusted(planes, settings)
    askew_deg = 0.0 if rough is None else np.degrees(np.arccos(np.clip(rough[LEFT] @ planes.axes[0, LEFT], -1, 1)))
    if askew_deg > _MOST_ASKEW_DEG:
        return replace(planes, doubt=f"The head is turned {askew_deg:.0f} degrees out of the midsagittal plane.")
    return planes


def _rough_axes(cloud: Cloud) -> np.ndarray | None:
    """The midline alone tells which side is which, so it is asked first whether the sides are named right."""
    pairs = [pair for pair in HEAD.pairs if not cloud.unusable(pair)]
    midline = rough_frame(cloud.plausible, HEAD.where(side="midline").typical_by_label)
    whole = rough_frame(cloud.plausible, HEAD.typical_by_label)
    if (frame := midline or whole) is not None:
        for right, left in pairs:
            if (cloud[left][0] - cloud[right][0]) @ frame[1][LEFT] < -HEAD.typical_by_label[left][LEFT]:
                raise Withheld(f"{right} lies to the left of {left}: the sides are swapped or the head is mirrored.")
    return None if whole is None else whole[1]


def _through_landmarks(cloud: Cloud, rough: np.ndarray) -> Planes:
    frankfort = [label for label in FRANKFORT if label in cloud.plausible]
    lacking = cloud.unusable(FRANKFORT)
    if not span_a_plane(np.array([cloud[label][0] for label in frankfort])):
        origin = cloud.mean(cloud.plausible)
        reason = f"{', '.join(frankfort)} lie in one line, so they give no Frankfort plane."
        if len(frankfort) < 3:
            reason = cloud.lack_of(lacking, f" for the Frankfort plane{_ADVICE}")
        return Planes(origin, np.broadcast_to(rough, (len(origin), 3, 3)), "", reason, reason)
    up, level = plane_normal(cloud, frankfort, rough[UP]), cloud.mean(frankfort)
    note = f"The Frankfort plane does without {lacking[0]}." if lacking else ""
    planes = Planes(level, axes_from(up, rough[BACK]), note, suspect=cloud.objections(lacking))
    if lacking := cloud.unusable(MIDSAGITTAL):
        reason = cloud.lack_of(lacking, f" for the midsagittal plane{_ADVICE}")
    elif lengths(flattened(cloud["Ba"] - cloud["N"], up))[0] < _SHORTEST_MIDLINE_MM:
        reason = "N and Ba lie too close together to give a midsagittal plane."
    else:
        origin = level + flattened(cloud["Ba"] - level, up)
        return replace(planes, origin=origin, axes=axes_from(up, cloud["Ba"] - cloud["N"]))
    return replace(planes, no_midline=reason)


def _along_scan(cloud: Cloud, rough: np.ndarray | None) -> Planes:
    anchor = next((label for label in ANCHORS if label in cloud.plausible), None)
    if anchor is None:
        raise Withheld(cloud.lack_of(ANCHORS, ", one of which the planes must pass through"))
    if rough is not None and (turn_deg := degrees_between(rough, np.eye(3))) > _STEEPEST_SCAN_DEG:
        raise Withheld(f"The head lies at {turn_deg:.0f} degrees to the scan's axes, so they cannot be its planes.")
    axes = np.broadcast_to(np.eye(3), (len(cloud[anchor]), 3, 3))
    suspect = cloud.objections(ANCHORS[: ANCHORS.index(anchor)])
    return Planes(cloud[anchor], axes, f"The planes follow the scan's axes through {anchor}.", suspect=suspect)


def _adjusted(planes: Planes, settings: PlaneSettings) -> Planes:
    if not any(settings.turn_deg + settings.shift_mm):
        return planes
    turn = Rotation.from_euler("xyz", np.multiply(settings.turn_deg, (-1, -1, 1)), degrees=True).as_matrix()
    origin = planes.origin + dot(planes.axes.swapaxes(1, 2), np.multiply(settings.shift_mm, (1, -1, 1)))
    note = f"{planes.note} The planes are adjusted by hand.".strip()
    return replace(planes, origin=origin, axes=turn.T @ planes.axes, note=note)
