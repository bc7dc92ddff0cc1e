"""Overjet at the labial surface, and each upper tooth's overjet, which is negative in a crossbite."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from dentoceph.analysis.casts.dentition import Dentition, labels_of, names_of, teeth_of, tips_of
from dentoceph.analysis.geometry import BACK, UP, along, cross, flattened
from dentoceph.analysis.measure import COUNT, MM, Measure, Result, Withheld, sentences
from dentoceph.geometry.vectors import dot, lengths
from dentoceph.landmarks.dental import tooth_name

BITE = "Bite"
_UPPER, _LOWER = teeth_of("upper", [1]), teeth_of("lower", [1])
_EDGES = labels_of(_UPPER + _LOWER, "O")
_LOWER_TIPS = [label for tooth in teeth_of("lower", range(1, 8)) for label in tips_of(tooth)]
_AT_EDGES = "Upper central incisal edges in front of the lower ones, along the lower occlusal plane."
_LEAST_STEP_MM = 1.0
_FACING_MM = 5.5
"""An upper tooth faces no lower one if the nearest lower tip lies further along the arch than this."""


def overjet_at_edges(casts: Dentition) -> Result:
    return casts.in_bite(Measure("overjet_at_edges", BITE, MM, _AT_EDGES, _EDGES, edition=2), lambda: _edges(casts))


def overjet(casts: Dentition) -> Result:
    """Measure from the edges of the incisors in front to the labial surface of those behind, if points show it."""
    at_edges = overjet_at_edges(casts)
    is_reverse = at_edges.value is not None and at_edges.value < 0
    front, behind = (_LOWER, _UPPER) if is_reverse else (_UPPER, _LOWER)
    if lacking := casts.cloud.missing(labial := labels_of(behind, "FA", "CB")):
        note = f"Taken between the incisal edges, for lack of {', '.join(lacking)}."
        return casts.in_bite(Measure("overjet", BITE, MM, _AT_EDGES, _EDGES), lambda: _edges(casts), note)

    def formula() -> np.ndarray:
        gaps = [_ahead_of_surface(casts, *pair) for pair in zip(front, behind, strict=True)]
        return np.mean(gaps, axis=0) * (-1 if is_reverse else 1)

    definition = (
        "Upper central incisal edges in front of the lower incisors' labial surface, along the lower occlusal plane; "
        "if reversed, from the lower edges to the upper surface, and negative."
    )
    return casts.in_bite(Measure("overjet", BITE, MM, definition, (*_EDGES, *labial)), formula)


def _edges(casts: Dentition) -> np.ndarray:
    return along(casts.bite_axes(), casts.cloud.mean(_EDGES[2:]) - casts.cloud.mean(_EDGES[:2]))[:, BACK]


def _ahead_of_surface(casts: Dentition, front: int, behind: int) -> np.ndarray:
    """The surface is the parabola through `O`, `FA` and `CB`. Beyond the crown's ends, the nearer end counts."""
    edge, *profile = (
        along(casts.bite_axes(), casts.cloud[label] - casts.cloud[_EDGES[0]])
        for label in labels_of([front], "O") + labels_of([behind], "O", "FA", "CB")
    )
    down = -1 if behind in _LOWER else 1
    first, second, third = (down * point[:, UP] for point in profile)
    if min(second[0] - first[0], third[0] - second[0]) < _LEAST_STEP_MM:
        raise Withheld(f"O, FA and CB of {tooth_name(behind)} do not follow each other down its crown.")
    depth = np.clip(down * edge[:, UP], first, third)
    at_edge, at_middle, at_gum = (point[:, BACK] for point in profile)
    slope, next_slope = (at_middle - at_edge) / (second - first), (at_gum - at_middle) / (third - second)
    surface = at_edge + (depth - first) * (slope + (depth - second) * (next_slope - slope) / (third - first))
    return surface - edge[:, BACK]


def crossbite_results(casts: Dentition) -> Iterator[Result]:
    """Give the count of upper teeth in crossbite, and then each one's overjet."""
    results = [_tooth_overjet(casts, tooth) for tooth in teeth_of("upper", range(1, 8))]
    measure = Measure("crossbites", BITE, COUNT, "Upper teeth whose tips lie lingual to the lower ones.", (), edition=2)
    known = [(x.measure.tooth, x.value, x) for x in results if x.value is not None]
    crossed = [tooth for tooth, value, _ in known if value < 0]
    borderline = [tooth for tooth, value, result in known if abs(value) < (result.uncertainty or 0)]
    doubted = [tooth for tooth, _, result in known if result.is_doubtful and not casts.occlusion.doubt]
    skipped = [x.measure.tooth for x in results if x.value is None and x.measure.tooth in casts.teeth]

    def formula() -> np.ndarray:
        if not known:
            raise Withheld(casts.occlusion.apart or results[0].note)
        return np.full(1 + 3 * len(casts.cloud.labels), len(crossed))

    notes = {"In crossbite": crossed, "Not judged": skipped, "Edge to edge": borderline, "In doubt": doubted}
    note = sentences(*(f"{name}: {names_of(teeth)}." for name, teeth in notes.items() if teeth))
    count = casts.in_bite(measure, formula, note)
    yield replace(count, uncertainty=None, is_doubtful=count.is_doubtful or bool(borderline or doubted))
    yield from results


def _tooth_overjet(casts: Dentition, tooth: int) -> Result:
    cloud, tips = casts.cloud, tips_of(tooth)

    def formula() -> np.ndarray:
        up, tip = casts.bite_axes()[:, UP], cloud.mean(tips)
        leftwards = casts.curve("lower").leftwards(tip)
        labels = [label for label in _LOWER_TIPS if label in cloud]
        steps = np.reshape([cloud[label][0] for label in labels], (-1, 3)) - tip[0]
        near = list(compress(labels, lengths(flattened(steps, up[0])) < 3 * _FACING_MM))
        aside = {label: dot(cloud[label] - tip, leftwards) for label in near}
        facing = sorted((x for x in near if abs(aside[x][0]) < _FACING_MM), key=lambda x: abs(aside[x][0]))
        if not facing:
            raise Withheld(f"No lower permanent tooth faces {tooth_name(tooth)}.")
        outwards = cross(leftwards, up)
        outside = {label: dot(tip - cloud[label], outwards) for label in facing}
        if (other := next((x for x in facing if aside[x][0] * aside[facing[0]][0] < 0), None)) is None:
            return outside[facing[0]]
        share = aside[facing[0]] / (aside[facing[0]] - aside[other])
        return (1 - share) * outside[facing[0]] + share * outside[other]

    definition = "Upper edge or buccal cusps outside the lower ones that face them; negative in a crossbite."
    measure = Measure(f"{tooth_name(tooth)}_overjet", "Tooth overjets", MM, definition, tips, 2, tooth)
    return casts.in_bite(measure, formula)
