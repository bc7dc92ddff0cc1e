"""Batches and losses for the two 2D detectors."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.config import Imaging
from dentoceph.ceph.networks.htc import HEAD_STRIDES, HEAD_WEIGHTS
from dentoceph.ceph.networks.view_detector import ViewDetector
from dentoceph.ceph.radiographs import attended, gaussians, radiographs
from dentoceph.ceph.sampling import turn
from dentoceph.geometry.transforms import affine, moved
from dentoceph.landmarks.table import HEAD
from dentoceph.training.batches import Task, floats, joined
from dentoceph.training.ceph.augment.field import UNCUT, field_of_view, landmark_depths, small_field
from dentoceph.training.ceph.augment.pose import Pose, posed
from dentoceph.training.ceph.augment.scanner import scanned
from dentoceph.training.ceph.cases import (
    CLINIC,
    COARSE_CT,
    DENTITIONS,
    MANDIBLES,
    SHARP_CT,
    SKULLS,
    SYNTHETIC,
    SYNTHETIC_TEETH,
    Cases,
)

SHARES = {
    **{CLINIC: 1.0, SYNTHETIC: 0.5, SYNTHETIC_TEETH: 0.06, DENTITIONS: 0.03},
    **{COARSE_CT: 0.22, SKULLS: 0.12, SHARP_CT: 0.055, MANDIBLES: 0.015},
}
SMALL_FIELDS = 0.25
HEADS_A_STEP, VIEWS_A_HEAD = 4, 4


@dataclass(frozen=True, eq=False)
class Scene:
    """An augmented head, before it is projected. That is left to the network's device."""

    cube: Tensor
    angles: Tensor
    points: Tensor
    """(N, 3) in the scanner's coordinates."""
    attention: Tensor | None
    """(N, 3) the points that stage 3 is shown."""
    weights: Tensor
    """(N,) 0 where the landmark is unknown."""


@dataclass(frozen=True, eq=False)
class Views:
    images: Tensor
    angles: Tensor
    pixels: Tensor
    """(V, N, 2)"""
    weights: Tensor
    """(V, N), 0 where the landmark is unknown or off the picture."""


def _stage_two_errors(rng: np.random.Generator, count: int) -> np.ndarray:
    """Stage 3 must learn to mend its attention, not to copy it: so the points are as wrong as stage 2's, or worse."""
    scales = np.where(rng.random((count, 1)) < 0.08, 12, rng.uniform(1.5, 4.5))
    return rng.normal(0, 1.2, 3) + rng.normal(0, scales, (count, 3))


def _scanner_frame(pose: Pose, is_second: bool, rng: np.random.Generator) -> np.ndarray:
    """Stage 3 sees the head upright and centred. Stage 1 sees it as it lay, and then again once it is found."""
    if is_second or rng.random() < 0.45:
        return affine(turn(rng.normal(0, (5, 3, 3))), rng.normal(0, 5, 3))
    return affine(turn(rng.normal(0, (17, 10, 13))), rng.normal((0, 15, 10), (10, 22, 25)))


def _small_middle(pose: Pose, rng: np.random.Generator) -> np.ndarray | None:
    """Give the middle of a mask of teeth or, now and then, of a small field around some teeth or a joint."""
    if pose.case.kind in (DENTITIONS, SYNTHETIC_TEETH):
        return pose.points[pose.placed].mean(axis=0)
    if pose.case.kind == MANDIBLES or rng.random() > SMALL_FIELDS:
        return None
    places = HEAD.where(structure="tooth") if rng.random() < 0.7 else ("RCo", "LCo")
    if not (rows := [row for row, label in enumerate(pose.landmarks) if label in places]):
        return None
    middle = pose.points[rng.choice(rows)] + rng.normal(0, 6, 3)
    return middle if pose.case.extent.depth_mm(moved(middle, pose.to_lps)) > 8 else None


def make_scene(cases: Cases, imaging: Imaging, is_second: bool, rng: np.random.Generator) -> Scene:
    """Draw an augmented head, and the angles from which it is seen."""
    pose = posed(cases.cases[cases.draw(rng)], cases.landmarks, rng.random() < 0.5, rng)
    middle, frame = _small_middle(pose, rng), _scanner_frame(pose, is_second, rng)
    if middle is not None and pose.case.kind not in (DENTITIONS, SYNTHETIC_TEETH):
        field = small_field(middle, rng)
    else:
        is_cut = middle is None and rng.random() < (0.7 if pose.case.kind == SYNTHETIC else 0.45)
        field = field_of_view(pose, rng) if is_cut else UNCUT
    if middle is not None and not is_second and rng.random() < 0.5:
        frame = affine(turn(rng.normal(0, (10, 5, 6))), middle + rng.normal(0, 5, 3))
    grid = imaging.cube(frame)
    cube = scanned(pose.case, field, pose.case.head.coarse_crop(grid.moved(pose.to_lps)), grid, rng)[0]

    turns = (rng.random() + np.arange(VIEWS_A_HEAD)) / VIEWS_A_HEAD / 4 + rng.integers(0, 4, VIEWS_A_HEAD) / 4
    points = moved(pose.points, np.linalg.inv(frame))
    attention = floats(points + _stage_two_errors(rng, len(points))) if is_second else None
    depths = landmark_depths(pose, field)
    weights = np.where(
        pose.placed, np.select([depths > -5, depths > -25], [1, 0.3], 0.1), 0.1 * (pose.missing | (depths < 0))
    )
    return Scene(cube, floats(2 * math.pi * turns), floats(points), attention, floats(weights))


def render(scene: Scene, imaging: Imaging) -> Views:
    """Project a scene and its points to radiographs."""
    beam = imaging.beam(scene.angles)
    images, pixels = radiographs(scene.cube, imaging.voxel_mm, beam), beam.project(scene.points)[0]
    if scene.attention is not None:
        images = attended(images, beam, scene.attention)
    on_picture = ((pixels > 0) & (pixels < pixels.new_tensor([beam.columns, beam.rows]) - 1)).all(dim=2)
    return Views(images, beam.angles, pixels, on_picture * scene.weights)


def views_task(imaging: Imaging, is_second: bool) -> Task[Cases, tuple[Scene, ...]]:
    """Make the task of the detector of stage 1 or, with `is_second`, of stage 3."""

    def draw(cases: Cases, size: int, rng: np.random.Generator) -> tuple[Scene, ...]:
        return tuple(make_scene(cases, imaging, is_second, rng) for _ in range(size))

    return Task(draw, partial(view_losses, imaging), HEADS_A_STEP)


def view_losses(imaging: Imaging, network: ViewDetector, scenes: tuple[Scene, ...]) -> dict[str, Tensor]:
    """Compute the cross-entropy against Gaussians. A blank heatmap lowers the paper's squared error, but not this."""
    device = scenes[0].cube.device
    with torch.autocast(device.type, enabled=False):
        heads = [render(scene, imaging) for scene in scenes]
    batch = joined(heads)
    outputs, loss = network(batch.images, batch.angles), torch.zeros((), device=device)
    with torch.autocast(device.type, enabled=False):
        for log_chances, stride, weight in zip(outputs, HEAD_STRIDES, HEAD_WEIGHTS, strict=True):
            beam = imaging.beam(batch.angles).binned(stride)
            bells = gaussians((batch.pixels + 0.5) / stride - 0.5, beam, imaging.sigma_pixels)
            down, across = (bell / bell.sum(dim=2, keepdim=True) for bell in bells)
            entropy = -((log_chances * across[:, :, None]).sum(dim=3) * down).sum(dim=2)
            loss = loss + weight * (entropy * batch.weights).sum() / batch.weights.sum().clamp(min=1)
        best = outputs[-1].detach().flatten(2).argmax(dim=2)
        found = (torch.stack([best % beam.columns, best // beam.columns], dim=2) + 0.5) * stride - 0.5
        errors = (found - batch.pixels).norm(dim=2)[batch.weights == 1] * imaging.pixel_mm
    return {"loss": loss, "error_mm": errors.mean()}
