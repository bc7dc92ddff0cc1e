"""A mesh on the networks' device, where all work at its full resolution is done.

All stays in float64: a sample that rounding moves into another cube can move a landmark by hundredths of a millimetre.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from dentoceph.dental.indexing import columns, pick, sum_by, unit, where_true
from dentoceph.dental.neighbours import are_near
from dentoceph.geometry.mesh import Mesh

CPU = torch.device("cpu")


@dataclass(frozen=True, eq=False)
class Surface:
    """A `Mesh` as tensors, with the vertices and faces along their last axis."""

    vertices: Tensor  # (3, V)
    faces: Tensor  # (3, F)
    area_vectors: Tensor  # (3, F)
    areas: Tensor  # (F,)
    longest_edges: Tensor  # (F,)

    @classmethod
    def of(cls, mesh: Mesh, device: torch.device = CPU) -> "Surface":
        """Put a mesh on the device."""
        measures = (columns(values, device) for values in (mesh.area_vectors, mesh.areas, mesh.longest_edges))
        return cls(columns(mesh.vertices, device), columns(mesh.faces, device, torch.int64), *measures)

    @property
    def device(self) -> torch.device:
        return self.vertices.device

    @cached_property
    def mesh(self) -> Mesh:
        return Mesh(*(values.T.contiguous().cpu().numpy() for values in (self.vertices, self.faces)))

    @cached_property
    def centroids(self) -> Tensor:
        a, b, c = self.faces
        return pick(self.vertices, a).add_(pick(self.vertices, b)).add_(pick(self.vertices, c)).div_(3)

    @cached_property
    def vertex_normals(self) -> Tensor:
        a, b, c = (sum_by(corner, self.area_vectors, self.vertices.shape[1]) for corner in self.faces)
        return unit(a + b + c)

    def moved(self, origin: np.ndarray, rotation: np.ndarray) -> "Surface":
        """Move `origin` to zero, then turn the surface by `rotation` (3, 3)."""
        shift, turn = self.vertices.new_tensor(origin)[:, None], self.vertices.new_tensor(rotation)
        return replace(self, vertices=turn @ (self.vertices - shift), area_vectors=turn @ self.area_vectors)

    def reversed_at(self, chosen: Tensor) -> "Surface":
        """Wind the chosen faces (F,) the other way round."""
        faces = torch.where(chosen, self.faces.flip(0), self.faces)
        return replace(self, faces=faces, area_vectors=torch.where(chosen, -self.area_vectors, self.area_vectors))

    def cropped(self, faces: Tensor) -> "Surface":
        """Keep the listed faces, and all vertices."""
        kept = (pick(values, faces) for values in (self.faces, self.area_vectors, self.areas, self.longest_edges))
        return Surface(self.vertices, *kept)

    def faces_near(self, points: np.ndarray, distance_mm: float) -> Tensor:
        """List the faces that may reach within `distance_mm` of one of the points (N, 3), which lie on one jaw."""
        spans = 2 / 3 * self.longest_edges
        usual_mm = distance_mm + 1.5 * float(spans.mean())
        return where_true(are_near(self.centroids, columns(points, self.device), distance_mm + spans, usual_mm))
