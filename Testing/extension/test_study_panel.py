"""A study from Detect a folder, through review and a crash, to the spreadsheet and the reports."""

import math
import os
import re
import subprocess
import sys
from threading import current_thread, main_thread

import numpy as np
import pytest
import scripted_study
import slicer
import vtk
from scripted_study import points_of, write_scans
from slicer_host import host
from studies import changed, read_rows, save
from user import REPOSITORY, User

from dentoceph import Measurements, measure, read_landmarks
from dentoceph.extension import measuring, read_case
from dentoceph.extension.ceph.logic import CephLandmarksLogic
from dentoceph.io.scans import read_scan
from dentoceph.landmarks.placement import stamped
from dentoceph.samples import CEPH_SAMPLE


def cases(user):
    table = user.ui.studyTable
    host.wait_until(lambda: all(table.item(row, 1).text() != "..." for row in range(table.rowCount)))
    return {table.item(row, 0).text(): table.item(row, 1).text() for row in range(table.rowCount)}


def accept_all(user):
    while user.ui.nextButton.enabled:
        user.click(user.ui.acceptButton if user.panel.review.selected else user.ui.nextButton)
    host.wait_until(lambda: True)


def test_a_study_from_detection_through_a_crash_to_its_spreadsheet(user, modules):
    scans, points = user.folder / "scans", user.folder / "points"
    write_scans(scans / "p1/T1")
    write_scans(scans / "p2/T1", ["upper"])
    (scans / "visits.csv").write_text("patient,visit,age,sex\np1,T1,14,F\n")
    user.panel.folders.runner.command = scripted_study.COMMAND
    host.answers += [scans, points]
    user.click(user.ui.folderButton)
    host.wait_until(lambda: not user.ui.folderRow.visible, 300)
    before = cases(user)
    assert list(before) == ["p1 T1", "p2 T1"] and before["p2 T1"] == "2"
    host.close_panel(user.panel)

    paths = os.pathsep.join(map(str, (REPOSITORY, REPOSITORY / "Testing")))
    command = [sys.executable, REPOSITORY / "Testing/extension/killed_review.py", scans, points]
    killed = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths, "TMPDIR": str(user.folder)}, timeout=300)
    assert killed.returncode not in (0, 1)

    user.__init__(host.open_panel(modules["DentalLandmarks"]), user.folder)
    user.open_study(scans, points)
    assert int(cases(user)["p1 T1"]) == int(before["p1 T1"]) - 2
    user.click(user.ui.nextCaseButton)
    assert (user.rows()["UR3O"], user.rows()["LL3O"], user.ui.patientAgeSpinBox.value) == ("corrected", "corrected", 14)
    widths = {"p1": math.dist(user.world_ras("UR3O"), user.world_ras("UL3O"))}
    accept_all(user)
    user.click(user.ui.nextCaseButton)
    assert [model.GetName() for model in user.panel.logic.scan_nodes.by_scan()] == ["p2 T1 upper.ply"]
    user.drag("UL3O", (-1.5, 0, 0))
    widths["p2"] = math.dist(user.world_ras("UR3O"), user.world_ras("UL3O"))
    accept_all(user)
    assert cases(user) == {"p1 T1": "done", "p2 T1": "done"}

    surgeon = User(host.open_panel(modules["CephLandmarks"]), user.folder)
    user.click(user.ui.handoverButton)
    assert surgeon.message == "p2 T1 has no head."
    surgeon.click(surgeon.ui.nextCaseButton)
    assert surgeon.panel.review.selected[1].needs_review
    surgeon.select("B")
    host.slice_view.drag(surgeon.world_ras("B"), surgeon.world_ras("B") + np.array([0, 2, 0]))
    surgeon.click(surgeon.ui.occlusionCheckBox)
    surgeon.click(surgeon.panel.planes_ui.orientButton)
    accept_all(surgeon)
    snb = float(surgeon.measures()["SNB"].split()[0])
    host.close_panel(surgeon.panel)

    user.panel.folders.runner.command = scripted_study.COMMAND
    spreadsheet = user.save(user.ui.spreadsheetButton, "study.csv")
    host.wait_until(lambda: not user.ui.folderRow.visible, 300)
    assert "Visits: 2 (0 with a problem)" in user.message
    rows = {row["patient"]: row for row in read_rows(spreadsheet)}
    detected = measure(points_of("upper"), points_of("cbct"))
    assert {x: float(row["upper_intercanine_width"]) for x, row in rows.items()} == pytest.approx(widths, abs=0.01)
    assert all(abs(width - detected["upper_intercanine_width"].value) > 0.3 for width in widths.values())
    assert float(rows["p1"]["SNB"]) == pytest.approx(snb, abs=0.06) != detected["SNB"].value
    assert (rows["p1"]["age"], rows["p2"]["upper_intercanine_width_status"]) == ("14", "measured")
    assert "stated to be in occlusion" in (user.folder / "study_long.csv").read_text(encoding="utf-8")
    pages = {x: (user.folder / f"study_reports/{x}_T1.html").read_text(encoding="utf-8") for x in rows}
    corrected = {x: set(", ".join(re.findall("Corrected</dt><dd>(.*?)<", pages[x])).split(", ")) for x in pages}
    assert corrected == {"p1": {"B", "UR3O", "LL3O"}, "p2": {"UL3O"}}


@pytest.fixture
def study(user):
    """Both jaws' points lie in one file of the user's own naming, in a pose of their own."""
    write_scans(visit := user.folder / "study/p1", ["upper", "lower"])
    upper, lower = (stamped(points_of(x), read_scan(visit / f"{x}.ply")) for x in ("upper", "lower"))
    pose = np.eye(4)
    pose[2, 3] = -7
    both = type(upper)((*upper, *lower.transformed(pose)), kind="jaw")
    save(both, visit / "p1_landmarks.mrk.json")
    user.open_study(visit.parent, visit.parent)
    user.click(user.ui.nextCaseButton)
    return visit / "p1_landmarks.mrk.json"


def test_a_correction_goes_to_the_file_that_it_came_from_and_keeps_its_pose(user, study):
    before, content = read_landmarks(study), study.read_bytes()
    host.wait_until(lambda: True)
    assert study.read_bytes() == content  # a look changes no file
    user.drag("UR3O", (1, 1, 0))
    host.wait_until(lambda: True)
    after = read_landmarks(study)
    assert [x.label for x in after if not x.is_like(before[x.label])] == ["UR3O"]
    assert sorted(path.name for path in study.parent.iterdir()) == ["lower.ply", study.name, "upper.ply"]


def test_somebody_elses_work_is_not_replaced_and_nothing_is_dropped_unasked(user, study):
    theirs = save(changed(read_landmarks(study), "UL6MB", reviewed=True), study).read_bytes()
    user.drag("UR3O", (1, 1, 0))
    host.wait_until(lambda: user.message.startswith("Not saved"))
    assert "somebody else" in user.ui.studyLabel.text
    host.answers += [user.folder, user.folder / "study", False]
    user.click(user.ui.studyButton)
    assert host.questions[-1].endswith("Leave this case all the same?") and user.rows()["UR3O"] == "corrected"
    assert study.read_bytes() == theirs


def test_an_edited_scan_or_a_closed_scene_spoils_no_file(user, study):
    content, scan = study.read_bytes(), user.panel.scan
    smaller = vtk.vtkDecimatePro(target_reduction=0.1)(scan.GetPolyData())
    scan.SetAndObservePolyData(smaller)
    user.click(user.ui.acceptButton)
    host.wait_until(lambda: "has been edited" in user.message)
    host.scene.close()
    slicer.app.processEvents()
    assert study.read_bytes() == content


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_next_case_is_read_ahead_and_again_if_its_file_changes(user, monkeypatch, is_edited):
    write_scans(visit := user.folder / "study/p1", ["upper"])
    path = save(stamped(points_of("upper"), read_scan(visit / "upper.ply")), visit / "upper.csv")
    readers, measurings = [], []
    monkeypatch.setattr(read_case, "read_scan", lambda x: readers.append(current_thread()) or read_scan(x))
    monkeypatch.setattr(measuring, "Measurements", lambda *x, **y: measurings.append(x) or Measurements(*x, **y))
    user.open_study(visit.parent, visit.parent)
    host.wait_until(lambda: readers)
    if is_edited:
        save(changed(read_landmarks(path), "UR3O", reviewed=True), path)
    user.click(user.ui.nextCaseButton)
    assert [thread is main_thread() for thread in readers] == [False, True][: 1 + is_edited]
    assert user.rows()["UR3O"] == "uncertain" + ", reviewed" * is_edited
    assert not measurings and "upper_intercanine_width" in user.measures()


def test_a_studys_head_gets_the_grey_window_that_slicer_gives_its_file(user):
    loaded = host.scene.load_volume(CEPH_SAMPLE).GetDisplayNode()
    added = CephLandmarksLogic().prepare_scan(read_scan(CEPH_SAMPLE))("head").GetDisplayNode()
    expected = pytest.approx((loaded.GetWindow(), loaded.GetLevel()), abs=0.05 * loaded.GetWindow())
    assert (added.GetWindow(), added.GetLevel()) == expected


def test_a_scan_that_has_gone_since_it_was_read_ahead_is_refused_in_one_sentence(user):
    write_scans(visit := user.folder / "study/p1", ["upper"])
    user.open_study(visit.parent, visit.parent)
    cases(user)
    (visit / "upper.ply").unlink()
    user.click(user.ui.nextCaseButton)
    assert user.message.startswith("p1: Cannot read") and user.panel.scan is None
