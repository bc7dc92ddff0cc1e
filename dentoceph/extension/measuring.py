"""Measures a case in the scene, and keeps what the user has stated of it: the patient's details and the occlusion."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from dentoceph.analysis.custom import read_analyses
from dentoceph.analysis.definitions.analysis_file import AnalysisFile
from dentoceph.analysis.measurements import Measurements
from dentoceph.analysis.patient import Patient
from dentoceph.analysis.planes import PlaneSettings
from dentoceph.errors import DentoCephError
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.table import Kind

if TYPE_CHECKING:
    from dentoceph.extension.logic import LandmarkLogic

_IN_OCCLUSION, _PATIENT = "DentoCeph.inOcclusion", "DentoCeph.patient"


class Measured(NamedTuple):
    """All that a case's measurements follow from, in the order of their arguments."""

    points: dict[Kind, LandmarkSet]
    scans: list[Mesh | Volume]
    planes: PlaneSettings | None
    in_occlusion: list[Kind]
    patient: Patient
    files: tuple[AnalysisFile, ...]


_latest: dict[Kind, tuple[Measured, bool, Measurements]] = {}
"""Each module's last measurements, and whether they were taken in a drag."""
_NOTHING = None, False, None


def is_in_occlusion(case: list[Scan]) -> bool:
    """Tell whether the user has stated it for this head, or for both of these jaws."""
    return bool(case) and all(scan.GetAttribute(_IN_OCCLUSION) for scan in case)


def state_occlusion(case: list[Scan], is_stated: bool) -> None:
    for scan in case:
        scan.SetAttribute(_IN_OCCLUSION, "1" if is_stated else "")


def patient_of(case: list[Scan]) -> Patient:
    """Give the details that are kept with the first of these scans that has any."""
    stated = (Patient(**json.loads(unquote(text))) for scan in case if (text := scan.GetAttribute(_PATIENT)))
    return next((patient for patient in stated if patient != Patient()), Patient())


def set_patient(case: list[Scan], patient: Patient) -> None:
    for scan in case:
        scan.SetAttribute(_PATIENT, quote(json.dumps(asdict(patient))))


def measure_case(
    logic: "LandmarkLogic", scan: Scan, with_volume: bool = False, other: "tuple[LandmarkLogic, Scan] | None" = None
) -> Measurements:
    """Measure the case that a scan belongs to, and with it the `other` module's case of the same visit, if any.

    Jaws are judged on their surfaces; only pictures need a volume.
    """
    points, contents, stated, paths, planes, patient = {}, [], [], [], None, Patient()
    for each, its_scan in filter(None, ((logic, scan), other)):
        if each.kind == "jaw":
            contents += [each.content(x) for x in each.case_points(its_scan)]
        elif with_volume:
            contents.append(each.content(its_scan))
        points[each.kind] = each.read_case(its_scan, under=each.frame(its_scan))
        stated += [each.kind] * is_in_occlusion(each.case(its_scan))
        paths.append(each.analysis_file.get())
        planes = planes or each.plane_settings(its_scan)
        if (details := patient.joined(patient_of(each.case(its_scan)))) is None:
            raise DentoCephError("The patient's details of the head and of the casts differ, so they share no report.")
        patient = details
    subject = Measured(
        points, [*filter(None, contents)], planes, stated, patient, read_analyses([*filter(None, paths)])
    )
    if with_volume:
        return Measurements(*subject)
    is_dragging, (before, was_dragging, latest) = logic.scan_nodes.is_dragging, _latest.get(logic.kind, _NOTHING)
    if latest is None or (before, was_dragging) != (subject, is_dragging):
        is_next_step = is_dragging and before is not None and before._replace(points=points) == subject
        latest = Measurements(*subject, earlier=latest if is_next_step else None)
        _latest[logic.kind] = subject, is_dragging, latest
    return latest


def offer(kind: Kind, subject: Measured, measurements: Measurements) -> None:
    """Keep measurements that were taken ahead of time. They are used only if the case proves to be the same."""
    _latest[kind] = subject, False, measurements
