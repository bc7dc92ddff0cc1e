"""Both modules with the shipped networks, from real scans to their CSV and report."""

import subprocess
import sys

import numpy as np
import pytest
from slicer_host import host
from studies import read_rows
from user import REPOSITORY, User, real_worker

from dentoceph.extension.ceph.logic import WORKER_MODULE as CEPH_WORKER
from dentoceph.extension.measuring import measure_case
from dentoceph.landmarks.landmark_set import Status


def detect(user, button=None):
    user.click(button or user.ui.detectButton)
    user.wait(timeout_s=600)


def correct_and_finish(user, dragged, drag):
    """Drags a point of a reviewed case, detects and reopens it, and returns the measurements."""
    user.select(dragged)
    drag(user.world_ras(dragged), user.world_ras(dragged) + np.array([1.0, 1.0, 0.0]))
    reviewed = [point for point in user.export() if point.reviewed]
    detect(user)
    assert user.message == f"Points that you reviewed stay as they are: {len(reviewed)}."
    rows, corrected = user.rows(), user.export()
    assert [point for point in corrected if point.reviewed] == reviewed
    user.reopen_scene()
    assert (user.rows(), user.export()) == (rows, corrected)
    assert [x.label for x in reviewed if x.status == "corrected"] == [dragged]

    output = user.folder / f"{dragged}.csv"
    command = [sys.executable, "-m", "dentoceph", "measure", user.folder / "points.csv", "-o", output]
    subprocess.run(command, cwd=REPOSITORY, check=True)
    in_slicer, in_shell = (
        {row["measure"]: float(row["value"] or "nan") for row in read_rows(path)}
        for path in (user.save(user.ui.measuresButton, "slicer.csv"), output)
    )
    assert in_slicer == pytest.approx(in_shell, abs=0.011, nan_ok=True)
    return in_slicer


def test_two_casts_and_a_cbct_take_at_most_30_clicks_and_keys(user, modules, dental_data, ceph_data):
    surgeon, actions = User(host.open_panel(modules["CephLandmarks"]), user.folder), []
    user.panel.logic.runner.command, surgeon.panel.logic.runner.command = real_worker(), real_worker(CEPH_WORKER)
    for jaw in ("upper", "lower"):
        host.scene.load_model(dental_data / "raw" / f"bite_{jaw}.ply")
    host.scene.load_volume(ceph_data / "cbct" / "pre_surgery.nrrd")
    host.wait_until(lambda: True)

    for who, button in ((user, user.ui.detectButton), (surgeon, user.ui.handoverButton)):
        actions.append(button.text)
        detect(who, button)
        while who.ui.nextButton.enabled:
            actions.append("a" if who.panel.review.selected else "n")
            host.press(who.panel, actions[-1])
            who.wait(timeout_s=600)  # the answer to a question detects again
    dialogs = [True, user.folder / "Case.html"]  # the casts belong in it; Save
    host.answers += dialogs
    surgeon.click(surgeon.ui.reportButton)
    actions += ["Report", *dialogs]
    assert host.opened[-1] == str(dialogs[1])
    page = dialogs[1].read_text(encoding="utf-8")
    assert page.count("<image ") == 7  # side and front; three of the bite and one of each jaw
    assert all(who.points.read().model_version in page for who in (user, surgeon))
    for who, name in ((user, "bolton_overall"), (surgeon, "ANB")):
        assert measure_case(who.panel.logic, who.panel.scan)[name].status == "measured"

    surgeon.click(surgeon.panel.planes_ui.orientButton)
    measures = correct_and_finish(surgeon, "Pog", host.slice_view.drag)
    assert measures["ANB"] < -4 > measures["wits"]  # a Class III patient
    host.close_panel(surgeon.panel)
    measures = correct_and_finish(user, "UR6MB", host.view.drag)
    assert 74 < measures["bolton_anterior"] < 82
    assert 0 < measures["overjet"] < 4
    assert len(actions) <= 30, actions


def test_a_renumbered_tooth_gets_its_points_again_and_keeps_its_number(user, dental_data):
    user.panel.logic.runner.command = real_worker()
    model = host.scene.load_model(dental_data / "reference" / "a_upper.vtp")
    detect(user)
    before, colours = user.export(), user.panel.logic.overlay(model).GetPolyData()
    user.select("UR6MB")
    host.choose(user.panel.answers.ui.numberComboBox, "UR7")
    detect(user, user.panel.answers.ui.renumberButton)
    assert user.message == "UR6 is now UR7, UR7 is now UR8."
    renumbered = user.export()
    assert renumbered["UR6MB"].status is Status.ABSENT
    assert renumbered["UR7MB"].position_lps == pytest.approx(before["UR6MB"].position_lps, abs=0.7)
    user.click(user.ui.undoButton)
    assert (user.export(), user.panel.logic.overlay(model).GetPolyData()) == (before, colours)
    user.click(user.ui.redoButton)
    user.reopen_scene()
    detect(user)
    assert user.export() == renumbered
