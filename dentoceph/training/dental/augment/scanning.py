"""Changes that come from scanning: trimmed gums, part of an arch, holes, and other triangles."""

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.table import JAW
from dentoceph.training.dental.jaws import LabelledJaw

LEAST_TEETH = 3


def _kept(jaw: LabelledJaw, keep: np.ndarray) -> LabelledJaw:
    """A point whose surface is cut away becomes absent; one near the cut becomes unknown."""
    cut = jaw.keep_faces(keep)
    if len(cut.teeth) < LEAST_TEETH:
        return jaw
    cut = cut.without_points(set(jaw.teeth) - set(cut.teeth))
    if not cut.points or keep.all():
        return cut
    positions = np.array(list(cut.points.values()))
    to_kept, to_lost = (cKDTree(jaw.mesh.centroids[part]).query(positions)[0] for part in (keep, ~keep))
    points = {label: cut.points[label] for label, clear in zip(cut.points, to_kept < to_lost, strict=True) if clear}
    lost = {label for label, far in zip(cut.points, to_kept > to_lost + 0.8, strict=True) if far}
    return replace(cut, points=points, absent=cut.absent | {label for label in lost if len(JAW[label].teeth) == 1})


def trim_gums(jaw: LabelledJaw, width_mm: float) -> LabelledJaw:
    distances = cKDTree(jaw.mesh.centroids[jaw.fdi > 0]).query(jaw.mesh.centroids, distance_upper_bound=width_mm)[0]
    return _kept(jaw, np.isfinite(distances))


def trim_arch(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Keeps the front, one side, one segment of a side, or all but the last few millimetres."""
    x, y, z = jaw.mesh.centroids.T
    side, lean = random.choice([-1, 1]), random.normal(0, 0.15)
    y = y + lean * x + random.normal(0, 0.1) * z
    choices = (
        y > random.uniform(-15, 10),
        side * x > random.uniform(-18, 4),
        (side * x > 0) & (y < random.uniform(4, 18)),
        y > y[jaw.fdi > 0].min() + random.uniform(1, 8),
    )
    return _kept(jaw, choices[random.choice(4, p=(0.3, 0.25, 0.1, 0.35))])


def punch_holes(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Holes on the steep walls, which scanners miss."""
    steep = np.flatnonzero(np.abs(unit(jaw.mesh.area_vectors)[:, 2]) < 0.3)
    centres = jaw.mesh.centroids[random.choice(steep, random.integers(3, 20))]
    keep = cKDTree(centres).query(jaw.mesh.centroids)[0] > random.uniform(0.6, 1.5)
    return jaw.keep_faces(keep)


def decimate(mesh: Mesh, faces: int) -> Mesh:
    decimation = vtkQuadricDecimation()
    decimation.SetInputData(mesh.to_polydata())
    decimation.SetTargetReduction(1 - faces / len(mesh.faces))
    decimation.VolumePreservationOn()
    decimation.Update()
    return Mesh.from_polydata(decimation.GetOutput())


def subdivide(mesh: Mesh) -> Mesh:
    """Four faces for each, listed in four runs. New vertices lie on the curve that the normals imply."""
    ends = np.sort(np.stack([mesh.faces, mesh.faces[:, [1, 2, 0]]], axis=2), axis=2)
    keys, edges = np.unique(ends[..., 0] * len(mesh.vertices) + ends[..., 1], return_inverse=True)
    pair = np.stack(np.divmod(keys, len(mesh.vertices)))
    (p, q), (m, n) = mesh.vertices[pair], mesh.vertex_normals[pair]
    bulge = np.einsum("nd,nd->n", p - q, m)[:, None] * m + np.einsum("nd,nd->n", q - p, n)[:, None] * n
    (a, b, c), (ab, bc, ca) = mesh.faces.T, edges.reshape(-1, 3).T + len(mesh.vertices)
    faces = np.vstack([np.column_stack(f) for f in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))])
    return Mesh(np.vstack([mesh.vertices, (p + q) / 2 + bulge / 8]), faces)


def remesh(jaw: LabelledJaw, faces: int) -> LabelledJaw:
    """Decimates to `faces`, or subdivides to the nearest count that subdivision reaches."""
    if faces < len(jaw.fdi):
        mesh = decimate(jaw.mesh, faces)
        return replace(jaw, mesh=mesh, fdi=jaw.fdi[cKDTree(jaw.mesh.centroids).query(mesh.centroids)[1]])
    while 2 * len(jaw.fdi) < faces:
        jaw = replace(jaw, mesh=subdivide(jaw.mesh), fdi=np.tile(jaw.fdi, 4))
    return jaw


def refinish(jaw: LabelledJaw, random: np.random.Generator) -> LabelledJaw:
    """Simulate a blurrier or a crisper scanner, with some noise."""
    vertices, normals, adjacency = jaw.mesh.vertices, jaw.mesh.vertex_normals, jaw.mesh.adjacency()
    means = adjacency @ vertices / np.maximum(np.asarray(adjacency.sum(axis=1)), 1)
    dents = np.clip(np.einsum("nd,nd->n", means - vertices, normals), -0.2, 0.2)
    noise = random.normal(0, random.uniform(0, 0.04) * min(np.median(jaw.mesh.longest_edges), 1), len(vertices))
    heights = random.uniform(-0.6, 0.7) * dents + noise
    return replace(jaw, mesh=Mesh(vertices + heights[:, None] * normals, jaw.mesh.faces))
