"""Measures one or both dental arches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dentoceph.analysis.arches import mirrored, occlusal_axes, tooth_axes
from dentoceph.analysis.bite import contact_occlusion, out_of_bite
from dentoceph.analysis.casts.bolton import bolton_results
from dentoceph.analysis.casts.crowns import by_quantity, crown_results
from dentoceph.analysis.casts.dentition import Dentition
from dentoceph.analysis.casts.overjet import BITE, crossbite_results, overjet, overjet_at_edges
from dentoceph.analysis.casts.space import space_results
from dentoceph.analysis.cloud import Cloud, check_measurable, covariances
from dentoceph.analysis.definitions.analysis_file import bundled_rules
from dentoceph.analysis.definitions.rule import Rule
from dentoceph.analysis.geometry import LEFT, UP, along, cross, direction, flattened
from dentoceph.analysis.measure import CLASS, MM, Measure, Result, Withheld, both_sides, evaluate, sentences
from dentoceph.analysis.occlusion import Occlusion
from dentoceph.analysis.plausibility.jaw import implausible_jaw_points
from dentoceph.analysis.surfaces import jaw_surfaces, points_off_surface
from dentoceph.geometry.vectors import dot, lengths
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet
from dentoceph.landmarks.table import JAW, jaw_of

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

PLACEMENT_MM = 0.5
"""The least uncertainty of a point that a person has placed or checked: what the DLLNet paper says clinicians need."""
CLASS_I_MM = 2.0
SIDES = {"R": "right", "L": "left"}
_FRONT_GAPS = (("R3M", "R2D"), ("R2M", "R1D"), ("R1M", "L1M"), ("L1D", "L2M"), ("L2D", "L3M"))
_SPEE_CUSPS = ("4B", "5B", "6MB", "6DB", "7MB")
_INCISORS = ("UR1O", "UL1O", "LR1O", "LL1O")


class _CheckedJaw:
    """One jaw's points, with those that anatomy speaks against and each one's tooth axes."""

    def __init__(self, jaw: Jaw, points: list[Landmark], surface: "Mesh | None") -> None:
        self.points = points
        positions = {point.label: point.position_lps for point in points if point.position_lps}
        self.suspects = {} if surface is None else points_off_surface(positions, jaw, surface)
        self.suspects |= implausible_jaw_points({x: at for x, at in positions.items() if x not in self.suspects}, jaw)
        self.axes = tooth_axes({x: at for x, at in positions.items() if x not in self.suspects}, jaw)
        self.crowns: list[Result] = []
        """Its crowns' results, once they have been asked for."""


class TeethAnalysis:
    """The results of one or both jaws."""

    def __init__(
        self,
        landmarks: LandmarkSet,
        meshes: Sequence["Mesh"] = (),
        in_occlusion: bool = False,
        earlier: "TeethAnalysis | None" = None,
    ) -> None:
        """`meshes` are the jaws' scans, if these are at hand, in the points' frame.

        While a point is dragged, `earlier` is the analysis of the step before. It lends what the drag leaves alone:
        the surfaces, their contact, and the other jaw.
        """
        check_measurable(landmarks)
        self.landmarks, positions = landmarks, landmarks.positions_lps()
        self.surfaces: dict[Jaw, Mesh] = earlier.surfaces if earlier else jaw_surfaces(positions, meshes)
        self._jaws: dict[Jaw, _CheckedJaw] = dict(earlier._jaws) if earlier else {}
        for jaw in JAWS:
            points = [point for point in landmarks if jaw_of(point.label) == jaw]
            if jaw not in self._jaws or self._jaws[jaw].points != points:
                self._jaws[jaw] = _CheckedJaw(jaw, points, self.surfaces.get(jaw))
        upper, lower = self._jaws.values()
        errors = covariances(landmarks, JAW, upper.axes | lower.axes, PLACEMENT_MM)
        self.cloud = Cloud(landmarks, errors, upper.suspects | lower.suspects)
        self._contact: Occlusion | None = earlier._contact if earlier else None
        if apart := out_of_bite(self.cloud):
            self.occlusion = Occlusion(apart=apart)
        else:
            self.occlusion = self._contact = self._contact or contact_occlusion(self.cloud, self.surfaces, in_occlusion)
        self._casts = Dentition(self.cloud, self.occlusion)

    @cached_property
    def results(self) -> list[Result]:
        """Give the results of the bundled measures."""
        casts = self._casts
        for jaw, checked in self._jaws.items():
            checked.crowns = checked.crowns or list(crown_results(casts, jaw))
        crowns = by_quantity(result for checked in self._jaws.values() for result in checked.crowns)
        bite = *self._bite(), overjet_at_edges(casts), *crossbite_results(casts)
        return [*bolton_results(casts), *self._arches(), *space_results(casts), *bite, *crowns]

    def apply(self, rule: Rule) -> Result:
        """Take a measure. Its views and directions follow its jaw's occlusal plane, or the lower one if it has both."""
        cloud, labels = self.cloud, rule.measure.labels
        if rule.fallback is not None and cloud.missing(labels):
            return self.apply(rule.fallback)
        present = {*map(jaw_of, cloud.labels)} - {None}
        needs_bite = len(present) > 1 if rule.needs_bite is None else rule.needs_bite
        occlusion = self.occlusion if needs_bite else Occlusion()

        def formula() -> np.ndarray:
            if occlusion.apart:
                raise Withheld(occlusion.apart)
            seen = {name: cloud.mean(dict.fromkeys(both_sides(name))) for name in rule.points}
            if rule.needs == "nothing":
                return rule.formula(seen)
            axes = self._casts.axes("lower" if "lower" in ({*map(jaw_of, labels)} - {None} or present) else "upper")
            return rule.formula({name: along(axes, points) for name, points in seen.items()})

        return evaluate(rule.measure, cloud, formula, sentences(rule.note, occlusion.note), occlusion.doubt)

    def _of_arch(
        self, name: str, definition: str, labels: Sequence[str], formula: Callable[[], np.ndarray], edition: int = 1
    ) -> Result:
        return evaluate(Measure(name, "Arches", MM, definition, tuple(labels), edition), self.cloud, formula)

    def _arches(self) -> Iterator[Result]:
        yield from map(self.apply, bundled_rules("jaw"))
        yield self._irregularity("little_index", "lower", edition=1)
        yield self._irregularity("upper_irregularity_index", "upper", edition=2)
        definition = (
            "Depth of the lowest lower buccal cusp under the plane through the central incisal edges' midpoint and "
            "the second molars' distobuccal cusps; mean of both sides."
        )
        labels = [label for suffix in ("1O", *_SPEE_CUSPS, "7DB") for label in both_sides(f"L*{suffix}")]
        yield self._of_arch("curve_of_spee", definition, labels, self._spee)

    def _irregularity(self, name: str, jaw: Jaw, edition: int) -> Result:
        gaps = [tuple(jaw[0].upper() + end for end in gap) for gap in _FRONT_GAPS]

        def formula() -> np.ndarray:
            up = occlusal_axes(self.cloud, jaw)[:, UP]
            return np.sum([lengths(flattened(self.cloud[a] - self.cloud[b], up)) for a, b in gaps], axis=0)

        definition = f"Sum of the five gaps between the {jaw} front teeth's contact points, in the occlusal plane."
        return self._of_arch(name, definition, sum(gaps, ()), formula, edition)

    def _spee(self) -> np.ndarray:
        if reason := mirrored(self.cloud, "lower"):
            raise Withheld(reason)
        cloud, front = self.cloud, self.cloud.mean(both_sides("L*1O"))
        up = direction(cross(cloud["LL7DB"] - front, cloud["LR7DB"] - front))
        depths = [[dot(front - cloud[f"L{side}{cusp}"], up) for cusp in _SPEE_CUSPS] for side in SIDES]
        return np.max(depths, axis=1).mean(axis=0)

    def _bite(self) -> Iterator[Result]:
        yield overjet(self._casts)
        for name, axis, definition in (
            ("overbite", UP, "Vertical overlap of the central incisal edges; negative in an open bite."),
            ("midline_shift", LEFT, "Midpoint of the lower central incisal edges to the patient's left of the upper."),
        ):
            yield self._incisors(name, axis, definition)
        for side in SIDES:
            groove = "the lower first molar's buccal groove (midway between its buccal cusps)"
            yield from self._relation("molar", side, f"U{side}6MB", (f"L{side}6MB", f"L{side}6DB"), groove)
            embrasure = "the embrasure behind the lower canine"
            yield from self._relation("canine", side, f"U{side}3O", (f"L{side}34E",), embrasure)

    def _incisors(self, name: str, axis: int, definition: str) -> Result:
        def formula() -> np.ndarray:
            step = self.cloud.mean(_INCISORS[2:]) - self.cloud.mean(_INCISORS[:2])
            return along(self._casts.bite_axes(), step)[:, axis]

        return self._casts.in_bite(Measure(name, BITE, MM, definition, _INCISORS), formula)

    def _relation(self, tooth: str, side: str, upper: str, lower: tuple[str, ...], place: str) -> Iterator[Result]:
        ends = f"L{side}3O", f"L{side}6MB"

        def formula() -> np.ndarray:
            forwards = direction(flattened(self.cloud[ends[0]] - self.cloud[ends[1]], self._casts.bite_axes()[:, UP]))
            return dot(self.cloud[upper] - self.cloud.mean(lower), forwards)

        definition = f"{upper} in front of {place}, along the line from {ends[1]} to {ends[0]}."
        labels, lines = dict.fromkeys((upper, *lower, *ends)), (((upper,), lower), (ends[:1], ends[1:]))
        measure = Measure(f"{tooth}_relation_{SIDES[side]}", BITE, MM, definition, tuple(labels), lines=lines)
        relation = self._casts.in_bite(measure, formula)
        yield _angle_class(relation, f"{tooth}_class_{SIDES[side]}")
        yield relation


def _angle_class(relation: Result, name: str) -> Result:
    definition = f"II if {relation.measure.name} is over {CLASS_I_MM:g} mm, III if under -{CLASS_I_MM:g} mm, else I."
    result = replace(relation, measure=replace(relation.measure, name=name, unit=CLASS, definition=definition))
    if relation.value is None or relation.uncertainty is None:
        return result
    beyond_mm, other = abs(relation.value) - CLASS_I_MM, 2 if relation.value > 0 else 3
    result = replace(result, value=other if beyond_mm > 0 else 1, uncertainty=None)
    if abs(beyond_mm) < relation.uncertainty:
        note = f"On the border of classes I and {'I' * other}. {result.note}".strip()
        return replace(result, note=note, is_doubtful=True)
    return result
