"""The inputs of the second DLLNet: a small patch of the full-resolution surface around each coarse point."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.graph import CellGraph, build_graphs
from dentoceph.dental.partitions import at_positive_x
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import MIRROR
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.table import Definition


def tag_count(outputs: tuple[str, ...]) -> int:
    """Count a cell's tags: one for each output, one for each of seven teeth, and the jaw."""
    return len(outputs) + 7 + 1


@dataclass(frozen=True, eq=False)
class Patch:
    graph: CellGraph
    upper: bool
    landmarks: tuple[Definition]
    origin: np.ndarray
    matrix: np.ndarray
    """The graph holds matrix @ (point - origin). The origin is the coarse point."""
    outputs: tuple[str, ...]

    def tags(self) -> np.ndarray:
        """Tag every cell alike with the kind of point, the tooth and the jaw."""
        row = np.zeros(tag_count(self.outputs), np.float32)
        row[[self.channels()[0], len(self.outputs) + self.landmarks[0].fdi % 10 - 1]] = 1
        row[-1] = 2.0 * self.upper - 1
        return row[None].repeat(len(self.graph.cells), axis=0)

    def channels(self) -> list[int]:
        return [self.outputs.index(self.landmarks[0].suffix)]


def make_patches(
    surface: Surface, jaw: Jaw, points: Mapping[Definition, np.ndarray], config: NetworkConfig
) -> list[Patch]:
    """Cut out the cells nearest to each point."""
    centres = np.array(list(points.values()))
    radius_mm = config.spacing_mm * np.sqrt(config.cells / np.pi)
    cells = make_cells(surface, config.spacing_mm, surface.faces_near(centres, radius_mm))
    nearest = cKDTree(cells.centres, balanced_tree=False).query(centres, min(config.cells, len(cells)))[1]
    graphs = build_graphs([cells[chosen] for chosen in nearest], config.spacing_mm, config.radii_mm, surface.device)
    patches = []
    for (landmark, centre), graph in zip(points.items(), graphs, strict=True):
        matrix = np.eye(3) if at_positive_x(landmark.fdi) else MIRROR
        patches.append(Patch(graph.moved(centre, matrix), jaw == "upper", (landmark,), centre, matrix, config.outputs))
    return patches
