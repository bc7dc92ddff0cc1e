"""Asks where a case's files go or come from. Each action returns what to tell the user: nothing if they backed out."""

import math
import statistics
from pathlib import Path

import qt
import slicer

from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.point_files import plan_export, plan_import
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.scene.state import State
from dentoceph.io.outputs import as_file_name
from dentoceph.landmarks.files import LANDMARK_SUFFIXES, aq3dc_name, write_landmarks
from dentoceph.landmarks.kinds import jaw_of_set
from dentoceph.landmarks.landmark_set import Status, name_a_few
from dentoceph.landmarks.questions import to_review

_ASTRAY_MM, _FEWEST_TO_COMPARE = 4.0, 3


def export_points(parent: qt.QWidget, logic: LandmarkLogic, scan: Scan, suffix: str) -> str:
    name = aq3dc_name(case_name(scan)) if suffix == ".mrk.json" else f"{case_name(scan)}_landmarks{suffix}"
    path = ask_for_path(parent, logic, scan, name, (suffix, *LANDMARK_SUFFIXES))
    if path is None:
        return ""
    export = plan_export(logic, scan, path)
    if export.losses and not slicer.util.confirmOkCancelDisplay(" ".join([*export.losses, "Replace it all the same?"])):
        return ""
    write_landmarks(export.points, path, overwrite=True)
    told = f"Saved {path.name} in LPS millimetres{_transforms(logic, scan)}.{still_waiting(logic, scan)}"
    return " ".join([told, *export.notes])


def import_points(parent: qt.QWidget, logic: LandmarkLogic, scan: Scan) -> str:
    patterns = "Points (*.csv *.tsv *.txt *.json *.fcsv)"
    if not (name := qt.QFileDialog.getOpenFileName(parent, "Import landmarks", str(_folder(scan)), patterns)):
        return ""
    imported = plan_import(logic, scan, Path(name))
    states, replaced, kept = imported.states, [], 0
    for member, state in states.items():
        before, after = ({point.label: point for point in x.read()} for x in (logic.state(member), state))
        replaced += [x for x, old in before.items() if old.reviewed and not old.is_like(after.get(x))]
        kept += sum(x.status is Status.CORRECTED for x in after.values())
    doubts = [f"{Path(name).name} changes points that you have reviewed: {name_a_few(replaced)}."] if replaced else []
    shift_mm = max(_shift_mm(logic.state(member), state) for member, state in states.items())
    if imported.is_other_scan:
        doubts.append("Its points fit, but were placed on another scan, such as one that this was cropped from.")
    elif shift_mm > _ASTRAY_MM and not imported.states_scan:
        doubts.append(f"Its points lie about {shift_mm:.0f} mm from these, as if from another pose or another scan.")
    if doubts and not slicer.util.confirmOkCancelDisplay(" ".join([*doubts, "Import it?"])):
        return ""
    logic.set_states(states)
    names = " and ".join(member.GetName() for member in states)
    told = [f"Imported {Path(name).name} for {names}."]
    if rest := imported.left_out:
        whose = f"the {jaw} jaw" if logic.kind == "jaw" and (jaw := jaw_of_set(rest)) else "another scan"
        told.append(f"Its {len(rest)} points of {whose} were not imported, as that scan is not in this case.")
    if kept:
        told.append(f"Points that count as placed by hand, which Detect leaves alone: {kept}.")
    return " ".join([*told, *concerns(logic, scan)])


def concerns(logic: LandmarkLogic, scan: Scan, only_reviewed: bool = False) -> list[str]:
    """List what is amiss with a case's points. Those just detected can be left out, as checking takes time."""
    sentences = []
    for member, points in logic.case_points(scan).items():
        checked = (x for x in points.read() if x.reviewed or not only_reviewed)
        sentences += logic.concerns(member, {x.label: x.position_lps for x in checked if x.position_lps})
    return list(dict.fromkeys(sentences))


def _shift_mm(before: State, after: State) -> float:
    """Measure how far an import moves most points, which shows another pose where the anatomy could not tell."""
    shifts = [math.dist(at, after.placed[label]) for label, at in before.placed.items() if label in after.placed]
    return statistics.median(shifts) if len(shifts) >= _FEWEST_TO_COMPARE else 0


def _transforms(logic: LandmarkLogic, scan: Scan) -> str:
    transforms = filter(None, (member.GetParentTransformNode() for member in logic.case_points(scan)))
    names = " and ".join(dict.fromkeys(transform.GetName() for transform in transforms))
    return f", with the transform {names} applied" if names else ""


def still_waiting(logic: LandmarkLogic, scan: Scan) -> str:
    """Count, in sentences that each start with a space, what the user has not yet reviewed."""
    questions, points = to_review(logic.read_case(scan))
    counts = {"Open questions": len(questions), "Uncertain points not yet checked": len(points)}
    return "".join(f" {name}: {count}." for name, count in counts.items() if count)


def case_name(scan: Scan) -> str:
    """Name a scan's files. A volume from the DICOM database bears its series' name, which may tell the patient's."""
    return "case" if scan.GetAttribute("DICOM.instanceUIDs") else as_file_name(scan.GetName())


def _folder(scan: Scan) -> Path:
    storage = scan.GetStorageNode()
    source = Path((storage and storage.GetFileName()) or "")
    return source.parent if source.is_file() else Path(slicer.app.defaultScenePath)


def ask_for_path(
    parent: qt.QWidget, logic: LandmarkLogic, scan: Scan, name: str, suffixes: tuple[str, ...]
) -> Path | None:
    """Ask for a path that is free, or that the user has agreed to replace. The first suffix is the default."""
    doubts = concerns(logic, scan)
    if doubts and not slicer.util.confirmOkCancelDisplay(" ".join([*doubts, "Export all the same?"])):
        return None
    chosen = qt.QFileDialog.getSaveFileName(parent, "Export", str(_folder(scan) / name), f"Files (*{suffixes[0]})")
    if not chosen:
        return None
    if chosen.lower().endswith(suffixes):
        return Path(chosen)
    path = Path(chosen + suffixes[0])  # the dialog has asked about replacing the name as typed, not this one
    return path if not path.exists() or slicer.util.confirmOkCancelDisplay(f"Replace {path.name}?") else None
