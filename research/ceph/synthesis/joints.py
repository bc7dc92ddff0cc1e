"""Draws the jaw joints, which the bone masks bridge: a condyle on its neck, a joint space, and the fossa's roof."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.sampling import resample
from dentoceph.geometry.vectors import unit
from dentoceph.training.ceph.cases import Points
from research.ceph.labelling.definitions import settle_all
from research.ceph.synthesis.canvas import Canvas, Window, ramp
from research.ceph.synthesis.details import SIDES

FROM_CONDYLION = {"Co": (0, 0, 0), "LCo": (9, -2, -6), "MCo": (-9, 2, -5.5), "PCo": (0, 3.5, -2)}
NECK_MM = 19
"""How far below condylion the drawn neck has become the borrowed one."""


@dataclass(frozen=True, eq=False)
class Joint:
    canvas: Canvas
    window: Window
    distance: Tensor
    """From the condyle, negative inside."""
    points: Points
    top: np.ndarray


def _neck(canvas: Canvas, bone: Tensor, top: np.ndarray) -> np.ndarray:
    """Return the middle of the ramus's thick back edge under a condyle."""
    usual = top + np.array([-np.sign(top[0]), -4, -NECK_MM - 1])
    part, window = canvas.part(usual[None], np.array([11, 12, 2]))
    _, y, _ = part.coordinates()
    weights = (part.blur(bone[window], 1.5) ** 3 * torch.exp((y - usual[1]).clamp(max=5) / 5)).flatten()
    return (((weights @ part.grid.points().reshape(-1, 3)).numpy() + usual) / (float(weights.sum()) + 1)).astype(float)


def _condyle(
    canvas: Canvas, middle: np.ndarray, neck: np.ndarray, wide: float, height: float, rng: np.random.Generator
) -> Tensor:
    """Return the distance from a head that is gabled, convex or flat, and tilted either way, and from its neck."""
    x, y, z = (axis - float(at) for axis, at in zip(canvas.coordinates(), middle, strict=True))
    way = ramp(z, -1, float(neck[2] - middle[2]))
    x, y = x - (neck[0] - middle[0]) * way**1.4, y - (neck[1] - middle[1]) * way**1.6
    outward = unit(np.array([np.sign(middle[0]), -rng.uniform(0.05, 0.55), 0]))
    along, back = x * outward[0] + y * outward[1], y * abs(outward[0]) - x * outward[1] * np.sign(outward[0])
    back = back + rng.uniform(-0.005, 0.025) * along**2 * (1 - way)
    up = z - rng.normal(-0.02, 0.13) * along * (1 - way)
    peak = np.clip(rng.normal(0, 0.22), -0.42, 0.42) * wide * ramp(up, 0, height)
    narrowing = ramp(up, -0.5, -rng.uniform(9, 15))
    half = wide - (wide - rng.uniform(3, 4.5)) * narrowing * (2 - narrowing) * ramp(up, 0.5, -3)
    thick, power = rng.uniform(3.5, 5.4), rng.choice([1.5, 2, 2.6, 3.6], p=[0.15, 0.3, 0.3, 0.25])
    fovea = rng.uniform(0, 0.55) * torch.exp(-(((up + 5) / 3.5) ** 2) - ((along + 2) / 6) ** 2) * (back < 0)
    back = back + rng.uniform(-0.35, 0.15) * up.clamp(min=0)
    across = torch.hypot(back / (thick * (1 - fovea) + (4.5 - thick) * way), up.clamp(min=0) / height)
    level = (((along - peak) / half).abs() ** power + across**power) ** (1 / power) - 1
    slope = torch.stack(torch.gradient(level, spacing=canvas.spacing_mm)).square().sum(dim=0).sqrt()
    return level / slope.clamp(0.09, 0.4) + rng.uniform(0.05, 0.3) * canvas.noise(rng, rng.uniform(4, 8))


def draw_joint(canvas: Canvas, bone: Tensor, points: Points, side: str, rng: np.random.Generator) -> Joint:
    """Replace a condyle by a new one under a roof that follows it, and settle its four points."""
    top = points[f"{side}Co"]
    rough = {name: points.get(side + name, top + SIDES[side] * usual) for name, usual in FROM_CONDYLION.items()}
    middle, span = (rough["LCo"] + rough["MCo"]) / 2, rough["LCo"] - rough["MCo"]
    height, half_mm = rng.uniform(3.6, 7), np.clip(np.linalg.norm(span) / 2, 8.5, 11)
    middle[1:] = (middle[1] + top[1]) / 2 - 0.3, top[2] - height - rng.uniform(0, 1)
    part, window = canvas.part(middle[None] - (0, 0, 4), np.array([19, 16, 19]))
    distance = _condyle(part, middle, _neck(canvas, bone, top), half_mm * rng.uniform(0.78, 1.05), height, rng)
    x, y, z = (axis - float(at) for axis, at in zip(part.coordinates(), middle, strict=True))
    outward, lowest = x * SIDES[side][0], float(top[2] - middle[2]) - NECK_MM
    gap = rng.uniform(1.2, 3.6) + rng.normal(0, 0.07) * x + rng.normal(0, 0.1) * y + 0.25 * part.noise(rng, 8)
    gap = gap.clamp(0.9, 4.5)

    over = ramp(z + 0.3 * (-outward).clamp(min=0), height - 2, height + 0.5) * ramp(outward, half_mm + 1, half_mm - 2)
    roof = ramp(distance - gap, rng.uniform(1.2, 2.4), 0.7) * over
    skull = torch.maximum(bone[window], roof)
    skull = torch.maximum(skull, ramp(part.blur(skull, 1.6), 0.36, 0.5) * over * ramp(distance, 8, 6))
    former = torch.hypot(torch.hypot(x / (half_mm + 2.5), (y + 1) / 7.5), z.clamp(min=0) / (height + 0.5))
    space = torch.maximum(ramp(distance - gap, 0.3, -0.3), ramp(former, 1.05, 0.95) * ramp(z, 1, -1))
    skull = skull * (1 - space * ramp(z, lowest + 2, lowest + 8))
    head = ramp(distance, 0.3, -0.3) * ramp(z, lowest - 3, lowest)
    joined = torch.maximum(skull, head)
    bone[window] = joined.lerp(ramp(part.blur(joined, 1.3), 0.35, 0.6), ramp((z - lowest - 2).abs(), 5, 3))

    poles = {"LCo": (half_mm - 1, -2, 0), "MCo": (1 - half_mm, 2, 0), "Co": (0, 0, height), "PCo": (0, 3, height - 2)}
    starts = {side + name: middle + SIDES[side] * usual for name, usual in poles.items()}
    settled = settle_all(partial(resample, part.grid.holding(head * ramp(z, -7, -5))), starts, starts, np.eye(3))
    return Joint(part, window, distance, settled, middle + np.array([0, 0, height]))


def shade_joints(grey: Tensor, air: Tensor, joints: list[Joint], rng: np.random.Generator) -> None:
    """Give each condyle a thin, faint wall under a denser fossa, and keep air out of the joint."""
    marrow, wall_mm, fossa = rng.uniform(0.08, 0.5), rng.uniform(0.4, 1.2), rng.uniform(0.6, 1.1)
    cortex = marrow + rng.uniform(0.03, 0.55)
    for joint in joints:
        part, window, distance = joint.canvas, joint.window, joint.distance
        below = joint.top[2] - part.coordinates()[2]
        inside = marrow + rng.uniform(0.02, 0.1) * part.noise(rng, 1.4) + 0.05 * part.noise(rng, 5)
        wall = (cortex + 0.035 * below.clamp(0, 14)) * (1 + 0.12 * part.noise(rng, 6))
        head = inside.lerp(wall, ramp(distance + wall_mm + 0.05 * below, -0.3, 0.3))
        lining = fossa * ramp(distance, 5.5, 3.5) * ramp(below, 8, 4)
        grey[window] = torch.maximum(grey[window], lining).lerp(head, ramp(distance, 0.9, 0.5) * ramp(below, 16, 11))
        air[window] *= 1 - ramp(distance, 5.5, 4) * ramp(below, 22, 18)
