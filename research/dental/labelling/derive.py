"""Derives the landmarks of a tooth-labelled jaw."""

from dataclasses import replace

import numpy as np
import torch

from dentoceph.dental.partitions import at_positive_x
from dentoceph.dental.sampling import make_cells, sample_surface
from dentoceph.geometry.mesh import MIRROR
from dentoceph.landmarks.table import JAW
from dentoceph.training.dental.jaws import LabelledJaw, arch_frame
from research.dental.labelling.crown_fit import fit_crown
from research.dental.labelling.definitions import groove_depth, settle, tooth_axes
from research.dental.labelling.outline import outline_points, primary_contacts
from research.dental.labelling.shape_model import CrownModel

LEAST_CROWN_MM2 = 25.0
WORST_RESIDUAL_MM = 0.22
"""A crown that is smaller, or fits worse, is broken or hardly erupted. Its points are left unknown."""
CUSP_GAPS_MM, CONTACT_GAPS_MM = (0.8, 1.4), (1.5, 2.2)
"""A fitted mark this far from the real crown is unknown, then absent: gum covers it or the scan ends before it."""
WIDEST_EMBRASURE_MM = 2.0


def derive_landmarks(jaw: LabelledJaw, models: dict[int, CrownModel]) -> LabelledJaw:
    """The jaw, in its own pose, with points."""
    origin, axes = arch_frame(jaw)
    jaw = replace(jaw, points={}, absent=frozenset()).moved(origin, axes)
    for _ in range(2):
        jaw = _label_positive_side(jaw, models).moved(np.zeros(3), MIRROR)
    on_surface = jaw.mesh.closest_points(np.array(list(jaw.points.values())))[0]
    return replace(jaw, points=dict(zip(jaw.points, on_surface, strict=True))).moved(-axes @ origin, axes.T)


def _label_positive_side(jaw: LabelledJaw, models: dict[int, CrownModel]) -> LabelledJaw:
    points, absent = dict(jaw.points), set(jaw.absent)
    for number in sorted(models.keys() & set(jaw.teeth)):
        for suffix, point in _label_crown(jaw, number, models[number]).items():
            label = JAW.by_tooth[number, suffix].label
            if point is None:
                absent.add(label)
            else:
                points[label] = point
    for number in jaw.teeth:
        if number > 50 and at_positive_x(number):
            points |= {JAW.by_tooth[number, suffix].label: at for suffix, at in primary_contacts(jaw, number).items()}
    if {"LR3D", "LR4M"} <= points.keys() and np.linalg.norm(points["LR3D"] - points["LR4M"]) < WIDEST_EMBRASURE_MM:
        points["LR34E"] = (points["LR3D"] + points["LR4M"]) / 2
    return replace(jaw, points=points, absent=frozenset(absent))


def _label_crown(jaw: LabelledJaw, number: int, model: CrownModel) -> dict[str, np.ndarray | None]:
    """None for an absent point; an unknown one is left out."""
    faces = torch.from_numpy(np.flatnonzero(jaw.fdi == number))
    if jaw.surface.areas[faces].sum() < LEAST_CROWN_MM2:
        return {}
    fit = fit_crown(model, make_cells(jaw.surface, 0.55, faces))
    if fit.residual_mm > WORST_RESIDUAL_MM:
        return {}
    fitted, surface = fit.points(model), sample_surface(jaw.surface, 0.12, faces)
    marks = {suffix: weights @ fitted for suffix, weights in model.marks.items()}
    axes = tooth_axes(marks, fit.turn.apply(model.axis))
    settled = settle(number, surface, marks, axes)

    doubtful: set[str] = set()
    lacking: set[str] = set()
    for suffix, mark in marks.items():
        gap = np.linalg.norm(surface.centres - mark, axis=1).min()
        unsure, missing = CONTACT_GAPS_MM if suffix in ("M", "D") else CUSP_GAPS_MM
        if gap > unsure:
            (lacking if gap > missing and suffix != "CF" else doubtful).add(suffix)
    if number == 27 and (depth := groove_depth(surface, settled["ML"], settled["DL"], axes)) < 0.2:
        (lacking if depth < 0.1 else doubtful).add("DL")
    if number == 46 and groove_depth(surface, settled["DB"], settled["DC"], axes) < 0.04:
        (lacking if np.linalg.norm(settled["DB"] - settled["DC"]) < 2.3 else doubtful).add("DC")
    known = {suffix: point for suffix, point in settled.items() if suffix not in doubtful} | dict.fromkeys(lacking)
    outline = outline_points(jaw, number, surface, settled, axes)
    ridges = {f"{side}R": outline.pop(f"{side}R") for side in "MD"}
    for suffix, ridge in ridges.items():
        if known.get(suffix[0]) is not None:
            known[suffix] = ridge
        elif suffix[0] in lacking:
            known[suffix] = None
    return known | outline
