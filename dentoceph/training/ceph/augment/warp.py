"""Another anatomy: a smooth deformation of each crop."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dentoceph.training.batches import floats

WAVES, SHORTEST_MM, LONGEST_MM, MOST_STRAIN = 4, 28.0, 110.0, 0.09


@dataclass(frozen=True, eq=False)
class Warp:
    """B sums of plane waves."""

    wave_vectors: Tensor
    """(B, WAVES, 3) in radians a millimetre."""
    phases: Tensor
    amplitudes_mm: Tensor

    @staticmethod
    def draw(count: int, rng: np.random.Generator) -> "Warp":
        directions, shifts = rng.normal(size=(2, count, WAVES, 3))
        numbers = 2 * np.pi / np.exp(rng.uniform(np.log(SHORTEST_MM), np.log(LONGEST_MM), (count, WAVES, 1)))
        vectors = directions / np.linalg.norm(directions, axis=2, keepdims=True) * numbers
        amplitudes = shifts * rng.uniform(0, MOST_STRAIN, (count, 1, 1)) / numbers
        return Warp(floats(vectors), floats(rng.uniform(0, 2 * np.pi, (count, 1, WAVES))), floats(amplitudes))

    def source_of(self, points: Tensor) -> Tensor:
        """Give the places in the head that these points (B, P, 3) of the crops show."""
        return points + torch.baddbmm(self.phases, points, self.wave_vectors.mT).sin() @ self.amplitudes_mm

    def shown_at(self, sources: Tensor) -> Tensor:
        """Invert `source_of`."""
        points = sources
        for _ in range(6):
            points = points + sources - self.source_of(points)
        return points
