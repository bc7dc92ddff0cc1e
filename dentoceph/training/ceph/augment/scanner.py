"""Another scanner: its blur, contrast, shading and noise, and the metal that it may meet."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.networks.refiner import FINE_MM
from dentoceph.ceph.sampling import Grid, blurred
from dentoceph.geometry.grey import AIR
from dentoceph.training.batches import floats, mapped
from dentoceph.training.ceph.augment.field import FieldOfView
from dentoceph.training.ceph.cases import SYNTHETIC, Case

GRAINS = ((0, 0, 0), (0.8, 0.8, 0.8), (1, 9, 0.8), (1, 0.8, 9), (2.2, 2.2, 2.2), (6, 6, 6))
WHITE, GRAINY, STREAKED_BACK, STREAKED_ACROSS, BLOTCHY, CLOUDY = range(len(GRAINS))
NOISE_VOXELS = 96


@cache
def noise_stock(device: torch.device) -> Tensor:
    """Make a cube of each kind of noise, since drawing fresh noise would cost more than sampling the head."""
    white = torch.randn(len(GRAINS), *[NOISE_VOXELS] * 3, generator=torch.Generator().manual_seed(0))
    smooth = [blurred(field, sigmas) for field, sigmas in zip(white, GRAINS, strict=True)]
    return torch.stack([field / field[20:-20, 20:-20, 20:-20].std() for field in smooth]).to(device)


@dataclass(frozen=True, eq=False)
class Scanner:
    """B scanners. A plain number of each has the shape (B, 1, 1, 1), so that it applies to that one's voxels."""

    field: FieldOfView
    outside: Tensor
    """What lies beyond the field."""
    blur_mm: Tensor
    """(B, 3) along k, j and i."""
    is_grey: Tensor
    makes_mask: Tensor
    """From a grey head."""
    threshold: Tensor
    hardness: Tensor
    """Of a mask's edge."""
    gain: Tensor
    knee: Tensor
    """Above 0, faint bone is brighter; below, fainter."""
    air: Tensor
    shading: Tensor
    """(B, 4) the soft tissue's change for each millimetre along x, y and z, and its level."""
    unevenness: Tensor
    sharpening: Tensor
    noise: Tensor
    streaks: Tensor
    grains: Tensor
    """(B, 2) the kinds of its noise and of its streaks."""
    noise_start: Tensor
    """(B, 3) in the stock."""
    rim: Tensor
    """How much brighter the tissue gets towards the field's edge."""
    ceiling: Tensor
    plate: Tensor
    """(B, 2, 3) the middle of a screw or plate, and the way from there to one end."""

    def scan(self, values: Tensor, points: Tensor, spacing_mm: float) -> Tensor:
        """Simulate scanning `values` (B, K, J, I), which lie at `points` (B, K, J, I, 3) in the pose's axes."""
        fineness = min(1.0, FINE_MM / spacing_mm)
        depths = self.field.depth_mm(points.flatten(1, 3)).reshape(values.shape)
        bone = ((values - 0.5 * self.threshold + 0.08) * max(6 * fineness, 1.8)).clamp(0, 1)
        values = blurred(torch.where(self.makes_mask, bone, values), self.blur_mm / spacing_mm)
        mask = ((values - self.threshold) * self.hardness + 0.5).clamp(0, 1)
        mask = values.lerp(mask, (self.hardness > 1) * fineness**2)
        rimmed = values + self.rim * (1 - depths / 6).clamp(0, 1) * (values + 1).clamp(0, 1)
        values = torch.where(self.is_grey, self._greyed(rimmed, points, fineness), mask)
        return (values - self.outside) * (depths / spacing_mm + 0.5).clamp(0, 1) + self.outside

    def _greyed(self, values: Tensor, points: Tensor, fineness: float) -> Tensor:
        bone, tissue, blotches = values.clamp(min=0), values.clamp(max=0), self._noise(BLOTCHY, values)
        shading = (points * self.shading[:, None, None, None, :3]).sum(dim=4) + self.shading[:, None, None, None, 3]
        patches = self._noise(CLOUDY, values) if fineness > 0.4 else blotches
        bone = (self.gain * bone + self.knee * bone.clamp(max=0.4)) * (1 + self.unevenness * patches).clamp(min=0.35)
        values = bone - self.air * tissue + (shading + 0.2 * self.unevenness * blotches) * (tissue + 1)
        values = values + 2.5 * fineness**0.75 * (1.6 - self._from_plate_mm(points) * fineness**0.35).clamp(0, 1)
        values = values + fineness**2 * self.sharpening * (values - blurred(values, 1.3))
        values = values + fineness**1.5 * self.noise * self._noise(self.grains[:, 0], values)
        values = values + fineness**0.5 * self.streaks * self._noise(self.grains[:, 1], values) * (0.7 * tissue + 1)
        return torch.minimum(values.clamp(min=AIR), self.ceiling)

    def _noise(self, kind: Tensor | int, like: Tensor) -> Tensor:
        starts = zip(self.noise_start.unbind(dim=1), like.shape[1:], strict=True)
        k, j, i = ((start[:, None] + torch.arange(n, device=like.device)) % NOISE_VOXELS for start, n in starts)
        kinds = kind[:, None, None, None] if isinstance(kind, Tensor) else kind
        return noise_stock(like.device)[kinds, k[:, :, None, None], j[:, None, :, None], i[:, None, None]]

    def _from_plate_mm(self, points: Tensor) -> Tensor:
        middle, way = self.plate[:, None, None, None].unbind(dim=4)
        along = (((points - middle) * way).sum(dim=4) / way.square().sum(dim=4)).clamp(-1, 1)
        return (points - middle - along[..., None] * way).square().sum(dim=4).sqrt()


def scanners_for(case: Case, field: FieldOfView, near: np.ndarray, rng: np.random.Generator) -> Scanner:
    """Draw a scanner for each of the places (B, 3), near which a plate may go.

    They share the field, and all or none give a mask. A mask stays a mask, and a coarse scan gets no blurrier.
    """
    count = len(near)

    def some(share: float) -> np.ndarray:
        return rng.random(count) < share

    def between(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, count)

    makes_mask = case.kind == SYNTHETIC and rng.random() < 0.13
    is_grey = not makes_mask and case.head.kind != "mask"
    thick = np.where(some(0.4)[:, None], 1, (1, 0.3, 0.3)) * (between(0.5, 1.5) * some(0.22))[:, None]
    blur = np.maximum(between(0, 0.55)[:, None], thick * (case.head.scan.spacing_mm.max() < 1.1))
    numbers = {
        "outside": np.where(some(0.4) | is_grey, AIR, 0),
        "threshold": between(0.33, 0.67),
        "hardness": np.where(some(0.5), 1, between(1.6, 3)),
        "gain": np.exp(rng.normal(0, 0.24, count)),
        "knee": between(-0.45, 0.4),
        "air": np.where(some(0.5), AIR, between(-1, -0.5)),
        "unevenness": between(0, 0.3) * some(0.7),
        "sharpening": between(0, 0.9) * some(0.25),
        "noise": rng.exponential(0.05, count) * np.where(blur.max(axis=1) < 0.7, 1, 0.3),
        "streaks": rng.exponential(0.06, count) * some(0.3),
        "rim": between(0, 0.5) * some(0.4),
        "ceiling": np.where(some(0.7), 3, between(1, 2.2)),
    }
    plate_middles = np.where(some(0.08)[:, None], near + rng.normal(0, 6, (count, 3)), 999)
    return Scanner(
        mapped(lambda part: part.expand(count, *part.shape[1:]), field),
        blur_mm=floats(blur),
        is_grey=torch.full((count, 1, 1, 1), is_grey),
        makes_mask=torch.full((count, 1, 1, 1), makes_mask),
        shading=floats(rng.normal(0, (0.0007, 0.001, 0.001, 0.07), (count, 4))),
        grains=torch.from_numpy(rng.integers((WHITE, STREAKED_BACK), (STREAKED_BACK, BLOTCHY), (count, 2))),
        noise_start=torch.from_numpy(rng.integers(NOISE_VOXELS, size=(count, 3))),
        plate=floats(np.stack([plate_middles, rng.normal(0, 4, (count, 3))], axis=1)),
        **dict(zip(numbers, floats([*numbers.values()])[..., None, None, None], strict=True)),
    )


def scanned(
    case: Case, field: FieldOfView, values: Tensor, grid: Grid, rng: np.random.Generator
) -> tuple[Tensor, bool]:
    """Scan one grid's `values` (K, J, I) with a random scanner, and tell whether the result is grey or a mask."""
    scanner = scanners_for(case, field, np.full((1, 3), 999), rng)
    return scanner.scan(values[None], grid.points()[None], grid.spacing_mm)[0], bool(scanner.is_grey)
