"""Reads a study's case from its files. It touches no node, so a thread can read the next case during a review."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dentoceph.analysis.custom import read_analyses
from dentoceph.analysis.measurements import Measurements
from dentoceph.errors import DentoCephError
from dentoceph.extension.measuring import Measured
from dentoceph.extension.scan_kind import ScanKind
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.scene.state import State, all_absent
from dentoceph.geometry.mesh import Mesh
from dentoceph.io.scans import read_scan
from dentoceph.landmarks.landmark_set import LandmarkSet, joined
from dentoceph.landmarks.placement import place
from dentoceph.landmarks.reviews import with_foreign_as_corrected
from dentoceph.landmarks.table import TABLES, Kind
from dentoceph.study.cases import Case
from dentoceph.study.records import Records
from dentoceph.study.review import cases_of, file_of, scans_to_review
from dentoceph.study.visit_points import read_visit
from dentoceph.study.visits import Visit


@dataclass(frozen=True, eq=False)
class ReadScan:
    """A scan that is ready to be added to the scene."""

    case: Case
    add: Callable[[str], Scan]
    mesh: Mesh | None
    path: Path
    in_file: LandmarkSet | None
    """Its point file, and all points of that."""
    points: LandmarkSet | None
    to_scan: np.ndarray
    """Its own points in its LPS, and the (4, 4) transform that took them there."""


class ReadCase:
    """A visit's head, or its jaws, with their points. Raises `DentoCephError` if they cannot be reviewed."""

    def __init__(self, logic: ScanKind, folder: Path, visit: Visit, analysis: Path | None = None) -> None:
        self.folder, self.visit, self._kind = folder, visit, logic.kind
        self.contents, self._stamps = self._files_now()
        self.points = read_visit(visit, folder)
        cases = scans_to_review(visit, self.points, logic.kind)
        self.scans = [_read(logic, case, *file_of(case, visit, self.points)) for case in cases]
        self.measured = self._measure_jaws(analysis)

    def is_current(self, visit: Visit) -> bool:
        """Tell whether it is this visit, and none of its files has changed since they were read."""
        return visit == self.visit and self._files_now() == (self.contents, self._stamps)

    def _files_now(self) -> tuple[dict[Path, bytes], list[object]]:
        """Give the point files' contents, and their records with the scans' times. Reading names what fails here."""
        contents, stamps = {}, list[object]()
        for path in self.visit.files:
            with suppress(OSError):
                contents[path] = path.read_bytes()
                stamps.append(Records(self.folder).of(path))
        for case in cases_of(self.visit, self._kind):
            with suppress(OSError, DentoCephError):
                stamps += [(x.st_mtime_ns, x.st_size) for x in map(Path.stat, (case.scan, *case.files()))]
        return contents, stamps

    def _measure_jaws(self, analysis: Path | None) -> tuple[Measured, Measurements] | None:
        """Measure the jaws as the panel will, since judging their surfaces' contact takes as long as loading them."""
        jaws = [(scan.mesh, scan.points) for scan in self.scans if scan.mesh and scan.points]
        try:
            sets = {str(number): state_of(points, "jaw").read() for number, (_, points) in enumerate(jaws)}
            stated: list[Kind] = ["jaw"] if self.points.options.get("in_occlusion") else []
            files = read_analyses([analysis] if analysis else [])
            subject = Measured({"jaw": joined(sets)}, [x for x, _ in jaws], None, stated, self.visit.details, files)
            return (subject, Measurements(*subject)) if jaws else None
        except DentoCephError:  # the panel will meet it too, and say so
            return None


def state_of(points: LandmarkSet, kind: Kind) -> State:
    """Give the review of a scan that has these points from a file."""
    record = all_absent(label for label in points.labels if label in TABLES[kind])
    return State(replace(record, kind=kind)).after_import(points)


def _read(logic: ScanKind, case: Case, path: Path, in_file: LandmarkSet | None) -> ReadScan:
    content, points, to_scan = read_scan(case.scan), None, np.eye(4)
    if in_file:
        placement = place(with_foreign_as_corrected(in_file), content, path.name, case.name)
        if placement.is_other_scan:
            raise DentoCephError(f"{path.name} was made on another scan than {case.name}: move it, and detect again.")
        content, points, to_scan = placement.scan, placement.points, placement.to_scan
    elif getattr(content, "order_is_assumed", False):
        raise DentoCephError(f"{case.name} does not state the order of its slices: use Detect a folder first.")
    mesh = content if isinstance(content, Mesh) else None
    return ReadScan(case, logic.prepare_scan(content), mesh, path, in_file, points, to_scan)
