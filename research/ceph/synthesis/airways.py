"""Fills the nasal cavity and the sinuses with air up to their walls. The CTs that lend their air are too coarse."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from dentoceph.ceph.sampling import sample
from dentoceph.training.ceph.cases import Points
from research.ceph.synthesis.canvas import Canvas, Window, intersection, ramp
from research.ceph.synthesis.details import SIDES

RAYS = 30, 60
"""From pole to pole, and around."""


def _cavity(
    canvas: Canvas, bone: Tensor, centre: np.ndarray, least: np.ndarray, most: np.ndarray
) -> tuple[Canvas, Window, Tensor]:
    """Return the millimetres beyond the walls that are seen from `centre`, negative inside.

    Where a mask has lost a wall, the cavity ends on a rounded box that reaches `least` and `most` from the centre,
    and whose lower half leans inward.
    """
    down, around = np.meshgrid(np.linspace(0, np.pi, RAYS[0]), np.linspace(-np.pi, np.pi, RAYS[1]), indexing="ij")
    rays = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    leaning = rays + (0.6 * np.sign(centre[0]), 0, 0) * (-rays[..., 2:]).clip(0)
    limits = (np.abs(leaning / np.where(leaning > 0, most, least)) ** 2.4).sum(axis=-1) ** (-1 / 2.4)
    part, window = canvas.part(centre + np.array([least - (0, 0, 8), most]), 2)
    steps = np.arange(2.5, limits.max() + 1, 0.5)
    hits = sample(part.grid.holding(bone[window]), torch.tensor(centre + steps[:, None, None, None] * rays)) > 0.4
    reach = np.minimum(np.where(hits.any(dim=0), steps[hits.numpy().argmax(axis=0)], np.inf), limits)
    reach = ndimage.grey_opening(reach, 5, mode=("nearest", "wrap"))
    reach = ndimage.gaussian_filter(ndimage.median_filter(reach, 3), 0.7, mode=("nearest", "wrap"))
    x, y, z = (axis - float(at) for axis, at in zip(part.coordinates(), centre, strict=True))
    flat = torch.hypot(x, y)
    angles = torch.broadcast_tensors(torch.atan2(y, x) / np.pi, 2 * torch.atan2(flat, z) / np.pi - 1)
    table = torch.tensor(reach).float().expand(part.shape[0], 1, *RAYS)
    walls = functional.grid_sample(table, torch.stack(angles, dim=-1), padding_mode="border", align_corners=True)
    return part, window, torch.hypot(flat, z) - walls[:, 0]


def _maxillary_sinus(
    canvas: Canvas, bone: Tensor, air: Tensor, points: Points, side: str, molar: np.ndarray, rng: np.random.Generator
) -> None:
    """Open the sinus, let it dip towards `molar`, and mend its thin walls."""
    flip, palate = SIDES[side], (points["ANS"] + points["PNS"]) / 2
    orbit = points.get(f"{side}Or", palate + np.array([0, 0, 26]))[2]
    centre = np.array([palate[0] + 25.5 * flip[0], palate[1] + 4, (palate[2] + orbit) / 2])
    ends = np.array([[-12, -19, -17], [19, 20, orbit + 3 - centre[2]]]) * flip
    part, window, beyond = _cavity(canvas, bone, centre, ends.min(axis=0), ends.max(axis=0))
    x, y, z = part.coordinates()
    foramen = points.get(f"{side}InfOr", points["ANS"] + flip * (26, 14, 18))
    before = foramen[1] + 1.5 + 0.35 * flip[0] * (x - foramen[0]) - y
    behind = 0.75 * (y - points["PNS"][1] - 4 + 0.9 * flip[0] * (x - centre[0]))
    beyond = intersection(beyond, torch.maximum(before, behind), 2)
    solid = torch.maximum(bone[window], ramp(beyond, 1.5, 0.5))
    recess = part.cone(centre, molar, 9, rng.uniform(3, 5))
    recess = ramp(recess, 0.4, -0.4) * ramp(part.blur(solid, 1.3), 0.88, 0.96)
    wall = ramp((beyond - 0.5).abs(), 0.9, 0.3) * rng.uniform(0.5, 1)
    bone[window] = torch.maximum(bone[window], wall) * (1 - recess)
    hollow = torch.maximum(ramp(beyond, 0.9, 0.3), recess)
    lining = rng.uniform(0, 1) * (rng.random() < 0.2) * (1 + 0.4 * part.noise(rng, 12))
    swollen = ramp(part.blur(hollow, 3) + 0.012 * (z - centre[2]) - 0.9 * lining, -0.05, 0.05)
    near = ramp(beyond, 6, 4) * ((x - palate[0]).abs() > 14) * (before < 2)
    air[window] = (air[window] * (1 - near)).lerp(swollen, hollow)


def _nasal_cavity(canvas: Canvas, bone: Tensor, air: Tensor, points: Points, rng: np.random.Generator) -> None:
    """Draw the passages between the septum, the turbinates and the walls."""
    front, rear = points["ANS"], points["PNS"]
    part, window = canvas.part(
        np.array([front + np.array([-17, -3, -6]), rear + np.array([17, 9, -6]), front + np.array([0, 2, 46])]), 0
    )
    x, y, z = part.coordinates()
    way = (y - front[1]) / (rear[1] - front[1])
    up = z - front[2] - way * (rear[2] - front[2])
    x = x - front[0] - way * (rear[0] - front[0]) - rng.normal(0, 1.2) * torch.sin(np.pi * way) * ramp(up, 0, 12)
    aside, uneven = x.abs(), 0.45 * part.noise(rng, 7)
    width = rng.uniform(12.5, 15) * (1 - 0.75 * ramp(up, 14, 38)) * (0.6 + 0.4 * ramp(way, 0.05, 0.35))
    top = 22 + 20 * ramp(way, 0.05, 0.35) - 20 * ramp(way, 0.7, 0.95)
    inside = torch.minimum(torch.minimum(width - aside, top - up), up + 0.5 - 6 * ramp(way, 0.15, -0.05))
    free = torch.minimum(inside, aside - rng.uniform(1.5, 2.8) * ramp(way, 1.15, 0.9))
    swelling = torch.where(x > 0, rng.uniform(0.75, 1.25), rng.uniform(0.75, 1.25))
    for (out, high), (wide, tall), start in (((9, 10), (4, 6.5), 0.12), ((6.5, 25), (2.4, 7), 0.3)):
        size = swelling * (ramp(way, start, start + 0.2) * ramp(way, 1.1, 0.85)).sqrt()
        body = torch.hypot((aside - out) / wide, (up - high) / tall)
        root = torch.hypot((aside - out - 4) / 5, (up - high - 0.8 * tall) / 2)
        free = torch.minimum(free, (torch.minimum(body, root) - size) * wide + 3 * (size < 0.05))
    mucosa = ramp(part.blur(bone[window], rng.uniform(0.9, 1.6)), 0.2, 0.08)
    air[window] *= 1 - ramp(inside, -5, -3) * ramp(way, 0.1, 0.2) * ramp(way, 1.1, 0.95)
    passages = ramp(free + uneven - 4 * ramp(way, 0.08, -0.05) - 8 * ramp(way, 1.02, 1.15), -0.3, 0.3) * mucosa
    air[window] = air[window].lerp(torch.ones(()), passages)


def _enclosed(canvas: Canvas, bone: Tensor, air: Tensor, centre: np.ndarray, radii: np.ndarray, roofed: bool) -> None:
    """Fill what, within an ellipsoid, has bone in front of it and behind it, and above it too if it is `roofed`."""
    part, window = canvas.part(centre[None], radii + 3)
    solid = bone[window]
    before, behind = solid.cummax(1).values, solid.flip(1).cummax(1).values.flip(1)
    shut = torch.minimum(before, behind)
    if roofed:
        shut = torch.minimum(shut, solid.flip(0).cummax(0).values.flip(0))
    shut = ramp(part.blur((shut > 0.5).float(), 1.0), 0.55, 0.75) * ramp(part.ball(centre, radii), 0, 0.1)
    air[window] = air[window].lerp(torch.ones(()), shut)


def open_airways(
    canvas: Canvas, bone: Tensor, air: Tensor, points: Points, molars: Points, rng: np.random.Generator
) -> None:
    """Change `bone` and `air` in place. `molars` has, for each side, the apex of the upper first molar."""
    for side, apex in molars.items():
        _maxillary_sinus(canvas, bone, air, points, side, apex + np.array([0, 3, rng.uniform(0, 9)]), rng)
    _nasal_cavity(canvas, bone, air, points, rng)
    if rng.random() < 0.9:
        _enclosed(canvas, bone, air, points["N"] + (0, 11, 12), np.array([24, 14, 21]), roofed=False)
    if rng.random() < 0.8:
        _enclosed(canvas, bone, air, points["S"] + (0, -10, -11), np.array([15, 19, 12]), roofed=True)


def trap_air(mouth: Canvas, bone: Tensor, air: Tensor, from_teeth: Tensor, rng: np.random.Generator) -> None:
    """Leave pockets of air beside the crowns, where the lips, cheeks and tongue do not touch them."""
    reach = (rng.uniform(-2, 1.2) + 1.3 * mouth.noise(rng, 9)).clamp(max=2.2)
    air.lerp_(torch.ones(()), ramp(from_teeth - reach, 0.3, -0.3) * ramp(mouth.blur(bone, 2), 0.1, 0.05))
