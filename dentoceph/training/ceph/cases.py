"""Labelled heads, as the training tasks draw them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.frame import upright_frame
from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import pooled_around, sample
from dentoceph.geometry.grey import AIR
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.table import HEAD, LandmarkTable

SKULLS, MANDIBLES, COARSE_CT, SHARP_CT = FOLDERS = ("skull_masks", "mandible_masks", "ct_coarse", "ct")
SYNTHETIC, CLINIC = "synthetic", "clinic"
DENTITIONS, SYNTHETIC_TEETH = "dentitions", "synthetic_teeth"
"""Masks of teeth alone."""
AROUND_MM = 2.5
"""The steps at which the surroundings of a synthetic head's sharp part are read."""
Points = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Labels:
    """A landmark that is neither among the points nor missing is unknown."""

    points: Points
    missing: frozenset[str] = frozenset()

    def array(self, landmarks: LandmarkTable) -> np.ndarray:
        """Give the points (N, 3) of these landmarks, with NaN where there is none."""
        return np.array([self.points.get(label, np.full(3, np.nan)) for label in landmarks])

    def frame(self) -> np.ndarray:
        """Fit the rigid map (4, 4) from the upright head to LPS."""
        known = HEAD.select(label for label in HEAD if label in self.points)
        weights = np.array([1 if label in known.cranium else 0.2 for label in known])
        return upright_frame(self.array(known), weights, known.typical_lps)


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    head: Head
    labels: Labels

    @property
    def kind(self) -> str:
        return self.name.split("/")[0]

    def values_at(self, points_lps: Tensor, spacing_mm: float) -> Tensor:
        """Read the grey at points (..., 3) this far apart. A synthetic head is sharp only around its landmarks."""
        volume, block_mm, grey = self.head.source(spacing_mm)
        values = sample(pooled_around(volume, points_lps, block_mm, grey), points_lps, AIR)
        if volume is self.extent or self.kind != SYNTHETIC:
            return values
        is_blurred = torch.from_numpy(volume.depth_mm(points_lps.numpy()) < spacing_mm)
        if is_blurred.any():
            values[is_blurred] = self.values_at(points_lps[is_blurred], AROUND_MM)
        return values

    @property
    def extent(self) -> Volume:
        """The volume that reaches furthest."""
        return self.head.coarse if self.kind == SYNTHETIC else self.head.scan


class Cases:
    """Draws cases with a set share for each kind, for a network that has an output for each of `landmarks`."""

    def __init__(self, cases: list[Case], shares: dict[str, float], landmarks: LandmarkTable) -> None:
        self.cases, self.landmarks, kinds = cases, landmarks, [case.kind for case in cases]
        counts = Counter(kinds)
        probabilities = np.array([shares[kind] / counts[kind] for kind in kinds])
        self.probabilities = probabilities / probabilities.sum()

    def draw(self, rng: np.random.Generator) -> int:
        """Draw a case's index."""
        return int(rng.choice(len(self.cases), p=self.probabilities))
