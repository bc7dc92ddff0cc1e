"""The shipped networks on the bundled head."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import ndimage

from dentoceph import DentoCephError, Status
from dentoceph.ceph.detector import CephDetector
from dentoceph.ceph.model import Tuning
from dentoceph.ceph.sampling import Grid, grid_of, resample, sample, turn
from dentoceph.ceph.stages import predict_views
from dentoceph.geometry.transforms import affine
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.examiners import without_examiners
from dentoceph.landmarks.table import HEAD
from research.ceph.calibration import LEFT_OUT
from research.ceph.evaluation.trials import shifts_mm
from research.ceph.variants import cropped

FAR = np.full(3, 999.0)
CRANIUM = [label for label in HEAD.cranium if label not in ("Op", *LEFT_OUT)]


@pytest.fixture(scope="module")
def findings(head_findings):
    return head_findings


@pytest.fixture(scope="module")
def found(ceph_detector, findings):
    return ceph_detector.judge(findings)


def test_the_points_lie_where_a_typical_head_has_them(found):
    positions = found.positions_lps()
    assert [point.label for point in found] == [label for label in HEAD if label not in LEFT_OUT]
    assert len(positions) == 96 and "Op" not in positions, "the sample ends before its occiput"
    offsets = {label: np.linalg.norm(np.subtract(at, HEAD[label].typical_lps)) for label, at in positions.items()}
    assert max(offsets.values()) < 10


def test_no_landmark_is_doubted_for_its_name_alone(ceph_detector, found):
    for point in found:
        if point.status is Status.DETECTED:
            assert (
                without_examiners(point.uncertainty_mm, HEAD[point.label]) <= ceph_detector.model.calibration.limit_mm
            )
    assert {found[label].status for label in ("RCo", "LCo", "UR1O", "LL1O")} == {Status.DETECTED}


def test_a_model_of_the_first_release_keeps_its_doubts(ceph_detector, findings):
    tuning = Tuning(dict.fromkeys(HEAD, 10) | {"UR1O": 9}, unreliable_when_sharp=("RCo",))
    judged = ceph_detector.judge(replace(findings, model=replace(findings.model, tuning=tuning)))
    assert [judged[x].reason for x in ("UR1O", "RCo", "LCo")] == [
        "few training examples",
        "unreliable on sharp scans",
        "",
    ]


def test_skin_points_lie_on_the_skin_or_are_doubted(ceph_detector, findings, found):
    settled = [found[label].position_lps for label in findings.on_skin_lps]
    greys = [float(findings.head.fine_crop(Grid.around(np.array(at), 1, 0.5, np.eye(3)))) for at in settled]
    assert len(settled) == 15 and greys == pytest.approx([-0.5] * len(settled), abs=0.1)
    points = findings.refined.points_lps.copy()
    points[findings.model.landmarks.index("Sn"), 1] += 6
    judged = ceph_detector.judge(replace(findings, refined=replace(findings.refined, points_lps=points)))
    assert judged["Sn"].reason == "not on the skin"


def test_two_incisors_at_one_place_are_both_doubted(ceph_detector, findings, found):
    points = findings.refined.points_lps.copy()
    points[HEAD.index("UL1O")] = points[HEAD.index("UR1O")] + 0.5
    judged = ceph_detector.judge(replace(findings, refined=replace(findings.refined, points_lps=points)))
    assert min(judged["UR1O"].uncertainty_mm, judged["UL1O"].uncertainty_mm) > 5 > found["UR1O"].uncertainty_mm


def test_an_apex_goes_with_its_crown(ceph_detector, findings, found):
    presence = np.where(np.array(findings.labels) == "LL1O", 0.1, findings.refined.presence)
    judged = ceph_detector.judge(replace(findings, refined=replace(findings.refined, presence=presence)))
    assert found.positions_lps().keys() - judged.positions_lps().keys() == {"LL1O", "LL1R"}


@torch.no_grad()
def test_stage_3_mends_wrong_attention_instead_of_copying_it(ceph_detector, findings):
    networks, truth = ceph_detector.model.networks, findings.refined.points_lps[:34]
    directions = np.random.default_rng(0).normal(size=(34, 3))
    wrong = replace(
        findings.second_stage, points_lps=truth + 8 * directions / np.linalg.norm(directions, axis=1)[:, None]
    )
    third = predict_views(networks.second, networks.preset.second, findings.head, np.eye(4), 15, wrong)
    assert np.linalg.norm(third.points_lps - truth, axis=1).mean() < 3


@pytest.mark.parametrize("degrees", [(25, -15, 20), (0, 0, 180), (90, 0, 0), (0, 170, 0)])
def test_a_head_is_found_however_it_lies(ceph_detector, head_sample, found, degrees):
    motion = affine(turn(degrees), np.array([300, -50, 1200]))
    shifts = shifts_mm(found, ceph_detector.detect(Volume(head_sample.voxels, motion @ head_sample.ijk_to_lps)), motion)
    assert len(shifts) == 96 and np.median(shifts) < 0.3 and max(shifts) < 2


@pytest.mark.parametrize(("spacing_mm", "limit_mm"), [((0.4, 0.4, 0.4), 0.3), ((0.7, 0.7, 3), 1.0)])
def test_other_voxel_sizes(ceph_detector, head_sample, found, spacing_mm, limit_mm):
    grid = Grid.around(np.zeros(3), (150 / np.array(spacing_mm)).astype(int), 1.0, np.diag(spacing_mm))
    shifts = shifts_mm(found, ceph_detector.detect(grid.holding(resample(head_sample, grid, -1000).short())))
    assert len(shifts) >= 90 and np.median(shifts) < limit_mm


def test_a_jaw_that_is_set_forward_and_aside_is_followed(ceph_detector, head_sample, found):
    points, move = grid_of(head_sample).points(), torch.tensor([5.0, -9, 0])
    lower = ((-22 - points[..., 2:]) / 6).clamp(0, 1)
    moved_jaw = ceph_detector.detect(grid_of(head_sample).holding(sample(head_sample, points - lower * move, -1000)))
    for label in ("Pog", "Gn", "Me", *CRANIUM):
        expected = np.array(found[label].position_lps) + (0 if label in HEAD.cranium else move.numpy())
        assert moved_jaw[label].position_lps == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("radius_mm", [40, 50])
def test_points_outside_a_round_field_are_absent_though_inside_its_box(ceph_detector, head_sample, found, radius_mm):
    def depths(points):
        return np.minimum(radius_mm - np.hypot(points[..., 0], points[..., 1] + 15), 18 - points[..., 2])

    inside = depths(grid_of(head_sample).points().numpy()) > 0
    part = ceph_detector.detect(Volume(np.where(inside, head_sample.voxels, -1000), head_sample.ijk_to_lps))
    for point in (point for point in found if point.position_lps):
        depth = depths(np.array(point.position_lps))
        assert abs(depth) < 5 or (part[point.label].status is Status.ABSENT) == (depth < 0), point.label


def test_a_scan_without_the_chin_has_no_chin_points(ceph_detector, head_sample):
    part = ceph_detector.detect(cropped(head_sample, np.array([-999, -999, -26]), FAR))
    assert not {"B", "Pog", "Gn", "Me", "LR1R", "LL1R"} & part.positions_lps().keys()
    assert set(CRANIUM) <= part.positions_lps().keys()


def test_half_a_head_has_no_points_of_the_other_half(ceph_detector, head_sample):
    reported = ceph_detector.detect(cropped(head_sample, np.array([-6, -999, -999]), FAR)).positions_lps()
    assert {"LPo", "LGo", "LOr"} <= reported.keys()
    assert not {"RPo", "ROr", "RCo", "RGo", "RFZyg", "RSig", "UR6MB", "LR6MB"} & reported.keys()


@pytest.mark.parametrize(("scale", "cause"), [(0.1, "not in millimetres"), (2.5, "2.5 times an adult's size")])
def test_a_wrong_voxel_size_is_refused(ceph_detector, head_sample, scale, cause):
    with pytest.raises(DentoCephError, match=cause):
        ceph_detector.detect(Volume(head_sample.voxels, affine(np.eye(3) * scale)))


def test_a_bone_mask_gets_no_apices_and_no_skin(ceph_detector, head_sample, found):
    mask = ceph_detector.detect(Volume((head_sample.voxels > 200).astype(np.uint8), head_sample.ijk_to_lps))
    assert not mask.positions_lps().keys() & {*HEAD.where(tissue="root"), *HEAD.where(tissue="skin")}
    assert np.median(shifts_mm(found, mask)) < 1.5


def not_heads():
    rng, radii = np.random.default_rng(0), np.linalg.norm(np.indices((80, 80, 80)) - 39.5, axis=0)
    noise = rng.normal(0, 30, radii.shape)
    yield "noise", noise
    yield "a shell", np.select([radii > 35, radii > 31, radii > 28], [-1000, 0, 1200], 0) + noise
    yield "lumps", np.where(radii > 38, -1000, 1200 * (ndimage.gaussian_filter(noise, 2) > 1.5)) + noise


@pytest.mark.parametrize(
    ("name", "voxels"), list(not_heads()), ids=lambda value: value if isinstance(value, str) else ""
)
def test_what_is_no_head_is_refused(ceph_detector, name, voxels):
    with pytest.raises(DentoCephError, match="CT or CBCT"):
        ceph_detector.detect(Volume(voxels, affine(np.eye(3) * 2)))


def test_progress_rises(ceph_detector, head_sample):
    fractions = []
    ceph_detector.detect(head_sample, lambda fraction, message: fractions.append(fraction))
    assert len(fractions) > 2 and fractions == sorted(fractions)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cuda_agrees_with_the_processor(head_sample):
    shifts = shifts_mm(*(CephDetector(device=device).detect(head_sample) for device in ("cpu", "cuda")))
    assert len(shifts) == 96 and max(shifts) < 0.05
