from dataclasses import replace

import numpy as np
import torch

from dentoceph.dental.locating import locate
from dentoceph.dental.patches import make_patches
from dentoceph.dental.surface import Surface
from dentoceph.landmarks.table import LandmarkTable
from dentoceph.training.warm_start import warm_start


@torch.no_grad()
def test_a_head_keeps_each_old_output_wherever_its_row_now_is(ceph_detector):
    old = ceph_detector.model.networks
    added = [replace(old.landmarks["N"], label=label, mirror=label) for label in ("New", "Copy")]
    landmarks = LandmarkTable("head", [*added, *reversed([*old.landmarks.values()])])
    new = warm_start(old, landmarks, like={"Copy": "N"}).eval()
    rows = [landmarks.index(label) for label in old.landmarks]
    views, crops = (
        (torch.rand(1, 2, 96, 96), torch.tensor([-0.5])),
        (torch.rand(1, 32, 32, 32), torch.rand(1, 24, 24, 24)),
    )
    for name in ("first", "second"):
        before, after = (getattr(networks, name)(*views)[-1][0] for networks in (old, new))
        torch.testing.assert_close(after, before)
    before, after = old.refiner(*crops, torch.arange(len(rows))[None]), new.refiner(*crops, torch.tensor([rows]))
    assert torch.equal(before.fine.mean_mm(), after.fine.mean_mm())
    assert torch.equal(before.wide.mean_mm(), after.wide.mean_mm())
    assert torch.equal(before.presence, after.presence)
    assert torch.equal(new.refiner.head_fine[1], old.refiner.head_fine[old.landmarks.index("N")])


@torch.no_grad()
def test_a_jaw_keeps_each_old_output_though_the_second_dllnet_has_more_tags(detector, sample):
    old = detector.model.networks
    row = old.landmarks["UR6MB"]
    added = replace(row, label="UR6X", mirror="UL6X", suffix="X")
    new = warm_start(old, LandmarkTable("jaw", [added, *old.landmarks.values()]), like={"X": "MB"}).eval()

    def answer(networks, landmark):
        patches = make_patches(Surface.of(sample), "upper", {landmark: sample.vertices[0]}, networks.preset.fine)
        return locate(networks.fine, patches)[landmark].position

    np.testing.assert_allclose([answer(new, row), answer(new, added)], [answer(old, row)] * 2, atol=1e-5)
    assert len(new.coarse.head_maps) == len(old.coarse.head_maps) + 1
    for key, weight in old.state_dict().items():
        if not key.startswith("fine."):
            assert torch.equal(new.state_dict()[key].flatten()[: weight.numel()], weight.flatten()), key
