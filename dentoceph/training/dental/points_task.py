"""Examples and losses for the two DLLNets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.dental.config import NetworkConfig, Preset, is_refined
from dentoceph.dental.custom_points import crown_places, make_surroundings
from dentoceph.dental.locating import Region, inputs_of
from dentoceph.dental.networks.batch import Batch
from dentoceph.dental.networks.dllnet import DLLNet
from dentoceph.dental.partitions import make_partitions
from dentoceph.dental.patches import make_patches
from dentoceph.dental.sampling import make_cells
from dentoceph.geometry.cells import Cells
from dentoceph.landmarks.table import LandmarkTable
from dentoceph.models.adaptation import CustomLandmark
from dentoceph.training.batches import Task
from dentoceph.training.dental.augment.recipe import augment_gently
from dentoceph.training.dental.jaws import LabelledJaw
from dentoceph.training.dental.losses import adaptive_wing, generalised_dice
from dentoceph.training.dental.variants import random_tilt

HEAT_VARIANCE_MM2, AREA_RADIUS_MM = 1.0, 0.8
COARSE_BATCH, FINE_BATCH = 12, 48
CUSTOM_JITTER_MM = 0.6
COARSE_ERROR_MM = 0.15
"""The median, along each axis, of the error that the second DLLNet learns to mend. Contacts get half as much again."""


class MapWeights(NamedTuple):
    heat: float
    area: float
    attention: float


PUBLISHED_WEIGHTS = MapWeights(0.5, 0.5, 1.0)


@dataclass(frozen=True, eq=False)
class PointsExample:
    region: Region
    positions: np.ndarray  # (K, 3) in the region's frame; NaN where absent or unknown
    absent: np.ndarray  # (K,)


@dataclass(frozen=True, eq=False)
class PointsBatch:
    cells: Batch
    asked: Tensor  # (B, K) outputs
    positions: Tensor  # (B, K, 3); NaN where absent or unknown
    absent: Tensor  # (B, K)


def _examples(jaw: LabelledJaw, regions: Sequence[Region]) -> list[PointsExample]:
    examples = []
    for region in regions:
        labels = [landmark.label for landmark in region.landmarks]
        positions = np.array([jaw.points.get(label, np.full(3, np.nan)) for label in labels])
        absent = np.array([label in jaw.absent for label in labels])
        if absent.any() or np.isfinite(positions).any():
            examples.append(PointsExample(region, (positions - region.origin) @ region.matrix.T, absent))
    return examples


def _on_surface(jaw: LabelledJaw) -> LabelledJaw:
    if not jaw.points:
        return jaw
    positions = np.array(list(jaw.points.values()))
    nearest = jaw.mesh.closest_points(positions)[0]
    close = np.linalg.norm(nearest - positions, axis=1) < 0.5
    return replace(jaw, points={label: p for label, p, kept in zip(jaw.points, nearest, close, strict=True) if kept})


def coarse_examples(
    preset: Preset, landmarks: LandmarkTable, jaw: LabelledJaw, random: np.random.Generator
) -> list[PointsExample]:
    """Partition a jaw by tooth numbers on cells of MeshSegNet's size, with their borders shifted as its are."""
    jaw = _on_surface(jaw.with_only(landmarks))
    teeth = make_cells(
        jaw.surface, preset.teeth.spacing_mm, jaw.surface.faces_near(jaw.mesh.centroids[jaw.fdi > 0][::3], 3)
    )
    waves = np.sin(teeth.centres @ random.normal(0, 0.5, (3, 8)) + random.uniform(0, 7, 8))
    shifted = replace(teeth, centres=teeth.centres + waves @ random.normal(0, random.uniform(0.03, 0.2), (8, 3)))
    fdi = _spilt_onto_gum(teeth, jaw.fdi[teeth.faces], random)
    return _examples(jaw, make_partitions(jaw.surface, jaw.jaw, shifted, fdi, preset.coarse))


def _spilt_onto_gum(teeth: Cells, fdi: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Let the number of a last molar spread over the gum behind it, as MeshSegNet's sometimes does."""
    present = set(fdi.tolist())
    for number in sorted(present):
        if number % 10 in (6, 7) and number + 1 not in present and random.random() < 0.35:
            crown = teeth.centres[fdi == number]
            middle = np.array([crown[:, 0].mean(), crown[:, 1].min(), np.percentile(crown[:, 2], 70)])
            near = np.linalg.norm(teeth.centres - middle - random.normal(0, 1, 3), axis=1) < random.uniform(3, 5.5)
            fdi = np.where(near & (fdi == 0), number, fdi)
    return fdi


def fine_examples(
    config: NetworkConfig, landmarks: LandmarkTable, jaw: LabelledJaw, random: np.random.Generator
) -> list[PointsExample]:
    """Cut a patch near each point, as far off as the first DLLNet's answers are."""
    jaw = _on_surface(jaw.with_only(landmarks))
    if not (rows := [landmarks[label] for label in jaw.points if is_refined(landmarks[label])]):
        return []
    sizes = COARSE_ERROR_MM * random.lognormal(0, 0.6, len(rows)) * [1 + 0.5 * row.is_contact for row in rows]
    missed = np.array([jaw.points[row.label] for row in rows]) + random.normal(size=(len(rows), 3)) * sizes[:, None]
    centres = jaw.mesh.closest_points(missed)[0]
    return _examples(jaw, make_patches(jaw.surface, jaw.jaw, dict(zip(rows, centres, strict=True)), config))


def custom_examples(
    preset: Preset, custom: Sequence[CustomLandmark], jaw: LabelledJaw, random: np.random.Generator
) -> list[PointsExample]:
    """Cut regions from a jaw as it was scanned, centred less well than in use, so that the shape must decide."""
    jaw = _on_surface(augment_gently(jaw, random))
    teeth = make_cells(jaw.surface, preset.teeth.spacing_mm)
    fdi = jaw.fdi[teeth.faces]
    crowns = crown_places(teeth, fdi, jaw.jaw)
    jitter_mm = CUSTOM_JITTER_MM * random.lognormal(0, 0.5)
    places = {x: at + random.normal(0, jitter_mm, 3) for x in custom if (at := x.expected(crowns)) is not None}
    regions = []
    for region in make_surroundings(jaw.surface, jaw.jaw, teeth, fdi, places, preset.coarse):
        turn = random_tilt(random, 6, 16) if len(region.landmarks[0].anchors) == 1 else np.eye(3)  # a crooked tooth
        regions.append(replace(region, graph=region.graph.moved(np.zeros(3), turn), matrix=turn @ region.matrix))
    return _examples(jaw, regions)


def points_task(
    config: NetworkConfig, batch_size: int, weights: MapWeights = PUBLISHED_WEIGHTS
) -> Task[Sequence[PointsExample], PointsBatch]:
    return Task(partial(draw_regions, config), partial(points_losses, weights=weights), batch_size)


def draw_regions(
    config: NetworkConfig, examples: Sequence[PointsExample], size: int, random: np.random.Generator
) -> PointsBatch:
    """Draw regions, each slightly moved and stretched."""
    drawn = [examples[index] for index in random.integers(len(examples), size=size)]
    most = max(len(example.absent) for example in drawn)
    wanted, lacking, graphs = np.full((size, most, 3), np.nan), np.zeros((size, most), bool), []
    for row, example in enumerate(drawn):
        origin = random.normal(0, 0.5, 3) if config.context else np.zeros(3)
        matrix = random_tilt(random, 4, 9) @ (np.eye(3) * random.uniform(0.94, 1.06) + random.normal(0, 0.02, (3, 3)))
        graphs.append(example.region.graph.moved(origin, matrix))
        wanted[row, : len(example.absent)] = (example.positions - origin) @ matrix.T
        lacking[row, : len(example.absent)] = example.absent
    inputs = inputs_of(config, [example.region for example in drawn], graphs, torch.device("cpu"))
    return PointsBatch(*inputs, torch.tensor(wanted, dtype=torch.float32), torch.tensor(lacking))


def points_losses(network: DLLNet, drawn: PointsBatch, weights: MapWeights) -> dict[str, Tensor]:
    """Compute the paper's three losses on the maps, and ours on the position, its expected error and its presence."""
    batch, truth, absent = drawn.cells, drawn.positions, drawn.absent
    maps = network(batch, drawn.asked)
    known = truth[..., 0].isfinite()
    truth, sizes = truth.nan_to_num(), torch.tensor(batch.sizes, device=truth.device)
    labelled = known.repeat_interleave(sizes, dim=0)
    squared = (batch.centres[:, None] - truth.repeat_interleave(sizes, dim=0)).square().sum(dim=2)[labelled]
    heat = torch.exp(-(squared / (2 * HEAT_VARIANCE_MM2)).clamp(max=20))
    area = (squared < AREA_RADIUS_MM**2).float()
    guessed_area = maps.area[labelled]
    published = (
        weights.heat * adaptive_wing(maps.heat[labelled], heat).mean()
        + weights.area
        * generalised_dice(torch.stack([1 - guessed_area, guessed_area], 1), torch.stack([1 - area, area], 1))
        + weights.attention * functional.mse_loss(maps.attention[labelled], heat * area)
    )
    errors, log_errors = (maps.positions - truth).norm(dim=2)[known], maps.log_errors[known]
    calibration = (log_errors + errors.detach() * torch.exp(-log_errors.clamp(min=-4))).mean()
    presence = functional.binary_cross_entropy_with_logits(maps.presence[known | absent], known[known | absent].float())
    return {
        "loss": published + 2 * errors.mean() + 0.1 * calibration + presence,
        "error_mm": errors.mean(),
        "median_mm": errors.median(),
        "start_mm": truth[known].norm(dim=1).mean(),
        "maps": published,
        "presence": presence,
    }
