"""The cephalometric labels, the synthetic heads, and the training command."""

from itertools import islice

import numpy as np
import pytest
import torch

from dentoceph.ceph.config import PRESETS
from dentoceph.ceph.head import Head, prepare
from dentoceph.ceph.model import Networks
from dentoceph.ceph.networks.refiner import FINE_MM, FINE_VOXELS, Refiner
from dentoceph.ceph.reconstruction import lattice
from dentoceph.ceph.sampling import Grid, turn
from dentoceph.geometry.transforms import affine, moved
from dentoceph.landmarks.table import HEAD
from dentoceph.models.folder import read_model
from dentoceph.training.ceph.augment.pose import posed
from dentoceph.training.ceph.cases import FOLDERS, Case, Cases, Labels
from dentoceph.training.ceph.crops import reader_of, rendered
from dentoceph.training.ceph.refiner_task import plan_batch, refiner_task
from dentoceph.training.ceph.views_task import make_scene, render
from research.ceph import __main__ as command
from research.ceph import calibration, dataset
from research.ceph.dataset import synthetic_cases
from research.ceph.label_files import all_labels
from research.ceph.labelling.atlases import around_bone, bone_of, fit
from research.ceph.labelling.definitions import DEFINITION_OF
from research.ceph.labelling.registration import Atlas
from research.ceph.labelling.surface import settled
from research.ceph.resident import resident_task
from research.ceph.sources import SHARP_MANDIBLE, TOOTHED_CT, Source, sources
from research.ceph.variants import tilted

SOME = HEAD.select(["LGo", "Me", "N", "RGo", "B", "ANS"])
"""A model's own list, in an order of its own."""


@pytest.fixture(scope="module")
def few_sources():
    """Two scans of each kind and use, since reading them all takes a minute."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            dataset, "sources", lambda data, *folders, use: [s for f in folders for s in sources(data, f, use=use)[:2]]
        )
        yield


def test_every_scan_is_labelled_and_nobody_has_two_uses(ceph_data):
    found = [*sources(ceph_data, *FOLDERS, TOOTHED_CT), Source(ceph_data, SHARP_MANDIBLE)]
    assert {source.name for source in found} == all_labels().keys()
    assert len({(source.person, source.use) for source in found}) == len({source.person for source in found})
    assert {source.use for source in found if source.path.parent.name == "test"} == {"test"}


def test_labels_lie_near_their_typical_place_with_left_on_the_left():
    for name, labels in all_labels().items():
        upright = moved(labels.array(HEAD), np.linalg.inv(labels.frame()))
        assert np.nanmax(np.linalg.norm(upright - HEAD.typical_lps, axis=1)) < 32, name
        assert all(
            labels.points[left][0] > labels.points[right][0]
            for right, left in HEAD.pairs
            if {left, right} <= labels.points.keys()
        ), name


@pytest.mark.parametrize(("label", "direction"), [("Me", (0, 0, -1)), ("Pog", (0, -1, 0)), ("RCo", (0, 0, 1))])
def test_a_definition_finds_the_extreme_of_a_ball(label, direction):
    extreme = 4 * np.array(direction, float)
    start = extreme + np.array([0, 0.8, 0.8])
    point = settled(lambda grid: (4.5 - grid.points().norm(dim=-1)).clamp(0, 1), start, DEFINITION_OF[label], np.eye(3))
    assert np.linalg.norm(point - extreme) < 0.75 < np.linalg.norm(start - extreme)


def test_registration_recovers_a_turn(head_sample):
    other, motion = tilted(head_sample, (-18, 4, 6))
    bone = bone_of(prepare(head_sample))
    warp = fit(Atlas(bone, around_bone(bone)), bone_of(prepare(other)))
    assert (
        np.linalg.norm(
            warp(torch.tensor(HEAD.typical_lps).float()).numpy() - moved(HEAD.typical_lps, motion), axis=1
        ).max()
        < 1.5
    )


def beads():
    """A head that is nothing but a bright bead at its left gonion, lying askew."""
    frame = affine(turn((20, -30, 50)), np.array([10, 20, 30]))
    points = dict(zip(HEAD.labels, moved(HEAD.typical_lps, frame), strict=True))
    grid = Grid.around(points["LGo"], 60, 0.8, np.eye(3))
    volume = grid.holding(3 * (5 - (grid.points() - torch.tensor(points["LGo"])).norm(dim=-1)).clamp(0, 1).float())
    return Case("ct/beads", Head(volume, lambda values: values, volume), Labels(points))


def test_mirroring_swaps_the_sides_labels():
    case = beads()
    pose = posed(case, HEAD, True, np.random.default_rng(0))
    assert moved(pose.points[HEAD.index("RGo")], pose.to_lps) == pytest.approx(case.labels.points["LGo"])
    assert pose.points[HEAD.index("RGo"), 0] < 0


@pytest.mark.parametrize("scale", [1, 2])
def test_crops_show_the_bone_where_their_labels_say(scale):
    cases, rng, misses = Cases([beads()], {"ct": 1}, SOME), np.random.default_rng(0), []
    plans = [plan_batch(cases, 1, scale, rng) for _ in range(300)]
    for plan in (x for x in plans if SOME.labels[x.targets.labels[0, 0]] == "RGo" and x.pose_to_lps.det() < 0):
        fine, offset = rendered(plan, reader_of(cases.cases), scale).fine.flatten(), plan.targets.offsets_mm[0, 0]
        bead = fine > 0.7 * fine.max()
        if plan.targets.presence[0, 0] == 1 and offset.abs().max() < 4 * scale and 1200 < bead.sum() * scale**3 < 3000:
            misses.append((lattice(FINE_VOXELS, FINE_MM * scale, "cpu")[bead].mean(dim=0) - offset).norm())
    assert len(misses) >= 5 and np.median(misses) < 0.3


def test_radiographs_show_the_bone_where_their_labels_say():
    cases, rng = Cases([beads()], {"ct": 1}, SOME), np.random.default_rng(0)
    misses, imaging = [], PRESETS["compact"].first
    for views in (render(make_scene(cases, imaging, False, rng), imaging) for _ in range(8)):
        for image, pixels in zip(views.images[:, 0], views.pixels, strict=True):
            if image.max() > 1:
                brightest = (image > 0.8 * image.max()).nonzero().float().mean(dim=0).flip(0)
                misses.append((pixels[[SOME.index("RGo"), SOME.index("LGo")]] - brightest).norm(dim=1).min())
    assert len(misses) > 8 and np.median(misses) < 0.4


@pytest.mark.parametrize("index", range(2))
def test_a_synthetic_head_has_bone_or_skin_at_its_points(ceph_data, few_sources, tmp_path, index):
    case = synthetic_cases(ceph_data, tmp_path, "training", index)[0]
    assert len(case.labels.points) >= 70
    on_skin = case.labels.points.keys() & HEAD.where(tissue="skin").keys()
    for label in on_skin - {"sMe", "sG", "Sto"}:  # a support may touch these
        grey = case.head.fine_crop(Grid.around(case.labels.points[label], 7, 0.6, np.eye(3)))
        assert grey.min() < -0.5 < grey.max(), label
    in_hollows = {"S", "IF", "RInfOr", "LInfOr", "RMeF", "LMeF", "RPt", "LPt"}
    for label in case.labels.points.keys() - on_skin - in_hollows - {"ANS"}:
        assert case.head.fine_crop(Grid.around(case.labels.points[label], 7, 0.6, np.eye(3))).max() > (
            0.1 if "Co" in label else 0.25
        ), label


@pytest.mark.parametrize("scale", [1, 2])
def test_heads_kept_on_the_device_teach_what_the_scans_do(ceph_data, few_sources, tmp_path, scale):
    heads = [beads(), *synthetic_cases(ceph_data, tmp_path.parent, "training", 0)]
    cases, network = Cases(heads[1:], dict.fromkeys([x.kind for x in heads], 1), HEAD), Refiner(8, len(HEAD), 1, scale)
    tasks = refiner_task(scale), resident_task(heads, scale, torch.device("cpu"))
    plain, resident = (task.losses(network, task.draw(cases, 6, np.random.default_rng(0))) for task in tasks)
    assert resident["loss"].item() == pytest.approx(plain["loss"].item(), abs=0.005)
    assert resident["fine_mm"].item() == pytest.approx(plain["fine_mm"].item(), abs=0.005)


def test_the_command_trains_a_model_that_opens(ceph_data, few_sources, tmp_path, monkeypatch):
    scans = calibration.validation_scans  # untrained networks search long for a head, so one must do
    monkeypatch.setattr(calibration, "validation_scans", lambda cases: islice(scans(cases), 1))
    command.main([str(ceph_data), str(tmp_path), "--budget", "0.0004"])
    model = read_model(Networks, tmp_path / "model")
    assert model.version.startswith("ceph-") and model.tuning.labelled_people["N"] == 7
    assert model.calibration.limit_mm == 0, "so short a run finds no head, and must not be trusted"
