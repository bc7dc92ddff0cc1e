"""Finds the arch frame of a scan in any pose.

In the arch frame of either jaw, z is the way that the teeth point and y is forwards. The origin is the middle of
the teeth, at the height of their tips.
"""

from itertools import product

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from dentoceph.dental.networks.posenet import PoseNet, depth_pictures
from dentoceph.dental.sampling import cell_centres
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import MIRROR, Mesh
from dentoceph.geometry.vectors import unit

POINT_SPACING_MM = 1.0
CANDIDATES, REFINEMENTS = 4, 3
_DIRECTIONS = unit(np.array([d for d in product((-1.0, 0.0, 1.0), repeat=3) if any(d)]))
_NUDGES = Rotation.from_rotvec([(4, 0, 4), (-4, 0, -4)], degrees=True).as_matrix()
_VARIANTS = np.array([flip @ nudge for nudge in _NUDGES for flip in (np.eye(3), MIRROR)])


def principal_frame(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Find an origin and axes (3, 3) that turn with the mesh, so that later steps see one input in every pose."""
    origin, offsets = mesh.centre, mesh.centroids.T - mesh.centre[:, None]
    axes = np.linalg.eigh(np.einsum("af,bf->ab", offsets * mesh.areas, offsets))[1].T[:2]
    along = np.einsum("ad,df->af", axes, offsets)
    axes = axes * np.where(np.einsum("af,af->a", along * along, along * mesh.areas) < 0, -1, 1)[:, None]
    return origin, np.vstack([axes, np.cross(*axes)])


def find_pose(
    network: PoseNet, surface: Surface, start: np.ndarray, principal: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the origin and axes (3, 3) of the arch frame, from those of the principal frame.

    The network looks from all round, and then refines the likeliest views.
    """
    points = cell_centres(surface.moved(start, principal), POINT_SPACING_MM).double()
    facing, guesses = _look(network, points, 0 * _DIRECTIONS, _axes(_DIRECTIONS, np.array([0.1, 0.3, 0.9])))
    origins, axes = _mean_frames(guesses[np.argsort(-facing)[:CANDIDATES], None])
    for _ in range(REFINEMENTS):
        views = origins.repeat(len(_VARIANTS), axis=0), (_VARIANTS @ axes[:, None]).reshape(-1, 3, 3)
        facing, guesses = _look(network, points, *views)
        origins, axes = _mean_frames(guesses.reshape(CANDIDATES, -1, 3, 3))
    best = facing.reshape(CANDIDATES, -1).mean(axis=1).argmax()
    return start + origins[best] @ principal, axes[best] @ principal


def _axes(up: np.ndarray, forward: np.ndarray) -> np.ndarray:
    up = unit(up)
    sideways = unit(np.cross(forward, up))
    return np.stack([sideways, np.cross(up, sideways), up], axis=1)


def _mean_frames(guesses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    up, forward, origins = guesses.mean(axis=1).swapaxes(0, 1)
    return origins, _axes(up, forward)


def _look(
    network: PoseNet, points: torch.Tensor, origins: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each view: how well it faces the teeth (B,), and up, forward and origin (B, 3, 3) in the points' frame."""
    turns, shifts = (points.new_tensor(x).flatten(0, 1) for x in (axes, axes @ -origins[..., None]))
    pictures, levels = depth_pictures(torch.addmm(shifts, turns, points).view(len(axes), 3, -1))
    guess = network(pictures)
    vectors = torch.stack([guess.up, guess.forward, guess.centre_mm], dim=1).cpu().numpy().astype(np.float64)
    vectors[:, 2, 2] += levels.cpu().numpy()
    vectors = vectors @ axes
    vectors[:, 2] += origins
    return guess.facing.cpu().numpy(), vectors
