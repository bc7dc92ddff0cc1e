"""The inputs of the first DLLNet: the teeth of each side in the paper's four partitions.

The side at negative x is mirrored, so that one network serves both sides of both jaws.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch

from dentoceph.dental.config import NetworkConfig, coarse_output, look_alike
from dentoceph.dental.graph import CellGraph, build_graphs
from dentoceph.dental.indexing import columns, least_by, pick
from dentoceph.dental.neighbours import Grid
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.surface import Surface
from dentoceph.geometry.cells import Cells
from dentoceph.geometry.mesh import MIRROR
from dentoceph.landmarks.dental import Jaw, tooth_name
from dentoceph.landmarks.table import JAW, Definition

PARTITIONS = ("123", "45", "6", "7", "ABC", "D", "E")
"""The paper's four, and three of primary teeth, which pass for the permanent ones that they resemble."""
MARGIN_MM = 1.3
LEAST_CELLS = 30
OTHER_TOOTH, TAGS = 8, 10
"""A cell is tagged as gingiva (0), one of the partition's teeth (1 to 7) or another tooth; then with the jaw."""
_PARTITION_OF = {position: index for index, positions in enumerate(PARTITIONS) for position in positions}
_ROLES = np.array([look_alike(fdi) for fdi in range(100)])


@dataclass(frozen=True, eq=False)
class Partition:
    graph: CellGraph
    roles: np.ndarray  # (N,) 0 to OTHER_TOOTH
    upper: bool
    landmarks: tuple[Definition, ...]
    origin: np.ndarray
    matrix: np.ndarray
    """The graph holds matrix @ (point - origin)."""
    outputs: tuple[str, ...]

    def tags(self) -> np.ndarray:
        return role_tags(self.roles, self.upper)

    def channels(self) -> list[int]:
        return [self.outputs.index(coarse_output(landmark)) for landmark in self.landmarks]


def role_tags(roles: np.ndarray, upper: bool) -> np.ndarray:
    return np.column_stack([np.eye(TAGS - 1), np.full(TAGS - 1, 2 * upper - 1)]).astype(np.float32).take(roles, axis=0)


def at_positive_x(fdi: np.ndarray | int) -> np.ndarray:
    """Tell whether a tooth lies at positive x in the arch frame: the left of an upper jaw, the right of a lower."""
    return np.asarray(fdi // 10 % 2 == 0)


def make_partitions(
    surface: Surface, jaw: Jaw, teeth: Cells, fdi: np.ndarray, config: NetworkConfig
) -> list[Partition]:
    """Cut a jaw into partitions. `teeth` are its cells in the arch frame, and `fdi` their numbers, 0 on gingiva."""
    cells = make_cells(surface, config.spacing_mm, surface.faces_near(teeth.centres[fdi > 0], MARGIN_MM + 0.5))
    is_near, numbers = _near_teeth(cells, teeth, fdi, surface.device)
    chosen, fields = [], []
    for own in _landmark_groups(jaw, set(fdi.tolist()), config):
        own_teeth = [*{landmark.fdi for landmark in own}]
        near = np.flatnonzero(is_near[own_teeth].any(axis=0))
        if len(near) < LEAST_CELLS:
            continue
        near = near[cells[near].highest(config.cells)]
        low, high = np.percentile(teeth.centres[np.isin(fdi, own_teeth)], [3, 97], axis=0)
        origin = np.append((low + high)[:2] / 2, high[2] - 2.5)
        roles = np.where(np.isin(numbers[near], own_teeth), _ROLES[numbers[near]], OTHER_TOOTH * (numbers[near] > 0))
        chosen.append(cells[near])
        fields.append((roles.astype(np.uint8), own, origin, np.eye(3) if at_positive_x(own_teeth[0]) else MIRROR))
    graphs = build_graphs(chosen, config.spacing_mm, config.radii_mm, surface.device) if chosen else []
    return [
        Partition(graph.moved(origin, matrix), roles, jaw == "upper", own, origin, matrix, config.outputs)
        for graph, (roles, own, origin, matrix) in zip(graphs, fields, strict=True)
    ]


def _landmark_groups(jaw: Jaw, present: set[int], config: NetworkConfig) -> list[tuple[Definition, ...]]:
    """List the landmarks of each partition that has any, the side at negative x first."""
    groups = defaultdict(list)
    for row in JAW.values():
        if row.jaw == jaw and present.issuperset(row.teeth) and coarse_output(row) in config.outputs:
            groups[bool(at_positive_x(row.fdi)), _PARTITION_OF[tooth_name(row.fdi)[-1]]].append(row)
    return [tuple(groups[key]) for key in sorted(groups)]


def _near_teeth(cells: Cells, teeth: Cells, fdi: np.ndarray, device: torch.device) -> tuple[np.ndarray, np.ndarray]:
    """Tell (100, N) which cells lie within the margin of each tooth number, and give (N,) the nearest one's."""
    pairs = Grid(columns(teeth.centres, device), MARGIN_MM).pairs(columns(cells.centres, device))
    own, others, squares = map(torch.cat, zip(*pairs, strict=True))
    numbers = pick(columns(fdi, device, torch.int64), others)
    is_near = torch.zeros(len(_ROLES), len(cells), dtype=torch.bool, device=device)
    is_near.view(-1).index_fill_(0, numbers * len(cells) + own, True)
    nearest = pick(torch.cat([numbers, numbers.new_zeros(1)]), least_by(own, squares, len(cells)))
    return is_near.cpu().numpy(), nearest.cpu().numpy()
