"""Settling on the skin, starting points for the landmarks that the views lack, and shared crops."""

import numpy as np
import pytest
import torch

from dentoceph.ceph.frame import expected_places
from dentoceph.ceph.head import Head
from dentoceph.ceph.refinement import refine, sought_rows
from dentoceph.ceph.sampling import Grid, turn
from dentoceph.ceph.skin import nearest_skin
from dentoceph.landmarks.table import HEAD


@pytest.fixture(scope="module")
def ball():
    """Soft tissue with a radius of 10 mm, in air."""
    grid = Grid.around(np.zeros(3), 64, 0.5, np.eye(3))
    volume = grid.holding((9.5 - grid.points().norm(dim=-1)).clamp(-1, 0))
    return Head(volume, lambda values: values, volume)


@pytest.mark.parametrize("radius_mm", [8.5, 10, 11.5])
def test_a_point_goes_straight_to_the_skin(ball, radius_mm):
    way = np.array([2, -6, 3]) / 7
    assert nearest_skin(ball, [radius_mm * way], turn((10, 20, 30)))[0] == pytest.approx(10 * way, abs=0.15)


@pytest.mark.parametrize("radius_mm", [0, 7, 13])
def test_a_point_far_from_the_skin_is_not_drawn_to_it(ball, radius_mm):
    assert nearest_skin(ball, [np.array([0, -radius_mm, 0.0])], np.eye(3)) == [None]


def test_a_start_follows_its_own_jaw():
    known, wanted = HEAD.select(HEAD.labels[:34]), HEAD.select(["Ls", "Li", "RMeF", "RZy"])
    is_lower = np.array([row.jaw == "lower" for row in known.values()])
    opened = known.typical_lps - np.outer(is_lower, (0, 0, 10))
    drops = (wanted.typical_lps - expected_places(wanted, known, opened, np.ones(34)))[:, 2]
    assert drops == pytest.approx([0, 10, 10, 0], abs=1.5)


@torch.no_grad()
def test_shared_crops_give_each_point_its_own_answer(ceph_detector, head_findings):
    landmarks, refined = ceph_detector.model.landmarks, head_findings.refined
    rows = [landmarks.index(label) for label in ("Me", "RCo", "Gn", "LPCo", "RPCo", "LCo", "UR1O", "UL1O")]
    sought, refiner, batches = [sought_rows(landmarks)[row] for row in rows], ceph_detector.model.networks.refiner, []
    with refiner.register_forward_hook(lambda _, inputs, __: batches.append(len(inputs[0]))):
        alone, shared = (
            refine(refiner, head_findings.head, refined.points_lps[rows], refined.frame, sought, shared_mm=size)
            for size in (0, 8)
        )
    assert (batches[0], batches[-1]) == (8, 5)
    assert np.linalg.norm(alone.points_lps - shared.points_lps, axis=1).max() < 0.7
