"""A whole synthetic head: sharp around the landmarks, coarse elsewhere."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.head import COARSE_MM, Head
from dentoceph.ceph.networks.refiner import FINE_MM
from dentoceph.ceph.sampling import grid_of, pooled, resample
from dentoceph.geometry.grey import AIR, BRIGHTEST, GreyScale
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.table import HEAD
from dentoceph.training.ceph.cases import Labels, Points
from research.ceph.labelling.definitions import DEFINITION_OF, settle_all
from research.ceph.labelling.skin import skin_points
from research.ceph.labelling.surface import onto_surface
from research.ceph.labelling.teeth import SegmentedTooth
from research.ceph.synthesis.airways import open_airways, trap_air
from research.ceph.synthesis.bones import cranium, mandible_on, paint_bone, with_sockets
from research.ceph.synthesis.canvas import Canvas, Window, ramp
from research.ceph.synthesis.dentition import Dentition, paint_teeth
from research.ceph.synthesis.details import darken_sutures, draw_spines, open_foramina
from research.ceph.synthesis.face import Face, draw_face
from research.ceph.synthesis.flesh import flesh_on
from research.ceph.synthesis.joints import draw_joint, shade_joints
from research.ceph.synthesis.metal import METAL, add_artefacts
from research.ceph.synthesis.plan import CARRIED, Part, Plan
from research.ceph.synthesis.supports import supports

STORED = GreyScale(air=0, soft=63, bone=126)
"""Of the bytes in which a synthetic head is kept."""
WHOLE_HEAD = Canvas.between(np.array([-100, -96, -130]), np.array([100, 150, 150]), COARSE_MM)
SHARP_MARGIN_MM = 13
RESHAPED = ("A", "Pr", "Id", "B", "Pog", "Gn", "Me", "RJ", "LJ", "RGo", "LGo", *CARRIED)
"""The points whose bone is new, and which are settled again."""
AT_THE_SEAM = {label: onto_surface(DEFINITION_OF[label]) for label in ("RARa", "LARa")}
"""The step between the skull's ramus and the borrowed one would pass for the hollow, so these keep their height."""
PLAUSIBLE = (("ANS", "A", 2.5, 9.5), ("Me", "B", -30, -12.5), ("Id", "B", 1.5, 25), ("sN", "sG", -25, -6))
"""Millimetres from one point down to another. A profile without a hollow or a bulge leaves the second unknown."""


@dataclass(frozen=True, eq=False)
class Parts:
    skull: Part
    mandible: Part
    flesh: Part
    segmented_teeth: list[SegmentedTooth]


@dataclass(frozen=True, eq=False)
class Painted:
    head: Head
    labels: Labels
    teeth: Volume
    """A mask of the teeth alone."""


def _resettled(bone: Volume, rough: Points) -> Points:
    """Settle the new bone's points twice, since the jaw's points start from each other."""
    points = settle_all(partial(resample, bone), rough, RESHAPED, np.eye(3), DEFINITION_OF | AT_THE_SEAM)
    again = ("Pog", "B", "Me", "Gn", "RGo", "LGo", "RIGo", "LIGo", "RAg", "LAg")
    points = settle_all(partial(resample, bone), points, again, np.eye(3))
    strayed = [label for label in ("RJ", "LJ") if label in rough and np.linalg.norm(points[label] - rough[label]) > 3.5]
    return {label: at for label, at in points.items() if label not in strayed}


def _plausible(points: Points) -> Points:
    odd = {
        label
        for other, label, least_mm, most_mm in PLAUSIBLE
        if {other, label} <= points.keys() and not least_mm < points[other][2] - points[label][2] < most_mm
    }
    return {label: at for label, at in points.items() if label not in odd}


def _with_teeth(grey: Tensor, bone: Tensor, teeth: Dentition, rng: np.random.Generator) -> Tensor:
    """A root is lined by a dark ligament, and that by a bright plate of bone."""
    lining = rng.uniform(0, 0.6) * ramp((teeth.distance - 0.75).abs(), 0.55, 0.1) * bone
    ligament = rng.uniform(0, 0.7) * ramp(teeth.distance, 0.6, 0.2) * bone
    grey = torch.lerp(grey, torch.ones(()), lining) * (1 - torch.maximum(ligament, 0.9 * teeth.follicles * bone))
    return torch.lerp(torch.lerp(grey, teeth.grey, ramp(teeth.distance, 0.3, -0.3)), torch.tensor(METAL), teeth.braces)


def _as_head(fine: Volume, surroundings: Tensor) -> Head:
    inner, window = WHOLE_HEAD.part(grid_of(fine).corners(), -2 * COARSE_MM)
    surroundings[window] = resample(pooled(fine, COARSE_MM, STORED), inner.grid)
    return Head(fine, STORED, WHOLE_HEAD.grid.holding(surroundings.half()))


def _skeleton(
    canvas: Canvas, mouth: tuple[Canvas, Window], plan: Plan, parts: Parts, teeth: Dentition, rng: np.random.Generator
) -> tuple[Tensor, Points]:
    """Return the share of bone in each voxel, and the points on it."""
    lower = [at for label, at in plan.points.items() if HEAD[label].structure == "mandible" and at[2] < 18]
    (jaw, in_jaw), in_mouth = canvas.part(np.array(lower), 12), mouth[1]
    bone, jaws = cranium(canvas, parts.skull, rng.uniform(0, 1)), torch.zeros(canvas.shape)
    jaws[in_jaw] = mandible_on(jaw, parts.mandible, plan, rng)
    jaws[in_mouth] = with_sockets(mouth[0], bone[in_mouth], jaws[in_mouth], teeth.sockets, plan)
    torch.maximum(bone, jaws, out=bone)
    draw_spines(canvas, bone, plan.points, rng)
    rough = plan.points | {"Pr": np.mean(teeth.crests["upper"], axis=0), "Id": np.mean(teeth.crests["lower"], axis=0)}
    points = _resettled(canvas.grid.holding(bone), rough) | open_foramina(canvas, bone, rough, plan.teeth, rng)
    return bone, points


def _soft_tissue(canvas: Canvas, face: Face, props: Tensor, tissue: Tensor, air: Tensor) -> Tensor:
    """Return the grey without bone: the drawn face in front, and elsewhere the donor's tissue and air (0 to 1)."""
    grey = tissue.lerp(torch.tensor(AIR), air)
    part, window = canvas.part(face.canvas.grid.corners(), 0)
    distance, openings, props = part.taken_from(face.canvas, torch.stack([face.distance, face.openings, props]))
    (x, y, z), edge, nose = part.coordinates(), part.spacing_mm * 0.8, face.points["Prn"]
    is_deep = ramp(x.abs() - 0.4 * (y - nose[1] - 55).clamp(min=0), 27, 24) * ramp(y, nose[1] + 36, nose[1] + 39)
    is_deep = is_deep * ramp(z, face.points["Li"][2] - 8, face.points["Li"][2]) * ramp(distance, -12, -14)
    is_deep = torch.maximum(is_deep, ramp(y, nose[1] + 68, nose[1] + 72) * ramp(distance, -12, -14))
    outside = torch.maximum(ramp(torch.maximum(distance, -openings), -edge, edge), air[window] * is_deep)
    drawn = (tissue[window] + 0.05 * ramp(distance, -3, -1.5)).lerp(props, outside)
    back, top = face.canvas.grid.corners().max(axis=0)[1:]
    grey[window] = grey[window].lerp(drawn, ramp(y, back - 4, back - 14) * ramp(z, top, top - 6))
    return grey


def _let_air_in(
    canvas: Canvas,
    mouth: tuple[Canvas, Window],
    bone: Tensor,
    air: Tensor,
    plan: Plan,
    teeth: Dentition,
    rng: np.random.Generator,
) -> None:
    """Open the nose, the sinuses and the mouth. A root in a sinus keeps its cover of bone."""
    molars = {"RL"[tooth.fdi > 20]: tooth.at((0, 0, tooth.length_mm)) for tooth in plan.teeth if tooth.fdi in (16, 26)}
    in_mouth = mouth[1]
    cover = bone[in_mouth] * ramp(teeth.distance, 1.3, 0.8)
    open_airways(canvas, bone, air, plan.points, molars, rng)
    bone[in_mouth] = torch.maximum(bone[in_mouth], cover)
    trap_air(mouth[0], bone[in_mouth], air[in_mouth], teeth.distance, rng)


def paint(plan: Plan, parts: Parts, rng: np.random.Generator, whole: bool = False) -> Painted:
    """Paint and label a head. `whole` keeps every tooth, and leaves out metal and supports."""
    edges = {
        name: np.mean([tooth.origin for tooth in plan.teeth if tooth.fdi in numbers], axis=0)
        for name, numbers in (("U1", (11, 21)), ("L1", (31, 41)))
    }
    skin = plan.points["ANS"] - (0, 28, 0), plan.points["Me"] - (0, 0, 7), *(at - (0, 10, 0) for at in edges.values())
    rough = np.array([*plan.points.values(), *skin, plan.points["Pog"] - (0, 11, 0), plan.points["N"] + (0, 0, 14)])
    canvas = Canvas.between(rough.min(axis=0) - SHARP_MARGIN_MM, rough.max(axis=0) + SHARP_MARGIN_MM, FINE_MM)
    ends = [tooth.at((0, 0, depth)) for tooth in plan.teeth for depth in (0, tooth.length_mm)]
    mouth, in_mouth = canvas.part(np.array(ends), 12)
    teeth = paint_teeth(plan, mouth, parts.segmented_teeth, rng, whole)
    bone, points = _skeleton(canvas, (mouth, in_mouth), plan, parts, teeth, rng)
    joints = [draw_joint(canvas, bone, plan.points, side, rng) for side in "RL"]
    points |= joints[0].points | joints[1].points

    hard = bone.clone()
    hard[in_mouth] += (teeth.distance < 0) + teeth.braces
    face = draw_face(canvas, hard, plan.points | points | edges, rng)
    body = face.canvas.grid.holding(ramp(torch.maximum(face.distance, -face.openings), 1, -1))
    props = torch.full(face.canvas.shape, AIR) if whole else supports(face, rng)
    skeleton = cranium(WHOLE_HEAD, parts.skull, 0)
    tissue, air = flesh_on(WHOLE_HEAD, parts.flesh, parts.skull, skeleton, plan.points | points, rng)
    surroundings = _soft_tissue(WHOLE_HEAD, face, props, tissue, ramp(air, 0.2, 0.8))
    surroundings = surroundings.lerp(torch.tensor(rng.uniform(0.55, 0.95)), skeleton)

    tissue, air = canvas.taken_from(WHOLE_HEAD, torch.stack([tissue, air]))
    air = _soft_tissue(canvas, face, props, tissue, ramp(air, 0.38, 0.62)).neg_()
    _let_air_in(canvas, (mouth, in_mouth), bone, air, plan, teeth, rng)
    bone_grey = paint_bone(canvas, bone, plan.points, rng)
    shade_joints(bone_grey, air, joints, rng)
    darken_sutures(canvas, bone_grey, points, rng)
    grey = air.neg_().lerp_(bone_grey, bone)
    grey[in_mouth] = _with_teeth(grey[in_mouth], bone[in_mouth], teeth, rng)
    add_artefacts(canvas, grey, rng)
    fine = canvas.grid.holding(((grey.clamp_(AIR, BRIGHTEST).sub_(AIR)).mul_(STORED.soft)).round_().byte())
    points |= teeth.points | skin_points(partial(resample, body), face.points, np.eye(3))
    points = _plausible(points | {"Sto": face.points["Sto"]})
    mask = teeth.distance + rng.uniform(0, 0.2) * mouth.noise(rng, 2) < rng.uniform(-0.1, 0.15)
    return Painted(
        _as_head(fine, surroundings), Labels(points, frozenset(teeth.missing)), mouth.grid.holding(mask.byte())
    )
