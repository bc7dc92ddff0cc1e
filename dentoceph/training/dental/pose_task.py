"""Examples and losses for the pose network."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from dentoceph.dental.networks.posenet import PoseNet, depth_pictures
from dentoceph.dental.pose import POINT_SPACING_MM
from dentoceph.dental.sampling import make_cells
from dentoceph.geometry.mesh import MIRROR
from dentoceph.training.batches import Task
from dentoceph.training.dental.jaws import LabelledJaw

BATCH = 64


def pose_examples(jaw: LabelledJaw, random: np.random.Generator) -> list[np.ndarray]:
    return [make_cells(jaw.surface, POINT_SPACING_MM).centres]


def _view(points: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A picture, and its truth: up, forward and centre. Views are rough, as at first, or close, as at the end."""
    draw = random.random()
    if draw < 0.35:
        turn, aim = Rotation.from_rotvec(random.normal(0, 7, 3), degrees=True), random.normal(0, 3, 3)
    else:
        tilt = np.degrees(np.arccos(random.uniform(0.5, 1) if draw < 0.7 else random.uniform(-1, 0.5)))
        turn = Rotation.from_euler("zxz", [random.uniform(0, 360), tilt, random.uniform(0, 360)], degrees=True)
        aim = points[::20].mean(axis=0) + random.normal(0, 2, 3)
    matrix = turn.as_matrix()
    stretch = np.diag(random.uniform(0.93, 1.07, 3)) @ (MIRROR if random.random() < 0.5 else np.eye(3))
    shift = -matrix @ stretch @ aim
    seen = (matrix @ stretch).astype(np.float32) @ points.T + shift.astype(np.float32)[:, None]
    picture, level = (x[0].numpy() for x in depth_pictures(torch.from_numpy(seen)[None]))
    return picture, np.concatenate([matrix[:, 2], matrix[:, 1], shift - (0, 0, level)])


def draw_views(examples: Sequence[np.ndarray], size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
    """Draw depth pictures, and their truth (B, 9)."""
    views = [_view(examples[index], random) for index in random.integers(len(examples), size=size)]
    return tuple(torch.tensor(np.stack(part), dtype=torch.float32) for part in zip(*views, strict=True))


def pose_losses(network: PoseNet, batch: tuple[Tensor, ...]) -> dict[str, Tensor]:
    pictures, truth = batch
    guess = network(pictures)
    up, forward, centre = truth.split(3, dim=1)
    facing = functional.binary_cross_entropy_with_logits(guess.facing, ((up[:, 2] - 0.4) / 0.55).clamp(0, 1))
    weights = (up[:, 2] > 0.45) + 0.03
    up_error, forward_error, centre_error = (
        ((a - b).norm(dim=1) * weights).sum() / weights.sum()
        for a, b in ((guess.up, up), (guess.forward, forward), (guess.centre_mm, centre))
    )
    loss = facing + 2 * up_error + forward_error + centre_error / 20
    return {"loss": loss, "facing": facing, "up": up_error, "forward": forward_error, "centre_mm": centre_error}


POSE_TASK = Task(draw_views, pose_losses, BATCH)
