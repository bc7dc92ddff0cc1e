"""Each jaw's biting surfaces with its points."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from dentoceph.analysis.arches import occlusal_axes, typical_arch
from dentoceph.analysis.measure import Withheld
from dentoceph.analysis.report.drawing import Drawing, look_of
from dentoceph.analysis.report.shading import shaded
from dentoceph.analysis.surfaces import ON_SURFACE_MM
from dentoceph.analysis.teeth import TeethAnalysis
from dentoceph.landmarks.dental import JAWS, Jaw, tooth_name
from dentoceph.landmarks.table import JAW, jaw_of

_PIXEL_MM, _AROUND_MM, _LEAST_RISE_MM = 0.15, 11.0, 0.3
_NOT_FROM_ABOVE = ("facial", "gingival", "ridge")
"""Seen from the biting side, these would only crowd the cusps and contacts."""


def occlusal_views(teeth: TeethAnalysis) -> Iterator[tuple[str, str]]:
    """Give each jaw's caption and drawing, on its surface if that is at hand."""
    positions, under = {label: np.array(at) for label, at in teeth.landmarks.positions_lps().items()}, teeth.surfaces
    own = {label: at for label, at in positions.items() if label not in JAW}
    by_jaw = {jaw: {label: at for label, at in positions.items() if jaw_of(label) == jaw} for jaw in JAWS}
    by_jaw = {jaw: points for jaw, points in by_jaw.items() if points}
    for jaw, points in by_jaw.items():
        try:
            axes = occlusal_axes(teeth.cloud, jaw)[0] * ([[1], [-1], [-1]] if jaw == "upper" else 1)
        except Withheld as reason:
            if (guess := _axes_of_a_few_teeth(points, jaw)) is None:
                yield f"No picture of the {jaw} jaw. {reason}", ""
                continue
            axes = guess
        if teeth.cloud.plausible.keys().isdisjoint(points):
            yield f"No picture of the {jaw} jaw. {teeth.cloud.objections(points)}", ""
            continue
        if jaw in under:
            points |= {label: at for label, at in own.items() if under[jaw].gaps_mm(at[None])[0] < ON_SURFACE_MM}
        elif len(by_jaw) == 1:
            points |= own
        drawing = _draw(teeth, {label: complex(*axes[:2] @ at) for label, at in points.items()})
        backdrop = shaded([under[jaw]], axes, drawing, _PIXEL_MM) if jaw in under else None
        yield f"{jaw.capitalize()} jaw, from {'below' if jaw == 'upper' else 'above'}", drawing.svg(backdrop)


def _axes_of_a_few_teeth(points: dict[str, np.ndarray], jaw: Jaw) -> np.ndarray | None:
    """Rightwards, upwards and to the viewer. A row of teeth gives no occlusal plane, but its cusps point the way."""
    teeth = _by_tooth(points)
    contacts = ([points[x] for x in labels if JAW[x].is_contact] for labels in teeth.values())
    rises = [
        points[label] - np.mean(ends, axis=0)
        for labels, ends in zip(teeth.values(), contacts, strict=True)
        for label in labels
        if len(ends) == 2 and JAW[label].is_cusp
    ]
    if len(teeth) < 2 or not rises:
        return None
    centred = np.array(list(points.values())) - np.mean(list(points.values()), axis=0)
    along = np.linalg.svd(centred)[2][0]
    across = np.cross(np.mean(rises, axis=0), along)
    if (rise_mm := np.linalg.norm(across)) < _LEAST_RISE_MM:
        return None
    across /= rise_mm
    layout = typical_arch(jaw)
    typical = [complex(layout[label][0], layout[label][1] * (-1 if jaw == "upper" else 1)) for label in points]
    turn = np.exp(1j * np.angle(np.vdot(centred @ (along + 1j * across), typical)))
    flat = turn * (along + 1j * across)
    return np.array([flat.real, flat.imag, np.cross(along, across)])


def _by_tooth(labels: Iterable[str]) -> dict[int, list[str]]:
    teeth = defaultdict(list)
    for label in filter(JAW.__contains__, labels):
        teeth[JAW[label].fdi].append(label)
    return teeth


def _draw(teeth: TeethAnalysis, places: dict[str, complex]) -> Drawing:
    """A suspect point is named, and does not widen the picture."""
    drawing = Drawing.around([at for x, at in places.items() if x in teeth.cloud.plausible], _AROUND_MM)
    for fdi, labels in sorted(_by_tooth(places).items()):
        row, centre = JAW[labels[0]], np.mean([places[label] for label in labels])
        aside, forwards = -1 if row.side == "right" else 1, 1j if row.jaw == "upper" else -1j
        outwards = aside * (fdi % 10 - 0.7) + 2.3 * forwards if fdi % 10 < 4 else aside
        drawing.text(centre + 9 * np.exp(1j * np.angle(outwards)), tooth_name(fdi))
        drawing.line([places[label] for label in labels if JAW[label].is_contact])
    for label, at in places.items():
        if label not in JAW or label in teeth.cloud.suspects:
            drawing.mark(at, look_of(teeth, label), label)
        elif JAW[label].feature not in _NOT_FROM_ABOVE:
            drawing.mark(at, look_of(teeth, label))
    drawing.sides()
    drawing.ruler(10)
    return drawing
