"""Tooth-labelled jaws, and their arch frame."""

from collections.abc import Container
from dataclasses import dataclass, field, replace

import numpy as np

from dentoceph.dental.partitions import at_positive_x
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.dental import Jaw, mirrored_tooth
from dentoceph.landmarks.table import JAW

# Where the crowns of one side of an ordinary arch lie, from the central incisor to the wisdom tooth.
ARCH_MM = np.array([(3.5, 0), (10, -2), (15.5, -7), (19, -13.5), (21.5, -20), (24, -29), (27, -39), (29, -49)])


@dataclass(frozen=True, eq=False)
class LabelledJaw:
    name: str
    jaw: Jaw
    mesh: Mesh
    fdi: np.ndarray
    """(F,) the tooth number of each face: 0 on gingiva, 51 to 85 on primary teeth."""
    points: dict[str, np.ndarray] = field(default_factory=dict)
    absent: frozenset[str] = frozenset()
    """Points that a present tooth lacks. A point in neither collection is unknown, and teaches nothing."""

    @property
    def surface(self) -> Surface:
        return Surface.of(self.mesh)

    @property
    def teeth(self) -> list[int]:
        return [int(number) for number in np.unique(self.fdi) if number]

    @property
    def has_separate_teeth(self) -> bool:
        """Whether each tooth is a piece of its own, with no gum to join them."""
        return len(np.unique(self.mesh.pieces[self.fdi > 0])) >= len(self.teeth)

    def crown_centre(self, number: int) -> np.ndarray:
        faces = self.fdi == number
        return np.average(self.mesh.centroids[faces], axis=0, weights=self.mesh.areas[faces] + 1e-9)

    def crown_vertices(self, number: int) -> np.ndarray:
        return np.unique(self.mesh.faces[self.fdi == number])

    def crown_border(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """List the edges (E, 2) around a crown, wound as its faces are, and (E,) which have no face beyond."""
        faces = self.mesh.faces
        keys, reverse = (faces << 32) + faces[:, [1, 2, 0]], (faces[:, [1, 2, 0]] << 32) + faces
        own = self.fdi == number
        outer = ~np.isin(reverse[own], keys[own])
        near = np.isin(faces, faces[own]).any(axis=1)
        return np.column_stack(np.divmod(keys[own][outer], 1 << 32)), ~np.isin(reverse[own][outer], keys[near])

    def moved(self, origin: np.ndarray, matrix: np.ndarray) -> "LabelledJaw":
        """Move the jaw as `Mesh.moved` does. A mirror also swaps the names of the two sides."""
        points = {label: matrix @ (point - origin) for label, point in self.points.items()}
        moved = replace(self, mesh=self.mesh.moved(origin, matrix), points=points)
        if np.linalg.det(matrix) > 0:
            return moved
        fdi = np.array([mirrored_tooth(number) if number > 10 else 0 for number in range(90)])[self.fdi]
        points = {JAW[label].mirror: point for label, point in points.items()}
        return replace(moved, fdi=fdi, points=points, absent=frozenset(JAW[label].mirror for label in self.absent))

    def keep_faces(self, keep: np.ndarray) -> "LabelledJaw":
        """Keep the chosen faces with their tooth numbers. The points stay as they are."""
        return replace(self, mesh=self.mesh.keep_faces(keep), fdi=self.fdi[keep])

    def with_only(self, labels: Container[str]) -> "LabelledJaw":
        """Forget what is known of all other landmarks."""
        points = {label: point for label, point in self.points.items() if label in labels}
        return replace(self, points=points, absent=frozenset(label for label in self.absent if label in labels))

    def without_points(self, teeth: set[int]) -> "LabelledJaw":
        """Forget the landmarks that need one of these teeth."""
        return self.with_only({label for label, row in JAW.items() if not teeth & set(row.teeth)})


def arch_frame(jaw: LabelledJaw) -> tuple[np.ndarray, np.ndarray]:
    """Find the origin and axes (3, 3) of the arch frame from the tooth labels. See `dentoceph.dental.pose`."""
    teeth = np.array(jaw.teeth)
    up = unit(jaw.mesh.area_vectors[jaw.fdi > 0].sum(axis=0))
    crowns = [jaw.mesh.vertices[jaw.crown_vertices(number)] for number in teeth[teeth % 10 < 8]]
    for _ in range(2):
        tips = np.array([crown[np.argsort(crown @ up)[-len(crown) // 10 :]].mean(axis=0) for crown in crowns])
        normal = np.linalg.svd(tips - tips.mean(axis=0))[2][2]
        up = normal * np.sign(normal @ up)
    centres = np.array([jaw.crown_centre(number) for number in teeth])
    flat = centres - centres.mean(axis=0)
    flat -= np.outer(flat @ up, up)
    ordinary = ARCH_MM[teeth % 10 - 1] * np.column_stack([2 * at_positive_x(teeth) - 1, np.ones(len(teeth))])
    sideways, forward = ordinary.T @ flat
    forward = unit(forward + np.cross(up, sideways))
    origin = centres.mean(axis=0) + up * (up @ (tips.mean(axis=0) - centres.mean(axis=0)))
    return origin, np.stack([np.cross(forward, up), forward, up])


def in_arch_frame(jaw: LabelledJaw) -> LabelledJaw:
    return jaw.moved(*arch_frame(jaw))
