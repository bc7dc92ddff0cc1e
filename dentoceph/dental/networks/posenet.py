"""A small network that reads from one depth picture of a scan how the jaw lies."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dentoceph.dental.networks.context import picture_encoder

PIXELS, PIXEL_MM = 64, 1.5


class PoseGuess(NamedTuple):
    """In the frame of each view, whose z points at the viewer."""

    facing: Tensor  # (B,) logit that the view looks at the biting surfaces
    up: Tensor  # (B, 3) the way that the teeth point
    forward: Tensor  # (B, 3)
    centre_mm: Tensor  # (B, 3) the middle of the teeth, at the height of their tips


def depth_pictures(points: Tensor) -> tuple[Tensor, Tensor]:
    """Draw the greatest z (B, 64, 64) of points (B, 3, N) over a level, NaN where empty, and give the levels too.

    Depth needs no normals, so a mesh that is wound inside out looks the same.
    """
    x, y = (points[:, :2] / PIXEL_MM).add_(PIXELS / 2 + 1).floor_().clamp_(0, PIXELS + 1).unbind(1)
    depths = points.new_full((len(points), (PIXELS + 2) ** 2), -torch.inf, dtype=torch.float32)
    depths.scatter_reduce_(1, x.add(y, alpha=PIXELS + 2).long(), points[:, 2].float(), "amax")
    pictures = depths.view(-1, PIXELS + 2, PIXELS + 2)[:, 1:-1, 1:-1].flatten(1)
    counts = (pictures > -torch.inf).sum(dim=1, keepdim=True)
    higher = (counts - 1 - counts * 9 // 10).clamp_(min=0)  # the level is at the ninth decile
    levels = pictures.topk(int(higher.max()) + 1).values.gather(1, higher).nan_to_num(neginf=0.0)
    return (pictures - levels).nan_to_num(neginf=torch.nan).view(-1, PIXELS, PIXELS), levels[:, 0]


class PoseNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *picture_encoder(16, 32, 64, 96),
            nn.Linear(96 * (PIXELS // 16) ** 2, 192),
            nn.LayerNorm(192),
            nn.ReLU(),
        )
        self.head = nn.Linear(192, 10)

    def forward(self, depths: Tensor) -> PoseGuess:
        """Read the pose from depth pictures (B, 64, 64)."""
        seen = (~depths.isnan()).float()[:, None]
        depth = depths.nan_to_num()[:, None].clamp(-30, 15)
        blur = torch.full((1, 1, 3, 3), 1 / 9, device=depths.device)
        with torch.autocast(depths.device.type, enabled=False):
            mean = nn.functional.conv2d(depth, blur, padding=1) / (nn.functional.conv2d(seen, blur, padding=1) + 1e-6)
        relief = (depth - mean) * seen
        image = torch.cat([seen, depth / 10, relief.clamp(-4, 4) / 2, (2 * relief).clamp(-1, 1)], dim=1)
        out = self.head(self.body(image.contiguous(memory_format=torch.channels_last))).float()
        return PoseGuess(out[:, 0], out[:, 1:4], out[:, 4:7], 10 * out[:, 7:])
