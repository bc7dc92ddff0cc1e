"""Examples and losses for CrownNet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.crown_shapes import crown_pictures, resampled, turned_grid
from dentoceph.dental.networks.crownnet import NO_CROWN, PIXEL_MM, PIXELS, SHAPES, CrownNet, shape_of
from dentoceph.dental.sampling import make_cells
from dentoceph.landmarks.table import JAW
from dentoceph.training.batches import Task
from dentoceph.training.dental.jaws import LabelledJaw

BATCH = 96


@dataclass(frozen=True, eq=False)
class CrownExample:
    picture: np.ndarray  # (48, 48)
    upper: bool
    shape: int


def crown_examples(config: NetworkConfig, jaw: LabelledJaw, random: np.random.Generator) -> list[CrownExample]:
    """Draw each crown as MeshSegNet would outline it, and the patches of gum that it might take for crowns."""
    cells = make_cells(jaw.surface, config.spacing_mm)
    fdi, centres = jaw.fdi[cells.faces], cells.centres
    teeth = [tooth for tooth in jaw.teeth if (fdi == tooth).sum() > 15]
    crowns, shapes = [np.flatnonzero(fdi == tooth) for tooth in teeth], [_shape(jaw, tooth) for tooth in teeth]
    gum = np.flatnonzero((fdi == 0) & (cells.normals[:, 2] > 0.7) & (centres[:, 2] > -8))
    if len(gum) and random.random() < 0.7:
        middle = centres[gum[np.argmax(centres[gum, 2] + random.gumbel(0, 1, len(gum)))]]
        patch = np.linalg.norm((centres - middle) / random.uniform(3, 5.5, 3), axis=1) < 1
        crowns, shapes = [*crowns, np.flatnonzero(patch & (fdi == 0))], [*shapes, NO_CROWN]
    waves = np.sin(centres @ random.normal(0, 0.5, (3, 8)) + random.uniform(0, 7, 8))
    shifted = centres + waves @ random.normal(0, random.uniform(0.02, 0.14), (8, 3))
    return [
        CrownExample(picture.astype(np.float16), jaw.jaw == "upper", shape)
        for picture, shape in zip(crown_pictures(jaw.surface, shifted, crowns), shapes, strict=True)
        if np.isfinite(picture).sum() * PIXEL_MM**2 > 4
    ]


def _shape(jaw: LabelledJaw, tooth: int) -> int:
    """Give a tooth's class. A stump is one that lacks every point."""
    labels = {label for label, mark in JAW.items() if mark.teeth == (tooth,)}
    is_stump = bool(labels) and labels <= jaw.absent
    return NO_CROWN if is_stump else shape_of(tooth)


def _varied(pictures: Tensor, random: np.random.Generator) -> Tensor:
    """Turn, stretch, warp and tilt pictures (B, 48, 48), and change their relief."""

    def normal(deviation: float, *shape: int) -> Tensor:
        return torch.tensor(random.normal(0, deviation, (len(pictures), *shape)), dtype=torch.float32)

    def field(deviation: float, channels: int, knots: int) -> Tensor:
        return functional.interpolate(normal(deviation, channels, knots, knots), PIXELS, mode="bilinear")

    grid = turned_grid(random.uniform(-0.8, 0.8, len(pictures)))
    grid = grid + normal(0.025, 1, 1, 2) + grid * normal(0.03, 1, 1, 2) + field(0.025, 2, 6).permute(0, 2, 3, 1)
    tilt = (grid * normal(0.5, 1, 1, 2)).sum(dim=3)
    bumps = field(0.1, 1, 8)[:, 0] + field(0.05, 1, 20)[:, 0] * normal(1, 1, 1)
    return resampled(pictures, grid) * (1 + normal(0.1, 1, 1)) + tilt + bumps


def draw_crowns(examples: Sequence[CrownExample], size: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Draw varied pictures, and their classes."""
    drawn = [examples[index] for index in random.integers(len(examples), size=size)]
    pictures = _varied(torch.tensor(np.stack([example.picture for example in drawn])).float(), random)
    return pictures, torch.tensor([SHAPES * example.upper + example.shape for example in drawn])


def crown_losses(network: CrownNet, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
    pictures, truth = batch
    logits = network(pictures).flatten(1)
    loss = functional.cross_entropy(logits, truth, label_smoothing=0.01)
    return {"loss": loss, "right": (logits.argmax(dim=1) == truth).float().mean()}


CROWNS_TASK = Task(draw_crowns, crown_losses, BATCH)
