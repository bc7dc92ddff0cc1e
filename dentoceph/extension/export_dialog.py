"""Asks where a scan's points go, and writes them there."""

import re
from pathlib import Path

import qt
import slicer

from dentoceph.extension.companions import Scan
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.points import needs_review
from dentoceph.landmarks.files import LANDMARK_SUFFIXES


def export_with_dialog(parent: qt.QWidget, logic: LandmarkLogic, scan: Scan) -> str:
    """Returns what to tell the user: nothing if they backed out."""
    points = logic.points(scan)
    if points is None:
        return ""
    concerns = logic.concerns(scan, points)
    if concerns and not slicer.util.confirmOkCancelDisplay(" ".join([*concerns, "Export all the same?"])):
        return ""
    path = _ask_for_path(parent, scan)
    if path is None:
        return ""
    logic.export(points, path)
    transform, waiting = scan.GetParentTransformNode(), sum(map(needs_review, points.read()))
    return "".join(
        [
            f"Saved {path.name} in LPS millimetres",
            "." if transform is None else f", with the transform {transform.GetName()} applied.",
            f" Uncertain points not yet checked: {waiting}." if waiting else "",
        ]
    )


def _ask_for_path(parent: qt.QWidget, scan: Scan) -> Path | None:
    storage = scan.GetStorageNode()
    source = Path((storage and storage.GetFileName()) or "")
    folder = source.parent if source.is_file() else Path(slicer.app.defaultScenePath)
    suggestion = folder / (re.sub(r'[<>:"/\\|?*]', "_", scan.GetName()) + "_landmarks.csv")
    name = qt.QFileDialog.getSaveFileName(parent, "Export landmarks", str(suggestion), "CSV (*.csv)")
    if not name:
        return None
    if name.lower().endswith(LANDMARK_SUFFIXES):
        return Path(name)
    path = Path(f"{name}.csv")  # the dialog has asked about replacing the name as typed, not this one
    return path if not path.exists() or slicer.util.confirmOkCancelDisplay(f"Replace {path.name}?") else None
