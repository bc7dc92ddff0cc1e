"""Walks each point to its place with the 3D refiner, and sees how steady the answer is."""

from dataclasses import dataclass

import numpy as np
import torch

from dentoceph.ceph.frame import MIRROR, upright_frame
from dentoceph.ceph.head import Head
from dentoceph.ceph.networks.refiner import Refiner, crop_grids
from dentoceph.landmarks.ceph import INDEX, LABELS, LEFT, MIDLINE, MIRRORED

FINE_RANGE_MM = 6.0
"""A point that the wide crop puts further off than this moves there first."""
NUDGES_MM = 1.1 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
"""The last crops' middles, from the point. Their answers are averaged."""
SOUGHT_AS = [INDEX[MIRRORED[label] if label in LEFT else label] for label in LABELS]


@dataclass(frozen=True, eq=False)
class Refined:
    """Each array has a row for each landmark."""

    points_lps: np.ndarray
    presence: np.ndarray
    """Half is from where the point started, since it may walk from a gap onto the next tooth."""
    expected_error_mm: np.ndarray
    scatter_mm: np.ndarray
    """Among the answers of the nudged crops, and between the fine crop's and the wide one's."""


def _ask(refiner: Refiner, head: Head, middles: np.ndarray, axes: np.ndarray, flip_midline: bool) -> list[np.ndarray]:
    """The fine and the wide answer in LPS, the presence and the expected error. Left points are seen mirrored."""
    device = next(refiner.parameters()).device
    own = np.array([axes * MIRROR if x in LEFT or (flip_midline and x in MIDLINE) else axes for x in LABELS])
    grids = [crop_grids(middle, turned) for middle, turned in zip(middles, own, strict=True)]
    fine = torch.stack([head.fine_crop(grid, device) for grid, _ in grids])
    wide = torch.stack([head.coarse_crop(grid, device) for _, grid in grids])
    result = refiner(fine, wide, torch.tensor(SOUGHT_AS, device=device)[:, None])
    outputs = (result.fine.mean_mm(), result.wide.mean_mm(), result.presence.sigmoid(), result.log_error.exp())
    *offsets, presence, error = (output[:, 0].cpu().numpy() for output in outputs)
    return [*(middles + np.einsum("nij,nj->ni", own, offset) for offset in offsets), presence, error]


def refine(refiner: Refiner, head: Head, points_lps: np.ndarray, frame: np.ndarray) -> Refined:
    presences = []
    for _ in range(2):
        fine, wide, presence, error = _ask(refiner, head, points_lps, frame[:3, :3], flip_midline=False)
        presences.append(presence)
        is_far = np.linalg.norm(wide - points_lps, axis=1, keepdims=True) > FINE_RANGE_MM
        points_lps = np.where(is_far, wide, fine)
        frame = upright_frame(points_lps, presence / (1 + error) + 0.02)
    axes = frame[:3, :3]
    answers = [
        _ask(refiner, head, points_lps + axes @ nudge, axes, index % 2 == 1) for index, nudge in enumerate(NUDGES_MM)
    ]
    fine, wide, presence, error = (np.array(values) for values in zip(*answers, strict=True))
    points_lps = fine.mean(axis=0)
    scatter = np.linalg.norm(fine - points_lps, axis=2).mean(axis=0)
    scatter = np.hypot(scatter, 0.3 * np.linalg.norm(wide.mean(axis=0) - points_lps, axis=1))
    return Refined(points_lps, (presences[0] + presence.mean(axis=0)) / 2, error.mean(axis=0), scatter)
