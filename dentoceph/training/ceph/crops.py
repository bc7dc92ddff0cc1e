"""Draws the refiners' augmented crops: first where they lie and what they teach, and then their voxels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.networks.refiner import CROPS
from dentoceph.ceph.reconstruction import lattice
from dentoceph.ceph.sampling import turn
from dentoceph.geometry.transforms import moved
from dentoceph.landmarks.table import HEAD, Definition, LandmarkTable
from dentoceph.models.adaptation import CustomLandmark
from dentoceph.training.batches import floats
from dentoceph.training.ceph.augment.field import (
    UNCUT,
    FieldOfView,
    depths_at,
    each_moved,
    field_of_view,
    landmark_depths,
    small_field,
)
from dentoceph.training.ceph.augment.pose import Pose, posed
from dentoceph.training.ceph.augment.scanner import Scanner, scanners_for
from dentoceph.training.ceph.augment.warp import Warp
from dentoceph.training.ceph.cases import COARSE_CT, Case, Cases

QUERIES = 12
SEEN_MM, LOST_MM = 12.0, 20.0
"""At a scale of 1, a landmark this near the crop's middle must be found, and one this far counts as not there."""
Reader = Callable[[Tensor, Tensor, float], Tensor]
"""Reads the grey (B, P) of the cases with these indices (B,), at LPS points (B, P, 3) that lie this far apart."""


@dataclass(frozen=True, eq=False)
class Targets:
    """What B crops teach about Q landmarks each."""

    labels: Tensor
    """The point that the crop is for, then its nearest neighbours."""
    offsets_mm: Tensor
    weights: Tensor
    """Of the positions."""
    presence: Tensor
    """1, 0, or NaN where it is unknown."""


@dataclass(frozen=True, eq=False)
class CropPlan:
    """B crops without their voxels."""

    cases: Tensor
    to_pose: Tensor
    pose_to_lps: Tensor
    warp: Warp
    scanner: Scanner
    targets: Targets


@dataclass(frozen=True, eq=False)
class Crops:
    fine: Tensor
    wide: Tensor
    targets: Targets


@dataclass(frozen=True, eq=False)
class CustomTarget:
    """One of a clinic's custom landmarks in one head. An absent one is at its usual place."""

    case: Case
    landmarks: LandmarkTable
    """The model's other landmarks, which guide the augmentation."""
    mark: CustomLandmark
    position_lps: np.ndarray
    is_present: bool


def rendered(plan: CropPlan, read: Reader, scale: float) -> Crops:
    """Read and scan the planned crops, on the plan's device."""
    pair = []
    for voxels, step_mm in CROPS:
        own = lattice(voxels, step_mm * scale, plan.cases.device).expand(len(plan.cases), -1, -1)
        points, shape = each_moved(plan.warp.source_of(own), plan.to_pose), (-1, voxels, voxels, voxels)
        values = read(plan.cases, each_moved(points, plan.pose_to_lps), step_mm * scale)
        pair.append(plan.scanner.scan(values.reshape(shape), points.reshape(*shape, 3), step_mm * scale))
    return Crops(pair[0], pair[1], plan.targets)


def reader_of(cases: Sequence[Case]) -> Reader:
    """Read from the scans where they lie, on the processor."""
    return lambda indices, points, spacing_mm: torch.stack(
        [cases[index].values_at(own, spacing_mm) for index, own in zip(indices.tolist(), points, strict=True)]
    )


def _at_the_cut(
    pose: Pose, field: FieldOfView, row: int, depth_mm: float, is_skin: bool, rng: np.random.Generator
) -> np.ndarray:
    """Find tissue at the scan's edge near a point that lies outside. A cut makes corners that look like landmarks."""
    point, coarse = pose.points[row], pose.case.head.coarse
    places = point + rng.normal(0, 4 - 0.7 * depth_mm, (200, 3))
    places = places[np.abs(depths_at(pose, field, places) - 2) < 3]
    if not len(places):
        return point
    i, j, k = np.clip(coarse.to_ijk(moved(places, pose.to_lps)).round(), 0, coarse.size_ijk - 1).astype(int).T
    is_tissue = coarse.voxels[k, j, i] > (-0.5 if is_skin else 0.25)
    return places[(np.linalg.norm(places - point, axis=1) - 12 * is_tissue).argmin()] + rng.normal(0, 1.2, 3)


def _sampling_weight(row: Definition) -> float:
    """Weigh how often a landmark is sought. A left one never is: it is the right one of the mirrored head."""
    if row.side == "left":
        return 0.0
    return (1.0 if row.side == "right" else 0.75) * (1.0 if row.tissue == "bone" else 1.3)


@cache
def _columns(labels: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Give each landmark's sampling weight and tissue."""
    return np.array([_sampling_weight(HEAD[x]) for x in labels]), np.array([HEAD[x].tissue for x in labels])


def _field(pose: Pose, row: int, rng: np.random.Generator) -> FieldOfView:
    draw = rng.random()
    if draw < 0.1:
        return small_field(pose.points[row] + rng.normal(0, 13, 3), rng)
    return field_of_view(pose, rng, row if draw < 0.28 else None) if draw < 0.45 else UNCUT


def _placed(middles: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> tuple[Tensor, Warp, np.ndarray]:
    """Turn and bend crops about their middles (B, 3). Return both, and where each then shows its points (B, Q, 3)."""
    degrees = rng.normal(0, (3, 2, 2), middles.shape) * np.where(rng.random((len(middles), 1)) < 0.3, 2.6, 1)
    to_pose, warp = np.tile(np.eye(4), (len(middles), 1, 1)), Warp.draw(len(middles), rng)
    to_pose[:, :3, :3], to_pose[:, :3, 3] = turn(degrees), middles
    return floats(to_pose), warp, warp.shown_at(floats((points - middles[:, None]) @ to_pose[:, :3, :3])).numpy()


def _nudges(count: int, scale: float, rng: np.random.Generator) -> np.ndarray:
    return scale * rng.normal(0, rng.choice([1.5, 2.8, 5.5, 16], (count, 1), p=[0.28, 0.52, 0.17, 0.03]), (count, 3))


def plan_crops(cases: Cases, count: int, scale: float, rng: np.random.Generator) -> CropPlan:
    """Plan crops near landmarks of one head. Each teaches that point's neighbours too."""
    shares, tissues = _columns(cases.landmarks.labels)
    odds = np.zeros(1)
    while not odds.any():
        index = cases.draw(rng)
        pose = posed(cases.cases[index], cases.landmarks, rng.random() < 0.5, rng)
        odds = shares * (pose.placed + 0.4 * pose.missing + 0.15)
        field = _field(pose, rng.choice(len(odds), p=odds / odds.sum()), rng)
        depths = landmark_depths(pose, field)
        odds = odds * (pose.missing | np.isfinite(depths)) * np.where(np.abs(depths) < 10, 2, 1)
        odds *= np.where(depths < np.where(pose.placed, -22, 0), 0.1, 1)
        odds *= (tissues != "skin") | (pose.case.head.kind != "mask")
    sought = rng.choice(len(odds), count, p=odds / odds.sum())
    scanner, middles = scanners_for(pose.case, field, pose.points[sought], rng), pose.points[sought]
    is_taught = (shares > 0) & ((tissues != "skin") | bool(scanner.is_grey[0]))
    missing = pose.missing | (bool(scanner.makes_mask[0]) & (tissues == "root"))
    for crop in np.flatnonzero((depths[sought] < -3) & (rng.random(count) < 0.7)):
        middles[crop] = _at_the_cut(
            pose, field, sought[crop], depths[sought[crop]], tissues[sought[crop]] == "skin", rng
        )
    middles += _nudges(count, scale, rng) * (middles == pose.points[sought])

    apart_mm = np.where(is_taught, np.linalg.norm(pose.points - middles[:, None], axis=2), np.inf)
    apart_mm[range(count), sought] = -1
    labels = apart_mm.argsort()[:, :QUERIES]
    to_pose, warp, offsets = _placed(middles, pose.points[labels], rng)
    depths, missing, distances = depths[labels], missing[labels], np.abs(offsets).max(axis=2) / scale
    presence = np.select([missing | (depths < -1.5), depths > 0], [0, 1], np.nan)
    presence[:, 1:][distances[:, 1:] > SEEN_MM] = np.nan
    presence[(distances[:, 0] > SEEN_MM) & (presence[:, 0] == 1), 0] = np.nan
    presence[distances[:, 0] > LOST_MM, 0] = 0
    presence[~is_taught[labels]] = np.nan
    weights = (pose.placed & is_taught)[labels] * ~missing * np.select([depths > 0, depths > -15], [1, 0.25], 0)
    weights[:, 1:] *= np.where(distances[:, 1:] < 6.5, 0.8, 0.35)
    weights *= 0.5 if pose.case.kind == COARSE_CT else 1
    targets = Targets(torch.from_numpy(labels), floats(offsets), floats(weights), floats(presence))
    return CropPlan(torch.full((count,), index), to_pose, floats([pose.to_lps] * count), warp, scanner, targets)


def plan_custom_crop(targets: Sequence[CustomTarget], rng: np.random.Generator) -> CropPlan:
    """Plan a crop near a custom landmark."""
    index = int(rng.integers(len(targets)))
    target, mark = targets[index], targets[index].mark
    pose = posed(target.case, target.landmarks, rng.random() < 0.5 if mark.is_midline else mark.is_mirrored, rng)
    point = moved(target.position_lps, np.linalg.inv(pose.to_lps))[None]
    field = field_of_view(pose, rng) if rng.random() < 0.15 else UNCUT
    to_pose, warp, offset = _placed(point + _nudges(1, 1, rng), point[None], rng)
    is_seen = target.is_present and depths_at(pose, field, point)[0] > 0
    truth = floats(offset), floats([[is_seen]]), floats([[is_seen and np.abs(offset).max() <= LOST_MM]])
    scanner, taught = scanners_for(pose.case, field, point, rng), Targets(torch.tensor([[mark.output]]), *truth)
    return CropPlan(torch.tensor([index]), to_pose, floats([pose.to_lps]), warp, scanner, taught)
