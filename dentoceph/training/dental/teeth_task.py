"""Examples and losses for MeshSegNet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.graph import CellGraph
from dentoceph.dental.networks.batch import Batch, make_batch
from dentoceph.dental.networks.meshsegnet import GINGIVA, KINDS, PRIMARY, MeshSegNet
from dentoceph.dental.partitions import at_positive_x
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.segmentation import arch_graph
from dentoceph.geometry.mesh import MIRROR
from dentoceph.training.batches import Task
from dentoceph.training.dental.jaws import LabelledJaw
from dentoceph.training.dental.losses import generalised_dice
from dentoceph.training.dental.variants import random_tilt

BATCH = 4


@dataclass(frozen=True, eq=False)
class TeethExample:
    graph: CellGraph
    fdi: np.ndarray  # (N,)
    crown_centres: np.ndarray  # (90, 3) by tooth number
    upper: bool


def teeth_examples(config: NetworkConfig, jaw: LabelledJaw, random: np.random.Generator) -> list[TeethExample]:
    jaw = jaw.moved(random.normal(0, 1, 3), random_tilt(random, 2, 0))
    graph = arch_graph(make_cells(jaw.surface, config.spacing_mm), config)
    centres = np.zeros((90, 3), np.float32)
    centres[jaw.teeth] = [jaw.crown_centre(number) for number in jaw.teeth]
    return [TeethExample(graph, jaw.fdi[graph.cells.faces].astype(np.uint8), centres, jaw.jaw == "upper")]


def _drawn(example: TeethExample, random: np.random.Generator) -> tuple[CellGraph, np.ndarray]:
    """The graph in a pose as wrong as the pose network's, and its truth (N, 6): kind, side, upper and offset."""
    mirrored = random.random() < 0.5
    matrix = random_tilt(random, 3, 5 if random.random() < 0.85 else 14) @ (MIRROR if mirrored else np.eye(3))
    matrix = matrix @ (np.eye(3) * random.uniform(0.95, 1.05) + random.normal(0, 0.02, (3, 3)))
    graph = example.graph.moved(random.normal(0, (2, 2, 0.5)), matrix)
    fdi = example.fdi
    offsets = (example.crown_centres[fdi] - example.graph.cells.centres) @ matrix.T
    kinds = np.where(fdi > 50, PRIMARY, fdi % 10)
    return graph, np.column_stack([kinds, at_positive_x(fdi) != mirrored, np.full(len(fdi), example.upper), offsets])


def teeth_task(config: NetworkConfig) -> Task[Sequence[TeethExample], tuple[Batch, Tensor]]:
    return Task(partial(draw_jaws, config), teeth_losses, BATCH)


def draw_jaws(
    config: NetworkConfig, examples: Sequence[TeethExample], size: int, random: np.random.Generator
) -> tuple[Batch, Tensor]:
    """Draw jaws in random poses, and the truth of their cells."""
    graphs, truths = zip(*(_drawn(examples[i], random) for i in random.integers(len(examples), size=size)), strict=True)
    return make_batch(graphs, config, torch.device("cpu")), torch.tensor(np.vstack(truths), dtype=torch.float32)


def teeth_losses(network: MeshSegNet, batch: tuple[Batch, Tensor]) -> dict[str, Tensor]:
    cells, truth = batch
    logits, sides, upper, offsets = network(cells)
    kinds = truth[:, 0].long()
    tooth = (kinds != GINGIVA) / (kinds != GINGIVA).sum()
    entropy = functional.cross_entropy(logits, kinds, label_smoothing=0.01)
    dice = generalised_dice(logits.softmax(dim=1), functional.one_hot(kinds, KINDS).float())
    side_loss, jaw_loss = (
        (functional.binary_cross_entropy_with_logits(guess, wanted, reduction="none") * tooth).sum()
        for guess, wanted in ((sides, truth[:, 1]), (upper, truth[:, 2]))
    )
    offset_error = ((offsets - truth[:, 3:]).norm(dim=1) * tooth).sum()
    return {
        "loss": entropy + 0.5 * dice + 0.5 * side_loss + 0.2 * jaw_loss + 0.25 * offset_error,
        "tooth_cells_right": ((logits.argmax(dim=1) == kinds) * tooth).sum(),
        "entropy": entropy,
        "side": side_loss,
        "jaw": jaw_loss,
        "offset_mm": offset_error,
    }
