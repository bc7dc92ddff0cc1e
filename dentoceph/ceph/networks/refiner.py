"""The 3D refiner: a small U-Net on a fine crop, fed in its middle by another on a wide, coarse crop."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentoceph.ceph.reconstruction import lattice

FINE_VOXELS, FINE_MM = 32, 0.625
WIDE_VOXELS, WIDE_MM = 24, 2.5
"""At a scale of 1. Both are halved on entry, and the fine crop then lies under the middle third of the wide one."""
CROPS = ((FINE_VOXELS, FINE_MM), (WIDE_VOXELS, WIDE_MM))


@dataclass(frozen=True, eq=False)
class Heatmap:
    log_chances: Tensor
    """(B, Q, cells)"""
    cells_mm: Tensor
    """(cells, 3) from the crop's middle."""

    def mean_mm(self) -> Tensor:
        """Give the heatmap's mean position (B, Q, 3), which is finer than a cell."""
        with torch.autocast(self.cells_mm.device.type, enabled=False):
            return self.log_chances.exp() @ self.cells_mm


@dataclass(frozen=True, eq=False)
class Refinement:
    fine: Heatmap
    wide: Heatmap
    presence: Tensor
    """(B, Q) the logit that the landmark exists, lies inside the scan, and is within reach."""
    log_error: Tensor
    """(B, Q) what the network expects of its own error, in millimetres."""


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv3d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


def _halved(crops: Tensor) -> Tensor:
    """From (B, n, n, n) to (B, 8, n/2, n/2, n/2): each block of eight voxels becomes channels."""
    count = crops.shape[1] // 2
    blocks = crops.reshape(-1, count, 2, count, 2, count, 2).permute(0, 1, 3, 5, 2, 4, 6)
    return blocks.reshape(-1, count, count, count, 8).permute(0, 4, 1, 2, 3)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class Level(nn.Module):
    """One level of a U-Net: down by two, residual layers, and later up again onto the level above."""

    def __init__(self, above: int, channels: int, depth: int = 1) -> None:
        super().__init__()
        self.down = _layer(above, channels, 2, 2)
        self.inner = _layer(channels, channels)
        self.deeper = nn.ModuleList(_layer(channels, channels) for _ in range(depth - 1))
        self.up = nn.Conv3d(channels, above, 1, bias=False)
        self.merge = _layer(above, above)

    def descend(self, features: Tensor) -> Tensor:
        features = self.down(features)
        for layer in (self.inner, *self.deeper):
            features = features + layer(features)
        return features

    def ascend(self, features: Tensor, above: Tensor) -> Tensor:
        return self.merge(_doubled(self.up(features)) + above)


class Refiner(nn.Module):
    """`depth` counts the layers of the lowest levels, where they cost little. `scale` widens both crops' steps."""

    def __init__(self, width: int, outputs: int, depth: int = 1, scale: float = 1.0) -> None:
        super().__init__()
        self.scale = scale
        self.wide_entry = nn.Sequential(_layer(8, width), _layer(width, width))
        self.wide_upper, self.wide_lower = Level(width, 2 * width), Level(2 * width, 3 * width, depth)
        self.fine_entry = _layer(8, width)
        self.fine_upper, self.fine_lower = Level(width, 2 * width), Level(2 * width, 2 * width, depth)
        self.bridge = _layer(width, 2 * width)
        self.judge = nn.Sequential(nn.Linear(7 * width + 2, 4 * width), nn.ReLU())
        self.head_fine, self.head_wide = (nn.Parameter(torch.randn(outputs, width) * 0.05) for _ in range(2))
        self.head_verdict = nn.Parameter(torch.zeros(outputs, 2, 4 * width + 1))

    def forward(self, fine: Tensor, wide: Tensor, labels: Tensor) -> Refinement:
        """Seek the outputs `labels` (B, Q) in the crops `fine` and `wide` (B, n, n, n), which share a middle."""
        entry = self.wide_entry(_halved(wide))
        upper = self.wide_upper.descend(entry)
        overview = self.wide_lower.descend(upper)
        wide = self.wide_upper.ascend(self.wide_lower.ascend(overview, upper), entry)

        entry = self.fine_entry(_halved(fine))
        upper = self.fine_upper.descend(entry)
        lower = self.fine_lower.descend(upper) + self.bridge(wide[..., 3:9, 3:9, 3:9])[..., 1:5, 1:5, 1:5]
        fine = self.fine_upper.ascend(self.fine_lower.ascend(lower, upper), entry)

        fine_map, at_fine = _heatmap(fine, self.head_fine[labels], 2 * FINE_MM * self.scale)
        wide_map, at_wide = _heatmap(wide, self.head_wide[labels], 2 * WIDE_MM * self.scale)
        whole = torch.cat([overview.mean(dim=(2, 3, 4)), lower.mean(dim=(2, 3, 4))], dim=1)
        summary = torch.cat([at_fine, at_wide, whole[:, None].expand(-1, labels.shape[1], -1)], dim=2)
        judged = functional.pad(self.judge(summary), (0, 1), value=1.0)
        presence, log_error = (self.head_verdict[labels] * judged[:, :, None]).sum(dim=3).unbind(dim=2)
        return Refinement(fine_map, wide_map, presence, log_error)


def _heatmap(features: Tensor, heads: Tensor, cell_mm: float) -> tuple[Heatmap, Tensor]:
    """The heatmap, and (B, Q, C + 1) the features under it with its entropy."""
    cells = features.permute(0, 2, 3, 4, 1).flatten(1, 3)
    log_chances = (2 * heads @ cells.transpose(1, 2)).float().log_softmax(dim=2)
    chances = log_chances.detach().exp()
    entropy = -(chances * log_chances.detach()).sum(dim=2, keepdim=True)
    under = torch.cat([chances @ cells, entropy / 2 - 2], dim=2)
    return Heatmap(log_chances, lattice(features.shape[-1], cell_mm, features.device)), under
