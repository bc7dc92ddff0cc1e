"""The same head as another scanner, technician or export would give it. For calibration and for tests."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from dentoceph.ceph.sampling import Grid, grid_of, part_of, resample, turn
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.table import HEAD
from dentoceph.training.ceph.augment.field import UNCUT, field_of_view, landmark_depths
from dentoceph.training.ceph.augment.pose import posed
from dentoceph.training.ceph.augment.scanner import scanned
from dentoceph.training.ceph.cases import Case, Labels


def rescanned(case: Case, rng: np.random.Generator) -> tuple[Volume, Labels]:
    """As in training. Points outside the new field of view, or that a mask hides, become missing."""
    pose = posed(case, HEAD, rng.random() < 0.5, rng)
    field = field_of_view(pose, rng) if rng.random() < 0.4 else UNCUT
    grid = Grid.around(np.zeros(3), (210, 190, 230), 0.75, turn(rng.normal(0, (8, 4, 4))))
    values, is_grey = scanned(case, field, case.values_at(grid.moved(pose.to_lps).points(), 0.75), grid, rng)
    volume, depths = Volume((1000 * values).short().numpy(), grid.ijk_to_lps), landmark_depths(pose, field)
    depths = np.minimum(depths, volume.depth_mm(pose.points))
    if not is_grey:
        depths[[row.tissue in ("skin", "root") for row in HEAD.values()]] = -np.inf
    points = {label: pose.points[i] for i, label in enumerate(HEAD.labels) if depths[i] > 1}
    return volume, Labels(points, frozenset(x for i, x in enumerate(HEAD.labels) if pose.missing[i] or depths[i] < -5))


def axis_orders(volume: Volume) -> Iterator[Volume]:
    """All 48 ways to store the voxels, each with the header that puts them where they were."""
    for order, signs in product(permutations(range(3)), product((1, -1), repeat=3)):
        voxels = volume.voxels.transpose([2 - axis for axis in order[::-1]])[:: signs[2], :: signs[1], :: signs[0]]
        steps = np.eye(3)[:, order]
        start = steps @ ((np.array(signs) < 0) * (np.array(voxels.shape[::-1]) - 1))
        yield Volume(voxels, volume.ijk_to_lps @ affine(steps * signs, start))


def grey_scales(volume: Volume) -> dict[str, Volume]:
    values = volume.voxels.astype(np.float32)
    low, high = np.percentile(values[::4, ::4, ::4], [0, 99.5])
    shares = (values - low) / (high - low)
    changed = {
        "times 2.5, less 1000": values * 2.5 - 1000,
        "from 0 to 1": shares,
        "8-bit, brightest 0.5% clipped": (255 * shares.clip(0, 1)).round().astype(np.uint8),
    }
    return {name: Volume(voxels, volume.ijk_to_lps) for name, voxels in changed.items()}


def tilted(volume: Volume, degrees: tuple[float, float, float]) -> tuple[Volume, np.ndarray]:
    """The head turned about the volume's middle and resampled along L, P and S; and that turn (4, 4)."""
    middle, axes = volume.to_lps((volume.size_ijk - 1) / 2), turn(degrees)
    motion = affine(axes, middle - axes @ middle)
    corners = moved(grid_of(volume).corners(), motion)
    grid = Grid.between(corners.min(axis=0), corners.max(axis=0), float(volume.spacing_mm.min()))
    values = resample(volume, grid.moved(np.linalg.inv(motion)), float(volume.voxels.min()))
    return Volume(values.round().numpy().astype(volume.voxels.dtype), grid.ijk_to_lps), motion


def cropped(volume: Volume, low_lps: np.ndarray, high_lps: np.ndarray) -> Volume:
    ijk = volume.to_ijk(np.array([low_lps, high_lps]))
    return part_of(volume, ijk.min(axis=0).round(), ijk.max(axis=0).round())


def crops(volume: Volume, labels: Labels) -> dict[str, Volume]:
    at, far = labels.points, np.full(3, 999.0)
    jaws = np.array([at[label] for label in ("ANS", "PNS", "Pog", "Me")])
    return {
        "jaws, full width": cropped(volume, -far, np.array([999, 999, at["ANS"][2] + 10])),
        "jaws, 90 mm box": cropped(volume, jaws.min(axis=0) - (45, 15, 8), jaws.max(axis=0) + np.array([45, 10, 8])),
        "above the chin": cropped(volume, np.array([-999, -999, at["Pog"][2] + 7]), far),
        **{f"50 mm cube at {x}": cropped(volume, at[x] - 25, at[x] + 25) for x in ("UR1O", "LL6MB", "RCo")},
    }
