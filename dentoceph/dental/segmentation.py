"""Runs MeshSegNet over the part of a scan that can hold teeth."""

from dataclasses import dataclass

import numpy as np
import torch

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.graph import CellGraph, build_graph
from dentoceph.dental.networks.batch import turned_batches
from dentoceph.dental.networks.meshsegnet import MeshSegNet
from dentoceph.dental.surface import CPU
from dentoceph.geometry.cells import Cells
from dentoceph.geometry.mesh import MIRROR

REACH_MM, DEPTH_MM = 42.0, 15.0
"""Teeth are sought this far around the arch frame's origin, and this far below it."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    cells: Cells
    kinds: np.ndarray  # (N, 10) probabilities
    sides: np.ndarray  # (N,) probability of the quadrant at positive x
    upper: np.ndarray  # (N,) probability of the upper jaw
    crown_centres: np.ndarray  # (N, 3) where each cell puts the centre of its crown


def arch_cells(cells: Cells) -> Cells:
    """Keep the cells that lie where teeth can be."""
    return cells[(np.abs(cells.centres).max(axis=1) < REACH_MM) & (cells.centres[:, 2] > -DEPTH_MM)]


def arch_graph(cells: Cells, config: NetworkConfig, device: torch.device = CPU) -> CellGraph:
    """Build MeshSegNet's input from the cells of a whole mesh."""
    cells = arch_cells(cells)
    return build_graph(cells[cells.highest(config.cells)], config.spacing_mm, config.radii_mm, device)


def segment(network: MeshSegNet, graph: CellGraph) -> Segmentation:
    """Segment the teeth, averaging the network's answers for the arch and for its mirror image."""
    device = network.head.weight.device
    maps = network(*turned_batches([graph, graph.moved(np.zeros(3), MIRROR)], network.config, device, (), [np.eye(3)]))
    kinds, sides, upper, offsets = (
        values.unflatten(0, (2, -1)).cpu().numpy()
        for values in (maps.kinds.softmax(dim=1), maps.sides.sigmoid(), maps.upper.sigmoid(), maps.offsets_mm)
    )
    centres = graph.cells.centres + (offsets[0] + offsets[1] @ MIRROR) / 2
    return Segmentation(graph.cells, kinds.mean(axis=0), (sides[0] + 1 - sides[1]) / 2, upper.mean(axis=0), centres)
