"""Pairs two studies' points and measurements, visit by visit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from dentoceph.analysis.measure import CLASS, MM
from dentoceph.errors import DentoCephError
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.placement import match
from dentoceph.study.labelled.case import Note
from dentoceph.study.spreadsheet import map_visits, measure_visit
from dentoceph.study.visit_points import read_visit
from dentoceph.study.visits import Study, Visit

_OTHER_FRAME_MM, _UNMOVED_MM = 10.0, 0.001


class Subject(NamedTuple):
    """What was read twice: a `landmark` or a `measure`, of a `head` or a `jaw`."""

    type: str
    kind: str
    name: str
    unit: str


@dataclass
class Series:
    """One subject's readings."""

    pairs: list[Any] = field(default_factory=list)
    uncertain: int = 0
    """The pairs of which a reading is uncertain."""
    only_one: int = 0
    """The visits in which only one examiner has it."""

    def add(self, readings: list[Any], is_uncertain: bool) -> None:
        if (lacking := sum(reading is None for reading in readings)) == 0:
            self.pairs.append(readings)
            self.uncertain += is_uncertain
        self.only_one += lacking == 1

    @property
    def readings(self) -> np.ndarray:
        """(N, 2) for a measure, and (N, 2, 3) for a landmark."""
        return np.array(self.pairs, float)


@dataclass
class Readings:
    """All that two examiners have in common."""

    series: dict[Subject, Series] = field(default_factory=dict)
    visits: int = 0
    identical: int = 0
    """The points that lie in the very same place for both, as a detection does that neither has moved."""
    notes: list[Note] = field(default_factory=list)

    def of(self, *subject: str) -> Series:
        return self.series.setdefault(Subject(*subject), Series())

    def extend(self, other: "Readings") -> None:
        """Add the readings of other visits."""
        self.visits, self.identical = self.visits + other.visits, self.identical + other.identical
        self.notes += other.notes
        for subject, series in other.series.items():
            own = self.series.setdefault(subject, Series())
            own.pairs += series.pairs
            own.uncertain, own.only_one = own.uncertain + series.uncertain, own.only_one + series.only_one


def pair_readings(first: Study, second: Study, options: Mapping[str, Any]) -> Readings:
    """Compare the visits that both studies have. `options` are `measure`'s."""
    found = Readings()
    ours, theirs = ({(x.patient.casefold(), x.name.casefold()): x for x in y.visits} for y in (first, second))
    shared = [key for key in ours if key in theirs]
    task = partial(_of_visit, (first.folder, second.folder), options)
    read = dict(zip(shared, map_visits(task, [ours[x] for x in shared], [theirs[x] for x in shared]), strict=True))
    for key, visit in (ours | theirs).items():
        if key in read:
            found.extend(read[key])
        else:
            found.notes.append(Note(str(visit), f"Left out. Only {(first if key in ours else second).folder} has it."))
    found.series = {subject: series for subject, series in found.series.items() if series.pairs}
    if not found.series:
        cause = f"; {found.notes[0].as_clause()}" if found.notes else "."
        raise DentoCephError(f"{first.folder} and {second.folder} have no point in common{cause}")
    return found


def _of_visit(folders: tuple[Path, Path], options: Mapping, *visits: Visit) -> Readings:
    found = Readings()
    name, both = str(visits[0]), [read_visit(x, folder) for x, folder in zip(visits, folders, strict=True)]
    found.notes += [Note(name, problem) for points in both for problem in points.problems]
    shared = [part for part in both[0].parts if part in both[1].parts]
    for part in sorted(both[0].parts.keys() ^ both[1].parts.keys()):
        found.notes.append(Note(name, f"Left out. Only one folder has its {part} points."))
    if not shared:
        return found
    found.visits += 1
    for part in shared:
        if cause := _add_points(found, both[0].parts[part], both[1].parts[part]):
            found.notes.append(Note(name, f"Its {part} points {cause}, so only their measurements are compared."))
    try:
        both = [replace(points, parts={part: points.parts[part] for part in shared}) for points in both]
        first, second = (measure_visit(visit, points, options) for visit, points in zip(visits, both, strict=True))
    except DentoCephError as refusal:
        found.notes.append(Note(name, f"Not measured. {refusal}"))
        return found
    for analysis in first.analyses:
        for measure in (result.measure for result in first.results_of(analysis)):
            if measure.name in second and measure.unit != CLASS:
                pair = first[measure.name], second[measure.name]
                series = found.of("measure", "head" if analysis is first.head else "jaw", measure.name, measure.unit)
                series.add([result.value for result in pair], any(result.is_doubtful for result in pair))
    return found


def _add_points(found: Readings, first: LandmarkSet, second: LandmarkSet) -> str:
    """Compare the points in their scan's frame, or say why they cannot be."""
    if first.source and second.source:
        if first.scan != second.scan:
            return "are of two different scans"
        scan = replace(first.source, frame=(), warp=())
        if all(on_scan := [match(points, scan) for points in (first, second)]):
            first, second = filter(None, on_scan)
    ours, theirs = first.positions_lps(), second.positions_lps()
    gaps_mm = [math.dist(at, theirs[label]) for label, at in ours.items() if label in theirs]
    if gaps_mm and median(gaps_mm) > _OTHER_FRAME_MM:
        return f"lie over {_OTHER_FRAME_MM:g} mm apart, as if in two frames"
    found.identical += sum(gap_mm < _UNMOVED_MM for gap_mm in gaps_mm)
    unchecked = {point.label for point in (*first, *second) if point.needs_review}
    for label in ours | theirs:
        found.of("landmark", first.kind or "", label, MM).add([ours.get(label), theirs.get(label)], label in unchecked)
    return ""
