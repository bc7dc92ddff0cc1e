"""Draws a nose: a wedge under the dorsum, with a tip, a columella, wings and nostrils."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from dentoceph.ceph.sampling import turn
from dentoceph.geometry.vectors import unit
from dentoceph.training.ceph.cases import Points
from research.ceph.synthesis.canvas import Canvas, intersection, ramp, union


@dataclass(frozen=True, eq=False)
class Nose:
    distance: Tensor
    """About the millimetres from its skin, negative inside."""
    nostrils: Tensor
    """Likewise from the air in it."""
    points: Points


def _dorsum(canvas: Canvas, at: Points, tip_mm: float, breadth: float, rng: np.random.Generator) -> Tensor:
    """Return the distance from a wedge whose round edge runs from the nose's root over rhinion to the tip."""
    x, y, z = canvas.coordinates()
    root, bridge, tip = at["sN"], at["bridge"], at["Prn"]
    above_tip = tip + np.array([0, rng.uniform(1.8, 3.8), 6.5])
    between = (bridge + above_tip) / 2 + (0, rng.normal(0, 0.9), 0)
    knots = np.array(
        [tip + np.array([0, 3, -6]), tip - (0, 0.5, 1.5), tip + np.array([0, 0, 2]), above_tip, between, bridge, root]
    )
    knots = np.concatenate([knots, [root + np.array([0, 12, 14])]])
    radii = np.r_[[tip_mm] * 3, 0.85 * tip_mm, np.full(4, rng.uniform(4, 6) + 1.5 * breadth)]
    widths = np.array([0, 0, 0, 0.5, 1.5, 0.5, -5, -6]) + (at["Lcheek"][0] - at["Rcheek"][0]) / 2 - rng.uniform(3.2, 6)
    lines = [np.interp(z.flatten(), knots[:, 2], line) for line in (*knots.T[:2], radii, widths)]
    lines = ndimage.gaussian_filter1d(lines, 1.7 / canvas.spacing_mm)
    steepness = np.hypot(1, np.gradient(lines[1], canvas.spacing_mm))
    middle, front, radius, width, steep = torch.tensor(np.r_[lines, [steepness]]).float()[..., None, None]
    aside, back = (x - middle).abs(), (y - front) / steep - radius
    opening = np.radians(rng.uniform(24, 34) + 12 * breadth)
    sine, cosine = np.sin(opening), np.cos(opening)
    wedge = torch.where(aside * sine + back * cosine > 0, aside * cosine - back * sine, torch.hypot(aside, back))
    return intersection(wedge - radius, aside - width - 0.12 * (y - tip[1] - 22), 4)


def _outermost(canvas: Canvas, wing: Tensor, side: int) -> np.ndarray:
    places = canvas.grid.points()
    merits = torch.where(wing.abs() < 1.5, side * places[..., 0] - wing, -torch.inf)
    return (torch.softmax(merits.flatten() / 0.1, 0) @ places.reshape(-1, 3)).double().numpy()


def draw_nose(canvas: Canvas, at: Points, breadth: float, rng: np.random.Generator) -> Nose:
    """Draw a nose that is narrow and high at `breadth` 0, and broad and flat at 1.

    `at` has Prn, Sn, sN and NC, and the skin over rhinion and beside the nose as "bridge", "Rcheek" and "Lcheek".
    """
    x, y, z = canvas.coordinates()
    tip, base, tip_mm = at["Prn"], at["Sn"], rng.uniform(6, 9) + 2 * breadth
    corner = tip + np.array([0, rng.uniform(3.5, 6), -rng.uniform(0.5, 0.75) * (tip[2] - base[2])])
    rise = (corner[2] - base[2]) / (base[1] - corner[1])
    underside = base[2] + rise * (base[1] - y).clamp(min=0)
    arch = rng.uniform(1, 4) * torch.exp(-(((y - base[1] + 3) / 8) ** 2)) * ramp((x - base[0]).abs(), 1, 9)
    floor = (underside + arch + 0.8 - z) / np.hypot(1, rise)
    nose = intersection(_dorsum(canvas, at, tip_mm, breadth, rng), floor, rng.uniform(4, 7))
    columella_mm = rng.uniform(2.6, 3.8)
    columella = canvas.cone(
        corner + np.array([0, 1.5, 3.4]), base + np.array([0, 3, columella_mm - 0.5]), 3.6, columella_mm
    )
    nose, nostrils, points = union(nose, columella, 2), torch.tensor(9.0), {"Cm": corner}

    radii = rng.uniform((5, 9, 5.2), (7, 12, 7)) + breadth * np.array([1, -1.5, 0])
    inward, tilt = rng.uniform(20, 36) + 10 * breadth, np.degrees(np.arctan(rise)) * rng.uniform(0.3, 1) + 5
    proud_mm, lift_mm, wall_mm = rng.uniform(3.3, 7.5), rng.uniform(-1, 2.5), rng.uniform(2.6, 4.6)
    fillet_mm, valve_mm = rng.uniform(2.5, 7), rng.uniform(1.3, 2.8)
    for name, side in (("R", -1), ("L", 1)):
        axes = turn((0, 0, -side * (inward + rng.normal(0, 3)))) @ turn((-tilt, 0, 0))
        outward = radii**2 * axes[0] / np.linalg.norm(radii * axes[0]) * side
        alare = at[f"{name}cheek"] + rng.normal((0, -proud_mm, lift_mm), 0.5)
        middle = alare - axes @ outward
        wing = canvas.ellipsoid(middle, radii, axes)
        wing = union(wing, canvas.cone(middle, tip + np.array([2.5 * side, tip_mm + 1, -1]), radii[0] - 1.2, 4.5), 1.5)
        nose, points[f"{name}Al"] = union(nose, wing, fillet_mm), _outermost(canvas, wing, side)

        near = np.array([base[0] + side * (columella_mm + 1.8), corner[1] + rng.uniform(1.5, 4.5), corner[2] + 2])
        far = np.array([alare[0] - side * (wall_mm + 4), min(alare[1] + 1, base[1] + 3), base[2] + 3.5])
        along, half_mm = unit(far - near), np.linalg.norm(far - near) / 2 + 1.5
        across = unit(np.cross(along, (0, 0, 1)))
        hole_axes = np.stack([across, along, np.cross(across, along)], axis=1)
        hole = canvas.ellipsoid((near + far) / 2, (rng.uniform(2.3, 3.6) + 0.6 * breadth, half_mm, 8.5), hole_axes)
        inside = np.array([base[0] + 5.5 * side, base[1] + 12, base[2] + 14])
        valve = canvas.ellipsoid(inside, (valve_mm + 0.7, 19, rng.uniform(7, 10)), turn((0, -12 * side, 0)))
        hole = intersection(hole, base[2] - 1 - z, 2)
        nostrils = torch.minimum(nostrils, union(hole, valve, 3))
    walls = nose + 0.8 * wall_mm - 9 * ramp(z - underside - arch, 7, 1) - 9 * ramp(y, base[1] + 8, base[1] + 14)
    septum = columella_mm - 0.6 - (x - base[0]).abs()
    return Nose(nose, torch.maximum(nostrils, torch.maximum(walls, septum)), points)
