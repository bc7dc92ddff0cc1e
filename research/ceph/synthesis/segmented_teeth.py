"""Lends real teeth with their roots to a synthetic head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.sampling import sample
from research.ceph.labelling.teeth import SegmentedTooth
from research.ceph.synthesis.arches import Tooth
from research.ceph.synthesis.canvas import ramp
from research.ceph.synthesis.teeth import Shape


def borrowed(tooth: Tooth, segmented: Sequence[SegmentedTooth], rng: np.random.Generator) -> Shape:
    """Stretch a segmented tooth of the same kind to this one's size, and bend, hook, thicken or thin its roots."""
    kind = tooth.jaw == "upper", min(tooth.position, 7)
    alike = [other for other in segmented if (other.fdi < 30, other.fdi % 10) == kind]
    model = alike[rng.integers(len(alike))]
    wider = np.clip(tooth.width_mm / model.width_mm, 0.8, 1.2)
    scale = np.array([wider, tooth.size * rng.uniform(0.95, 1.1), tooth.length_mm / model.length_mm])
    bend, hook = (torch.tensor(rng.normal(*spread)).float() for spread in ((0, (0.7, 0.7)), ((-0.3, 0), (0.9, 0.5))))
    girth, stretch = torch.tensor(rng.normal(0, (0.16, 0.13)).clip(-0.3, 0.35)).float(), torch.tensor(scale).float()

    def roots(depth: Tensor) -> tuple[Tensor, Tensor]:
        """Return how far the tooth's cross-section is moved and widened at each depth."""
        way = ramp(depth, tooth.crown_mm, tooth.length_mm)
        return bend * (depth / tooth.length_mm) ** 2 + hook * way**4, 1 + girth * way

    def distance(points: Tensor) -> Tensor:
        shift, widening = roots(points[..., 2:])
        straight = torch.cat([(points[..., :2] - shift) / widening, points[..., 2:]], dim=-1)
        return sample(model.distances, straight / stretch, 3.0)

    def carried(point: np.ndarray) -> np.ndarray:
        shift, widening = roots(torch.tensor(point[2:]))
        return np.append(point[:2] * widening.numpy() + shift.numpy(), point[2])

    return Shape(distance, {suffix: carried(at * scale) for suffix, at in model.points.items()})
