"""Moves a roughly placed point to where its definition puts it on the bone, with the Frankfort plane level."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from dentoceph.ceph.frame import MIRROR
from dentoceph.ceph.sampling import turn
from dentoceph.training.ceph.cases import Points
from research.ceph.labelling.surface import FRONT, HELD, LEFT, UP, BoneOn, Chord, Definition, Start, settled

_MIDLINE = {
    "N": Definition(FRONT, LEFT, "hollow", pull_along=0.04, pull_across=1, outermost=True, beyond_mm=3 * UP),
    "G": Definition(FRONT, LEFT, "peak", 0.015, 1, 8, 0.7, outermost=True, start=Start(("N",), (None, None, 10))),
    "Rh": Definition(FRONT - UP, LEFT, pull_along=0.02, pull_across=0.5, reach_mm=8, outermost=True, level=0.4),
    "Ba": Definition(-UP - 0.6 * FRONT, LEFT, pull_along=0.2, pull_across=2, reach_mm=3),
    "Op": Definition(FRONT - 0.6 * UP, LEFT, pull_along=0.05, pull_across=2),
    "ANS": Definition(FRONT, LEFT, pull_along=0.06, reach_mm=6),
    "PNS": Definition(-FRONT, LEFT, pull_along=0.15, pull_across=0.3, reach_mm=7, blur_mm=0.6, level=0.55),
    "A": Definition(FRONT, LEFT, "hollow", pull_along=0.06, pull_across=1),
    "IF": Definition(-UP - 0.8 * FRONT, LEFT, "pit", pull_along=0.05, pull_across=0.3, reach_mm=6),
    "Pr": Definition(0.5 * FRONT - UP, LEFT, pull_along=0.05, pull_across=2),
    "Id": Definition(FRONT + UP, LEFT, pull_along=0.02, pull_across=2),
    "Pog": Definition(FRONT, LEFT, pull_along=0.02, pull_across=1, reach_mm=6, blur_mm=1),
    "B": Definition(FRONT, LEFT, "hollow", 0.02, 1, reach_mm=7, blur_mm=1, chord=Chord(("Pog", "Id"), 90, 90)),
    "Me": Definition(-UP, LEFT, pull_along=0.02, pull_across=1, blur_mm=1),
    "Gn": Definition(FRONT - 0.7 * UP, LEFT, "peak", HELD, HELD, blur_mm=1, start=Start(("Pog", "Me"), (0, 0, 0))),
}
_BORDER = Definition(UP, LEFT, pull_along=0.005, pull_across=0.02, reach_mm=8, blur_mm=0.7)
_LOWER_BORDER = replace(_BORDER, outward=-UP, tie_mm=0.3, chord=Chord(("Me", "IGo"), 0, 21))
_FACING = FRONT + 0.3 * LEFT
"""At right angles to the lower orbital rim, which recedes as it runs outward."""
_CONDYLE = Definition(UP, LEFT, pull_along=0, pull_across=0, reach_mm=9, blur_mm=0.6, tie_mm=0.3, outermost=True)
_ON_THE_LEFT = {
    "Po": Definition(0.15 * LEFT - UP, LEFT, "hollow", 0.05, 0.04, reach_mm=4, beyond_mm=-2.5 * LEFT),
    "Or": Definition(UP + 0.3 * _FACING, _FACING, "hollow", pull_along=0.03, reach_mm=5),
    "FZyg": Definition(FRONT, LEFT, pull_along=HELD, pull_across=0.2, reach_mm=3),
    "InfOr": Definition(FRONT - 0.4 * UP + 0.2 * LEFT, LEFT, "pit", 0.08, 0.08, reach_mm=6, outermost=True),
    "MZyg": Definition(0.4 * LEFT - UP, FRONT, pull_along=0.06, pull_across=0.03, reach_mm=6, outermost=True),
    "NC": Definition(FRONT - LEFT, FRONT + LEFT, "hollow", pull_along=0.04, pull_across=0.08),
    "Zy": Definition(LEFT, UP, pull_along=0.005, pull_across=0.03, reach_mm=10, blur_mm=0.7, outermost=True),
    "J": Definition(LEFT - 0.7 * UP, FRONT, "hollow", pull_along=0.03, pull_across=0.05, reach_mm=6),
    "Ma": Definition(-UP, LEFT, pull_along=0.02, pull_across=0.02, reach_mm=9, blur_mm=0.7, outermost=True),
    "Pt": Definition(FRONT, LEFT, pull_along=1, pull_across=1, reach_mm=2.5),
    "LCo": replace(_CONDYLE, outward=LEFT, across=FRONT, reach_mm=7),
    "MCo": replace(_CONDYLE, outward=-LEFT, across=FRONT, reach_mm=7),
    "Co": replace(_CONDYLE, pull_across=0.03, start=Start(("LCo", "MCo"), (0, None, None))),
    "PCo": replace(_CONDYLE, outward=UP - FRONT, pull_across=0.3, reach_mm=7, start=Start(("Co",), (0, 3.5, -2))),
    "Sig": Definition(UP, LEFT, "hollow", pull_along=0.01, pull_across=0.01, reach_mm=8),
    "Cor": Definition(UP + 0.2 * FRONT, LEFT, pull_along=0.01, pull_across=0.05, reach_mm=9),
    "ARa": replace(_BORDER, outward=FRONT + 0.12 * UP, shape="hollow", pull_along=0.012, tie_mm=0.3),
    "PRa": replace(_BORDER, outward=-FRONT, pull_along=HELD, start=Start(("ARa",), (None, None, 0))),
    "Go": replace(_LOWER_BORDER, outward=-UP - 0.6 * FRONT),
    "IGo": replace(_LOWER_BORDER, pull_along=0.015, start=Start(("Go",), (-1.5, -10, -3))),
    "Ag": replace(_LOWER_BORDER, shape="hollow", pull_along=0.02, start=Start(("IGo",), (-3.5, -10, 1))),
    "MeF": Definition(LEFT + 0.7 * FRONT, UP, "pit", pull_along=0.04, pull_across=0.04, reach_mm=7, outermost=True),
}


def _on_the_right(definition: Definition) -> Definition:
    outward, across = definition.outward * MIRROR, definition.across * MIRROR
    beyond_mm = None if definition.beyond_mm is None else definition.beyond_mm * MIRROR
    return replace(definition, outward=outward, across=across, beyond_mm=beyond_mm)


DEFINITION_OF = {
    **_MIDLINE,
    **{f"L{name}": definition for name, definition in _ON_THE_LEFT.items()},
    **{f"R{name}": _on_the_right(definition) for name, definition in _ON_THE_LEFT.items()},
    **dict.fromkeys(("UR1O", "UL1O"), Definition(-UP, LEFT, pull_along=0.1, pull_across=1)),
}
"""Sella has none. The condyle's four points need a bone whose joint space is open, and `Pr` and `Id` one without
teeth. A point comes after those that it starts from. `Go` faces 31 degrees further back than the lower border does,
half way to the ramus's back edge. `ARa` is judged from a line that slants forward as the front edge does."""


def _on_side_of(label: str, names: tuple[str, ...]) -> list[str]:
    return [label[0] + name if name in _ON_THE_LEFT else name for name in names]


def _start(points: Points, label: str, start: Start | None, axes: np.ndarray) -> np.ndarray:
    if start is None or not points.keys() >= set(others := _on_side_of(label, start.others)):
        return points[label]
    offset = np.array(start.offset_mm, float) * (-1 if label[0] == "R" else 1, 1, 1)
    way = (np.mean([points[other] for other in others], axis=0) - points[label]) @ axes + offset
    return points[label] + axes @ np.nan_to_num(way)


def _pitched(points: Points, label: str, chord: Chord | None, axes: np.ndarray) -> np.ndarray:
    if chord is None:
        return axes
    (first, last), slope = _on_side_of(label, chord.ends), chord.usual_degrees
    if first in points and last in points:
        _, back, up = (points[last] - points[first]) @ axes
        slope = np.degrees(np.arctan2(up, back))
    return axes @ turn((slope - chord.unpitched_degrees, 0, 0))


def settle_all(
    bone_on: BoneOn,
    rough: Points,
    labels: Collection[str],
    axes: np.ndarray,
    definitions: Mapping[str, Definition] = DEFINITION_OF,
) -> Points:
    """Settle the `labels` among the rough points, in the order of the definitions, and return all the points."""
    points = dict(rough)
    for label in (label for label in definitions if label in labels and label in points):
        definition = definitions[label]
        pitched = _pitched(points, label, definition.chord, axes)
        points[label] = settled(bone_on, _start(points, label, definition.start, pitched), definition, pitched)
    return points
