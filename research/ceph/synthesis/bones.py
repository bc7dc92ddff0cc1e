"""Joins the skull, the borrowed mandible and the sockets, and gives the bone a cortex and marrow."""

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.sampling import resample, sample
from dentoceph.training.ceph.cases import Points
from research.ceph.synthesis.arches import Tooth
from research.ceph.synthesis.canvas import Canvas, ramp
from research.ceph.synthesis.plan import Part, Plan, seam_height


def _above_cut(canvas: Canvas, points: Points) -> Tensor:
    """Height over the surface, just under A, the palate and the notches, where the skull's own jaws are taken off."""
    _, y, z = canvas.coordinates()
    front, back = points["A"][2] - 2, seam_height(points)
    return z - (front + (back - front) * ramp(y, points["A"][1], points["PNS"][1]))


def cranium(canvas: Canvas, skull: Part, thinning: float) -> Tensor:
    """The masks were cut at a low grey value, so their bone is too thick; `thinning` runs from 0 to 1."""
    x, y, z = canvas.coordinates()
    points = skull.points
    source = skull.head.scan if canvas.spacing_mm < 1 else skull.head.coarse
    bone = resample(source, canvas.grid.moved(skull.frame))
    if canvas.spacing_mm < 1:
        bone = ramp(canvas.blur(bone, 0.45), 0.2 + 0.35 * thinning, 0.8 + 0.2 * thinning)
    behind = torch.maximum(
        ramp(y, points["PNS"][1] + 2, points["PNS"][1] + 5) * ramp(z, points["PNS"][2] - 14, points["PNS"][2] - 10),
        ramp(y, points["Ba"][1] - 18, points["Ba"][1] - 15),
    )
    joint = max(points["RCo"][1], points["LCo"][1])
    kept = torch.maximum(ramp(_above_cut(canvas, points), -2.5, 0), ramp(y, joint + 10, joint + 13))
    return bone * torch.maximum(kept, behind * ramp(x.abs(), 34, 31))


def mandible_on(canvas: Canvas, mandible: Part, plan: Plan, rng: np.random.Generator) -> Tensor:
    """Without its own joints and alveolar crest."""
    level = rng.uniform(0.5, 0.64)
    bone = ramp(sample(mandible.smooth, canvas.warped(plan.in_head, plan.in_mandible)), level - 0.1, level + 0.1)
    x, y, z = canvas.coordinates()
    _, back, up = (
        row[0] * x + (row[1] * y + (row[2] * z + row[3])) for row in np.linalg.inv(plan.lower_arch)[:3].tolist()
    )
    crest = -16 + 5 * ramp(back, 8, 25) + 50 * ramp(back, 34, 48)
    return bone * ramp(crest - up, -2, 2) * ramp(_above_cut(canvas, plan.points), 2.5, 0)


def _bridges(canvas: Canvas, bone: Tensor, teeth: list[Tooth], radius_mm: float) -> Tensor:
    """Return struts from the roots to the nearest bone, where a borrowed jaw stops short of them."""
    bridges = torch.zeros(canvas.shape)
    for tooth in teeth:
        apex = tooth.at((0, 0, tooth.length_mm))
        part, window = canvas.part(tooth.at((0, 0, tooth.length_mm + 5))[None], 13)
        places = part.grid.points()[bone[window] > 0.9].numpy()
        if len(places) and (distances := np.linalg.norm(places - apex, axis=1)).min() > 1.5:
            foot = places[distances < distances.min() + 5].mean(axis=0)
            strut = part.cone(apex, foot + 1e-3, radius_mm, 4)
            bridges[window] = torch.maximum(bridges[window], ramp(strut, 0.4, -0.4))
    return bridges


def with_sockets(mouth: Canvas, cranial: Tensor, mandibular: Tensor, sockets: Tensor, plan: Plan) -> Tensor:
    """Let the sockets flow into the bone around them. They stop under the nose, which keeps its own shape."""
    (x, y, z), point_a = mouth.coordinates(), plan.points["A"]
    lower = [tooth for tooth in plan.teeth if tooth.jaw == "lower"]
    upper = [tooth for tooth in plan.teeth if tooth.jaw == "upper" and tooth.position > 3]
    struts = torch.maximum(_bridges(mouth, mandibular, lower, 3), _bridges(mouth, cranial, upper, 5.5))
    sockets = torch.maximum(sockets, struts)
    jaws, aside = torch.maximum(mandibular, sockets), (x - point_a[0]).abs()
    whole, nearness = torch.maximum(jaws, cranial), mouth.blur(sockets, 2.5)
    jaws = torch.lerp(jaws, ramp(mouth.blur(whole, 1.3), 0.4, 0.6), ramp(nearness, 0.03, 0.15))
    above = z - point_a[2] - 0.25 * (y - point_a[1]).clamp(max=25)
    bulk, behind = mouth.blur(whole, 3), ramp(y - point_a[1], 10, 20)
    buttress = 0.12 * behind * ramp(above, -14, -8) * ramp(aside, 9, 16) * ramp(aside, 40, 36) * ramp(nearness, 0, 0.05)
    jaws = torch.maximum(jaws, ramp(bulk + buttress, 0.48, 0.55) * ramp(buttress, 0.01, 0.05))
    canine_fossa = 0.75 * ramp(above, -14, 1) * ramp(aside, 5, 12) * (1 - behind)
    return jaws * ramp(bulk - canine_fossa, -0.08, 0) * ramp(above - (aside - 13).clamp(0, 6) * behind, 2, -1)


def paint_bone(canvas: Canvas, bone: Tensor, points: Points, rng: np.random.Generator) -> Tensor:
    """The grey of the bone. Thin plates are faint, and so is the front of the maxilla."""
    rough = Canvas.between(canvas.low, canvas.low + (np.array(canvas.size_ijk) - 1) * canvas.spacing_mm, 3.0)
    delicate = torch.stack([rough.ball(points[label], radius) for label, radius in (("A", 22), ("S", 16))])
    frailty = ramp(delicate.amax(dim=0), 0, 0.5) * rng.uniform(0.3, 1)
    stout = ramp(rough.coordinates()[2], points["A"][2] - 25, points["A"][2] - 40)
    cortex = rng.uniform(0.85, 1.2) * (1 + 0.1 * rough.noise(rng, 20) + 0.2 * stout) * (1 - 0.45 * frailty)
    marrow = (rng.uniform(0.05, 0.65) + 0.16 * rough.noise(rng, 12)).clamp(-0.05, 0.9) * (1 - 0.4 * frailty)
    depth = (rng.uniform(0.8, 0.93) + 0.035 * rough.noise(rng, 14) + 0.05 * stout - 0.16 * frailty).clamp(0.62, 0.96)
    alveolar = ramp(rough.ball((points["A"] + points["B"]) / 2 + (0, 15, 0), (45, 45, 32)), 0, 0.4)
    marrow = marrow + rng.uniform(0, 0.6) * alveolar * (0.85 - marrow)
    cortex, marrow, depth = canvas.stretched(torch.stack([cortex, marrow, depth]))
    bulk = canvas.blur(bone, rng.uniform(1.1, 1.7))
    marrow = marrow + rng.uniform(0.03, 0.16) * canvas.noise(rng, rng.uniform(0.9, 1.8))
    cortex = cortex * ramp(bulk, -rng.uniform(0.1, 0.5), 0.6)
    is_deep = ramp(bulk - depth, -0.06, 0.04) * ramp(canvas.blur(bone, rng.uniform(0.45, 0.8)), 0.8, 0.97)
    return torch.lerp(cortex, marrow, is_deep)
