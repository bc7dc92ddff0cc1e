"""Lays a mesh in the arch frame and numbers its teeth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dentoceph.dental.cleaning import facing_outwards
from dentoceph.dental.crown_shapes import classify_crowns, crown_pictures
from dentoceph.dental.crowns import Crowns, find_crowns
from dentoceph.dental.detection import NamedTooth
from dentoceph.dental.model import Networks
from dentoceph.dental.numbering import Numbering, number_teeth
from dentoceph.dental.partitions import LEAST_CELLS
from dentoceph.dental.pose import find_pose, principal_frame
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.segmentation import Segmentation, arch_cells, arch_graph, segment
from dentoceph.dental.surface import Surface
from dentoceph.geometry.cells import Cells
from dentoceph.geometry.mesh import Mesh
from dentoceph.landmarks.dental import Jaw


@dataclass(frozen=True, eq=False)
class Arch:
    origin: np.ndarray
    axes: np.ndarray
    """The rest is in the arch frame: axes @ (point - origin)."""
    surface: Surface
    cells: Cells
    """Of the whole mesh."""
    crowns: Crowns

    @property
    def mesh(self) -> Mesh:
        return self.surface.mesh

    @property
    def segmentation(self) -> Segmentation:
        return self.crowns.segmentation

    def numbering(self, jaw: Jaw | None = None, named: Sequence[NamedTooth] = ()) -> Numbering:
        named = [replace(tooth, position=self.axes @ (tooth.position - self.origin)) for tooth in named]
        return number_teeth(self.crowns, jaw, named)


def recognise(networks: Networks, mesh: Mesh) -> Arch | None:
    """Find a mesh's pose and its crowns. None if too little surface lies where teeth would be."""
    config, device = networks.preset.teeth, networks.device
    surface = Surface.of(mesh, device)
    origin, axes = find_pose(networks.pose, surface, *principal_frame(mesh))
    surface = facing_outwards(surface.moved(origin, axes), mesh)
    cells = make_cells(surface, config.spacing_mm)
    if len(arch_cells(cells)) < LEAST_CELLS:
        return None
    crowns = find_crowns(segment(networks.teeth, arch_graph(cells, config, device)))
    if networks.crowns is not None and crowns.cells:
        pictures = crown_pictures(surface, crowns.segmentation.cells.centres, crowns.cells)
        crowns = replace(crowns, shapes=classify_crowns(networks.crowns, pictures))
    return Arch(origin, axes, surface, cells, crowns)
