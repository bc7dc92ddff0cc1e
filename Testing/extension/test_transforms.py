"""Points stay on their model under any handling of transforms, and none of that counts as a correction."""

import numpy as np
import pytest
import slicer
import vtk


def turn():
    transform = vtk.vtkTransform()
    transform.Translate(5, 0, 2)
    transform.RotateZ(90)
    return transform


def assert_moved(before, after):
    assert [(point.status, point.reviewed) for point in after] == [(point.status, point.reviewed) for point in before]
    expected = [(-p - 5, left, s + 2) for left, p, s in before.positions_lps().values()]
    np.testing.assert_allclose(list(after.positions_lps().values()), expected, atol=1e-3)


def test_export_gives_world_coordinates_and_says_so(user, model):
    before = user.export()
    model.SetAndObserveTransformNodeID(user.add_transform(turn()).GetID())
    assert_moved(before, user.export())
    assert "with the transform Bite applied" in user.message
    model.SetAndObserveTransformNodeID(None)
    assert user.export() == before


def test_detect_and_drag_under_a_transform(user, model):
    before = user.export()
    user.load_stl("turned").SetAndObserveTransformNodeID(user.add_transform(turn()).GetID())
    user.detect()
    assert_moved(before, user.export())
    slicer.mrmlScene.RemoveNode(model)
    start = user.world_ras("UL1O")
    user.drag("UL1O", (2, 3, 0))
    assert np.linalg.norm(user.world_ras("UL1O") - start - (2, 3, 0)) < 1
    assert user.export()["UL1O"].reviewed


@pytest.mark.parametrize("order", ["model", "points", "model points teeth", "teeth points model"])
def test_hardening_moves_nothing_and_corrects_nothing(user, model, order):
    user.drag("UR1O")
    before, overlay = user.export(), user.panel.logic.overlay(model)
    model.SetAndObserveTransformNodeID(user.add_transform(turn()).GetID())
    corner = turn().TransformPoint(overlay.GetPolyData().GetPoint(0))
    for name in order.split():
        {"model": model, "points": user.points.node, "teeth": overlay}[name].HardenTransform()
    slicer.app.processEvents()
    assert_moved(before, user.export())
    assert user.rows()["UL6CF"] == "uncertain"
    world = [0, 0, 0]
    overlay.TransformPointToWorld(overlay.GetPolyData().GetPoint(0), world)
    np.testing.assert_allclose(world, corner, atol=1e-3)


def test_points_cannot_be_given_a_transform_of_their_own(user, model):
    before = user.export()
    user.points.node.SetAndObserveTransformNodeID(user.add_transform(turn()).GetID())
    slicer.app.processEvents()
    assert user.export() == before


def test_deleting_the_transform_takes_the_points_back(user, model):
    before, transform = user.export(), user.add_transform(turn())
    model.SetAndObserveTransformNodeID(transform.GetID())
    slicer.mrmlScene.RemoveNode(transform)
    assert user.export() == before


def test_points_of_a_reopened_scene_still_follow(user, model):
    before = user.export()
    model.SetAndObserveTransformNodeID(user.add_transform(turn()).GetID())
    user.reopen_scene()
    user.panel.scan.HardenTransform()
    assert_moved(before, user.export())


def test_a_mirrored_model_is_refused_since_its_sides_would_be_swapped(user):
    mirror = vtk.vtkTransform()
    mirror.Scale(-1, 1, 1)
    user.load_stl().SetAndObserveTransformNodeID(user.add_transform(mirror).GetID())
    user.detect()
    assert user.message == "A transform mirrors, scales or warps Müller upper: harden it, then click Detect."


def test_a_result_for_a_model_that_has_changed_meanwhile_is_dropped(user):
    model = user.load_stl()
    user.start_detect()
    model.ApplyTransform(turn())
    user.wait()
    assert (user.points, user.message) == (None, "Müller upper changed while the detector ran, so click Detect again.")
