"""The shipped networks on what is padded, of a wrong size, or no head CT."""

from dataclasses import replace

import dicom_files as dicom
import numpy as np
import pydicom
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import dentoceph
from dentoceph import DentoCephError, Status
from dentoceph.ceph import search
from dentoceph.ceph.frame import MIRROR
from dentoceph.ceph.head import prepare
from dentoceph.ceph.no_face import why_no_face
from dentoceph.ceph.padding import with_dark_padding
from dentoceph.ceph.sampling import turn
from dentoceph.ceph.scale import fit_scale
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.table import HEAD
from research.ceph.evaluation.trials import shifts_mm


@pytest.fixture(scope="module")
def found(ceph_detector, head_findings):
    return ceph_detector.judge(head_findings)


@pytest.fixture(scope="module")
def small(head_sample):
    """With 3 mm voxels and noise."""
    voxels = head_sample.voxels[::3, ::3, ::3]
    noisy = (voxels + np.random.default_rng(0).normal(0, 15, voxels.shape)).round().astype(np.float32)
    return Volume(noisy, head_sample.ijk_to_lps @ affine(np.eye(3) * 3))


def resized(volume, factors):
    return Volume(volume.voxels, affine(np.eye(3) * factors) @ volume.ijk_to_lps)


def padded(volume, value, width):
    return Volume(np.pad(volume.voxels, width, constant_values=value), volume.ijk_to_lps @ affine(np.eye(3), -width))


@pytest.mark.parametrize("value", [-32768, -3024, -1024, 0, 3071, 32767, 3e38, np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("width", [3, 60], ids=["a rim", "97%"])
def test_any_padding_becomes_air_and_leaves_the_head_as_it_was(small, value, width):
    plain, grey = prepare(small).coarse.voxels, prepare(padded(small, value, width)).coarse.voxels
    inside = (slice(width, -width),) * 3
    assert np.percentile(np.abs(grey[inside] - plain), 99.9) < 0.06
    grey[inside] = -1
    assert grey.max() < -0.95


def test_a_round_field_gives_the_same_points_when_padded_with_water(ceph_detector, head_sample, found):
    _, j, i = np.indices(head_sample.voxels.shape)
    scanned = np.where(head_sample.voxels == 0, np.int16(5), head_sample.voxels)  # real tissue has no long runs of 0
    padded_with = (np.where(np.hypot(i - 78, j - 84) > 80, np.int16(x), scanned) for x in (-1000, 0))
    shifts = shifts_mm(*(ceph_detector.detect(replace(head_sample, voxels=voxels)) for voxels in padded_with))
    assert len(shifts) == len(found.positions_lps()) and max(shifts) < 0.1


def test_stray_voxels_that_are_no_numbers_move_no_point(ceph_detector, head_sample, found):
    voxels, rng = head_sample.voxels.astype(np.float32), np.random.default_rng(0)
    voxels.flat[rng.integers(voxels.size, size=3000)] = np.resize([np.nan, np.inf, -np.inf], 3000)
    shifts = shifts_mm(found, ceph_detector.detect(replace(head_sample, voxels=voxels)))
    assert len(shifts) == len(found.positions_lps()) and max(shifts) < 0.5


def test_even_flesh_and_a_mask_that_reach_the_corners_are_no_padding():
    radii = np.linalg.norm(np.indices((40, 40, 40)) - 19.5, axis=0)
    bone = np.random.default_rng(0).normal(1200, 100, radii.shape)
    for voxels in (
        np.select([radii < 6, (radii > 12) & (radii < 15)], [-1000, bone]),
        np.select([radii > 25, radii < 9], [1, 2]),
    ):
        volume = Volume(voxels, affine(np.eye(3) * 2.5))
        assert with_dark_padding(volume) is volume


@pytest.mark.parametrize("factors", [0.001, 0.1, 25.4, 1000, (1, 1, 20)])
def test_a_size_that_cannot_be_millimetres_is_refused_at_once(head_sample, factors):
    with pytest.raises(DentoCephError, match="not in millimetres"):
        prepare(resized(head_sample, factors))


@pytest.mark.parametrize("k_axis", [(0, 0, 0), (1, 0, 0), (0, 0, np.nan), (0, 0, np.inf)])
def test_axes_that_span_no_volume_are_refused(head_sample, k_axis):
    with pytest.raises(DentoCephError, match="zero, parallel or no numbers"):
        prepare(Volume(head_sample.voxels, affine(np.c_[(1, 0, 0), (0, 1, 0), k_axis])))


@pytest.mark.parametrize(("factors", "cause"), [(1.4, "1.4 times an adult's size"), ((1.5, 1, 1), "stretched")])
def test_a_face_that_is_known_but_impossible_is_refused(ceph_detector, head_sample, factors, cause):
    with pytest.raises(DentoCephError, match=cause):
        ceph_detector.detect(resized(head_sample, factors))


def test_a_multi_frame_file_whose_thickness_is_not_its_slice_distance_is_refused(tmp_path, head_sample):
    path = dicom.write_image(
        tmp_path / "head.dcm",
        head_sample.voxels + 1024,
        **dict(zip(("NumberOfFrames", "Rows", "Columns"), head_sample.voxels.shape, strict=True)),
        ImagePositionPatient=[0, 0, 0],
        ImageOrientationPatient=dicom.numbers(dicom.AXIAL),
        PixelSpacing=[1, 1],
        SliceThickness=1.6,
    )
    assert "SpacingBetweenSlices" not in pydicom.dcmread(path)
    with pytest.raises(DentoCephError, match="slice distance must be wrong"):
        dentoceph.detect(path)


@pytest.mark.parametrize(("factors", "is_sure"), [((0.85, 0.8, 0.75), True), ((0.72, 0.66, 0.55), False)])
def test_a_small_head_is_followed_and_a_very_small_one_doubted(ceph_detector, head_sample, found, factors, is_sure):
    child = ceph_detector.detect(resized(head_sample, factors))
    shifts = shifts_mm(found, child, affine(np.diag(factors)))
    assert len(shifts) >= 90 and np.median(shifts) < 1.5
    assert any(point.status is Status.DETECTED for point in child) == is_sure


@pytest.mark.parametrize("seed", range(8))
def test_the_build_is_measured_along_the_scans_axes_in_any_pose_and_with_an_open_mouth(seed):
    rng, jaw, hinge = (
        np.random.default_rng(seed),
        np.isin(HEAD.labels, HEAD.where(jaw="lower").labels),
        HEAD.typical_lps[HEAD.index("RCo")],
    )
    points, scales = HEAD.typical_lps.copy(), rng.uniform(0.8, 1.25, 3)
    points[jaw] = (points[jaw] - hinge) @ turn((25, 0, 0)).T + hinge
    posed = Rotation.from_quat(rng.normal(size=4)).apply(points) * scales
    frame = affine(turn(rng.normal(0, 60, 3)), rng.normal(0, 200, 3))
    scan = Volume(np.zeros((2, 2, 2)), frame @ affine(np.diag(rng.uniform(0.2, 3, 3))))
    assert fit_scale(scan, HEAD, moved(posed, frame), np.ones(len(HEAD))).scales == pytest.approx(scales, rel=0.02)


def test_a_mirrored_head_has_its_right_points_on_its_right(ceph_detector, head_sample, found):
    mirrored = ceph_detector.detect(resized(head_sample, MIRROR))
    pairs = ceph_detector.model.landmarks.pairs
    assert all(mirrored[right].position_lps[0] < mirrored[left].position_lps[0] for right, left in pairs)
    for point in (x for x in found if x.position_lps):
        assert mirrored[HEAD[point.label].mirror].position_lps == pytest.approx(point.position_lps * MIRROR, abs=1.5)


def test_an_mri_is_refused_after_a_bounded_search(ceph_detector, head_sample, monkeypatch):
    signal = np.interp(head_sample.voxels, [-500, -150, -20, 10, 35, 200, 500], [0, 500, 600, 1000, 450, 150, 30])
    noise = np.random.default_rng(0).normal(0, 15, (2, *signal.shape))
    signal *= np.where(ndimage.gaussian_filter(noise[0], 5) > 0, 1.0, 0.45)  # fat and muscle, which the sample lacks
    mri = replace(head_sample, voxels=np.hypot(ndimage.gaussian_filter(signal, 0.7) + noise[0], noise[1]))
    looks, predict = [], search.predict_views
    monkeypatch.setattr(search, "predict_views", lambda *arguments: looks.append(None) or predict(*arguments))
    with pytest.raises(DentoCephError, match="look like an MRI's"):
        ceph_detector.detect(mri)
    assert 0 < len(looks) < 100


def test_a_chest_is_refused(ceph_detector):
    z, y, x = (np.indices((70, 80, 110)) - np.array([35, 40, 55])[:, None, None, None]) * 3.5
    girth, lung = np.hypot(x / 170, y / 115), np.hypot((abs(x) - 75) / 55, y / 80)
    bone = ((girth > 0.82) & (girth < 0.89) & ((z + 0.4 * y) % 28 < 12)) | (np.hypot(x, y - 60) < 18)
    voxels = np.select([girth > 1, bone, lung < 1], [-1000, 900, -830], 30)
    noisy = voxels + np.random.default_rng(0).normal(0, 20, voxels.shape)
    with pytest.raises(DentoCephError, match="chest"):
        ceph_detector.detect(Volume(noisy, affine(np.eye(3) * 3.5)))


def test_a_field_that_is_too_small_is_named(head_sample):
    molars = Volume(head_sample.voxels[40:80, 30:70, 30:70], head_sample.ijk_to_lps)
    assert "40 x 40 x 40 mm, is too small" in why_no_face(prepare(molars))
    with pytest.raises(DentoCephError, match="field of view is too small"):
        prepare(Volume(molars.voxels[:30, :30, :30], molars.ijk_to_lps))


def test_noise_is_named_and_a_head_is_not_called_anything_else(head_sample):
    noise = Volume(np.random.default_rng(0).normal(0, 300, (90, 90, 90)), np.eye(4))
    assert "only noise" in why_no_face(prepare(noise))
    assert why_no_face(prepare(head_sample)).startswith("No face or jaws")
