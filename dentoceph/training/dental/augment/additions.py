"""Things that are scanned with the teeth: a cast's base, brackets and wires, bubbles and scraps of cheek."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import triu
from scipy.spatial import ConvexHull

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.dental import tooth_name
from dentoceph.training.dental.augment.teeth import arch_order
from dentoceph.training.dental.jaws import LabelledJaw

UP = np.array([0.0, 0.0, 1.0])
CUBE = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])


def joined(jaw: LabelledJaw, parts: list[tuple[Mesh, int]]) -> LabelledJaw:
    """Add meshes to a jaw, each with its tooth number."""
    meshes = [jaw.mesh, *(mesh for mesh, _ in parts)]
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = np.vstack([mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)])
    fdi = np.concatenate([jaw.fdi, *(np.full(len(mesh.faces), number) for mesh, number in parts)])
    return replace(jaw, mesh=Mesh(np.vstack([mesh.vertices for mesh in meshes]), faces), fdi=fdi)


def _hull(points: np.ndarray) -> Mesh:
    """The convex hull, facing outwards, with sharp edges."""
    hull = ConvexHull(points)
    inward = np.einsum("nd,nd->n", Mesh(points, hull.simplices).area_vectors, hull.equations[:, :3]) < 0
    faces = np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)
    return Mesh(points[faces.ravel()], np.arange(faces.size).reshape(-1, 3))


def add_base(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Draws the scan's rim down to a level and, mostly, stands it on a block, which may be open below."""
    vertices, faces = jaw.mesh.vertices, jaw.mesh.faces
    edges = np.column_stack([faces.ravel(), faces[:, [1, 2, 0]].ravel()])
    rim = edges[np.asarray(jaw.mesh.adjacency()[edges[:, 0], edges[:, 1]]).ravel() == 1]
    rim = rim[np.isin(rim[:, 0], jaw.mesh.faces[jaw.fdi > 0], invert=True)]
    if len(rim) < 20:
        return jaw
    gum_line = np.percentile(jaw.mesh.centroids[jaw.fdi > 0, 2], 2)
    top = min(np.percentile(vertices[rim, 2], random.uniform(2, 50)), gum_line - 1)
    floor = min(top, vertices[:, 2].min()) - random.uniform(2, 20)
    block = random.random() < 0.65
    feet = vertices.copy()
    feet[:, 2] = np.minimum(feet[:, 2], top if block else floor)
    a, b = rim.T
    skirt = np.vstack([np.column_stack([b, a, a + len(feet)]), np.column_stack([b, a + len(feet), b + len(feet)])])
    parts = [(Mesh(np.vstack([vertices, feet]), skirt).keep_faces(np.arange(len(skirt))), 0)]
    if block:
        angles = np.linspace(0, 2 * np.pi, random.choice([7, 12, 24]), endpoint=False) - np.pi / 2
        normals = np.column_stack([np.cos(angles), np.sin(angles)])
        reach = (vertices[:, :2] @ normals.T).max(axis=0) + random.uniform(0, 6)
        sides = np.stack([normals, np.roll(normals, 1, axis=0)], axis=1)
        outline = np.linalg.solve(sides, np.column_stack([reach, np.roll(reach, 1)])[:, :, None])[:, :, 0]
        prism = _hull(np.vstack([np.column_stack([outline, np.full(len(outline), z)]) for z in (top, floor)]))
        parts.append((prism.keep_faces(prism.area_vectors[:, 2] > -1e-6) if random.random() < 0.4 else prism, 0))
        seen = (jaw.mesh.centroids[:, 2] > top - 0.5) | (jaw.fdi > 0)
        jaw = jaw.keep_faces(seen)
    return joined(jaw, parts)


def add_brackets(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Brackets, perhaps with a wire, or the smaller attachments of aligners, on the outer faces of the crowns."""
    size = np.array([3.2, 3.4, 3.2]) * random.uniform(0.6, 1.1)
    parts, slots, hidden = [], [], set()
    for number in arch_order(jaw):
        if number % 10 == 8 or random.random() < 0.12:
            continue
        centre = jaw.crown_centre(number)
        angle = np.radians((8, 25, 50, 68, 74, 78, 82)[number % 10 - 1])
        outwards = np.array([np.sign(centre[0]) * np.sin(angle), np.cos(angle), 0])
        crown = jaw.mesh.vertices[jaw.crown_vertices(number)]
        aim = centre + 4.5 * outwards
        aim[2] = crown[:, 2].max() - random.uniform(3.5, 5)
        seat = crown[np.argmin(np.linalg.norm(crown - aim, axis=1))]
        box = _hull(seat + (CUBE * size) @ np.stack([np.cross(outwards, UP), outwards, UP]))
        parts.append((box.keep_faces(box.area_vectors @ outwards > -1e-6), number))
        label = f"{tooth_name(number)}FA"
        if label in jaw.points and np.linalg.norm(jaw.points[label] - seat) < 0.6 * size[0]:
            hidden.add(label)
        slots.append(seat + 0.3 * size[1] * outwards)
    if random.random() < 0.5:
        parts += [(_hull(np.vstack([a + 0.7 * CUBE, b + 0.7 * CUBE])), 0) for a, b in pairwise(slots)]
    points = {label: at for label, at in jaw.points.items() if label not in hidden}
    return joined(replace(jaw, points=points, absent=jaw.absent | hidden), parts)


def add_debris(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Plaster bubbles on the surface, and loose scraps around it."""
    parts = []
    ends = triu(jaw.mesh.adjacency()).row
    for _ in range(random.integers(1, 8)):
        vertex = random.choice(ends)
        ball = unit(random.normal(size=(40, 3)))
        if random.random() < 0.6:
            parts.append((_hull(jaw.mesh.vertices[vertex] + ball * random.uniform(0.3, 0.9)), 0))
        else:
            place = jaw.mesh.vertices[vertex] + jaw.mesh.vertex_normals[vertex] * random.uniform(5, 12)
            scrap = _hull(place + ball * random.uniform(1, 5, 3))
            parts.append((scrap.keep_faces(scrap.area_vectors @ random.normal(size=3) > 0), 0))
    return joined(jaw, parts)
