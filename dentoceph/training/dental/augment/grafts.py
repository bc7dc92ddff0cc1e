"""Puts another crown in a tooth's place: a drifted neighbour, a stump, or a crown from another jaw."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from dentoceph.dental.partitions import at_positive_x
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.table import JAW
from dentoceph.training.dental.augment.teeth import extract, harmonic, vertex_numbers
from dentoceph.training.dental.jaws import LabelledJaw

ARCH_TURNS = np.radians([10, 30, 55, 68, 74, 78, 82, 84])
"""Of an ordinary arch at each tooth, from the x axis backwards."""
GUM_REACH_MM = 6.0
"""The gum stretches to meet a graft within this distance of the socket."""


@dataclass(frozen=True, eq=False)
class Crown:
    """A crown in its own frame: x is distal, y buccal and z occlusal, from the middle of its top."""

    mesh: Mesh
    border: np.ndarray  # (B,) vertices
    points: dict[str, np.ndarray]  # by suffix

    def mapped(self, matrix: np.ndarray) -> "Crown":
        points = {suffix: matrix @ point for suffix, point in self.points.items()}
        return Crown(self.mesh.moved(np.zeros(3), matrix), self.border, points)


def crown_frame(jaw: LabelledJaw, number: int) -> tuple[np.ndarray, np.ndarray]:
    """Find the origin and axes (3, 3) of a tooth's `Crown`. At negative x the axes are a mirror image."""
    side, turn = 1 if at_positive_x(number) else -1, ARCH_TURNS[number % 10 - 1]
    own = {JAW[label].suffix: at for label, at in jaw.points.items() if JAW[label].fdi == number}
    distal = np.array([side * np.cos(turn), -np.sin(turn), 0])
    if {"M", "D"} <= own.keys():
        distal = unit((own["D"] - own["M"]) * (1, 1, 0))
    top = jaw.mesh.vertices[jaw.crown_vertices(number), 2].max()
    axes = np.array([distal, side * np.cross((0, 0, 1), distal), (0, 0, 1)])
    return np.append(jaw.crown_centre(number)[:2], top), axes


def crown_of(jaw: LabelledJaw, number: int) -> Crown:
    """Cut out a crown with its points."""
    origin, axes = crown_frame(jaw, number)
    alone = jaw.keep_faces(jaw.fdi == number)
    own = {JAW[label].suffix: at for label, at in jaw.points.items() if JAW[label].teeth == (number,)}
    points = {suffix: axes @ (at - origin) for suffix, at in own.items()}
    return Crown(alone.mesh.moved(origin, axes), np.unique(alone.crown_border(number)[0]), points)


def graft(jaw: LabelledJaw, host: int, crown: Crown, number: int, lower_mm: float = 0.0) -> LabelledJaw:
    """Replace the tooth `host` by a crown with the given number, `lower_mm` below it, and join the gum to that."""
    origin, axes = crown_frame(jaw, host)
    origin[2] -= lower_mm
    placed = crown.mapped(axes.T)
    vertices, added = jaw.mesh.vertices, placed.mesh.vertices + origin
    rest = replace(jaw, fdi=np.where(jaw.fdi == host, 0, jaw.fdi)).without_points({host})
    is_gum, socket, old = vertex_numbers(rest) == 0, np.unique(jaw.crown_border(host)[0]), jaw.crown_vertices(host)
    if not len(socket) or not len(crown.border):
        return jaw
    old, rim = old[is_gum[old]], added[crown.border]
    bearings = [unit((at - ring.mean(axis=0))[:, :2]) for at, ring in ((rim, rim), (vertices[old], vertices[socket]))]
    partners = crown.border[cKDTree(bearings[0]).query(bearings[1])[1]]
    free = is_gum & np.isfinite(cKDTree(vertices[socket]).query(vertices, distance_upper_bound=GUM_REACH_MM)[0])
    shifts, joined = np.zeros_like(vertices), np.arange(len(vertices))
    shifts[old], free[old], joined[old] = added[partners] - vertices[old], False, partners + len(vertices)
    if free.any():
        shifts = harmonic(jaw.mesh.adjacency(), shifts, free)
    faces = np.vstack([joined[jaw.mesh.faces], placed.mesh.faces + len(vertices)])
    fdi = np.r_[rest.fdi, np.full(len(placed.mesh.faces), number)]
    labels = {mark.suffix: label for label, mark in JAW.items() if mark.teeth == (number,)}
    points = rest.points | {labels[suffix]: origin + at for suffix, at in placed.points.items() if suffix in labels}
    grafted = replace(rest, mesh=Mesh(np.vstack([vertices + shifts, added]), faces), fdi=fdi, points=points)
    # The old faces that touched a neighbour stay as gum, and close the gap between the two.
    is_old = np.r_[(jaw.fdi == host) & is_gum[jaw.mesh.faces].all(axis=1), np.zeros(len(placed.mesh.faces), bool)]
    return grafted.keep_faces(~is_old & (grafted.mesh.areas > 1e-9))


def drift(jaw: LabelledJaw, missing: int, neighbour: int, random: np.random.Generator) -> LabelledJaw:
    """Move a neighbour into a missing tooth's place, tipped towards it, and leave a gap where it stood."""
    tip = Rotation.from_euler("y", (missing - neighbour) * random.uniform(-3, 14), degrees=True).as_matrix()
    lower_mm = crown_frame(jaw, missing)[0][2] - crown_frame(jaw, neighbour)[0][2]
    crown = crown_of(jaw, neighbour).mapped(tip)
    opened = extract(jaw, neighbour, random.uniform(-1.5, 1))
    return graft(opened, missing, crown, neighbour, lower_mm * random.random()) if missing in opened.teeth else jaw


def cut_to_stump(jaw: LabelledJaw, number: int, random: np.random.Generator) -> LabelledJaw:
    """Prepare a tooth for a crown, or break it off near the gum. It keeps its number and loses all its points."""
    crown = crown_of(jaw, number)
    vertices, adjacency = crown.mesh.vertices.copy(), crown.mesh.adjacency()
    counts = np.maximum(np.asarray(adjacency.sum(axis=1)), 1)
    for _ in range(random.integers(1, 6)):
        vertices = adjacency @ vertices / counts
    floor, kept = np.percentile(crown.mesh.vertices[:, 2], 5), random.uniform(0.15, 0.9)
    heights = np.clip(1 - vertices[:, 2] / floor, 0, 1)
    level = random.uniform(0.55, 0.85)
    vertices[:, :2] *= 1 - random.uniform(0.1, 0.3) * np.minimum(3 * heights, 1)[:, None]
    vertices[:, 2] = floor * kept * (1 - np.minimum(heights, level + 0.25 * (heights - level)))
    stump = graft(jaw, number, Crown(Mesh(vertices, crown.mesh.faces), crown.border, {}), number, -floor * (1 - kept))
    lost = {label for label, mark in JAW.items() if number in mark.teeth}
    return jaw if stump is jaw else replace(stump, absent=stump.absent | lost)
