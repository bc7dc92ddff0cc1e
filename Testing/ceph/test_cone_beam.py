"""Projection and reconstruction against balls, whose answers are known, and against RTK."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from dentoceph.ceph.geometry import ConeBeam, full_circle
from dentoceph.ceph.projection import project, project_plainly
from dentoceph.ceph.radiographs import attended, gaussians
from dentoceph.ceph.reconstruction import lattice, peaks, reconstruct

VOXELS, VOXEL_MM = 64, 2.0
BALLS = [((20.0, -12.0, 8.0), 22.0, 1.0), ((-25.0, 20.0, -15.0), 12.0, 2.0)]
"""Centre, radius and density. Nothing about them is symmetric."""


def scanner(views, pixel_mm=2.0):
    return ConeBeam(full_circle(views), columns=80, rows=64, pixel_mm=pixel_mm, source_mm=400.0)


def depths_in(centre, radius):
    return (radius - (lattice(VOXELS, VOXEL_MM, "cpu") - torch.tensor(centre)).norm(dim=1)).reshape([VOXELS] * 3)


def phantom():
    return sum(density * (depths_in(centre, radius) / VOXEL_MM + 0.5).clamp(0, 1) for centre, radius, density in BALLS)


def chords(beam):
    """Worked out from where the source and the pixels stand, without the beam's matrices."""
    images = []
    across, down = ((np.arange(count) - (count - 1) / 2) * beam.pixel_mm for count in (beam.columns, beam.rows))
    for angle in beam.angles.tolist():
        source = beam.source_mm * np.array([math.sin(angle), -math.cos(angle), 0])
        pixels = across[:, None] * (math.cos(angle), math.sin(angle), 0) + down[:, None, None] * (0, 0, -1)
        rays = (pixels - source) / np.linalg.norm(pixels - source, axis=2, keepdims=True)
        misses = [np.linalg.norm(np.cross(centre - source, rays), axis=2) for centre, _, _ in BALLS]
        images.append(sum(2 * d * np.sqrt((r**2 - m**2).clip(0)) for m, (_, r, d) in zip(misses, BALLS, strict=True)))
    return torch.tensor(np.array(images)).float()


def relative_error(ours, theirs):
    return float(np.linalg.norm(np.asarray(ours) - np.asarray(theirs)) / np.linalg.norm(theirs))


def bells(beam, points, sigma_pixels=2.0):
    down, across = gaussians(beam.project(points)[0], beam, sigma_pixels)
    return down[..., None] * across[:, :, None]


def test_the_front_view_shows_the_patients_left_on_the_right_and_magnifies_what_is_near():
    pixels, depths = scanner(4).project(torch.tensor([[10.0, 0, 20], [10, -200, 20]]))
    assert pixels[0].tolist() == [pytest.approx([44.5, 21.5]), pytest.approx([49.5, 11.5])]
    assert depths[:, 0].tolist() == pytest.approx([400, 390, 400, 410])


def test_projections_of_balls_are_their_chords():
    """Voxels blur a ball's rim, so rays that graze one are held to less."""
    beam = scanner(7)
    ours, exact = project(phantom()[None], VOXEL_MM, beam)[:, 0], chords(beam)
    is_flat = functional.max_pool2d(exact, 3, 1, 1) + functional.max_pool2d(-exact, 3, 1, 1) < 8
    assert relative_error(ours[is_flat], exact[is_flat]) < 0.01
    assert relative_error(ours, exact) < 0.06


def test_the_fast_projection_is_the_plain_one():
    volume, beam = torch.rand(2, 20, 26, 33, generator=torch.Generator().manual_seed(0)), scanner(5, pixel_mm=1.1)
    assert relative_error(project(volume, VOXEL_MM, beam), project_plainly(volume, VOXEL_MM, beam)) < 1e-4


def test_reconstruction_from_chords_gives_each_balls_density():
    beam = scanner(90)
    volume = reconstruct(chords(beam)[:, None], beam, VOXELS, VOXEL_MM)[0]
    for centre, radius, density in BALLS:
        assert volume[depths_in(centre, radius) > 4].mean() == pytest.approx(density, rel=0.02)
    between = (depths_in((0, 0, 0), 55) > 0) & (sum(depths_in(c, r + 5) > 0 for c, r, _ in BALLS) == 0)
    assert volume[between].abs().mean() < 0.03


def test_rtk_projects_and_reconstructs_alike(tmp_path):
    beam, volume = scanner(60), phantom()
    images, files = chords(beam), [tmp_path / "in.npz", tmp_path / "out.npz"]
    sizes = {"voxel_mm": VOXEL_MM, "pixel_mm": beam.pixel_mm, "source_mm": beam.source_mm}
    np.savez(files[0], volume=volume, images=images, angles=beam.angles, **sizes)
    subprocess.run([sys.executable, Path(__file__).with_name("with_rtk.py"), *files], check=True)
    with np.load(files[1]) as rtk:
        assert relative_error(project(volume[None], VOXEL_MM, beam)[:, 0], rtk["projected"]) < 0.01
        seen = depths_in((0, 0, 0), 52) > 0
        ours = reconstruct(images[:, None], beam, VOXELS, VOXEL_MM)[0]
        assert relative_error(ours[seen], rtk["reconstructed"][seen]) < 0.001


@pytest.mark.parametrize("seed", range(3))
def test_the_coarse_to_fine_peak_is_the_full_reconstructions_also_when_some_views_are_wrong(seed):
    rng, beam = np.random.default_rng(seed), scanner(15)
    points, decoys = torch.tensor(rng.uniform(-35, 35, (2, 6, 3))).float()
    heatmaps = bells(beam, points)
    heatmaps[::4] = bells(beam, decoys)[::4]
    found = peaks(heatmaps, beam)
    brightest = lattice(VOXELS, VOXEL_MM, "cpu")[reconstruct(heatmaps, beam, VOXELS, VOXEL_MM).flatten(1).argmax(dim=1)]
    assert (found - brightest).abs().max() <= 0.75 * VOXEL_MM
    assert (found - points).norm(dim=1).max() < VOXEL_MM


def test_attention_rises_from_a_half_to_the_sigmoid_of_one():
    beam = ConeBeam(full_circle(1), columns=41, rows=41, pixel_mm=2.0)
    factors = attended(torch.ones(1, 2, 41, 41), beam, torch.tensor([[10.0, 0, 0]]))[0, 0] / 2
    assert (factors[0, 0], factors[20, 25]) == pytest.approx((0.5, 1 / (1 + math.exp(-1))))
