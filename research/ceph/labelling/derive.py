"""The landmarks of each scan, before review: the atlases' own, carried over and settled."""

from collections.abc import Collection
from itertools import product

import numpy as np
import torch
from scipy import linalg

from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import Grid
from dentoceph.training.ceph.cases import Points
from research.ceph.labelling.atlases import Fit
from research.ceph.labelling.definitions import DEFINITION_OF, settle_all
from research.ceph.labelling.processes import condyle_alone, coronoid_alone
from research.ceph.labelling.registration import Warp
from research.ceph.labelling.surface import onto_surface


def _pairs(*names: str) -> set[str]:
    return {side + name for side in "RL" for name in names}


def _atlas_points(midline: dict[str, tuple[float, float]], left: dict[str, tuple[float, float, float]]) -> Points:
    points = {label: np.array([0, *at]) for label, at in midline.items()}
    for side, sign in (("R", -1), ("L", 1)):
        points |= {side + name: np.array([sign * x, y, z]) for name, (x, y, z) in left.items()}
    return points


ON_SKULL_ATLAS = _atlas_points(
    {
        "S": (-2, 20.7), "N": (-71.1, 33.5), "Ba": (16.8, -21.8), "ANS": (-68, -25.5), "PNS": (-21.3, -23.5),
        "A": (-65.2, -31), "G": (-72.5, 45), "Rh": (-80, 9.5), "Op": (51, -24), "IF": (-55.5, -37),
        "Pr": (-67, -45.5),
    },
    {
        "Po": (56, 20, 1.2), "Or": (35.3, -53.3, -0.4), "FZyg": (47.2, -46.6, 26.7), "InfOr": (27.5, -56, -7.5),
        "MZyg": (47.5, -39.5, -19), "NC": (14.4, -61.5, -14.5), "Zy": (67.5, -11, 2), "J": (36.7, -35.3, -25.3),
        "Ma": (54.5, 29.5, -28.6), "Pt": (18.6, -18.6, 7.7),
        "Co": (51.5, 9.5, -0.3), "LCo": (62, 7.5, -7), "MCo": (42, 10, -7), "PCo": (52, 12.2, -1.8),
        "Sig": (49.6, -6.7, -20), "Cor": (49, -21.5, -6), "ARa": (43.5, -18.3, -38), "PRa": (50, 8, -38),
    },
) | {"UR1O": np.array([-4.2, -63, -51.5]), "UL1O": np.array([4.2, -63, -51.5])}  # fmt: skip
ON_MANDIBLE_ATLAS = _atlas_points(
    {"Id": (-39.5, -14.5), "B": (-38.3, -23), "Pog": (-39.7, -37), "Gn": (-38.7, -41), "Me": (-34, -44.3)},
    {
        "Co": (52, 35.5, 46.2), "LCo": (62, 32, 40.2), "MCo": (43.4, 37.5, 40.8), "PCo": (52.2, 38.3, 45),
        "Sig": (49.5, 17.5, 29.7), "Cor": (49, 0.8, 42.5), "ARa": (42.6, 1.9, 10.5), "PRa": (51.1, 32.4, 10.5),
        "Go": (52, 27.3, -13.8), "IGo": (50.2, 19.2, -20.1), "Ag": (44.8, 9.3, -22.3), "MeF": (25.5, -25, -26.5),
    },
)  # fmt: skip
"""Both were read off zoomed views of the atlases, and most then moved towards the mean of the settled points."""

CONDYLE = ("Co", "LCo", "MCo", "PCo")
TOLD_BY_COARSE_VOXELS = {"B", "Pog", "Gn", "Me"}
"""At 4 mm only the chin has a surface to settle on. Elsewhere the atlas knows better."""
TOO_FINE_FOR_COARSE_VOXELS = {"IF", "Pr", "Id", *_pairs("InfOr", "MeF", "Pt", "Ma")}
NEEDS_BONE_AROUND = {"UR1O", "UL1O", "IF", "Pr", "Id", *_pairs("ARa", "PRa", "J", "Ma", "IGo", "Ag", "MeF")}
"""Unknown at the scan's edge. Other points are kept even just outside it: they teach where it ends."""
BETWEEN_TEETH = {"Pr": onto_surface(DEFINITION_OF["A"]), "Id": onto_surface(DEFINITION_OF["Id"])}
"""Where the teeth are as bright as bone, the crest's height comes from the atlas."""


def carried(points: Points, warp: Warp | None) -> Points:
    if warp is None:
        return {}
    return dict(zip(points, warp(torch.tensor(np.array([*points.values()])).float()).double().numpy(), strict=True))


def frankfort_axes(points: Points) -> np.ndarray:
    """Give left, back and up as columns (3, 3), from both porions and orbitales."""
    left = points["LPo"] - points["RPo"] + points["LOr"] - points["ROr"]
    up = np.cross(left, points["LPo"] + points["RPo"] - points["LOr"] - points["ROr"])
    axes = np.stack([left, np.cross(up, left), up], axis=1)
    return axes / np.linalg.norm(axes, axis=0)


def _rough(fit: Fit) -> tuple[Points, np.ndarray]:
    """Carry the atlases' points over, and give the head's axes. A lone mandible is levelled like its atlas."""
    cranial, mandibular = carried(ON_SKULL_ATLAS, fit.cranium), carried(ON_MANDIBLE_ATLAS, fit.mandible)
    if not cranial and fit.mandible:
        return mandibular, linalg.polar(fit.mandible.affine()[:3, :3])[0]
    if not mandibular:
        return cranial, frankfort_axes(cranial)
    in_fossa = {label: (cranial[label] + mandibular[label]) / 2 for label in _pairs(*CONDYLE)}
    del cranial["UR1O"], cranial["UL1O"]
    return cranial | mandibular | in_fossa, frankfort_axes(cranial)


def _settle(head: Head, points: Points, chosen: Collection[str], axes: np.ndarray, has_cranium: bool) -> Points:
    surface_grey = {"mask": 0.5 if has_cranium else 0.55, "sharp": 0.3, "coarse": 0.35}[head.kind]

    def bone_on(grid: Grid) -> torch.Tensor:
        return (head.fine_crop(grid) * 0.5 / surface_grey).clamp(0, 1 if head.kind == "sharp" else None)

    chosen = {label for label in chosen if head.scan.depth_mm(points[label]) > 2}
    definitions = DEFINITION_OF | BETWEEN_TEETH if has_cranium else DEFINITION_OF
    points = settle_all(bone_on, points, chosen - _pairs(*CONDYLE, "Cor"), axes, definitions)
    for side, (names, alone) in product("RL", ((CONDYLE, condyle_alone), (("Cor",), coronoid_alone))):
        if side + names[0] in chosen:
            process = alone(bone_on, points[side + names[0]], axes) if has_cranium else bone_on
            points = settle_all(process, points, [side + name for name in names], axes)
    return points


def derive(head: Head, fit: Fit) -> Points:
    """Carry the atlases' points to a scan, settle them, and leave out those that it cannot show."""
    points, axes = _rough(fit)
    if head.kind == "coarse":
        points = {label: at for label, at in points.items() if label not in TOO_FINE_FOR_COARSE_VOXELS}
    points = _settle(head, points, TOLD_BY_COARSE_VOXELS if head.kind == "coarse" else points, axes, bool(fit.cranium))
    depths = {label: head.scan.depth_mm(at) for label, at in points.items()}
    return {label: at for label, at in points.items() if depths[label] > (3 if label in NEEDS_BONE_AROUND else -6)}
