"""Measures every visit of a study, and writes its tables and reports."""

import multiprocessing
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from dentoceph.analysis.measure import CLASS, Result
from dentoceph.analysis.measurements import Measurements, measure
from dentoceph.analysis.table import decimals
from dentoceph.errors import DentoCephError
from dentoceph.io.outputs import as_file_name, check_writable, named_after, write_files
from dentoceph.landmarks.csv_format import encode_rows, spreadsheet_text
from dentoceph.progress import Progress, silent
from dentoceph.study.changes import change_rows
from dentoceph.study.pool import cores, sharing_cores
from dentoceph.study.review import cases_of
from dentoceph.study.visit_points import VisitPoints, read_visit
from dentoceph.study.visits import Study, Visit

LONG_COLUMNS = ("patient", "visit", "measure", "value", "unit", "uncertainty", "status", "note")
_UNLISTED_FACTS = ("birth_date", "in_occlusion")
_VISITS_A_PROCESS = 25
"""Fewer do not pay for starting it."""
_text = cache(spreadsheet_text)
Done = TypeVar("Done")


@dataclass
class MeasuredVisit:
    """One visit as the tables show it."""

    visit: Visit
    contents: dict[Path, str]
    problems: list[str]
    warnings: list[str] = field(default_factory=list)
    cells: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By measure: its value, unit, uncertainty, status and note."""

    def __str__(self) -> str:
        return f"{self.visit}: " + (", ".join(f"{x.name} ({part})" for x, part in self.contents.items()) or "no points")


def table_paths(output: Path) -> list[Path]:
    """Name the wide table, the long one, the one that shows how the files were grouped, and that of the changes."""
    return named_after(output, "_long.csv", "_files.csv", "_changes.csv")


def measure_visit(
    visit: Visit, points: VisitPoints, options: Mapping[str, Any], with_scans: bool = True
) -> Measurements:
    """Measure a visit, on its scans if it has any. `options` are `measure`'s, and give way to the visit's own."""
    cases = []
    for kind in {part.kind for part in points.parts.values()} if with_scans else ():
        own = cases_of(visit, kind or "jaw")
        cases += [x for x in own if x.output in points.contents] or own
    arguments = {**options, **points.options, "scans": [x.scan for x in cases], "patient": visit.details}
    return measure(list(points.parts.values()), **arguments)


def map_visits(
    task: Callable[..., Done], visits: Sequence[Visit], *more: Iterable, jobs: int | None = None
) -> Iterator[Done]:
    """Give the task's result for each visit, in order. By default, many visits without scans share all cores."""
    has_scans = any(visit.cases for visit in visits)  # each process would hold a volume
    if (jobs := jobs or (1 if has_scans else min(cores(), len(visits) // _VISITS_A_PROCESS))) <= 1:
        yield from map(task, visits, *more)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        with sharing_cores(jobs):
            yield from pool.map(task, visits, *more)
    finally:
        pool.shutdown(cancel_futures=True)


def write_spreadsheet(
    study: Study,
    output: Path,
    reports: Path | None = None,
    overwrite: bool = False,
    options: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    superimposes: bool = False,
) -> list[MeasuredVisit]:
    """Write the four tables, and a report for each visit into `reports`. A visit's problem stops no other."""
    for path in table_paths(output):
        check_writable(path, overwrite)
    pages = [None] * len(study.visits) if reports is None else _report_paths(study, reports, overwrite)
    task, measured = partial(_measured, study.folder, options or {}, overwrite), []
    for result in map_visits(task, study.visits, pages, jobs=jobs):
        measured.append(result)
        progress(len(measured) / len(study.visits), str(result.visit))
    if not any(x.cells for x in measured):
        causes = [problem for x in measured for problem in x.problems] or ["No file holds DentoCeph's labels."]
        raise DentoCephError(f"No visit in {study.folder} can be measured: {causes[0]}")
    changes = list(change_rows(measured, study.folder, superimposes))  # first, as it may add to the problems
    tables = _wide(measured), _long(measured), _files(study, measured), changes
    write_files(dict(zip(table_paths(output), map(encode_rows, tables), strict=True)), overwrite)
    return measured


def tally(measured: list[MeasuredVisit]) -> str:
    statuses = Counter(cells[3] for x in measured for cells in x.cells.values())
    values = ", ".join(f"{statuses[status]} {status}" for status in ("measured", "uncertain", "blank"))
    patients, troubled = {x.visit.patient for x in measured}, sum(bool(x.problems) for x in measured)
    return f"Patients: {len(patients)}. Visits: {len(measured)} ({troubled} with a problem). Values: {values}."


def _report_paths(study: Study, folder: Path, overwrite: bool) -> list[Any]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DentoCephError(f"Cannot write into {folder}: {error.strerror}.") from error
    paths, taken = [], Counter[str]()
    for visit in study.visits:
        stem = as_file_name("_".join(filter(None, (visit.patient, visit.name))))[:100]
        taken[stem.casefold()] += 1
        paths.append(folder / (f"{stem} ({n}).html" if (n := taken[stem.casefold()]) > 1 else f"{stem}.html"))
        check_writable(paths[-1], overwrite)
    return paths


def _measured(
    folder: Path, options: Mapping[str, Any], overwrite: bool, visit: Visit, report: Path | None
) -> MeasuredVisit:
    points = read_visit(visit, folder)
    measured = MeasuredVisit(visit, points.contents, points.problems)
    try:
        if points.parts:
            results = measure_visit(visit, points, options)
            measured.cells, measured.warnings = {name: _cells(x) for name, x in results.items()}, results.warnings
            if report is not None:
                results.save(report, overwrite)
    except DentoCephError as refusal:
        measured.problems.append(str(refusal))
    if report is not None and overwrite and not measured.cells:
        report.unlink(missing_ok=True)  # an earlier run's would pass for this one's
    return measured


def _cells(result: Result) -> tuple[str, ...]:
    places = 0 if result.measure.unit == CLASS else 2
    value, uncertainty = ("" if x is None else decimals(x, places) for x in (result.value, result.uncertainty))
    return value, result.measure.unit, uncertainty, result.status, _text(result.note)


def _who(visit: Visit) -> tuple[str, str]:
    return _text(visit.patient), _text(visit.name)


def _wide(measured: list[MeasuredVisit]) -> Iterator[list[str]]:
    fullest_first = sorted(measured, key=lambda x: -len(x.cells))
    names = list(dict.fromkeys(name for x in fullest_first for name in x.cells))
    stated = dict.fromkeys(name for x in measured for name in x.visit.facts if name not in _UNLISTED_FACTS)
    facts = list(dict.fromkeys([*(name for name in ("date", "age", "sex") if name in stated), *stated]))
    headings = [heading for name in names for heading in (name, f"{name}_status")]
    own = (f"{name}_table" if name in (*headings, "problem") else name for name in facts)
    yield list(map(_text, ("patient", "visit", *own, *headings, "problem")))
    for x in measured:
        known = [cell if re.fullmatch(r"-[\d.]+", cell := x.visit.facts.get(y, "")) else _text(cell) for y in facts]
        values = [cell for name in names for cell in (x.cells[name][::3] if name in x.cells else ("", "blank"))]
        yield [*_who(x.visit), *known, *values, _text(" ".join(x.problems))]


def _long(measured: list[MeasuredVisit]) -> Iterator[tuple[str, ...]]:
    yield LONG_COLUMNS
    for x in measured:
        who = _who(x.visit)
        yield from ((*who, _text(name), *cells) for name, cells in x.cells.items())


def _files(study: Study, measured: list[MeasuredVisit]) -> Iterator[tuple[str, ...]]:
    yield "path", "patient", "visit", "holds", "note"
    for x in measured:
        note = _text(" ".join([*x.problems, *x.warnings]))
        for path in x.visit.files:
            yield _text(study.name_of(path)), *_who(x.visit), x.contents.get(path, "nothing to measure"), note
