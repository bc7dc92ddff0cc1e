"""`measure`, which the command, the panel and Python programs all call, and what it returns."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from dentoceph.analysis.custom import read_analyses, references
from dentoceph.analysis.definitions.analysis_file import AnalysisFile
from dentoceph.analysis.findings import Finding, findings
from dentoceph.analysis.head import HeadAnalysis
from dentoceph.analysis.measure import Result
from dentoceph.analysis.patient import Patient
from dentoceph.analysis.planes import PlaneSettings
from dentoceph.analysis.plausibility.patient import other_patient
from dentoceph.analysis.table import encode_results
from dentoceph.analysis.teeth import TeethAnalysis
from dentoceph.errors import DentoCephError, as_path
from dentoceph.geometry.volume import Volume
from dentoceph.io.outputs import write_file
from dentoceph.landmarks.files import read_landmarks
from dentoceph.landmarks.kinds import kind_of, sort_by_kind
from dentoceph.landmarks.landmark_set import LandmarkSet, joined
from dentoceph.landmarks.placement import place
from dentoceph.landmarks.table import JAW, Kind

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

Analysis: TypeAlias = HeadAnalysis | TeethAnalysis
_MOST_WARNINGS = 6
Points: TypeAlias = LandmarkSet | str | PathLike[str]


class Measurements(Mapping[str, Result]):
    """One patient's results by the name of their measure, in the order of the CSV's rows."""

    def __init__(
        self,
        points: Mapping[Kind, LandmarkSet],
        scans: "Sequence[Mesh | Volume]" = (),
        planes: PlaneSettings | None = None,
        in_occlusion: bool | Collection[Kind] = False,
        patient: Patient | None = None,
        files: tuple[AnalysisFile, ...] = (),
        earlier: "Measurements | None" = None,
    ) -> None:
        """Measure points whose scans, if any are given, already lie in their frame.

        `in_occlusion` may name the kinds of scan that the user has stated it for. While a point is dragged, `earlier`
        are the measurements of the step before, which save time.
        """
        stated = in_occlusion if isinstance(in_occlusion, Collection) else points if in_occlusion else ()
        self.patient = patient or Patient()
        self.volume = next((scan for scan in scans if isinstance(scan, Volume)), None)
        meshes = [scan for scan in scans if not isinstance(scan, Volume)]
        self.head = HeadAnalysis(points["head"], planes, "head" in stated) if "head" in points else None
        self.teeth: TeethAnalysis | None = None
        if "jaw" in points:
            self.teeth = TeethAnalysis(points["jaw"], meshes, "jaw" in stated, earlier.teeth if earlier else None)
        self.analyses: list[Analysis] = [analysis for analysis in (self.head, self.teeth) if analysis is not None]
        results = sorted((x for analysis in self.analyses for x in analysis.results), key=lambda x: x.measure.edition)
        self._names = {analysis: [x.measure.name for x in analysis.results] for analysis in self.analyses}
        for file in files:
            if (analysis := self.head if file.kind == "head" else self.teeth) is not None:
                results += map(analysis.apply, file.rules)
                self._names[analysis] += (rule.measure.name for rule in file.rules)
        mismatch = ""
        if self.head is not None and self.teeth is not None:
            may_bite = not any(analysis.occlusion.apart for analysis in self.analyses)
            mismatch = other_patient(self.head.cloud, self.teeth.cloud, may_bite)
        self._results = {result.measure.name: result.doubted(mismatch) for result in results}
        for name, reference in references(files, self.patient).items():
            if name in self._results:
                self._results[name] = replace(self[name], reference=reference)
        self.warnings = [
            sentence
            for sentence in dict.fromkeys([mismatch, *(x for analysis in self.analyses for x in _objections(analysis))])
            if sentence and any(sentence in result.note for result in self.values())
        ][:_MOST_WARNINGS]
        """What the user should know first: suspect points, an unproven occlusion, or casts of another patient."""

    def __getitem__(self, name: str) -> Result:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        return f"<Measurements: {self.tally}>"

    def results_of(self, analysis: Analysis) -> list[Result]:
        """Give the head's results or the teeth's, with the user's own last."""
        return [self[name] for name in self._names[analysis]]

    @property
    def findings(self) -> list[Finding]:
        """Give the findings in words, as on the report's first page."""
        return findings(self.values())

    @property
    def tally(self) -> str:
        counts = Counter(result.status for result in self.values())
        return ", ".join(f"{counts[status]} {status}" for status in ("measured", "uncertain", "blank"))

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write a `.csv` table, an `.html` report that shows the scans, or the lateral cephalogram as an `.svg`.

        The report takes its title from `path`, so that no name from a scan gets into it.
        """
        path = as_path(path, "An output")
        if path.suffix.lower() == ".html":
            from dentoceph.analysis.report.page import encode_report  # a CSV needs no VTK

            content = encode_report(path.stem, self)
        elif path.suffix.lower() == ".svg":
            from dentoceph.analysis.report.cephalogram import encode_cephalogram

            content = encode_cephalogram(self)
        elif path.suffix.lower() == ".csv":
            content = encode_results(self.values())
        else:
            raise DentoCephError(
                f"Cannot write {path.name}: the name must end in .csv, .html (a report) or .svg (a cephalogram)."
            )
        write_file(path, content, overwrite)


def measure(
    *points: Points | Sequence[Points],
    scans: Any = (),
    patient: Patient | None = None,
    analyses: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    in_occlusion: bool = False,
    planes: str = "landmarks",
    turn: Sequence[float] = (0.0, 0.0, 0.0),
    shift: Sequence[float] = (0.0, 0.0, 0.0),
) -> Measurements:
    """Measure one patient's head, one or both jaws, or all of these.

    `points` are landmark sets or point files. `scans` are the scans that they were placed on, in any form that
    `detect` takes: two jaws' surfaces show whether they lie in bite. `patient` chooses the norms and heads the
    report. `analyses` are TOML files with measures or norms of one's own. `in_occlusion` states that the teeth were
    together, where nothing shows it. `planes`, `turn` and `shift` set a head's reference planes, as the command's
    options do. Raises `DentoCephError` for a bad argument, and for points and scans that do not belong together.

    >>> from dentoceph import Landmark, LandmarkSet, Status
    >>> ends = Landmark("UR1M", (0, 0, 0), Status.DETECTED), Landmark("UR1D", (-8.5, 0, 0), Status.DETECTED)
    >>> measure(LandmarkSet(ends))["UR1_width"].value
    8.5
    """
    settings = PlaneSettings.from_options(planes, turn, shift)
    if not isinstance(in_occlusion, bool | np.bool_):
        raise DentoCephError(f"in_occlusion must be True or False, not {in_occlusion!r}.")
    if not isinstance(patient, Patient | None):
        raise DentoCephError(f"The patient must be a dentoceph.Patient, not a {type(patient).__name__}.")
    files = read_analyses(listed(analyses))
    by_kind = _by_kind([source for argument in points for source in listed(argument)])
    sets = {kind: joined(named) for kind, named in by_kind.items() if named}
    placed = []
    for number, scan in enumerate(listed(scans), start=1):
        from dentoceph.io.scans import as_scan  # points alone need neither VTK nor ITK

        content, name = as_scan(scan), str(scan) if isinstance(scan, str | PathLike) else f"scan {number}"
        kind: Kind = "head" if isinstance(content, Volume) else "jaw"
        if kind not in sets:
            raise DentoCephError(f"There are no points of a {kind} to go with {name}, which is a scan of one.")
        sets[kind], in_frame = _on_scan(sets[kind], content, " with ".join(by_kind[kind]), name)
        placed.append(in_frame)
    return Measurements(sets, placed, settings, bool(in_occlusion), patient, files)


def _on_scan(
    points: LandmarkSet, scan: "Mesh | Volume", name: str, scan_name: str
) -> "tuple[LandmarkSet, Mesh | Volume]":
    """Take the statuses that the points have on the scan, and move it to them, which keeps a bite and a head's pose."""
    placement = place(points, scan, name, scan_name)
    own = placement.points
    judged = (
        replace(x, status=own[x.label].status, reason=own[x.label].reason) if x.label in own else x for x in points
    )
    return replace(points, landmarks=tuple(judged)), placement.scan_in_given_frame()


def _objections(analysis: Analysis) -> list[str]:
    return [analysis.occlusion.apart, analysis.occlusion.doubt, *analysis.cloud.suspects.values()]


def listed(argument: Any) -> list[Any]:
    """Take an argument that may be one thing, several or None as a list."""
    return [] if argument is None else list(argument) if isinstance(argument, list | tuple) else [argument]


def _by_kind(sources: Sequence[Points]) -> dict[Kind, dict[str, LandmarkSet]]:
    """Read and sort the sets, each under the name that messages call it by."""
    if not sources:
        raise DentoCephError("There are no points to measure: give a LandmarkSet or a point file.")
    sets = {}
    for number, source in enumerate(sources, start=1):
        if not isinstance(source, LandmarkSet | str | PathLike):
            raise DentoCephError(f"Points are a LandmarkSet or a point file, not a {type(source).__name__}.")
        name = f"Point set {number}" if isinstance(source, LandmarkSet) else str(source)
        landmarks = source if isinstance(source, LandmarkSet) else read_landmarks(source)
        sets[name] = landmarks
    known = {name: x for name, x in sets.items() if kind_of(x) or any(label in JAW for label in x.labels)}
    if not known:
        raise DentoCephError(f"{next(iter(sets))} holds none of DentoCeph's labels, such as N or UR6MB.")
    return sort_by_kind(known)
