"""The grey scale and the axis order, which every scan passes through."""

import numpy as np
import pytest
import torch
from scipy import ndimage

from dentoceph import DentoCephError
from dentoceph.ceph.frame import upright_frame
from dentoceph.ceph.head import in_lps_order, prepare
from dentoceph.ceph.sampling import Grid, blurred, crops, pooled, resample, turn
from dentoceph.geometry.grey import MaskScale, grey_scale
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.table import HEAD
from research.ceph.variants import axis_orders

RADII = np.linalg.norm(np.indices((70, 70, 70)) - 34.5, axis=0)
AIR, FLESH, BONE = (2, 2, 35), (35, 35, 35), (35, 35, 58)


def skull(change=lambda hounsfield: hounsfield):
    """A shell of bone in flesh, with 2.5 mm voxels."""
    hounsfield = np.select([RADII > 30, RADII > 26, RADII > 21], [-1000.0, 30, 1200], 30)
    noisy = ndimage.gaussian_filter(hounsfield, 0.5) + np.random.default_rng(0).normal(0, 15, RADII.shape)
    return Volume(change(noisy), affine(np.eye(3) * 2.5))


CHANGES = {
    "Hounsfield": lambda hu: hu,
    "a CBCT's own units": lambda hu: (0.4 * (hu + 1000)).clip(0).astype(np.uint16),
    "fractions": lambda hu: (hu + 1024) / 4096,
    "8-bit with a window": lambda hu: ((hu + 500) / 6.5).clip(0, 255).astype(np.uint8),
    "padded corners": lambda hu: np.where(RADII[35] > 35, -3024, hu),
    "not-a-number corners": lambda hu: np.where(RADII[35] > 35, np.nan, hu),
    "metal": lambda hu: np.where(RADII < 2, 30000, hu) + np.where(RADII < 0.9, -30000, 0),
    "shaded air": lambda hu: hu + (RADII > 30) * np.linspace(0, 300, 70)[:, None, None],
    "mostly air": lambda hu: np.pad(hu, [(0, 40)] * 3, constant_values=-1024),
}


@pytest.mark.parametrize("name", CHANGES)
def test_air_flesh_and_bone_land_on_one_scale(name):
    volume = skull(CHANGES[name])
    grey = grey_scale(volume)(torch.tensor(volume.voxels.astype(np.float32)))
    assert [grey[AIR], grey[FLESH], grey[BONE]] == pytest.approx([-1, 0, 1], abs=0.1)


def test_a_window_that_blacks_out_flesh_leaves_bone_in_flesh():
    volume = skull(lambda hu: ((hu - 200) / 4.5).clip(0, 255).astype(np.uint8))
    grey = grey_scale(volume)(torch.tensor(volume.voxels).float())
    assert [grey[AIR], grey[FLESH], grey[BONE]] == pytest.approx([0, 0, 1], abs=0.1)


def test_every_label_of_a_label_map_is_bone():
    grey = grey_scale(skull(lambda hu: (hu > 600) * (1 + 4 * (np.arange(70) > 35))))
    assert isinstance(grey, MaskScale)
    assert grey(torch.tensor([0.0, 1, 5])).tolist() == [0, 1, 1]


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_blank_volume_is_refused(value):
    with pytest.raises(DentoCephError, match="blank"):
        prepare(Volume(np.full((20, 20, 20), value), affine(np.eye(3) * 5)))


def test_all_48_axis_orders_become_the_same_volume():
    volume = Volume(np.arange(60).reshape(3, 4, 5), affine(turn((12, -20, 7)) * (0.5, 1, 2), np.array([3, -4, 9])))
    others = list(axis_orders(volume))
    assert len({other.voxels.tobytes() for other in others}) == 48
    for other in others:
        assert other.to_lps(np.argwhere(other.voxels == 37)[0, ::-1]) == pytest.approx(
            volume.to_lps(np.array([2, 3, 1]))
        )
        assert np.array_equal(in_lps_order(other).voxels, volume.voxels)
        assert in_lps_order(other).ijk_to_lps == pytest.approx(volume.ijk_to_lps)


@pytest.mark.parametrize("seed", range(4))
def test_pooling_and_resampling_keep_a_slope_in_place_under_any_affine(seed):
    rng = np.random.default_rng(seed)
    linear = turn(rng.normal(0, 60, 3)) @ (np.diag(rng.uniform(0.3, 1, 3)) + np.diag([0.2, 0.1], 1))
    source, slope = Grid.around(np.array([40.0, -70, 300]), 70, 1.0, linear), torch.tensor(rng.normal(size=3)).float()
    grid = Grid.around(np.array([41.0, -70, 299]), 5, 0.6, turn(rng.normal(0, 60, 3)))
    values = resample(pooled(source.holding(source.points() @ slope), 1.5), grid)
    assert values.numpy() == pytest.approx((grid.points() @ slope).numpy(), abs=2e-3)


def test_the_blur_is_a_gaussian():
    values = torch.rand(24, 26, 28, generator=torch.Generator().manual_seed(0))
    expected = ndimage.gaussian_filter(values.numpy(), (1.5, 0, 0.8))
    assert blurred(values, (1.5, 0, 0.8))[7:-7, :, 7:-7].numpy() == pytest.approx(expected[7:-7, :, 7:-7], abs=1e-3)


def test_each_volume_of_a_batch_gets_its_own_blur():
    values, sigmas = torch.rand(2, 9, 10, 11), [(0, 1.5, 0.7), (2.0, 0, 1.0)]
    alone = torch.stack([blurred(one, own) for one, own in zip(values, sigmas, strict=True)])
    assert torch.allclose(blurred(values, torch.tensor(sigmas)), alone, atol=1e-5)


@pytest.mark.parametrize("spacing_mm", [0.3, 0.5])
def test_crops_from_their_own_boxes_are_those_of_the_whole_volume(spacing_mm):
    volume = Volume(np.random.default_rng(0).integers(0, 99, (90, 100, 110), np.int16), affine(np.eye(3) * spacing_mm))
    middles = volume.to_lps(np.array([[3, 3, 3], [55, 50, 45], [108, 98, 20], [400, 0, 0]]))
    grids = [Grid.around(middle, 4, 1.25, turn((10, 20, 30))) for middle in middles]
    whole = torch.stack([resample(pooled(volume, 1.25), grid, -1) for grid in grids])
    assert torch.allclose(crops(volume, grids, -1, spacing_mm=1.25), whole, atol=0.01)


def test_the_upright_frame_shrugs_off_a_stray_point():
    frame = affine(turn((40, 10, -100)), np.array([5, 200, -30]))
    points = moved(HEAD.typical_lps, frame)
    points[3] += 80
    assert moved(HEAD.typical_lps, upright_frame(points, np.ones(len(HEAD)), HEAD.typical_lps)) == pytest.approx(
        moved(HEAD.typical_lps, frame), abs=0.3
    )
