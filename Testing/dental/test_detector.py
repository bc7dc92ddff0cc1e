"""The shipped networks on the bundled sample."""

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from shapes import sheet, sphere

from dentoceph import DentoCephError, Status
from dentoceph.dental.detector import DentalDetector
from dentoceph.geometry.mesh import MIRROR, Mesh
from dentoceph.landmarks.table import JAW
from dentoceph.training.dental.augment.scanning import decimate, subdivide


def shifts(detection, others):
    points = detection.landmarks.positions_lps()
    assert others.keys() == points.keys()
    return np.array([np.linalg.norm(np.subtract(points[label], others[label])) for label in points])


def test_the_sample_gets_every_upper_point_on_its_surface_and_on_the_patients_own_side(
    detector, sample, sample_detection
):
    points = sample_detection.landmarks.positions_lps()
    assert list(points) == list(detector.model.landmarks.where(jaw="upper", is_primary=False))
    positions = np.array(list(points.values()))
    assert np.abs(sample.closest_points(positions)[0] - positions).max() < 1e-3
    assert points["UR6MB"][0] < points["UR3O"][0] < points["UR1O"][0] < points["UL1O"][0] < points["UL6MB"][0]
    assert sum(point.status is Status.DETECTED for point in sample_detection.landmarks) >= 120
    assert set(sample_detection.fdi) == {0, *range(11, 18), *range(21, 28)}


@pytest.mark.parametrize("seed", range(3))
def test_any_pose_gives_the_same_points(detector, sample, sample_detection, seed):
    turn, origin = Rotation.random(random_state=seed).as_matrix(), np.array([300.0, -40, 90])
    points = detector.detect(sample.moved(origin, turn)).positions_lps()
    assert shifts(sample_detection, {label: origin + point @ turn for label, point in points.items()}).max() < 0.02


def test_a_mirror_image_swaps_the_sides(detector, sample, sample_detection):
    points = detector.detect(sample.moved(np.zeros(3), MIRROR)).positions_lps()
    assert shifts(sample_detection, {JAW[k].mirror: MIRROR @ point for k, point in points.items()}).mean() < 0.15


@pytest.mark.parametrize("remesh", [subdivide, lambda mesh: decimate(mesh, 10_000)], ids=["120k", "10k"])
def test_other_triangles_give_nearly_the_same_points(detector, sample, sample_detection, remesh):
    assert shifts(sample_detection, detector.detect(remesh(sample)).positions_lps()).mean() < 0.2


def test_loose_triangles_wound_inside_out_give_the_same_points(detector, sample, sample_detection):
    corners = sample.vertices[sample.faces[:, ::-1].ravel()]
    detection = detector.detect_with_teeth(loose := Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))
    assert shifts(sample_detection, detection.landmarks.positions_lps()).mean() < 0.1
    assert (detection.face_fdi(loose) == sample_detection.face_fdi(sample)).mean() > 0.95


def test_the_jaw_can_be_overridden_and_progress_is_reported(detector, sample):
    fractions = []
    detection = detector.detect_with_teeth(sample, lambda fraction, message: fractions.append(fraction), jaw="lower")
    assert [point.label for point in detection.landmarks] == list(
        detector.model.landmarks.where(jaw="lower", is_primary=False)
    )
    assert all(point.status is not Status.DETECTED for point in detection.landmarks)  # it is plainly an upper
    assert len(fractions) > 2
    assert fractions == sorted(fractions)


@pytest.mark.parametrize("scale", [0.001, 0.1, 25.4])
def test_other_units_are_refused(detector, sample, scale):
    with pytest.raises(DentoCephError, match="millimetres"):
        detector.detect(Mesh(sample.vertices * scale, sample.faces))


@pytest.mark.parametrize(
    "mesh",
    [
        sphere(25),
        sheet(lambda u, v: (60 * u, 60 * v, 0 * u), 1, 1),
        sheet(lambda u, v: (60 * u, 60 * v, 3 * np.sin(40 * u) * np.sin(40 * v)), 150, 150),
    ],
    ids=["ball", "plane", "egg box"],
)
def test_what_is_no_jaw_is_refused(detector, mesh):
    with pytest.raises(DentoCephError, match="one jaw"):
        detector.detect(mesh)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_agrees_with_the_processor(sample, sample_detection):
    assert shifts(sample_detection, DentalDetector(device="cpu").detect(sample).positions_lps()).max() < 0.02
