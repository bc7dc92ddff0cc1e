"""Where a scan ends."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.sampling import turn
from dentoceph.geometry.transforms import affine, moved
from dentoceph.training.batches import floats
from dentoceph.training.ceph.augment.pose import Pose

UNCUT_MM = 400.0
GUESS_MARGIN_MM = 9.0
"""An unlabelled point counts as outside the scan when its typical place is this far out."""


@dataclass(frozen=True, eq=False)
class FieldOfView:
    """B boxes, each cut by an upright cylinder."""

    to_own: Tensor
    """(B, 4, 4) from the pose's axes."""
    low: Tensor
    high: Tensor
    radius_mm: Tensor

    @staticmethod
    def of(to_own: np.ndarray, low: np.ndarray, high: np.ndarray, radius_mm: float) -> "FieldOfView":
        return FieldOfView(*(floats(part)[None] for part in (to_own, low, high, radius_mm)))

    def depth_mm(self, points: Tensor) -> Tensor:
        """Tell how far inside its field each point (B, P, 3) lies."""
        own = each_moved(points, self.to_own)
        in_box = torch.minimum(own - self.low[:, None], self.high[:, None] - own).amin(dim=2)
        return torch.minimum(in_box, self.radius_mm[:, None] - torch.hypot(own[..., 0], own[..., 1]))


UNCUT = FieldOfView.of(np.eye(4), np.full(3, -UNCUT_MM), np.full(3, UNCUT_MM), UNCUT_MM)


def each_moved(points: Tensor, matrices: Tensor) -> Tensor:
    """Apply each affine map (B, 4, 4) to its own points (B, P, 3)."""
    return torch.baddbmm(matrices[:, None, :3, 3], points, matrices[:, :3, :3].mT)


def depths_at(pose: Pose, field: FieldOfView, points: np.ndarray) -> np.ndarray:
    """Tell how far inside both the real scan and one field each point (N, 3) is."""
    in_scan = pose.case.extent.depth_mm(moved(points, pose.to_lps))
    return in_scan if field is UNCUT else np.minimum(in_scan, field.depth_mm(floats(points)[None])[0].numpy())


def landmark_depths(pose: Pose, field: FieldOfView) -> np.ndarray:
    """Give the landmarks' depths, with NaN for an unlabelled one that may be inside."""
    depths = depths_at(pose, field, pose.points)
    return np.where(pose.placed | (depths < -GUESS_MARGIN_MM), depths, np.nan)


def small_field(middle: np.ndarray, rng: np.random.Generator) -> FieldOfView:
    """Draw a field of about 5 x 5 cm, as for a few teeth or one joint."""
    reach = np.array([UNCUT_MM, UNCUT_MM, rng.uniform(19, 32)])
    to_own = np.linalg.inv(affine(turn(rng.normal(0, (8, 3, 3))), middle))
    return FieldOfView.of(to_own, -reach, reach, rng.uniform(21, 34))


def field_of_view(pose: Pose, rng: np.random.Generator, grazed: int | None = None) -> FieldOfView:
    """Draw a CBCT's field: the whole face, the jaws, or one jaw. One wall passes near the point `grazed`."""
    at = {label: pose.points[pose.landmarks.index(label)] for label in ("N", "ANS", "Me", "B")}
    radius = rng.choice([rng.uniform(75, 115), rng.uniform(40, 75), UNCUT_MM], p=[0.5, 0.2, 0.3])
    middle = np.array([rng.normal(0, 4), at["ANS"][1] - rng.uniform(12, 45) + min(radius, 90), 0])
    to_own = np.linalg.inv(affine(turn(rng.normal(0, (8, 3, 3))), middle))
    own = {label: moved(point, to_own) for label, point in at.items()}
    top = rng.choice([own["N"][2] + rng.uniform(5, 60), rng.uniform(own["ANS"][2] - 8, own["N"][2])], p=[0.55, 0.45])
    bottom = rng.choice(
        [own["Me"][2] - rng.uniform(3, 30), rng.uniform(own["Me"][2], own["B"][2] + 25)], p=[0.65, 0.35]
    )
    low, high = np.array([-UNCUT_MM, -UNCUT_MM, min(bottom, top - 50)]), np.array([UNCUT_MM, UNCUT_MM, top])
    if radius == UNCUT_MM and rng.random() < 0.6:
        low[:2], high[:2] = (-rng.uniform(45, 90), own["ANS"][1] - rng.uniform(8, 45)), rng.uniform((45, -20), (90, 80))
    if grazed is not None:
        point, gap = moved(pose.points[grazed], to_own), rng.normal(-3, 9)
        is_in_profile = pose.landmarks[pose.landmarks.labels[grazed]].tissue == "skin"
        axis = rng.choice(3, p=[0.05, 0.6, 0.35] if is_in_profile else [0.15, 0.25, 0.6])
        radius = max(radius, np.hypot(*point[:2]) + gap)
        low, high = np.minimum(low, point - 20), np.maximum(high, point + 20)
        if point[axis] + rng.normal(0, 20) > 0:
            high[axis] = point[axis] + gap
        else:
            low[axis] = point[axis] - gap
    return FieldOfView.of(to_own, low, high, radius)
