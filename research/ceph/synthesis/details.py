"""Adds what the bone masks blur or bridge: foramina, the nasal spines and sutures."""

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.sampling import sample
from dentoceph.geometry.vectors import unit
from dentoceph.training.ceph.cases import Points
from research.ceph.synthesis.arches import Tooth
from research.ceph.synthesis.canvas import Canvas, ramp

SIDES = {"R": np.array([-1.0, 1, 1]), "L": np.ones(3)}


def _carve(canvas: Canvas, bone: Tensor, start: np.ndarray, end: np.ndarray, start_mm: float, end_mm: float) -> None:
    part, window = canvas.part(np.array([start, end]), 4)
    bone[window] *= ramp(part.cone(start, end, start_mm, end_mm), -0.3, 0.3)


def _last_bone(canvas: Canvas, bone: Tensor, inside: np.ndarray, outside: np.ndarray) -> np.ndarray | None:
    way = np.linspace(inside, outside, 80)
    solid = np.flatnonzero(sample(canvas.grid.holding(bone), torch.from_numpy(way)) > 0.5)
    return way[solid[-1]] if len(solid) and solid[-1] < len(way) - 1 else None


def open_foramina(canvas: Canvas, bone: Tensor, points: Points, teeth: list[Tooth], rng: np.random.Generator) -> Points:
    """Open the incisive, infraorbital and mental canals, and return the openings that are new."""
    openings = {}
    middle, down = points["A"] + (0, rng.uniform(9, 12.5), -2), unit(np.array([0, -rng.uniform(0.15, 0.5), -1]))
    if (opening := _last_bone(canvas, bone, middle - 4 * down, middle + 18 * down)) is not None:
        openings["IF"] = opening
        _carve(canvas, bone, opening + down, middle - 12 * down, rng.uniform(1.5, 2.6), rng.uniform(0.7, 1.5))
    for side, flip in SIDES.items():
        if (opening := points.get(f"{side}InfOr")) is not None:
            inward = flip * rng.normal((0.25, 0.85, 0.45), 0.1)
            _carve(canvas, bone, opening - inward, opening + 11 * inward, rng.uniform(1.4, 2.2), 1.1)
        premolar = next(tooth for tooth in teeth if tooth.fdi == (45 if side == "R" else 35))
        under = premolar.at((rng.normal(1, 2), 0, premolar.length_mm + rng.normal(1.5, 1.5)))
        outward = unit(flip * (1, -0.55, 0))
        if (opening := _last_bone(canvas, bone, under - 8 * outward, under + 16 * outward)) is not None:
            openings[f"{side}MeF"] = opening
            bend = opening - 4.5 * outward + rng.normal((0, -1.2, -1.2), 0.8)
            _carve(canvas, bone, opening + 0.3 * outward, bend, rng.uniform(1.2, 2.1), 1.2)
            _carve(canvas, bone, bend, bend + flip * (7, 15, 1.5), 1.1, 1.1)
    return openings


def draw_spines(canvas: Canvas, bone: Tensor, points: Points, rng: np.random.Generator) -> None:
    """Draw the nasal spines and the nasal bones out to their tips, which thinning a mask wears off."""
    for label, root in (("ANS", (0, 6, -0.7)), ("PNS", (0, -8, 0)), ("Rh", (0, 5, 7))):
        if label in points:
            part, window = canvas.part(points[label][None], 12)
            spine = part.cone(points[label] + 0.4 * unit(np.array(root)), points[label] + root, 0.5, rng.uniform(1, 2))
            bone[window] = torch.maximum(bone[window], ramp(spine, 0.3, -0.3))


def darken_sutures(canvas: Canvas, grey: Tensor, points: Points, rng: np.random.Generator) -> None:
    """Draw a faint line through the bone at each point that a suture defines. Many scans show none."""
    for label in ("N", "RFZyg", "LFZyg"):
        if label in points and rng.random() < 0.6:
            part, window = canvas.part(points[label][None], 10)
            _, y, z = (axis - float(at) for axis, at in zip(part.coordinates(), points[label], strict=True))
            line = ramp((z + rng.normal(0.25, 0.3) * y + 0.25 * part.noise(rng, 2)).abs(), 0.8, 0.2)
            grey[window] *= 1 - rng.uniform(0.2, 0.6) * line * ramp(part.ball(points[label], 9), 0, 0.3)
