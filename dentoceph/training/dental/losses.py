"""The published losses of MeshSegNet and DLLNet."""

import torch
from torch import Tensor


def generalised_dice(probabilities: Tensor, truth: Tensor) -> Tensor:
    """Sudre et al. 2017, over (N, C). Each class weighs the inverse square of its size; an empty class nothing."""
    sizes = truth.sum(dim=0)
    weights = (sizes > 0) / sizes.clamp(min=0.1 * sizes.median().item() + 1) ** 2
    overlap = (weights * (probabilities * truth).sum(dim=0)).sum()
    return 1 - 2 * overlap / ((weights * (probabilities.sum(dim=0) + sizes)).sum() + 1e-12)


def adaptive_wing(heat: Tensor, truth: Tensor, omega: float = 14.0, theta: float = 0.5, alpha: float = 2.1) -> Tensor:
    """Wang et al. 2019 with epsilon 1, for each element: omega ln(1 + |error|^(alpha - truth)), linear past theta."""
    error, power = (heat - truth).abs(), alpha - truth
    curved = torch.log1p(error.clamp(1e-6, theta) ** power)
    slope = power * theta ** (power - 1) / (1 + theta**power)
    return omega * (curved + slope * (error - theta).clamp(min=0))
