"""The constructions that an analysis file can ask for. Nothing else in a file is ever computed."""

from collections.abc import Callable

import numpy as np

from dentoceph.analysis.definitions.entry import Entry
from dentoceph.analysis.definitions.points import MOST_MEMBERS, Points, cross, direction_of
from dentoceph.analysis.definitions.rule import Formula, Needs, Seen
from dentoceph.analysis.geometry import BACK, LEFT, UP, flattened
from dentoceph.analysis.measure import DEGREES, MM, PERCENT
from dentoceph.geometry.vectors import dot, lengths

PLANES: dict[str, tuple[str, int, int, Needs]] = {
    "midsagittal": ("to the patient's left of", LEFT, 1, "midline"),
    "coronal": ("in front of", BACK, -1, "midline"),
    "frankfort": ("above", UP, 1, "horizontal"),
}
"""By a head's plane: the positive side in words, as an axis and its sign, and what must be known for it."""
Quantity = tuple[Formula, str]
"""A formula and its unit."""
_DEEPEST = 4


def construct(entry: Entry, points: Points) -> Quantity:
    """Build the one construction that a table holds."""
    kinds = [kind for kind in KINDS if kind in entry]
    if len(kinds) != 1:
        entry.refuse(f"has both {kinds[0]} and {kinds[1]}" if kinds else f"needs one of {', '.join(KINDS)}")
    if "along" not in entry:
        formula, unit = KINDS[kinds[0]](entry[kinds[0]], points)
    elif kinds == ["distance"]:
        formula, unit = _distance(entry["distance"], points, entry["along"])
    else:
        entry["along"].refuse("goes only with distance")
    plus = entry.get("plus", 0).number()
    return (lambda seen: formula(seen) + plus, unit) if plus else (formula, unit)


def _distance(entry: Entry, points: Points, along: Entry | None = None) -> Quantity:
    step = points.step(*entry.listed(2, 2, '["ANS", "Me"]'))
    if along is None:
        return lambda seen: lengths(step(seen)), MM
    way = points.way(along)
    return lambda seen: dot(step(seen), way(seen)), MM


def _arms(entry: Entry, points: Points) -> tuple[Formula, Formula]:
    members = entry.listed(2, 3, '["S", "N", "A"] or [["S", "N"], ["*Go", "Me"]]')
    if len(members) == 2:
        return points.way(members[0]), points.way(members[1])
    first, second = (points.line(members[1], end) for end in members[::2])
    return lambda seen: first(seen)[1], lambda seen: second(seen)[1]


def _angle(entry: Entry, points: Points) -> Quantity:
    first, second = _arms(entry, points)

    def formula(seen: Seen) -> np.ndarray:
        start, end = first(seen), second(seen)
        return np.degrees(2 * np.arctan2(lengths(start - end), lengths(start + end)))

    return formula, DEGREES


def _signed_angle(entry: Entry, points: Points) -> Quantity:
    points.require_flat(entry)
    first, second = _arms(entry, points)

    def formula(seen: Seen) -> np.ndarray:
        start, end = first(seen), second(seen)
        return np.degrees(np.arctan2(cross(start, end), dot(start, end)))

    return formula, DEGREES


def _point_to_line(entry: Entry, points: Points) -> Quantity:
    name, *ends = entry.listed(3, 3, '["A", "N", "Pog"]')
    point, line = points.point(name), points.line(*ends)

    def formula(seen: Seen) -> np.ndarray:
        start, way = line(seen)
        step = point(seen) - start
        return lengths(flattened(step, way)) if points.view == "space" else cross(way, step)

    return formula, MM


def _point_to_plane(entry: Entry, points: Points) -> Quantity:
    example = '["Me", "midsagittal"] or ["Me", "N", "Ba", "S"]'
    name, *plane = entry.listed(2, 4, example)
    if points.view != "space":
        entry.refuse('is taken in space: give the measure view = "space"')
    point = points.point(name)
    if len(plane) == 1:
        _, axis, sign, needs = PLANES[plane[0].choice(PLANES)]
        points.need(needs)
        points.is_on_head_planes = True
        return lambda seen: sign * point(seen)[:, axis], MM
    if len(plane) == 2:
        entry.refuse(f"needs a plane's name or three points after the first, as in {example}")
    first, second = (points.line(plane[0], end) for end in plane[1:])

    def formula(seen: Seen) -> np.ndarray:
        (start, way), (_, other_way) = first(seen), second(seen)
        return dot(point(seen) - start, direction_of(np.cross(way, other_way)))

    return formula, MM


def _terms(entry: Entry, points: Points, most: int) -> tuple[list[Formula], str]:
    """A term is two points, for their distance, or a table with a construction of its own."""
    if entry.key.count("].") >= _DEEPEST:
        entry.refuse(f"lies inside more than {_DEEPEST} other constructions")
    terms = [
        construct(term.table(*CONSTRUCTION_KEYS), points) if isinstance(term.value, dict) else _distance(term, points)
        for term in entry.listed(2, most, '[["S", "*Go"], ["N", "Me"]]')
    ]
    if len(units := {unit for _, unit in terms}) > 1:
        entry.refuse(f"mixes {' and '.join(sorted(units))}")
    return [formula for formula, _ in terms], terms[0][1]


def _ratio(entry: Entry, points: Points) -> Quantity:
    (part, whole), _ = _terms(entry, points, 2)
    return lambda seen: 100 * part(seen) / whole(seen), PERCENT


def _difference(entry: Entry, points: Points) -> Quantity:
    (first, second), unit = _terms(entry, points, 2)
    return lambda seen: first(seen) - second(seen), unit


def _sum(entry: Entry, points: Points) -> Quantity:
    terms, unit = _terms(entry, points, MOST_MEMBERS)
    return lambda seen: np.sum([term(seen) for term in terms], axis=0), unit


KINDS: dict[str, Callable[[Entry, Points], Quantity]] = {
    "distance": _distance,
    "angle": _angle,
    "signed_angle": _signed_angle,
    "point_to_line": _point_to_line,
    "point_to_plane": _point_to_plane,
    "ratio": _ratio,
    "difference": _difference,
    "sum": _sum,
}
CONSTRUCTION_KEYS = (*KINDS, "along", "plus")
