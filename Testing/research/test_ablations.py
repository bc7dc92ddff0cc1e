from dataclasses import replace

import numpy as np
import pytest
import torch

from dentoceph.ceph.config import PRESETS
from dentoceph.dental.locating import inputs_of
from dentoceph.dental.partitions import make_partitions
from research.ceph.ablation.__main__ import RIVALS, detector_with
from research.ceph.ablation.stages import triangulated
from research.dental.ablation import ARMS, Ablated


@pytest.fixture(scope="module")
def partition(detector, sample):
    found = detector.find(sample)
    return make_partitions(
        found.arch.surface,
        "upper",
        found.arch.segmentation.cells,
        found.numbering.fdi,
        detector.model.networks.preset.coarse,
    )[2]


@pytest.mark.parametrize(
    ("arm", "sees_curvature", "maps"),
    [
        ("whole", True, [True, True]),
        ("no-curvature", False, [True, True]),
        ("no-area-path", True, [True, False]),
        ("no-attention", True, [True, False]),
        ("meshsegnet", False, [False, True]),
    ],
)
def test_a_dental_arm_lacks_what_it_says(detector, partition, arm, sees_curvature, maps):
    torch.manual_seed(0)
    network, flat = (
        Ablated(detector.model.networks.preset.coarse, ARMS[arm]),
        replace(partition.graph, curvatures=0 * partition.graph.curvatures),
    )
    positions, without = (
        network(*inputs_of(network.config, [partition], [graph], "cpu")).positions for graph in (partition.graph, flat)
    )
    assert torch.equal(positions, without) != sees_curvature
    positions.sum().backward()
    assert network.head_maps.grad.any(dim=2).any(dim=0).tolist() == maps


@pytest.mark.parametrize("rival", RIVALS)
def test_a_rival_backbone_has_htcs_outputs_and_about_its_size(ceph_detector, rival):
    detectors = [detector_with(name, PRESETS["compact"], ceph_detector.model.landmarks) for name in ("htc", rival)]
    ours, theirs = (detector(torch.rand(2, 2, 96, 96), torch.rand(2)) for detector in detectors)
    assert [x.shape for x in ours] == [x.shape for x in theirs]
    sizes = [sum(weight.numel() for weight in detector.parameters()) for detector in detectors]
    assert sizes[1] == pytest.approx(sizes[0], rel=0.2)


def test_triangulation_recovers_projected_points(ceph_detector, head_sample):
    sighting = replace(ceph_detector.find(head_sample).second_stage, scanner_to_lps=np.eye(4))
    points = np.random.default_rng(0).normal(0, 30, (5, 3))
    pixels = sighting.beam.project(sighting.beam.angles.new_tensor(points))[0]
    assert triangulated(replace(sighting, pixels=pixels)) == pytest.approx(points, abs=0.02)
