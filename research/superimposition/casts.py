"""Simulates a second cast with moved teeth, and a CBCT of a pair of casts in bite."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree
from vtkmodules.vtkFiltersCore import vtkQuadricDecimation

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.vectors import unit
from dentoceph.geometry.volume import Volume
from dentoceph.registration.surfaces import Samples
from research.superimposition.heads import random_motion


def recast(
    mesh: Mesh, face_fdi: np.ndarray, motions: Mapping[int, np.ndarray], rng: np.random.Generator
) -> tuple[Mesh, np.ndarray]:
    """Move teeth by their (4, 4) motions, with the gum following, and scan the jaw again: other triangles, noise of
    0.02 mm, a bend of the arch by up to 0.03 mm, brackets and another pose. Also gives that pose (4, 4)."""
    vertices, vertex_fdi = mesh.vertices.copy(), np.zeros(len(mesh.vertices), int)
    vertex_fdi[mesh.faces[face_fdi > 0]] = face_fdi[face_fdi > 0, None]
    for fdi, motion in motions.items():
        gaps_mm = cKDTree(mesh.vertices[vertex_fdi == fdi]).query(mesh.vertices, distance_upper_bound=6)[0]
        shares = np.where(vertex_fdi == 0, np.exp(-((gaps_mm / 2.5) ** 2)), vertex_fdi == fdi)
        vertices += shares[:, None] * (moved(mesh.vertices, motion) - mesh.vertices)
    fine, coarser = _quartered(Mesh(vertices, mesh.faces)), vtkQuadricDecimation()
    noisy = fine.vertices + rng.normal(0, 0.02, (len(fine.vertices), 1)) * fine.vertex_normals
    for at in _bracket_places(Mesh(vertices, mesh.faces), face_fdi, rng):
        noisy += 1.2 * fine.vertex_normals * (np.linalg.norm(fine.vertices - at, axis=1) < 2)[:, None]
    coarser.SetInputData(Mesh(noisy, fine.faces).to_polydata())
    coarser.SetTargetReduction(0.5)
    coarser.Update()
    new = Mesh.from_polydata(coarser.GetOutput())
    bend = 0.03 * np.sin(new.vertices @ rng.normal(0, 1 / 40, (3, 3)) + rng.uniform(0, 6, 3)) / np.sqrt(3)
    pose = random_motion(rng, np.zeros(3), 30, rng.uniform(0, 180))
    return Mesh(moved(new.vertices + bend, pose), new.faces), pose


def _bracket_places(mesh: Mesh, face_fdi: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The outermost point of every third tooth."""
    for fdi in rng.permutation(np.unique(face_fdi[face_fdi > 0]))[::3]:
        centres = mesh.centroids[face_fdi == fdi]
        yield centres[np.argmax(centres @ unit(centres.mean(axis=0) - mesh.centroids[face_fdi > 0].mean(axis=0)))]


def _quartered(mesh: Mesh) -> Mesh:
    ends = np.sort(np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=-1).reshape(-1, 2))
    edges, number = np.unique(ends, axis=0, return_inverse=True)
    (a, b, c), (ab, bc, ca) = mesh.faces.T, number.reshape(-1, 3).T + len(mesh.vertices)
    faces = np.hstack([(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]).T
    return Mesh(np.vstack([mesh.vertices, mesh.vertices[edges].mean(axis=1)]), faces)


def rendered(jaws: Sequence[tuple[Mesh, np.ndarray]], rng: np.random.Generator) -> Volume:
    """Render the teeth of jaws, each given with its faces' FDI numbers, as a CBCT in their own LPS.

    Enamel is brighter than dentine. A third of the teeth get a metal bracket, which throws streaks across its slices.
    """
    teeth = [mesh.keep_faces(face_fdi > 0) for mesh, face_fdi in jaws]
    spacing_mm, corners = rng.uniform(0.3, 0.45), np.vstack([x.vertices for x in teeth])
    axes = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[2]
    to_lps = affine(axes.T * np.linalg.det(axes), corners.mean(axis=0)) @ random_motion(rng, np.zeros(3), 1, 8)
    corners = moved(corners, np.linalg.inv(to_lps))
    to_lps = to_lps @ affine(spacing_mm * np.eye(3), corners.min(axis=0) - 8)
    size = ((np.ptp(corners, axis=0) + 16) / spacing_mm).astype(int)
    values, metal = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for (mesh, face_fdi), crowns in zip(jaws, teeth, strict=True):
        samples = Samples.on([crowns], 60_000)
        is_near = np.zeros(size, bool)
        is_near[tuple(np.rint(moved(samples.points, np.linalg.inv(to_lps))).astype(int).T)] = True
        index = np.argwhere(ndimage.maximum_filter(is_near, int(7 / spacing_mm)))
        gaps_mm, nearest = cKDTree(samples.points).query(points := moved(index, to_lps), eps=0.5)
        depths_mm = ((samples.points[nearest] - points) * samples.normals[nearest]).sum(axis=1)
        depths_mm = np.where(gaps_mm > 1, np.sign(depths_mm) * gaps_mm, depths_mm)
        grey = (depths_mm / spacing_mm + 0.5).clip(0, 1) * np.where(depths_mm < 1.2, 1.6, 1.0)
        values[tuple(index.T)] = np.maximum(values[tuple(index.T)], grey)
        for at in _bracket_places(mesh, face_fdi, rng):
            metal[tuple(index[np.linalg.norm(points - at, axis=1) < 1.6].T)] = 6
    values = ndimage.gaussian_filter(np.maximum(values, metal) + _streaks(metal, spacing_mm, rng), 0.3 / spacing_mm)
    values += 0.06 * rng.standard_normal(size, np.float32)
    values[:, :, :3] -= 1  # air, as every head has some
    return Volume((1000 * values).T.astype(np.int16, order="C"), to_lps)


def _streaks(metal: np.ndarray, spacing_mm: float, rng: np.random.Generator) -> np.ndarray:
    """Bright and dark rays from each bracket, in the slices that hold it."""
    streaks, (pieces, _) = np.zeros_like(metal), ndimage.label(metal)
    x, y = np.indices(metal.shape[:2])
    for across, along, slices in ndimage.find_objects(pieces):
        rays = (x - (across.start + across.stop) / 2 + 1j * (y - (along.start + along.stop) / 2)) * spacing_mm
        waves = sum(np.cos(2 * count * np.angle(rays) + rng.uniform(0, 7)) for count in rng.integers(3, 14, 3))
        streaks[:, :, slices] += (0.4 * waves / (1 + np.abs(rays) / 6))[..., None]
    return streaks
