"""One synthetic patient: how the jaws and teeth sit under a real skull. All in the skull's upright frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.interpolate import RBFInterpolator

from dentoceph.ceph.frame import MIRROR
from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import Grid, smoothed, turn
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.table import HEAD
from dentoceph.training.ceph.cases import Labels, Points
from research.ceph.synthesis.arches import Tooth, real_arches, stand_teeth

INCISORS_TO_MOLARS_MM = 30
JOINED = ("RCo", "LCo", "RSig", "LSig", "RCor", "LCor")
"""Where the borrowed mandible meets the top of the skull's own."""
CARRIED = tuple(side + name for side in "RL" for name in ("ARa", "PRa", "IGo", "Ag"))
"""The points that come with the borrowed mandible, besides those that say how it is bent."""
BESIDE_CHIN = np.array([[0, 0, 0], [-14, 5, 0], [14, 5, 0]])
"""A chin point is moved together with two companions, so that the chin keeps its shape."""


@dataclass(frozen=True, eq=False)
class Part:
    """A real scan and its points in its own upright frame."""

    head: Head
    frame: np.ndarray
    points: Points

    @staticmethod
    def of(head: Head, labels: Labels) -> "Part":
        frame = labels.frame()
        return Part(head, frame, {label: moved(at, np.linalg.inv(frame)) for label, at in labels.points.items()})

    @cached_property
    def smooth(self) -> Volume:
        """The scan without the steps of its thick slices."""
        return smoothed(self.head.scan, 1.25)


@dataclass(frozen=True, eq=False)
class Plan:
    teeth: list[Tooth]
    plate_mm: dict[Jaw, float]
    """From the incisors' axis to the front of the bone, level with the apex."""
    lingual_mm: float
    """Likewise to the back of the lower jaw's."""
    lower_arch: np.ndarray
    """(4, 4) from the lower arch's level frame."""
    in_head: np.ndarray
    in_mandible: np.ndarray
    """(N, 3) pairs of places that say how the borrowed mandible is bent; the second in its scan's LPS."""
    points: Points
    """The bone points, roughly."""


def _incisors(teeth: list[Tooth]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The central incisors' mean apex, axis and labial direction."""
    central = [tooth for tooth in teeth if tooth.position == 1]
    apex = np.mean([tooth.at((0, 0, tooth.length_mm)) for tooth in central], axis=0)
    axis = np.mean([tooth.axes[:, 2] for tooth in central], axis=0)
    return apex, axis, np.array([0, -abs(axis[2]), axis[1] * np.sign(axis[2])])


def _symphysis(mandible: Part, height_mm: float) -> np.ndarray:
    """The middle of the chin's bone at that height above menton, or at its top if it is lower."""
    grid = Grid.around(mandible.points["Me"] + (0, 0, height_mm / 2), (5, 44, round(height_mm)), 1.0, np.eye(3))
    bone = grid.points()[mandible.head.fine_crop(grid.moved(mandible.frame)) > 0.5].numpy()
    x, _, z = mandible.points["Me"]
    return np.array([x, bone[bone[:, 2] > bone[:, 2].max() - 3, 1].mean(), z + height_mm])


def seam_height(skull: Points) -> float:
    """Return the level at which the skull's rami end and the borrowed ones begin."""
    return min(skull["PNS"][2] - 3, skull["RSig"][2] - 5, skull["LSig"][2] - 5)


def _ramus_edges(part: Part, side: str, below_notch_mm: float) -> np.ndarray | None:
    """Return (2, 3) the front and the back of a ramus's cross-section, unless it is cut off or joins other bone."""
    middle = part.points[f"{side}Sig"] - (0, 0, below_notch_mm)
    grid = Grid.around(middle, (26, 60, 1), 1.0, np.eye(3))
    pieces, count = ndimage.label(part.head.fine_crop(grid.moved(part.frame))[0].numpy() > 0.4)
    places = grid.points()[0].numpy()
    if not count:
        return None
    nearest = np.linalg.norm(places[pieces > 0] - middle, axis=1).argmin()
    bone = places[pieces == pieces[pieces > 0][nearest]]
    front, back = bone[:, 1].min(), bone[:, 1].max()
    edges = np.array([bone[bone[:, 1] < front + 2].mean(axis=0), bone[bone[:, 1] > back - 2].mean(axis=0)])
    return edges if 22 < back - front < 48 else None


def _seam_ties(skull: Part, mandible: Part) -> list[np.ndarray]:
    """Return pairs (2, 3) of places in the skull and in the mandible that must meet for the rami to join smoothly."""
    ties = []
    for side in "RL":
        below_mm = skull.points[f"{side}Sig"][2] - seam_height(skull.points)
        upper, lower = _ramus_edges(skull, side, below_mm), _ramus_edges(mandible, side, below_mm)
        if upper is not None and lower is not None:
            ties += list(np.stack([upper, lower], axis=1))
    return ties


def _bend(
    cranium: Part, mandible: Part, apex: np.ndarray, thickness_mm: float, rng: np.random.Generator
) -> tuple[Points, np.ndarray, np.ndarray]:
    """The joints go into the skull's fossae, and the chin goes under the lower incisors."""
    skull, own, socket = cranium.points, mandible.points, _symphysis(mandible, rng.uniform(16.5, 27))
    scale = rng.normal(1, 0.06, 3) * (1, (thickness_mm / 8.5) ** 0.6, 1)
    chin = affine(turn(rng.normal((-2, 0, 0), (6, 2, 2))) * scale, apex) @ affine(np.eye(3), -socket)
    jut = np.array([0, rng.uniform(-4, 1), 0])
    points = {label: skull[label] for label in JOINED if label in skull and label in own}
    points |= {label: moved(own[label], chin) + jut for label in ("Pog", "Gn", "Me")}
    shared = rng.normal(0, (2, 2.5, 3.5))
    for side, flip in (("R", MIRROR), ("L", 1)):
        with_joint = skull[f"{side}Co"] - own[f"{side}Co"]
        shift = 0.65 * with_joint + 0.35 * (apex - socket) + shared * flip + rng.normal(0, 1.3, 3)
        points[f"{side}Go"] = own[f"{side}Go"] + shift
    rami = [label for label in points if label[0] in "RL"]
    chins = np.concatenate([BESIDE_CHIN + socket, BESIDE_CHIN + own["Gn"], [own["Gn"] + (0, 12, 3)]])
    jutting = np.array([0, 0, 0, 1, 1, 1, 0.7])[:, None] * jut
    ties = np.array([*([points[label], own[label]] for label in rami), *_seam_ties(cranium, mandible)])
    in_head = np.concatenate([ties[:, 0], moved(chins, chin) + jutting])
    return points, in_head, moved(np.concatenate([ties[:, 1], chins]), mandible.frame)


def _bite(overjet: float, rng: np.random.Generator) -> np.ndarray:
    """(4, 4) from the lower arch's level frame to the upper's. The molars meet, whatever the incisors do."""
    deviation, overbite = rng.normal(0, rng.choice([1, 3.5])), np.clip(rng.normal(1.5, 2.5), -5, 5)
    if abs(overjet) < 2.3:
        overbite = min(overbite, 0)
    pitch = np.degrees(np.arctan2(min(-overbite, 4) + rng.uniform(0, 2.4), INCISORS_TO_MOLARS_MM))
    return affine(turn((pitch, 0, 0.6 * deviation)), np.array([deviation, overjet + 0.5, overbite]))


def make_plan(skull: Part, mandible: Part, rng: np.random.Generator) -> Plan:
    """Class II and III jaws, open and deep bites, deviated chins and open mouths are all far commoner than in life."""
    arches, scale = real_arches()[rng.integers(len(real_arches()))], rng.normal((0.98, 0.98, 1), (0.04, 0.03, 0))
    arches = {jaw: {label: at * scale for label, at in points.items()} for jaw, points in arches.items()}
    plate_mm: dict[Jaw, float] = {"upper": rng.uniform(2, 6), "lower": rng.uniform(1.6, 5)}
    overjet = rng.uniform(-9, 11) if rng.random() < 0.6 else rng.normal(2.8, 1)
    plane = rng.normal((8, 0, 0), (4.5, 2, 2))

    upper = stand_teeth(arches["upper"], "upper", np.clip(rng.normal(28, 11), 0, 52), rng)
    apex, axis, labial = (turn(plane) @ vector for vector in _incisors(upper))
    behind_a = skull.points["A"] - labial * plate_mm["upper"] + axis * rng.uniform(-3, 4)
    upper_arch = affine(turn(plane), behind_a - apex + (rng.normal(0, 0.6), 0, 0))

    lean = np.clip(rng.normal(14 + 1.1 * overjet, 8), -12, 42)
    lower = stand_teeth(arches["lower"], "lower", lean, rng)
    bite = _bite(overjet, rng)
    hinge = (skull.points["RCo"] + skull.points["LCo"]) / 2
    opening = turn((rng.uniform(1, 11) * (rng.random() < 0.22), 0, 0))
    lower_arch = affine(opening, hinge - opening @ hinge) @ upper_arch @ bite

    upper, lower = [tooth.moved(upper_arch) for tooth in upper], [tooth.moved(lower_arch) for tooth in lower]
    apex, axis, labial = _incisors(lower)
    lingual_mm = rng.uniform(1.6, 5.5 if overjet > 0 else 4)
    points, in_head, in_mandible = _bend(
        skull, mandible, apex + labial * (plate_mm["lower"] - 4.5), lingual_mm + plate_mm["lower"], rng
    )
    points["B"] = apex - 3 * axis + labial * plate_mm["lower"]
    into_head = RBFInterpolator(moved(in_mandible, np.linalg.inv(mandible.frame)), in_head, smoothing=20)
    points |= {label: into_head(mandible.points[label][None])[0] for label in CARRIED if label in mandible.points}
    kept = {label: at for label, at in skull.points.items() if label not in (*CARRIED, "IF") and not HEAD[label].teeth}
    return Plan(upper + lower, plate_mm, lingual_mm, lower_arch, in_head, in_mandible, kept | points)
