"""Draws braces, and the glare and streaks that metal causes in a reconstructed scan."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.geometry.grey import BRIGHTEST
from research.ceph.synthesis.arches import Tooth
from research.ceph.synthesis.canvas import Canvas, ramp

METAL = 5.0
VIEWS = 96


@dataclass(frozen=True)
class Braces:
    bracket_mm: float
    """Half a bracket's width and height."""
    wire_mm: float
    banded: tuple[int, ...]
    """The positions of the teeth that wear a band."""
    hooked: float
    """The share of brackets with a hook."""

    @staticmethod
    def drawn(rng: np.random.Generator) -> "Braces":
        banded = ((), (6,), (6, 7))[rng.integers(3)]
        return Braces(rng.uniform(1.3, 2), rng.uniform(0.3, 0.65), banded, rng.choice([0, 0.3, 0.9]))

    def on_tooth(
        self, tooth: Tooth, local: Tensor, distance: Tensor, rng: np.random.Generator
    ) -> tuple[Tensor, np.ndarray]:
        """Return the share of metal in each voxel, and the slot that holds the wire."""
        level = rng.uniform(0.42, 0.55) * tooth.crown_mm
        is_crown = (distance < 0) & ((local[..., 2] - level).abs() < 0.7) & (local[..., 0].abs() < 1.5)
        slot = np.array([0, float((local[..., 1] * is_crown).max()) + 1.2, level])
        offset = local - torch.tensor(slot).float()
        half = torch.tensor([self.bracket_mm + 0.5 * (tooth.position > 5), 1.0, self.bracket_mm])
        outside = (offset.abs() - half).amax(dim=-1)
        if rng.random() < self.hooked:
            hook = (offset - torch.tensor([rng.uniform(-3, 3), 0.6, 2.5])).abs() - torch.tensor([0.45, 0.45, 2.5])
            outside = torch.minimum(outside, hook.amax(dim=-1))
        if tooth.position in self.banded:
            outside = torch.minimum(outside, torch.maximum((distance - 0.1).abs() - 0.3, offset[..., 2].abs() - 2.2))
        return ramp(outside, 0.3, -0.3), tooth.at(slot)

    def thread(self, canvas: Canvas, metal: Tensor, slots: list[np.ndarray]) -> None:
        """Add the wire through one arch's slots, which are in order."""
        for start, end in pairwise(slots):
            part, window = canvas.part(np.array([start, end]), 2)
            wire = ramp(part.cone(start, end + 1e-3, self.wire_mm, self.wire_mm), 0.35, -0.35)
            metal[window] = torch.maximum(metal[window], wire)


def _streaks(canvas: Canvas, metal: Tensor, rng: np.random.Generator) -> Tensor:
    """Project each slice's metal, and reconstruct what a hardened and starved beam gets wrong about it."""
    x, y, _ = canvas.coordinates()
    angles = torch.linspace(0, np.pi, VIEWS + 1)[:-1] + rng.uniform(0, 1)
    offsets = (x - x.mean())[0, ..., None] * angles.cos() + (y - y.mean())[0, ..., None] * angles.sin()
    bins = int(np.linalg.norm(canvas.size_ijk[:2])) + 4
    rays = (offsets.flatten(0, 1) / canvas.spacing_mm + (bins / 2 + bins * torch.arange(VIEWS))).int()
    shares = metal.flatten(1).T
    is_metal = shares.amax(dim=1) > 0
    paths = torch.zeros(VIEWS * bins, len(metal))
    paths.index_add_(0, rays[is_metal].flatten(), shares[is_metal].repeat_interleave(VIEWS, dim=0) * canvas.spacing_mm)
    paths = functional.avg_pool2d(paths.reshape(VIEWS, bins, -1), (3, 1), 1, (1, 0))
    most_mm = rng.uniform(2, 8)
    lost = paths - most_mm * torch.tanh(paths / most_mm)
    grain = torch.from_numpy(rng.standard_normal((VIEWS, bins, 1), np.float32))
    errors = rng.uniform(0.4, 2.5) * grain * paths.clamp(max=6) - np.exp(rng.uniform(1.2, 3)) * lost
    frequencies = torch.fft.rfftfreq(bins)[:, None]
    kernel = frequencies * torch.cos(np.pi * frequencies) ** 2 * np.pi / VIEWS / canvas.spacing_mm
    filtered = torch.fft.irfft(torch.fft.rfft(errors, dim=1) * kernel, bins, dim=1)
    return functional.embedding_bag(rays, filtered.flatten(0, 1).contiguous(), mode="sum").T.reshape(metal.shape)


def add_artefacts(canvas: Canvas, grey: Tensor, rng: np.random.Generator) -> None:
    """Add glare around whatever is brighter than any tissue, and streaks in the slices that cross it."""
    levels = np.flatnonzero(grey.amax(dim=(1, 2)) > BRIGHTEST)
    if len(levels):
        heights = canvas.low + canvas.spacing_mm * levels[[0, -1], None]
        part, window = canvas.part(heights, np.array([999, 999, 3]))
        metal = ramp(grey[window], BRIGHTEST - 0.5, METAL)
        streaks = rng.uniform(0.3, 1.3) * _streaks(part, metal, rng).clamp(-1.6, 1.2)
        streaks = part.blur(streaks, rng.uniform(0.25, 0.55)) * ramp(grey[window], -1.6, 0) * (1 - metal)
        grey[window] += streaks + rng.uniform(0, 3) * part.blur(metal, rng.uniform(0.5, 1.3))
