"""The curvatures of a surface, measured over neighbourhoods of its cells."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional


def tangents(normals: Tensor) -> Tensor:
    """Give (2, 3, N) what x and y become when z is turned the shortest way onto each unit normal (3, N)."""
    x, y, z = normals
    k = 1 / (1 + z).clamp(min=1e-6)
    skew = -k * x * y
    return torch.stack([1 - k * x * x, skew, -x, skew, 1 - k * y * y, -y]).view(2, 3, -1)


def curvatures(centres: Tensor, normals: Tensor, areas: Tensor, balls: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
    """Measure (N, 3 x balls) Gaussian, maximum and minimum curvature in 1/mm^2 and 1/mm, positive on a cusp.

    The shape operator is the least-squares slope of normal against position over the ball. The cells' centres and
    normals are (3, N) in float64, and each ball gives the counts of their members, and those members.
    """
    both = torch.cat([centres, normals])
    moments = torch.cat([torch.ones_like(both[:1]), both, (both[:, None] * centres).flatten(0, 1)]).mul_(areas)
    parts, basis, results = _split(moments, max(int(counts.max()) for counts, _ in balls)), tangents(normals), []
    for counts, members in balls:
        sums = functional.embedding_bag(members, parts, (counts.cumsum(0) - counts).int(), mode="sum")
        sums = sums[:, : len(moments)].double().add_(sums[:, len(moments) :]).T.contiguous()
        means = sums[1:].div_(sums[0])
        covariance = means[6:].view(2, 3, 3, -1).addcmul_(means[:6].view(2, 3, 1, -1), means[:3], value=-1)
        spread, turn = _projected(_projected(covariance, basis), basis)
        a, b, d = spread[0, 0] + 1e-3, spread[0, 1], spread[1, 1] + 1e-3
        first, second = torch.stack([d * turn[:, 0] - b * turn[:, 1], a * turn[:, 1] - b * turn[:, 0]]) / (
            a * d - b * b
        )
        mean, half_gap = (first[0] + second[1]) / 2, torch.hypot(first[0] - second[1], first[1] + second[0]) / 2
        results.append(torch.stack([mean**2 - half_gap**2, mean + half_gap, mean - half_gap]))
    return torch.stack(results, dim=1).flatten(0, 1).T


def _split(values: Tensor, most_terms: int) -> Tensor:
    """Split float64 (C, N) into float32 (N, 2C): leading digits, whose sums are exact, and the rest.

    A covariance needs more digits than float32 has, and torch's sparse sums are 20 times slower in float64.
    """
    step = (values.abs().amax(dim=1, keepdim=True) * most_terms + 1e-9).log2().ceil().sub(23).exp2()
    leading = (values / step).round_().mul_(step)
    return torch.cat([leading.float(), (values - leading).float()]).T.contiguous()


def _projected(matrices: Tensor, basis: Tensor) -> Tensor:
    """Multiply each cell's matrices (K, R, 3, N) by its tangents (2, 3, N), and transpose them: (K, 2, R, N)."""
    projected = matrices[:, None, :, 0] * basis[:, None, 0]
    for axis in (1, 2):
        projected.addcmul_(matrices[:, None, :, axis], basis[:, None, axis])
    return projected
