"""Space analysis in front of the first molars, with Tanaka and Johnston's prediction in mixed dentition."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dentoceph.analysis.casts.dentition import Dentition, labels_of, names_of, teeth_of
from dentoceph.analysis.geometry import direction, flattened
from dentoceph.analysis.measure import MM, Measure, Result, Withheld, evaluate, sentences
from dentoceph.geometry.vectors import lengths
from dentoceph.landmarks.dental import JAWS, QUADRANTS, Jaw

SPACE = "Space"
_ADDED_MM: dict[Jaw, float] = {"upper": 11.0, "lower": 10.5}
PREDICTION_MM = 1.2
"""How far a quadrant's true widths lie from the prediction, nine times in ten, on the training jaws."""
_LOWER_INCISORS = teeth_of("lower", (1, 2))


@dataclass(frozen=True)
class _Need:
    """The teeth that a jaw must find room for."""

    teeth: list[int]
    """Those whose widths are measured."""
    predicted: list[int]
    """The quadrants whose canine and premolars are predicted."""
    note: str
    doubt: str
    refusal: str

    @property
    def labels(self) -> tuple[str, ...]:
        return labels_of(dict.fromkeys(self.teeth + _LOWER_INCISORS * bool(self.predicted)), "M", "D")


def space_results(casts: Dentition) -> Iterator[Result]:
    """Give each arch's space, length and depth, and then the predictions."""
    needs = {jaw: _need(casts, jaw) for jaw in JAWS}
    for jaw in JAWS:
        yield from _of_arch(casts, jaw, needs[jaw])
    for jaw in JAWS:
        yield _prediction(casts, jaw, is_mixed=any(x.predicted for x in needs.values()))


def _need(casts: Dentition, jaw: Jaw) -> _Need:
    """A quadrant is in mixed dentition if it has a primary tooth, or a first molar but two gaps, from 3 to 5."""
    primary, predicted, unproven = casts.behind_primary, [], False
    for quadrant in QUADRANTS[jaw]:
        segment = {10 * quadrant + place for place in (3, 4, 5)}
        lacking = segment - casts.teeth
        if lacking & primary or (len(lacking) > 1 and 10 * quadrant + 6 in casts.teeth):
            predicted.append(quadrant)
            unproven |= not segment & primary
    counted = [x for x in teeth_of(jaw, range(1, 6)) if x % 10 < 3 or x // 10 not in predicted]
    absent = [tooth for tooth in counted if tooth not in casts.teeth]
    is_extracted = all(tooth % 10 > 3 and not primary and casts.is_closed(tooth) for tooth in absent)
    left_out = f"Leaves out the absent {names_of(absent)}." * bool(absent)
    sides = " and ".join("right" if quadrant == QUADRANTS[jaw][0] else "left" for quadrant in predicted)
    note = sentences(left_out * is_extracted, f"The {sides} canine and premolars are predicted." * bool(predicted))
    doubt = sentences(
        f"{left_out} An unerupted tooth would need room too." * (not is_extracted),
        "No primary tooth shows that the absent canines or premolars are still to erupt." * unproven,
    )
    incisors = [tooth for tooth in absent if tooth % 10 < 3]
    refusal = f"Lacks the permanent {names_of(incisors)}." * (len(incisors) > 2 or bool(primary & {*incisors}))
    return _Need([tooth for tooth in counted if tooth not in absent], predicted, note, doubt, refusal)


def _of_arch(casts: Dentition, jaw: Jaw, need: _Need) -> Iterator[Result]:
    cloud, molars, centrals = casts.cloud, labels_of(teeth_of(jaw, [6]), "M"), labels_of(teeth_of(jaw, [1]), "M")

    def required() -> np.ndarray:
        if need.refusal:
            raise Withheld(need.refusal)
        return casts.width(need.teeth) + sum(_predicted(casts, jaw) for _ in need.predicted)

    def available() -> np.ndarray:
        return casts.curve(jaw).length_between(*(cloud[label] for label in molars))

    def sides() -> np.ndarray:
        return flattened(np.stack([cloud[label] for label in molars]) - cloud.mean(centrals), casts.occlusal(jaw))

    def depth() -> np.ndarray:
        right, left = sides()
        return lengths(flattened(right, direction(left - right)))

    def measure(name: str, definition: str, *labels: str) -> Measure:
        return Measure(f"{jaw}_{name}", SPACE, MM, definition, labels, edition=2)

    crowding = measure("crowding", "Space required minus space available; negative is spacing.", *molars, *need.labels)
    widths = measure("space_required", "Summed widths of the incisors, canines and premolars.", *crowding.labels)
    for which, formula in ((crowding, lambda: required() - available()), (widths, required)):
        yield _with_prediction_error(evaluate(which, cloud, formula, need.note, need.doubt), len(need.predicted))
    definition = "Along a smooth curve through the contact points, between the first molars' mesial ones."
    yield evaluate(measure("space_available", definition, *molars), cloud, available)
    definition = "From between the central incisors to each first molar's mesial contact point; sum of both sides."
    yield evaluate(measure("arch_length", definition, *molars, *centrals), cloud, lambda: lengths(sides()).sum(axis=0))
    definition = "From between the central incisors to the line through the first molars' mesial contact points."
    yield evaluate(measure("arch_depth", definition, *molars, *centrals), cloud, depth)


def _predicted(casts: Dentition, jaw: Jaw) -> np.ndarray:
    return casts.width(_LOWER_INCISORS) / 2 + _ADDED_MM[jaw]


def _prediction(casts: Dentition, jaw: Jaw, is_mixed: bool) -> Result:
    def formula() -> np.ndarray:
        if not is_mixed:
            raise Withheld("No quadrant is in mixed dentition.")
        return _predicted(casts, jaw)

    definition = (
        f"Predicted widths of one side's {jaw} canine and premolars: half those of the four lower incisors, "
        f"plus {_ADDED_MM[jaw]:g} mm."
    )
    labels = labels_of(_LOWER_INCISORS, "M", "D") if is_mixed else ()
    measure = Measure(f"{jaw}_tanaka_johnston", SPACE, MM, definition, labels, edition=2)
    return _with_prediction_error(evaluate(measure, casts.cloud, formula), 1)


def _with_prediction_error(result: Result, quadrants: int) -> Result:
    """Both sides of one patient differ from the prediction alike."""
    if result.uncertainty is None:
        return result
    return replace(result, uncertainty=math.hypot(result.uncertainty, quadrants * PREDICTION_MM))
