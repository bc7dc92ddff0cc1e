"""Walks each point to its place with the 3D refiners, and sees how steady the answer is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.cluster.hierarchy import fclusterdata

from dentoceph.ceph.frame import MIRROR, upright_frame
from dentoceph.ceph.head import Head
from dentoceph.ceph.networks.refiner import CROPS, Refiner
from dentoceph.ceph.sampling import Grid
from dentoceph.landmarks.table import LandmarkTable
from dentoceph.models.devices import is_processor

CROPS_IN_CACHE = 8
FINE_RANGE_MM = 6.0
"""A point that the wide crop puts further off than this moves there first."""
AGREEING_MM = 6.0
NUDGES_MM = 1.1 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])


class Sought(NamedTuple):
    output: int
    is_mirrored: bool
    is_midline: bool = False
    """It is seen mirrored in every second nudged crop."""


def sought_rows(landmarks: LandmarkTable) -> list[Sought]:
    """Give each row its output. A left point is sought as the right one of the mirrored head."""
    return [
        Sought(landmarks.index(row.mirror if row.side == "left" else label), row.side == "left", row.side == "midline")
        for label, row in landmarks.items()
    ]


@dataclass(frozen=True, eq=False)
class Refined:
    """Each array has a row for each landmark."""

    starts_lps: np.ndarray
    points_lps: np.ndarray
    presence: np.ndarray
    """Half is from where the point started, since it may walk from a gap onto the next tooth."""
    expected_error_mm: np.ndarray
    scatter_mm: np.ndarray
    """Among the last answers, and between the fine crop's and the wide one's."""
    frame: np.ndarray
    """(4, 4) from the upright head to LPS."""


def _groups(points: np.ndarray, is_mirrored: np.ndarray, shared_mm: float) -> list[np.ndarray]:
    """Gather the rows that one crop can serve: those of one side that fit into a cube of this size."""
    if not shared_mm or len(points) < 2:
        return list(np.arange(len(points))[:, None])
    places = np.c_[points, 2 * shared_mm * is_mirrored]
    numbers = fclusterdata(places, shared_mm, "distance", "chebyshev", method="complete")
    return [np.flatnonzero(numbers == number) for number in np.unique(numbers)]


class Answers(NamedTuple):
    """What one round of crops says about each sought point."""

    fine_lps: np.ndarray
    wide_lps: np.ndarray
    presence: np.ndarray
    expected_error_mm: np.ndarray


def ask(
    refiner: Refiner,
    head: Head,
    places: np.ndarray,
    axes: np.ndarray,
    sought: Sequence[Sought],
    shared_mm: float,
    flips: bool = False,
) -> Answers:
    """Run the network on crops near (N, 3) places in LPS. With `flips`, it sees the midline points mirrored.

    Points within `shared_mm` of each other, times the network's scale, share a crop.
    """
    is_mirrored = np.array([x.is_mirrored or (flips and x.is_midline) for x in sought])
    device, groups = next(refiner.parameters()).device, _groups(places @ axes, is_mirrored, shared_mm * refiner.scale)
    rows = np.array([np.resize(group, max(map(len, groups))) for group in groups])
    middles = np.array([places[group].mean(axis=0) for group in groups])
    own = np.where(is_mirrored[rows[:, 0], None, None], axes * MIRROR, axes)
    outputs, answers = torch.tensor(np.array([x.output for x in sought])[rows], device=device), []
    for batch in np.array_split(range(len(rows)), math.ceil(len(rows) / CROPS_IN_CACHE) if is_processor(device) else 1):
        grids = ([Grid.around(middles[x], size, mm * refiner.scale, own[x]) for x in batch] for size, mm in CROPS)
        fine, wide = (head.crops(some, device) for some in grids)
        result = refiner(fine, wide, outputs[batch[0] : batch[-1] + 1])
        verdict = torch.stack([result.presence.sigmoid(), result.log_error.exp()], dim=2)
        answers.append(torch.cat([result.fine.mean_mm(), result.wide.mean_mm(), verdict], dim=2))
    crop, place = np.unravel_index(np.unique(rows, return_index=True)[1], rows.shape)
    *offsets, verdicts = np.split(torch.cat(answers).cpu().numpy()[crop, place], [3, 6], axis=1)
    fine_lps, wide_lps = (middles[crop] + np.einsum("nij,nj->ni", own[crop], offset) for offset in offsets)
    return Answers(fine_lps, wide_lps, *verdicts.T)


def _stepped(points_lps: np.ndarray, answers: Answers, scale: float) -> np.ndarray:
    is_far = np.linalg.norm(answers.wide_lps - points_lps, axis=1, keepdims=True) > FINE_RANGE_MM * scale
    return np.where(is_far, answers.wide_lps, answers.fine_lps)


def refine(
    refiner: Refiner,
    head: Head,
    starts_lps: np.ndarray,
    frame: np.ndarray,
    sought: Sequence[Sought],
    typical_lps: np.ndarray | None = None,
    shared_mm: float = 0.0,
    coarse: Refiner | None = None,
) -> Refined:
    """Refine (N, 3) LPS points with the 3D networks. Given their typical places, re-estimate the frame too.

    The `coarse` refiner moves each point, and once more if that was far. Its answer is joined with the refiner's, each
    by how sure it is. A refiner that works alone moves every point twice, and then answers four nudged crops.
    """

    def frame_after(points: np.ndarray, answers: Answers) -> np.ndarray:
        weights = answers.presence / (1 + answers.expected_error_mm) + 0.02
        return frame if typical_lps is None else upright_frame(points, weights, typical_lps)

    walker = coarse or refiner
    first = ask(walker, head, starts_lps, frame[:3, :3], sought, shared_mm)
    points_lps, walked = _stepped(starts_lps, first, walker.scale), Answers(*map(np.copy, first))
    frame = frame_after(points_lps, walked)
    rows = np.flatnonzero((np.linalg.norm(points_lps - starts_lps, axis=1) > FINE_RANGE_MM) | (coarse is None))
    if len(rows):
        second = ask(walker, head, points_lps[rows], frame[:3, :3], [sought[row] for row in rows.tolist()], shared_mm)
        points_lps[rows] = _stepped(points_lps[rows], second, walker.scale)
        for column, values in zip(walked, second, strict=True):
            column[rows] = values
        frame = frame_after(points_lps, walked)

    axes, nudges = frame[:3, :3], np.zeros((1, 3)) if coarse else NUDGES_MM
    own = [ask(refiner, head, points_lps + axes @ x, axes, sought, shared_mm, n % 2 == 1) for n, x in enumerate(nudges)]
    fine, wide, presence, error = map(np.array, zip(*([walked, *own] if coarse else own), strict=True))
    weights = error**-2 if coarse else np.ones_like(error)
    weights /= weights.sum(axis=0)
    points_lps = (weights[..., None] * fine).sum(axis=0)
    scatter = np.linalg.norm(fine - points_lps, axis=2).mean(axis=0)
    scatter = np.hypot(scatter, 0.3 * np.linalg.norm(wide[-len(own) :].mean(axis=0) - points_lps, axis=1))
    presence = (first.presence + presence.mean(axis=0)) / 2
    return Refined(starts_lps, points_lps, presence, (weights * error).sum(axis=0), scatter, frame)


def blended(refined: Refined, views_lps: np.ndarray, share: float) -> Refined:
    """Move each point a share of the way to the views' answer, if they have one (not NaN) and it is near."""
    ways = views_lps - refined.points_lps
    is_near = np.linalg.norm(ways, axis=1, keepdims=True) < AGREEING_MM
    return replace(refined, points_lps=refined.points_lps + share * np.where(is_near, ways, 0))
