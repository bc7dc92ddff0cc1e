"""Each crown's size, and how it stands against the occlusal plane, the arch and its neighbour."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np

from dentoceph.analysis.casts.dentition import Dentition, jaw_of_tooth, labels_of, teeth_of, tips_of
from dentoceph.analysis.geometry import cross, direction, flattened
from dentoceph.analysis.measure import DEGREES, MM, Measure, Result, evaluate
from dentoceph.geometry.vectors import dot, lengths
from dentoceph.landmarks.dental import QUADRANTS, Jaw, tooth_name

WIDTHS = "Tooth widths"
_QUANTITIES = {
    "width": (WIDTHS, MM, "Mesial to distal contact point."),
    "height": ("Crown heights", MM, "Facial gingival margin to the incisal edge or buccal cusp tips."),
    "tip": ("Crown tip", DEGREES, "Of the line from gingival margin to tips; positive with the tips mesial."),
    "torque": ("Crown torque", DEGREES, "Of the line from gingival margin to tips; positive with the tips facial."),
    "rotation": ("Rotations", DEGREES, "Against the curve of the arch; positive with the mesial side turned facially."),
    "ridge_step": ("Marginal ridges", MM, "Mesial ridge above the distal one of the tooth in front, towards the bite."),
}
Formula = Callable[[], np.ndarray]


def crown_results(casts: Dentition, jaw: Jaw) -> Iterator[Result]:
    """Give one quantity after the other, each for all of a jaw's teeth. None depends on the other jaw."""
    crowns = {tooth: _formulas(casts, tooth) for tooth in teeth_of(jaw, range(1, 8))}
    for quantity, (group, unit_name, definition) in _QUANTITIES.items():
        for tooth, (labels, formula) in ((x, crown[quantity]) for x, crown in crowns.items() if quantity in crown):
            name, edition = f"{tooth_name(tooth)}_{quantity}", 1 if group == WIDTHS else 2
            yield evaluate(Measure(name, group, unit_name, definition, labels, edition, tooth), casts.cloud, formula)


def by_quantity(results: Iterable[Result]) -> list[Result]:
    """Put both jaws' results in the order of the CSV's rows."""
    groups = [group for group, *_ in _QUANTITIES.values()]
    return sorted(results, key=lambda result: groups.index(result.measure.group))


def _formulas(casts: Dentition, tooth: int) -> dict[str, tuple[tuple[str, ...], Formula]]:
    """The ridge points give a crown's direction best, and contact points stand in for them in older files."""
    cloud, jaw, tips, (margin,) = casts.cloud, jaw_of_tooth(tooth), tips_of(tooth), labels_of([tooth], "CB")
    contacts, ridges = labels_of([tooth], "M", "D"), labels_of([tooth], "MR", "DR")
    ends = contacts if cloud.missing(ridges) else ridges
    leftwards = 1 if tooth // 10 == QUADRANTS[jaw][0] else -1  # the way that its mesial side faces along the arch

    @cache
    def axis() -> np.ndarray:
        return cloud.mean(tips) - cloud[margin]

    @cache
    def mesial() -> np.ndarray:
        return direction(flattened(cloud[ends[0]] - cloud[ends[1]], casts.occlusal(jaw)))

    def facial(of_mesial: np.ndarray) -> np.ndarray:
        return leftwards * (1 if jaw == "lower" else -1) * cross(of_mesial, casts.occlusal(jaw))

    def lean(towards: np.ndarray) -> np.ndarray:
        return np.degrees(np.arctan2(dot(axis(), towards), dot(axis(), casts.occlusal(jaw))))

    def tip() -> np.ndarray:
        return np.degrees(np.arcsin(dot(direction(axis()), mesial())))

    def rotation() -> np.ndarray:
        along_arch = leftwards * casts.curve(jaw).leftwards(cloud.mean(ends))
        return np.degrees(np.arctan2(dot(mesial(), facial(along_arch)), dot(mesial(), along_arch)))

    formulas: dict[str, tuple[tuple[str, ...], Formula]] = {
        "width": (contacts, lambda: casts.width([tooth])),
        "height": ((*tips, margin), lambda: lengths(axis())),
        "tip": ((*tips, margin, *ends), tip),
        "torque": ((*tips, margin, *ends), lambda: lean(facial(mesial()))),
        "rotation": (ends, rotation),
    }
    if tooth % 10 >= 5:
        is_second_out = tooth % 10 == 6 and tooth - 1 not in casts.teeth and casts.is_closed(tooth - 1)
        step = ridges[0], *labels_of([tooth - 1 - is_second_out], "DR")
        formulas["ridge_step"] = step, lambda: dot(cloud[step[0]] - cloud[step[1]], casts.occlusal(jaw))
    return formulas
