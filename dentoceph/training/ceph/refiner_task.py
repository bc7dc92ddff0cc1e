"""Batches and losses for the 3D refiners."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.ceph.networks.refiner import FINE_MM, FINE_VOXELS, WIDE_MM, WIDE_VOXELS, Heatmap, Refiner
from dentoceph.training.batches import Task, joined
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
from dentoceph.training.ceph.crops import (
    SEEN_MM,
    CropPlan,
    Crops,
    CustomTarget,
    Targets,
    plan_crops,
    plan_custom_crop,
    reader_of,
    rendered,
)

SHARES = {
    **{CLINIC: 1.0, SYNTHETIC: 0.64, SYNTHETIC_TEETH: 0.04, DENTITIONS: 0.02},
    **{COARSE_CT: 0.11, SKULLS: 0.11, SHARP_CT: 0.055, MANDIBLES: 0.025},
}
CROPS_A_STEP, MOST_HEADS_A_STEP = 16, 32
FINE_REACH_MM, WIDE_REACH_MM = FINE_VOXELS * FINE_MM / 2 - 1.2, WIDE_VOXELS * WIDE_MM / 2 - 3


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-3)


def _placing(heatmap: Heatmap, truth: Targets, reach_mm: float, sigma_mm: float) -> tuple[Tensor, Tensor, Tensor]:
    """The heatmap's cross-entropy against a Gaussian, the errors (B, Q) of its mean, and their weights."""
    weights, cells = truth.weights * (truth.offsets_mm.abs().amax(dim=2) < reach_mm), heatmap.cells_mm
    bell = ((truth.offsets_mm @ cells.T - cells.square().sum(dim=1) / 2) / sigma_mm**2).softmax(dim=2)
    errors = (heatmap.mean_mm() - truth.offsets_mm).norm(dim=2)
    return _mean(-(bell * heatmap.log_chances).sum(dim=2), weights), errors, weights


def refiner_losses(network: Refiner, batch: Crops) -> dict[str, Tensor]:
    """Compute the losses on both heatmaps, the presence and the expected error."""
    truth, scale = batch.targets, network.scale
    result = network(batch.fine, batch.wide, truth.labels)
    with torch.autocast(batch.fine.device.type, enabled=False):
        fine_entropy, errors, weights = _placing(result.fine, truth, FINE_REACH_MM * scale, 0.85 * scale)
        wide_entropy, wide_errors, wide_weights = _placing(result.wide, truth, WIDE_REACH_MM * scale, 2.6 * scale)
        logits, log_error = result.presence.float(), result.log_error.float()
        misses = functional.binary_cross_entropy_with_logits(logits, truth.presence.nan_to_num(), reduction="none")
        presence = _mean(misses, truth.presence.isfinite())
        judged = truth.weights * (truth.offsets_mm.abs().amax(dim=2) < SEEN_MM * scale)
        spread = _mean(log_error + (errors.detach() + 0.1) / log_error.exp(), judged)
        fine_mm, wide_mm = _mean(errors, weights), _mean(wide_errors, wide_weights)
        placing = fine_entropy + 0.6 * fine_mm + 0.5 * wide_entropy + 0.15 * wide_mm / scale
    return {
        "loss": placing + 1.5 * presence + 0.3 * spread,
        "fine_mm": fine_mm,
        "wide_mm": wide_mm,
        "presence": presence,
    }


def plan_batch(cases: Cases, size: int, scale: float, rng: np.random.Generator) -> CropPlan:
    """Plan about `size` crops. A large batch takes several from each head, which is quicker."""
    each = math.ceil(size / MOST_HEADS_A_STEP)
    return joined([plan_crops(cases, each, scale, rng) for _ in range(size // each)])


def refiner_task(scale: float) -> Task[Cases, Crops]:
    """Make the task of a refiner of this scale."""

    def draw(cases: Cases, size: int, rng: np.random.Generator) -> Crops:
        return rendered(plan_batch(cases, size, scale, rng), reader_of(cases.cases), scale)

    return Task(draw, refiner_losses, CROPS_A_STEP)


def _draw_custom(targets: Sequence[CustomTarget], size: int, rng: np.random.Generator) -> Crops:
    plan = joined([plan_custom_crop(targets, rng) for _ in range(size)])
    return rendered(plan, reader_of([target.case for target in targets]), 1.0)


CUSTOM_TASK: Task[Sequence[CustomTarget], Crops] = Task(_draw_custom, refiner_losses, CROPS_A_STEP)
