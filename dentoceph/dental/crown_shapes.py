"""Draws each crown from above and runs CrownNet on it. All lies in the arch frame."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.dental.indexing import columns, pick, where_true
from dentoceph.dental.neighbours import Grid
from dentoceph.dental.networks.crownnet import PIXEL_MM, PIXELS, CrownNet
from dentoceph.dental.sampling import sample
from dentoceph.dental.surface import Surface

REACH_MM = 1.2
"""The surface belongs to the nearest segmented cell within this distance."""
TURNS = np.radians([-20.0, 0.0, 20.0])
EMPTY_MM = -99.0


def crown_pictures(surface: Surface, centres: np.ndarray, crowns: Sequence[np.ndarray]) -> np.ndarray:
    """Draw the heights (T, 48, 48) of crowns below their tops, with NaN elsewhere. Those at negative x are mirrored.

    `centres` (N, 3) are all segmented cells, and each of `crowns` indexes its own.
    """
    owners = np.full(len(centres) + 1, -1)
    for index, cells in enumerate(crowns):
        owners[cells] = index
    faces = surface.faces_near(centres[owners[:-1] >= 0], 0.6)
    points = [samples.blend(surface.vertices) for samples in sample(surface, 0.6 * PIXEL_MM, faces)]
    visible = _seen_from_above(torch.cat(points, dim=1))
    seen = owners[Grid(columns(centres, surface.device), REACH_MM).nearest(visible).cpu().numpy()]
    tops = visible.cpu().numpy().T
    pictures = np.full((len(crowns), PIXELS, PIXELS), np.nan, np.float32)
    for index in np.unique(seen[seen >= 0]):
        own = tops[seen == index]
        offsets = (own[:, :2] - own[:, :2].mean(axis=0)) * (np.copysign(1, own[:, 0].mean()), 1)
        x, y = np.clip(np.floor(offsets / PIXEL_MM + PIXELS / 2), 0, PIXELS - 1).astype(np.int64).T
        pictures[index, y, x] = own[:, 2] - np.percentile(own[:, 2], 90)
    return pictures


def _seen_from_above(points: Tensor) -> Tensor:
    """Give (3, n) the middle and the greatest height of each pixel that holds some of the points (3, N)."""
    low = points[:2].amin(dim=1, keepdim=True) - PIXELS * PIXEL_MM
    pixels = ((points[:2] - low) / PIXEL_MM).long()
    width, height = (pixels.amax(dim=1) + PIXELS).tolist()
    heights = points.new_full((height * width,), EMPTY_MM)
    heights.scatter_reduce_(0, pixels[0].add(pixels[1], alpha=width), points[2], "amax")
    image = heights.view(height, width)
    closed, inner = _of_four(torch.minimum, _of_four(torch.maximum, image)), image[1:-1, 1:-1]
    inner.copy_(torch.where(closed > inner + 1.5, closed, inner))  # pixels that the top's samples missed
    filled = where_true(heights > EMPTY_MM)
    middles = low + (torch.stack([filled % width, filled // width]).double() + 0.5) * PIXEL_MM
    return torch.cat([middles, pick(heights, filled)[None]])


def _of_four(choose: Callable[[Tensor, Tensor], Tensor], image: Tensor) -> Tensor:
    rows = choose(image[1:], image[:-1])
    return choose(rows[:, 1:], rows[:, :-1])


def resampled(pictures: Tensor, grid: Tensor) -> Tensor:
    """Read pictures (B, 48, 48) at the places `grid` (B, 48, 48, 2), which run from -1 to 1."""
    planes = torch.stack([pictures.nan_to_num(), (~pictures.isnan()).float()], dim=1)
    heights, seen = functional.grid_sample(planes, grid, align_corners=False).unbind(1)
    return torch.where(seen > 0.5, heights / seen, torch.nan)


def turned_grid(angles: np.ndarray) -> Tensor:
    """Make grids (B, 48, 48, 2) for `resampled` that turn by the angles (B,)."""
    cos, sin = np.cos(angles), np.sin(angles)
    maps = torch.tensor(np.stack([cos, -sin, 0 * cos, sin, cos, 0 * cos], axis=1), dtype=torch.float32)
    return functional.affine_grid(maps.view(-1, 2, 3), [len(angles), 1, PIXELS, PIXELS], align_corners=False)


def classify_crowns(network: CrownNet, pictures: np.ndarray) -> np.ndarray:
    """Give the probabilities (T, 2, 14) of each jaw and shape, as the mean over a few turns of each picture."""
    device = network.head.weight.device
    grids = turned_grid(TURNS.repeat(len(pictures))).to(device)
    turned = resampled(torch.tensor(pictures, device=device).repeat(len(TURNS), 1, 1), grids)
    logits = network(turned)
    return logits.flatten(1).softmax(dim=1).view(len(TURNS), *pictures.shape[:1], 2, -1).mean(dim=0).cpu().numpy()
