"""A jaw's typical layout, its occlusal plane and the directions of its teeth."""

from functools import cache, lru_cache

import numpy as np

from dentoceph.analysis.cloud import Cloud
from dentoceph.analysis.geometry import BACK, UP, Positions, axes_from, plane_normal, rough_frame
from dentoceph.analysis.measure import Withheld
from dentoceph.geometry.transforms import Point, as_point
from dentoceph.landmarks.dental import JAWS, Jaw, successor
from dentoceph.landmarks.table import JAW, Definition

_IN_PLANE = (1, "O"), (2, "O"), (6, "MB"), (6, "DB")
"""By a tooth's place and the suffix. Canines and premolars often stand high or low, and second molars curve away."""
_EDGES_AND_BUCCAL_CUSPS = *_IN_PLANE, (3, "O"), (4, "B"), (5, "B"), (7, "MB"), (7, "DB")
_UPSIDE_DOWN_MM = 0.5


@cache
def typical_arch(jaw: Jaw) -> dict[str, Point]:
    """Give a place for each of a jaw's labels, with the occlusal plane level and the jaws in bite."""
    return {label: row.typical_lps or _borrowed_place(row) for label, row in JAW.where(jaw=jaw).items()}


def _borrowed_place(row: Definition) -> Point:
    """The same point of the permanent tooth in that place, or else that tooth's middle."""
    same = JAW.by_tooth.get((tooth := successor(row.fdi), row.suffix))
    return (same and same.typical_lps) or as_point(_typical_contacts(tooth).mean(axis=0))


@cache
def _typical_contacts(fdi: int) -> np.ndarray:
    return np.array([JAW.by_tooth[successor(fdi), end].typical_lps for end in "MD"])


@cache
def _chosen(jaw: Jaw, wanted: tuple[tuple[int, str], ...]) -> list[Definition]:
    return [row for row in map(JAW.__getitem__, typical_arch(jaw)) if (row.fdi % 10, row.suffix) in wanted]


def tooth_axes(positions: Positions, jaw: Jaw) -> dict[str, np.ndarray]:
    """Give (3, 3) for each placed point: along the arch, across it and up. Points too few for a frame get none."""
    if (rough := rough_frame(positions, typical_arch(jaw))) is None:
        return {}
    labels = [label for label in typical_arch(jaw) if label in positions]
    distal = np.diff([_typical_contacts(JAW[label].fdi) for label in labels], axis=1)[:, 0]
    return dict(zip(labels, axes_from(np.ones_like(distal) * (0, 0, 1), distal)[:, [1, 0, 2]] @ rough[1], strict=True))


@lru_cache(maxsize=len(JAWS))
def occlusal_axes(cloud: Cloud, jaw: Jaw) -> np.ndarray:
    """Give (B, 3, 3) axes in which the plane that best fits the incisal edges and first molars' buccal cusps is level.

    If those are too few, the other teeth's cusps join them, and then all points.
    """
    layout = typical_arch(jaw)
    if (rough := rough_frame(cloud.plausible, layout)) is None:
        if lacking := cloud.unusable(row.label for row in _chosen(jaw, ((1, "O"), (6, "MB")))):
            raise Withheld(cloud.lack_of(lacking, " for the occlusal plane"))
        raise Withheld("The points lie too close to one line to give an occlusal plane.")
    choices = ([row.label for row in _chosen(jaw, wanted)] for wanted in (_IN_PLANE, _EDGES_AND_BUCCAL_CUSPS))
    choice = next((x for x in choices if rough_frame(cloud.plausible, {label: layout[label] for label in x})), layout)
    labels = [label for label in choice if label in cloud.plausible]
    return axes_from(plane_normal(cloud, labels, rough[1][UP]), rough[1][BACK])


@lru_cache(maxsize=len(JAWS))
def mirrored(cloud: Cloud, jaw: Jaw) -> str:
    """Say that a jaw is mirrored, or nothing. The sides' names fix which way is up, and cusps must stand on top."""
    tips = _chosen(jaw, _EDGES_AND_BUCCAL_CUSPS)
    pairs = [(tip.label, JAW.by_tooth[tip.fdi, end].label) for tip in tips for end in "MD"]
    rises = [cloud[tip][0] - cloud[contact][0] for tip, contact in pairs if not cloud.unusable((tip, contact))]
    if not rises or (rough := rough_frame(cloud.plausible, typical_arch(jaw))) is None:
        return ""
    rise_mm = np.mean(rises, axis=0) @ rough[1][UP]
    is_mirrored = (rise_mm if jaw == "upper" else -rise_mm) > _UPSIDE_DOWN_MM
    return f"The {jaw} jaw is mirrored, or its sides are swapped." if is_mirrored else ""
