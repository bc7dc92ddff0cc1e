"""The shape of one tooth and of the bone around its root, as distances in the tooth's own axes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dentoceph.training.ceph.cases import Points
from research.ceph.synthesis.arches import Tooth


@dataclass(frozen=True, eq=False)
class Shape:
    distance: Callable[[Tensor], Tensor]
    """From (..., 3) points to about their millimetres from the surface, negative inside."""
    points: Points
    """Its edge, cusps and apex, by suffix. A molar's apex is that of its mesial or mesiobuccal root."""


def along(depth: Tensor, depths: list[float], values: list[float]) -> Tensor:
    return torch.from_numpy(np.interp(depth.numpy(), depths, values)).float()


def _oval(mesial: Tensor, buccal: Tensor, wide: Tensor, thick: Tensor, power: float) -> Tensor:
    radius = ((mesial / wide).abs() ** power + (buccal / thick).abs() ** power) ** (1 / power)
    return (radius - 1) * torch.minimum(wide, thick)


def _roots(tooth: Tooth) -> list[tuple[float, float, float, float]]:
    """Each root's mesial and buccal place and its two radii, as shares of the neck's radii."""
    if tooth.position > 5 and tooth.jaw == "upper":
        return [(0.5, 0.45, 0.42, 0.55), (-0.55, 0.5, 0.4, 0.45), (-0.1, -0.6, 0.65, 0.45)]
    if tooth.position > 5:
        return [(0.6, 0, 0.42, 0.95), (-0.6, 0, 0.42, 0.85)]
    return [(0, 0.5, 0.8, 0.5), (0, -0.5, 0.8, 0.5)] if tooth.fdi in (14, 24) else [(0, 0, 1, 1)]


def drawn(tooth: Tooth, rng: np.random.Generator) -> Shape:
    """A crown with the real tooth's width and cusps, on tapering roots."""
    wide, thick, crown, length = tooth.width_mm / 2, tooth.thickness_mm / 2, tooth.crown_mm, tooth.length_mm
    is_front, roots = tooth.position < 4, _roots(tooth)
    neck = wide * (0.72 if tooth.jaw == "upper" or not is_front else 0.66), thick * 0.9
    fork = crown + (3 if len(roots) > 1 else 0)
    bend, splay, taper = rng.normal((-0.5, 0), (0.8, 1.1)), rng.uniform(0.8, 1.6), rng.uniform(1.3, 2.4)
    offset = rng.normal(0, 0.6) * is_front
    slope, edge = rng.uniform(0.4, 0.9), rng.uniform(0.6, 1.1)
    ends = length - rng.uniform(0, 2.5, len(roots)) * (len(roots) > 1)
    cusps = torch.tensor(np.array(list(tooth.cusps.values()))).float()

    def distance(points: Tensor) -> Tensor:
        mesial, buccal, depth = points.unbind(-1)
        buccal = buccal - offset * (depth / crown).clamp(0, 1)
        levels = [0, 0.3 * crown, 0.75 * crown, crown]
        widths = along(depth, levels, [0.85 * wide, wide, 0.88 * wide, neck[0]])
        thicknesses = along(
            depth,
            levels,
            [edge, 0.55 * thick, thick, neck[1]] if is_front else [0.72 * thick, 0.93 * thick, thick, neck[1]],
        )
        trunk = torch.maximum(_oval(mesial, buccal, widths, thicknesses, 2.3 if is_front else 2.8), depth - fork - 1)
        top = torch.zeros(())
        if tooth.position > 2:
            reach = torch.cdist(points[..., :2].reshape(-1, 2), cusps[:, :2]).reshape(*depth.shape, -1)
            top = (cusps[:, 2] + slope * ((reach.square() + 0.3).sqrt() - 0.55)).amin(dim=-1).clamp(max=2.5)
        whole = torch.maximum(trunk, 0.8 * (top - depth))
        for (forward, outward, root_wide, root_thick), end in zip(roots, ends, strict=True):
            way = ((depth - fork) / (end - fork)).clamp(0, 1)
            girth, spread = 1 - 0.8 * way**taper, 1 + (splay - 1) * way
            across = mesial - forward * neck[0] * spread - bend[0] * way**2
            through = buccal - outward * neck[1] * spread - bend[1] * way**2
            root = _oval(across, through, girth * root_wide * neck[0], girth * root_thick * neck[1], 2)
            whole = torch.minimum(whole, torch.maximum(root, torch.maximum(crown - depth, depth - end)))
        return whole

    apex = np.append(splay * np.multiply(roots[0][:2], neck) + bend + (0, offset), ends[0] - 0.2)
    return Shape(distance, tooth.cusps | {"R": apex})


def socket(
    tooth: Tooth, points: Tensor, outer_mm: float, inner_mm: float, crest_mm: float, scallop_mm: float
) -> Tensor:
    """Return the distance from the bone around a root, which reaches `outer_mm` and `inner_mm` from the apex.

    It begins at depth `crest_mm` between the teeth, and `scallop_mm` deeper over the middle of the root. The septa
    run on to a point.
    """
    mesial, buccal, depth = points.unbind(-1)
    levels, neck = [tooth.crown_mm, tooth.crown_mm + 3, tooth.length_mm], tooth.thickness_mm * 0.45
    outer = along(depth, levels, [neck + 0.2, neck + 0.9, outer_mm])
    inner = along(depth, levels, [neck + 0.4, neck + 1.4, inner_mm])
    wide = torch.tensor(tooth.width_mm / 2 + 2)
    around = _oval(mesial, buccal - (outer - inner) / 2, wide, (outer + inner) / 2, 3.5)
    crest = crest_mm + scallop_mm * (1 - (mesial / (0.4 * tooth.width_mm)).square()).clamp(min=0)
    crest = crest - (2.5 if tooth.position < 4 else 1) * (1 - (buccal / neck).square()).clamp(min=0)
    return torch.maximum(around, torch.maximum(crest - depth, depth - tooth.length_mm - 3))
