"""An exported file comes back onto its scan, and neither import nor export loses work."""

import numpy as np
import pytest
import slicer
import vtk
from slicer_host import host
from user import User
from vtkmodules.util.numpy_support import vtk_to_numpy

from dentoceph.io.scans import read_scan
from dentoceph.landmarks.files import read_landmarks
from dentoceph.landmarks.placement import place
from dentoceph.study.records import Record, Records


def turn():
    transform = vtk.vtkTransform()
    transform.Translate(5, -8, 2)
    transform.RotateWXYZ(20, 1, 2, 3)
    return transform


def export_over(user, path, *answers):
    host.answers += [path, *answers]
    user.click(user.ui.exportButton)
    assert host.answers == []
    return read_landmarks(path)


def assert_like(points, wanted):
    assert [(x.label, x.status, x.reviewed, x.reason) for x in points] == [
        (x.label, x.status, x.reviewed, x.reason) for x in wanted
    ]
    np.testing.assert_allclose(points.to_array(), wanted.to_array(), atol=0.005)


@pytest.fixture
def surgeon(user, modules):
    surgeon = User(host.open_panel(modules["CephLandmarks"]), user.folder)
    yield surgeon
    host.close_panel(surgeon.panel)


@pytest.fixture
def jaws(user, model):
    lower = user.load_stl("lower", resolution=80)
    host.choose(user.panel.jawComboBox, "Lower")
    user.detect()
    user.ui.scanSelector.setCurrentNodeID(model.GetID())
    host.choose(user.panel.partnerComboBox, "lower")
    user.drag("LR1O")
    return model, lower


@pytest.mark.parametrize("kind", ["jaw", "head"])
def test_a_file_comes_back_onto_its_scan_whichever_was_turned_warped_or_hardened(user, surgeon, kind):
    user, load = (user, user.load_stl) if kind == "jaw" else (surgeon, surgeon.load_volume)
    scan = load()
    user.detect()
    plain = user.export("plain.csv")
    assert plain.kind == kind
    warp, ends = vtk.vtkThinPlateSplineTransform(), [vtk.vtkPoints(), vtk.vtkPoints()]
    for corner in [*np.eye(4, 3) * 90, (-20, 30, 30)]:
        ends[0].InsertNextPoint(corner)
        ends[1].InsertNextPoint(np.add(corner, 6 * (corner[0] < 0)))
    warp.SetSourceLandmarks(ends[0])
    warp.SetTargetLandmarks(ends[1])
    warping, turning = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode"), user.add_transform(turn())
    warping.SetAndObserveTransformToParent(warp)
    warping.SetAndObserveTransformNodeID(turning.GetID())
    for name, transform in (("warped", warping), ("turned", turning)):
        scan.SetAndObserveTransformNodeID(transform.GetID())
        turned = user.export(f"{name}.csv")
    scan.HardenTransform()
    slicer.app.processEvents()
    user.export("hardened.csv")
    source = read_scan(next(user.folder.glob("Müller*")))
    for node, wanted in ((scan, turned), (load(), plain)):
        user.ui.scanSelector.setCurrentNodeID(node.GetID())
        for name in ("plain", "warped", "turned", "hardened"):
            user.import_file(user.folder / f"{name}.csv")
            assert_like(user.points.read(), wanted)
            assert_like(place(read_landmarks(user.folder / f"{name}.csv"), source).points, plain)
            slicer.mrmlScene.RemoveNode(user.points.node)


def test_another_heads_file_is_refused(surgeon):
    surgeon.load_volume()
    surgeon.detect()
    surgeon.export()
    other = surgeon.load_volume("other")
    slicer.util.updateVolumeFromArray(other, np.roll(slicer.util.arrayFromVolume(other), 10, axis=0))
    surgeon.import_file(surgeon.folder / "points.csv")
    assert "it was made on another scan" in surgeon.message
    assert surgeon.points is None


def test_with_one_jaw_loaded_the_other_is_named_and_outlasts_an_export(user, jaws):
    for jaw in jaws:
        jaw.SetAndObserveTransformNodeID(user.add_transform(turn()).GetID())
    user.export("case.csv")
    for jaw in jaws:
        jaw.SetAndObserveTransformNodeID(None)
    case = user.export()
    host.scene.close()
    user.load_stl()
    user.import_file(user.folder / "case.csv")
    assert "points of the lower jaw were not imported" in user.message
    assert_like(export_over(user, user.folder / "case.csv"), case)
    assert "lower jaw stay in it" in user.message


def test_an_export_over_a_folder_runs_file_writes_only_its_jaw(user, jaws):
    upper, records = user.panel.logic.points(jaws[0]).read(), Records(user.folder)
    records.folder.mkdir()
    records.save(user.folder / "upper.csv", Record("upper.stl"), upper)
    assert export_over(user, user.folder / "upper.csv").labels == upper.labels
    assert "export again over that of lower" in user.message


def test_an_export_asks_before_it_loses_a_files_reviewed_points(user, model):
    user.drag("UR1O")
    user.export()
    user.click(user.ui.resetButton)
    assert export_over(user, user.folder / "points.csv", False)["UR1O"].reviewed
    assert "holds reviewed points that this case does not have: UR1O" in host.questions[-1]


def test_a_reason_is_shown_and_kept_in_the_scene_and_the_file(user, model):
    user.reopen_scene()
    user.select("UR6CF")
    assert user.ui.table.item(user.ui.table.currentRow(), 3).text() == "wide uncertainty"
    assert user.ui.definitionLabel.text.endswith("Why it is uncertain: wide uncertainty.")
    assert user.export()["UR6CF"].reason == "wide uncertainty"


def test_a_models_surface_follows_a_warp_that_changes_only_near_it(user):
    model, warping = user.load_stl(), slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    model.SetAndObserveTransformNodeID(warping.GetID())
    surfaces = []
    for lift in (1, 5):
        shifts, warp = vtk.vtkImageData(), vtk.vtkGridTransform()
        shifts.SetDimensions(3, 3, 3)
        shifts.SetOrigin(np.subtract(model.GetPolyData().GetPoint(100), 1))
        shifts.AllocateScalars(vtk.VTK_DOUBLE, 3)
        vtk_to_numpy(shifts.GetPointData().GetScalars())[:] = np.outer(np.arange(27) == 13, (0, 0, lift))
        warp.SetDisplacementGridData(shifts)
        warping.SetAndObserveTransformToParent(warp)
        surfaces.append(user.panel.logic.content(model))
    assert surfaces[1].vertices[100, 2] - surfaces[0].vertices[100, 2] == pytest.approx(4, abs=0.01)
    assert user.panel.logic.content(model) is surfaces[1]
