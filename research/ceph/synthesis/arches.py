"""Where each tooth stands: the layout of a real training arch, with roots at random but lifelike angles."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.dental import QUADRANTS, Jaw, tooth_name
from dentoceph.landmarks.table import JAW
from dentoceph.training.ceph.cases import Points
from research.dental.label_files import points_by_scan

# By position from the midline, in millimetres and degrees: textbook means.
LENGTH = {"upper": (22.5, 21.5, 26, 21, 21, 20, 19, 17), "lower": (20.5, 22, 25, 21.5, 22, 21, 20, 18)}
THICKNESS = {"upper": (7.2, 6.4, 8.2, 9.2, 9.3, 11.3, 11.2, 10.5), "lower": (5.9, 6.2, 7.5, 7.8, 8.4, 10.5, 10.2, 10)}
CROWN = (10, 9.3, 10.3, 8.3, 7.8, 7.3, 7, 6.7)
OUTWARD_LEAN = {"upper": (0, 0, 8, 3, 3, 6, 10, 14), "lower": (0, 0, 3, -3, -8, -14, -18, -22)}
SHARE_OF_INCISOR_LEAN = (1, 0.95, 0.5, 0.1, 0, 0, 0, 0)
FORWARD_LEAN = {"upper": (2, 4, 7, 3, 3, 0, -6, -14), "lower": (0, 0, 3, 3, 5, 7, 11, 25)}


@dataclass(frozen=True, eq=False)
class Tooth:
    fdi: int
    origin: np.ndarray
    """The middle of the biting surface, level with the cusps."""
    axes: np.ndarray
    """Columns: mesial, buccal, and towards the apex."""
    width_mm: float
    size: float
    length_mm: float
    cusps: dict[str, np.ndarray]
    """In the tooth's own axes."""

    @property
    def jaw(self) -> Jaw:
        return "upper" if self.fdi < 30 else "lower"

    @property
    def position(self) -> int:
        return self.fdi % 10

    @property
    def thickness_mm(self) -> float:
        return THICKNESS[self.jaw][self.position - 1] * self.size

    @property
    def crown_mm(self) -> float:
        return CROWN[self.position - 1] * self.size * (0.88 if self.jaw == "lower" and self.position < 3 else 1)

    def at(self, local: np.ndarray | tuple[float, float, float]) -> np.ndarray:
        return self.origin + self.axes @ local

    def moved(self, matrix: np.ndarray) -> "Tooth":
        return replace(self, origin=matrix[:3, :3] @ self.origin + matrix[:3, 3], axes=matrix[:3, :3] @ self.axes)


def _labels(jaw: Jaw, position: int) -> list[str]:
    wanted = [
        x.suffix for x in JAW.where(teeth=(10 * QUADRANTS[jaw][0] + position,)).values() if x.is_cusp or x.is_contact
    ]
    wanted = [suffix for suffix in wanted if suffix != "DC"]
    return [tooth_name(10 * quadrant + position) + suffix for quadrant in QUADRANTS[jaw] for suffix in wanted]


def _level(points: Points, jaw: Jaw) -> Points:
    """The incisal edges at the origin and the first molars' cusps level with them, straight behind."""
    letter = jaw[0].upper()
    front = (points[f"{letter}R1O"] + points[f"{letter}L1O"]) / 2
    right, left = points[f"{letter}R6MB"], points[f"{letter}L6MB"]
    back = unit((right + left) / 2 - front)
    up = unit(np.cross(left - right, back))
    return {label: np.stack([np.cross(back, up), back, up]) @ (point - front) for label, point in points.items()}


@cache
def real_arches() -> list[dict[Jaw, Points]]:
    """The training patients whose two jaws are whole up to the first molars."""
    scans, pairs = points_by_scan("train"), []
    for patient in sorted({name.rsplit("_", 1)[0] for name in scans}):
        jaws = {jaw: scans.get(f"{patient}_{jaw}", {}) for jaw in QUADRANTS}
        needed = {jaw: [x for position in range(1, 7) for x in _labels(jaw, position) if x[3:] != "DL"] for jaw in jaws}
        if all(label in jaws[jaw] for jaw in jaws for label in needed[jaw]):
            pairs.append({jaw: _level(points, jaw) for jaw, points in jaws.items()})
    return pairs


def _stand(points: Points, fdi: int, jaw: Jaw, incisor_lean: float, rng: np.random.Generator) -> Tooth:
    index = fdi % 10 - 1
    rows = [row for row in JAW.where(teeth=(fdi,)).values() if row.is_cusp or row.is_contact]
    own = {row.suffix: points[row.label] for row in rows if row.label in points}
    mesial, distal = (own.pop(suffix) for suffix in ("M", "D"))
    forward, rootward = unit((mesial - distal) * (1, 1, 0)), np.array([0, 0, 1.0 if jaw == "upper" else -1.0])
    outward = np.cross(forward, rootward)
    outward *= np.sign(outward @ (mesial - (0, 35, 0)) if index < 4 else outward[0] * mesial[0])
    lean = OUTWARD_LEAN[jaw][index] + SHARE_OF_INCISOR_LEAN[index] * incisor_lean + rng.normal(0, 2.5)
    tip = FORWARD_LEAN[jaw][index] + rng.normal(0, 3)
    away = unit(outward + np.array([0, -1.0, 0])) if index < 2 else outward
    axis = unit(rootward - np.tan(np.radians(lean)) * away - np.tan(np.radians(tip)) * forward)
    forward = unit(forward - (forward @ axis) * axis)
    buccal = np.cross(axis, forward)
    axes = np.stack([forward, buccal * np.sign(buccal @ outward), axis], axis=1)
    origin = np.mean(list(own.values()), axis=0)
    if index > 2:
        origin = origin + axes[:, :2] @ (axes[:, :2].T @ ((mesial + distal) / 2 - origin)) / 2
    cusps = {suffix: axes.T @ (at - origin) for suffix, at in own.items()}
    return Tooth(fdi, origin, axes, float(np.linalg.norm(mesial - distal)), 1, LENGTH[jaw][index], cusps)


def _next_molar(tooth: Tooth, rng: np.random.Generator) -> Tooth:
    origin = tooth.at((-tooth.width_mm, rng.normal(0, 1), rng.uniform(0, 5) if tooth.position == 7 else 0.5))
    return replace(tooth, fdi=tooth.fdi + 1, origin=origin, length_mm=LENGTH[tooth.jaw][tooth.position])


def stand_teeth(points: Points, jaw: Jaw, incisor_lean: float, rng: np.random.Generator) -> list[Tooth]:
    """In the arch's level frame. `incisor_lean` is in degrees from upright, positive with the crowns forward."""
    teeth, extracted = [], rng.random() < 0.15
    size, root = rng.normal(1, 0.05), rng.normal(1, 0.08)
    for quadrant in QUADRANTS[jaw]:
        row = [_stand(points, 10 * quadrant + position, jaw, incisor_lean, rng) for position in range(1, 7)]
        has_seventh = all(tooth_name(10 * quadrant + 7) + suffix in points for suffix in ("M", "D", "MB", "DB", "ML"))
        row.append(_stand(points, 10 * quadrant + 7, jaw, 0, rng) if has_seventh else _next_molar(row[-1], rng))
        if rng.random() < 0.35:
            row.append(_next_molar(row[-1], rng))
        if extracted:
            closing = row[3].origin - row[4].origin
            row = row[:3] + [replace(tooth, origin=tooth.origin + closing) for tooth in row[4:]]
        teeth += row
    return [replace(tooth, size=size, length_mm=tooth.length_mm * (root + rng.normal(0, 0.025))) for tooth in teeth]
