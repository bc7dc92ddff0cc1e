"""Paints a plan's teeth, with their sockets, gaps, fillings and braces."""

from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.sampling import turn
from dentoceph.landmarks.dental import JAWS
from dentoceph.landmarks.table import HEAD
from dentoceph.training.ceph.cases import Points
from research.ceph.labelling.teeth import SegmentedTooth
from research.ceph.synthesis.arches import Tooth
from research.ceph.synthesis.canvas import Canvas, Window, ramp
from research.ceph.synthesis.metal import METAL, Braces
from research.ceph.synthesis.plan import Plan
from research.ceph.synthesis.segmented_teeth import borrowed
from research.ceph.synthesis.teeth import Shape, drawn, socket

FAR_MM = 9.0


@dataclass(eq=False)
class Dentition:
    distance: Tensor
    """To the nearest tooth, negative inside."""
    grey: Tensor
    """Of that tooth."""
    sockets: Tensor
    braces: Tensor
    follicles: Tensor
    """The dark sacs around unerupted teeth."""
    points: Points = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)
    crests: dict[str, list[np.ndarray]] = field(default_factory=dict)
    """For each jaw, about where the bone ends in front of its central incisors."""


@dataclass(frozen=True)
class Tissues:
    dentine: float
    enamel: float
    pulp: float
    fading: float
    """How much darker a root is at its apex."""
    restored: float
    """The share of teeth with a filling or a crown."""


def _labels(tooth: Tooth, shape: Shape) -> Points:
    return {row.label: tooth.at(shape.points[row.suffix]) for row in HEAD.where(teeth=(tooth.fdi,)).values()}


def _grey(
    tooth: Tooth, canvas: Canvas, local: Tensor, distance: Tensor, tissues: Tissues, rng: np.random.Generator
) -> Tensor:
    """Return the grey of the tooth's inside. The pulp follows the crest of the distance."""
    depth, crown = local[..., 2], tooth.crown_mm
    shell = (1.5 if tooth.position > 3 else 1.1) * ramp(depth, crown, crown * 0.4)
    enamel = ramp(distance + shell, -0.25, 0.25) * (depth < crown)
    canal = torch.maximum(ramp(canvas.blur(distance, 0.7) - distance, 0.33, 0.6), ramp(distance, -2.5, -3.1))
    pulp = canal * ramp(depth, 0.55 * crown, 0.75 * crown) * ramp(distance, -0.3, -0.9)
    dentine = tissues.dentine * (1 - tissues.fading * ramp(depth, crown, tooth.length_mm))
    is_restored = rng.random() < tissues.restored * (1 if tooth.position > 3 else 0.3)
    is_root_filled = is_restored and rng.random() < 0.35
    grey = dentine + (tissues.enamel - dentine) * enamel + ((2.8 if is_root_filled else tissues.pulp) - dentine) * pulp
    if is_restored:
        filling = (local[..., :2].norm(dim=-1) < rng.uniform(1.5, 3.5)) & (depth < rng.uniform(3, 5))
        grey = torch.where(filling if rng.random() < 0.55 else depth < crown * 0.9, METAL, grey)
    return grey


def _lost(plan: Plan, rng: np.random.Generator) -> set[int]:
    chances = {jaw: rng.choice([0, 0.08, 0.35, 1], p=[0.55, 0.31, 0.1, 0.04]) for jaw in JAWS}
    return {
        tooth.fdi
        for tooth in plan.teeth
        if rng.random() < chances[tooth.jaw] * (1.5 if tooth.position in (1, 3, 6) else 1)
    }


def _local(canvas: Canvas, tooth: Tooth) -> tuple[Canvas, Window, Tensor]:
    """Return the box around a tooth, and its voxels in the tooth's own axes."""
    part, window = canvas.part(np.array([tooth.origin, tooth.at((0, 0, tooth.length_mm + 2))]), 10)
    return part, window, (part.grid.points() - torch.tensor(tooth.origin).float()) @ torch.tensor(tooth.axes).float()


def _add(result: Dentition, window: Window, distance: Tensor, grey: Tensor) -> None:
    result.grey[window] = torch.where(distance < result.distance[window], grey, result.grey[window])
    result.distance[window] = torch.minimum(distance, result.distance[window])


def _add_germ(result: Dentition, canvas: Canvas, tooth: Tooth, tissues: Tissues, rng: np.random.Generator) -> None:
    """Bury a tooth's crown, with the start of its root, in a follicle and a shell of bone."""
    origin = tooth.at((0, -0.5, rng.uniform(11, 14) if tooth.position < 6 else rng.uniform(6, 10)))
    germ = replace(tooth, origin=origin, axes=tooth.axes @ turn(rng.normal(0, (6, 9, 6))))
    formed_mm = germ.crown_mm + rng.uniform(-1, 4)
    part, window, local = _local(canvas, replace(germ, length_mm=formed_mm))
    distance = torch.maximum(drawn(germ, rng).distance(local), local[..., 2] - formed_mm)
    _add(result, window, distance, _grey(germ, part, local, distance, replace(tissues, restored=0), rng))
    result.follicles[window] = torch.maximum(result.follicles[window], ramp(distance, 1.2, 0.7))
    result.sockets[window] = torch.maximum(result.sockets[window], ramp(distance, 2.2, 1.6))


def paint_teeth(
    plan: Plan, canvas: Canvas, segmented: list[SegmentedTooth], rng: np.random.Generator, whole: bool
) -> Dentition:
    """Paint the teeth. `whole` keeps every tooth, and without metal.

    A child has primary canines and molars over the germs of their successors, whose points are left unknown.
    """
    blank = torch.zeros(canvas.shape)
    result = Dentition(torch.full(canvas.shape, FAR_MM), blank.clone(), blank.clone(), blank.clone(), blank)
    dentine = rng.uniform(0.85, 1.45)
    tissues = Tissues(
        dentine,
        dentine * rng.uniform(1.3, 1.9),
        rng.uniform(0, 0.8),
        rng.uniform(0.05, 0.45),
        0 if whole else rng.choice([0, 0.15, 0.5]),
    )
    lost, has_braces = (set(), False) if whole else (_lost(plan, rng), rng.random() < 0.45)
    is_child, has_buried_eighths = not whole and rng.random() < 0.08, rng.random() < 0.5
    recession, scallop_mm, palate = rng.exponential(0.8) + 0.2, rng.uniform(0.5, 2.5), rng.uniform(4, 9)
    share_borrowed = rng.choice([0, 0.6, 1], p=[0.2, 0.3, 0.5])
    braces, slots = Braces.drawn(rng), {}
    for tooth in plan.teeth:
        is_primary = is_child and tooth.position in (3, 4, 5)
        is_buried = tooth.position == 7 if is_child else tooth.position == 8 and has_buried_eighths
        if is_primary or is_buried:
            _add_germ(result, canvas, tooth, tissues, rng)
        if is_buried or (is_child and tooth.position == 8):
            continue
        if is_primary:
            tooth = replace(tooth, size=0.72 * tooth.size, length_mm=rng.uniform(10, 13))
        part, window, local = _local(canvas, tooth)
        is_borrowed = not is_primary and rng.random() < share_borrowed
        shape = borrowed(tooth, segmented, rng) if is_borrowed else drawn(tooth, rng)
        labels = {} if is_primary else _labels(tooth, shape)
        is_lost = tooth.fdi in lost
        outer = plan.plate_mm[tooth.jaw] + max(0, tooth.position - 2) * 0.6
        inner = palate if tooth.jaw == "upper" else plan.lingual_mm + max(0, tooth.position - 2) * 0.4
        crest = tooth.crown_mm + recession + is_lost * rng.uniform(1.5, 4)
        result.sockets[window] = torch.maximum(
            result.sockets[window],
            ramp(socket(tooth, local, outer, inner, crest, scallop_mm * (not is_lost)), 0.4, -0.4),
        )
        if tooth.position == 1:
            result.crests.setdefault(tooth.jaw, []).append(tooth.at((0, 0.35 * tooth.thickness_mm, crest + 0.3)))
        if is_lost:
            result.missing |= labels.keys()
            continue
        result.points |= labels
        distance = shape.distance(local)
        _add(result, window, distance, _grey(tooth, part, local, distance, tissues, rng))
        if has_braces and tooth.position < 8 and not is_primary:
            metal, slots[tooth.fdi] = braces.on_tooth(tooth, local, distance, rng)
            result.braces[window] = torch.maximum(result.braces[window], metal)
    for right, left in ((10, 20), (40, 30)):
        arch = [*range(right + 7, right, -1), *range(left + 1, left + 8)]
        braces.thread(canvas, result.braces, [slots[fdi] for fdi in arch if fdi in slots])
    return result
