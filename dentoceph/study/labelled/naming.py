"""Gives 3DTeethLand's points our labels, from the numbered teeth that they lie on."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import cKDTree

from dentoceph.geometry.transforms import Point
from dentoceph.geometry.vectors import lengths, unit
from dentoceph.landmarks.dental import JAWS, QUADRANTS, Jaw, arch_order, primary_teeth, successor, tooth_name
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.table import JAW
from dentoceph.study.labelled.case import LabelledCase
from dentoceph.study.labelled.truth import lacking, placed

SUFFIXES = {
    "Mesial": ("MR", "M"),
    "Distal": ("DR", "D"),
    "InnerPoint": ("CL", "Inner"),
    "OuterPoint": ("CB", "Outer"),
    "FacialPoint": ("FA", "Facial"),
}
"""Of the classes with one point a tooth: ours, and the one that stands in for a model or a tooth without it.

Models of format 2 learnt the last three as custom landmarks, under the second name.
"""
_CLASS_OF = {
    tooth_name(fdi) + suffix: (name, tooth_name(fdi) + suffixes[0], tooth_name(fdi) + suffixes[1])
    for jaw in JAWS
    for fdi in (*arch_order(jaw), *primary_teeth(jaw))
    for name, suffixes in SUFFIXES.items()
    for suffix in suffixes
}
"""By label: its class, and the two labels of that class on its tooth."""
_REACH_MM = 2.0
_LEAST_TEETH = 4  # to show the arch's plane and its inside
_BARRED = 1e6
# Millimetres mesial and buccal of the middle of a tooth's cusps.
_CUSPS_MM = {
    "B": (0, 2.5), "L": (0.5, -2.5), "MB": (2.3, 2.7), "DB": (-2, 2.7), "ML": (2, -2.7), "DL": (-2.3, -2.7),
    "DC": (-4.3, 1.5),
}  # fmt: skip


@dataclass(frozen=True)
class _Tooth:
    fdi: int
    surface: cKDTree
    centre: np.ndarray
    mesial: np.ndarray
    buccal: np.ndarray


def class_of(label: str, labels: Container[str]) -> str | None:
    """Give the class in which a label is entered, if any, by a model that gives `labels`."""
    if label in JAW and JAW[label].is_cusp:
        return "Cusp" if JAW[label].fdi % 10 > 3 else None
    name, ours, _ = _CLASS_OF.get(label, (None, label, label))
    return name if label == ours or ours not in labels else None


def for_model(case: LabelledCase, labels: Container[str]) -> LabelledCase:
    """Rename the points of a 3DTeethLand case to their stand-ins where a model has only those."""
    if not case.by_class:
        return case

    def renamed(label: str) -> str:
        return next((x for x in _CLASS_OF.get(label, ("",))[1:] if x in labels), label)

    points = [replace(x, label=renamed(x.label)) for x in case.truth if x.position_lps is not None]
    points += [x for x in case.truth if x.position_lps is None and x.label in labels]
    return replace(case, truth=LandmarkSet(tuple(points)), off_scan=tuple(map(renamed, case.off_scan)))


def named(by_class: Mapping[str, list[Point]], vertices: np.ndarray, fdi: np.ndarray) -> LandmarkSet:
    """Label points by the tooth numbers `fdi` (V,) of the vertices (V, 3). A tooth without a vertex is absent."""
    jaw = max(JAWS, key=lambda jaw: np.isin(fdi, [*arch_order(jaw), *primary_teeth(jaw)]).sum())
    present = [number for number in (*arch_order(jaw), *primary_teeth(jaw)) if (fdi == number).any()]
    if len(set(map(successor, present))) < _LEAST_TEETH:
        return LandmarkSet(())
    teeth = list(_teeth(jaw, {number: vertices[fdi == number] for number in present}))
    points: dict[str, Point] = {}
    for name, suffixes in SUFFIXES.items():
        for tooth, point in _one_each(teeth, by_class[name], {"Mesial": 1, "Distal": -1}.get(name, 0)):
            if rows := [JAW.by_tooth[tooth.fdi, x] for x in suffixes if (tooth.fdi, x) in JAW.by_tooth]:
                points[rows[0].label] = point
    if by_class["Cusp"]:
        gaps = _gaps_mm(teeth, by_class["Cusp"])
        owners = np.where(gaps.min(axis=0) <= _REACH_MM, gaps.argmin(axis=0), -1)
        for index, tooth in enumerate(teeth):
            points |= _cusps(jaw, tooth, [by_class["Cusp"][own] for own in np.flatnonzero(owners == index)])
    absent = [label for label, row in JAW.where(jaw=jaw).items() if not set(row.teeth) <= set(present)]
    return LandmarkSet((*(placed(label, point) for label, point in points.items()), *map(lacking, absent)))


def _teeth(jaw: Jaw, crowns: Mapping[int, np.ndarray]) -> Iterator[_Tooth]:
    """Give each tooth its directions, from its neighbours. A primary tooth and its successor share one place."""
    places = [place for place in arch_order(jaw) if place in map(successor, crowns)]
    centres = np.array([np.vstack([crowns[x] for x in crowns if successor(x) == at]).mean(axis=0) for at in places])
    leftwards = unit(np.gradient(centres, axis=0))
    outwards = centres - centres.mean(axis=0)
    across = unit(np.cross(np.linalg.svd(outwards)[2][2], leftwards))
    buccal = across if np.sum(across * outwards) > 0 else -across
    for fdi, crown in crowns.items():
        index = places.index(successor(fdi))
        mesial = leftwards[index] if places[index] // 10 == QUADRANTS[jaw][0] else -leftwards[index]
        yield _Tooth(fdi, cKDTree(crown), crown.mean(axis=0), mesial, buccal[index])


def _gaps_mm(teeth: list[_Tooth], points: list[Point]) -> np.ndarray:
    """Measure the distances (teeth, points)."""
    return np.array([tooth.surface.query(points)[0] for tooth in teeth])


def _one_each(teeth: list[_Tooth], points: list[Point], side: int) -> list[tuple[_Tooth, Point]]:
    """Give each tooth at most one point. One between two teeth is mesial (`side` 1) or distal (-1) of only one."""
    if not points:
        return []
    gaps = _gaps_mm(teeth, points)
    offsets = np.array([np.array(points) - tooth.centre for tooth in teeth])
    mesial_mm = np.einsum("tpd,td->tp", offsets, [tooth.mesial for tooth in teeth])
    # The centres decide between the two mesial points at the midline.
    costs = np.where((gaps > _REACH_MM) | (side * mesial_mm < 0), _BARRED, gaps + lengths(offsets))
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return [(teeth[tooth], points[point]) for tooth, point in pairs if costs[tooth, point] < _BARRED]


def _cusps(jaw: Jaw, tooth: _Tooth, points: list[Point]) -> dict[str, Point]:
    names = [suffix for fdi, suffix in JAW.by_tooth if fdi == tooth.fdi and suffix in _CUSPS_MM]
    if not points or not names:
        return {}
    if len(points) < len(names) and (often_lacking := "DL" if jaw == "upper" else "DC") in names:
        names.remove(often_lacking)
    # A leaning crown's cusps are all off its centre; but too few cusps have no middle of their own.
    middle = np.mean(points, axis=0) if len(points) >= len(names) else tooth.centre
    places = (np.array(points) - middle) @ np.array([tooth.mesial, tooth.buccal]).T
    costs = np.square(np.array([_CUSPS_MM[name] for name in names])[:, None] - places).sum(axis=-1)
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {tooth_name(tooth.fdi) + names[name]: points[point] for name, point in pairs}
