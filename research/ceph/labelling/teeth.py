"""Finds the edges, cusps and apices of segmented teeth, by rules in each tooth's own axes."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from dentoceph.ceph.sampling import Grid, part_of, resample
from dentoceph.geometry.transforms import affine, moved
from dentoceph.geometry.vectors import unit
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.dental import tooth_name
from dentoceph.training.ceph.cases import Points

VOXEL_MM = 0.4
AROUND_TOOTH = Grid.between(np.array([-10, -10, -3]), np.array([10, 10, 32]), VOXEL_MM)
CROWN_MM = 6.0
SHORTEST_MM = 14.0
"""A shorter piece is a stump, or a fault of the segmentation."""
CUSPS = {
    "upper": {"MB": (2.2, 2.8), "DB": (-2.4, 2.9)},
    "lower": {"MB": (3.1, 2.2), "DB": (-1.3, 2.7)},
}
"""Where a first molar's buccal cusps usually stand: millimetres mesial and buccal of the crown's middle."""


@dataclass(frozen=True, eq=False)
class SegmentedTooth:
    """A real tooth in its own axes: mesial, buccal and towards the apex, with the biting surface at depth 0."""

    fdi: int
    to_lps: np.ndarray
    distances: Volume
    """From the surface in millimetres, negative inside."""
    points: Points
    """By suffix."""
    width_mm: float
    length_mm: float


def _own_frame(cloud: np.ndarray, fdi: int, crowns: dict[int, np.ndarray], rootward: np.ndarray) -> np.ndarray:
    """Return the (4, 4) map from a tooth's axes to LPS, given its voxels (N, 3) and the crowns' middles in its jaw."""
    centre = cloud.mean(axis=0)
    axis = np.linalg.svd(cloud - centre, full_matrices=False)[2][0]
    axis = axis * np.sign(axis @ rootward)
    if fdi % 10 > 5:  # splayed roots tilt a molar's longest axis
        axis = unit(axis + unit(centre - crowns[fdi]) + rootward)
    row = sorted(crowns, key=lambda other: other % 10 * (1 if other // 10 == fdi // 10 else -1))
    place = row.index(fdi)
    mesial = crowns[row[max(place - 1, 0)]] - crowns[row[min(place + 1, len(row) - 1)]]
    mesial = unit(mesial - (mesial @ axis) * axis)
    buccal = np.cross(axis, mesial)
    buccal *= np.sign(buccal @ (crowns[fdi] - np.mean(list(crowns.values()), axis=0)))
    depths = (cloud - centre) @ axis
    top = cloud[depths < depths.min() + (1.3 if fdi % 10 < 4 else 5)].mean(axis=0)
    return affine(np.stack([mesial, buccal, axis], axis=1), top + axis * (depths.min() - (top - centre) @ axis))


def _distances(mask: Volume, frame: np.ndarray) -> Volume:
    shares = resample(mask, AROUND_TOOTH.moved(frame)).numpy()
    solid = ndimage.binary_fill_holes(shares > 0.45)
    signed = ndimage.distance_transform_edt(~solid) - ndimage.distance_transform_edt(solid)
    smooth = ndimage.gaussian_filter(VOXEL_MM * (signed - np.sign(signed) / 2), 0.7)
    return Volume(smooth.astype(np.float32), AROUND_TOOTH.ijk_to_lps)


def _end(distances: Volume, is_root: bool) -> np.ndarray:
    """Return the (N, 3) places where rays along the axis first meet the tooth, from the crown's or the root's side."""
    values = distances.voxels[::-1] if is_root else distances.voxels
    j, i = np.nonzero((values < 0).any(axis=0))
    k = np.maximum((values < 0).argmax(axis=0)[j, i], 1)
    depth = k + values[k, j, i] / np.maximum(values[k - 1, j, i] - values[k, j, i], 0.1)
    return distances.to_lps(np.c_[i, j, len(values) - 1 - depth if is_root else depth])


def _best(surface: np.ndarray, merits_mm: np.ndarray, tolerance_mm: float = 0.12) -> np.ndarray:
    """Return the middle of the surface's best patch."""
    is_near = np.linalg.norm(surface - surface[merits_mm.argmax()], axis=1) < 2
    return np.average(surface, axis=0, weights=is_near * np.exp((merits_mm - merits_mm.max()) / tolerance_mm))


def _points(distances: Volume, fdi: int) -> Points:
    """A worn edge or cusp is flat, so each is drawn weakly to where it usually stands."""
    top, tips = _end(distances, is_root=False), _end(distances, is_root=True)
    crown = top[top[:, 2] < 3.5]
    middle = (crown.min(axis=0) + crown.max(axis=0))[:2] / 2
    if fdi % 10 < 4:
        pull = 0.08 if fdi % 10 == 3 else 1.0
        return {"O": _best(top, -top[:, 2] - pull * (top[:, 0] - middle[0]) ** 2), "R": _best(tips, tips[:, 2])}
    if fdi % 10 < 6:
        return {}
    points = {
        suffix: _best(top, 0.15 * top[:, 1] - top[:, 2] - 0.13 * np.square(top[:, :2] - middle - usual).sum(axis=1))
        for suffix, usual in CUSPS["upper" if fdi < 30 else "lower"].items()
    }
    return points | {"R": _mesial_apex(distances, tips, is_upper=fdi < 30)}


def _mesial_apex(distances: Volume, tips: np.ndarray, is_upper: bool) -> np.ndarray:
    """Pick the root that stands mesial (and in the upper jaw buccal) just past the fork, and follow it to its end."""
    depths = distances.to_lps(np.c_[np.zeros((len(distances.voxels), 2)), range(len(distances.voxels))])[:, 2]
    solid = distances.voxels < -0.1
    for level in np.flatnonzero(depths > 10):
        roots, _ = ndimage.label(solid[level:])
        large = [number for number, size in enumerate(np.bincount(roots.ravel())) if number and size > 60]
        clouds = [distances.to_lps(np.argwhere(roots == number)[:, ::-1] + [0, 0, level]) for number in large]
        if len(clouds) >= (3 if is_upper else 2):
            root = max(clouds, key=lambda cloud: cloud.mean(axis=0) @ (1, 0.8 * is_upper, 0))
            end = root[root[:, 2] > root[:, 2].max() - 0.5].mean(axis=0)
            return _best(tips, tips[:, 2] - np.linalg.norm(tips - end, axis=1) ** 2 / 4)
    deep = tips[tips[:, 2] > tips[:, 2].max() - 5]  # fused roots
    return _best(deep, deep @ (0.5, 0.6 * is_upper, 1))


def _largest(mask: np.ndarray) -> np.ndarray:
    pieces = ndimage.label(mask)[0]
    return pieces == np.bincount(pieces[mask]).argmax()


def segmented_teeth(numbers: Volume) -> list[SegmentedTooth]:
    """Cut each whole tooth up to the second molar out of a label map whose values are FDI numbers."""
    masks = {
        fdi: part_of(numbers, *(np.array([getattr(side, end) for side in box[::-1]]) for end in ("start", "stop")))
        for fdi, box in enumerate(ndimage.find_objects(numbers.voxels), 1)
        if box and fdi % 10 < 8
    }
    masks = {fdi: Volume(_largest(mask.voxels == fdi), mask.ijk_to_lps) for fdi, mask in masks.items()}
    clouds = {fdi: mask.to_lps(np.argwhere(mask.voxels)[:, ::-1]) for fdi, mask in masks.items()}
    teeth = []
    for is_upper in (True, False):
        jaw = {fdi: cloud for fdi, cloud in clouds.items() if (fdi < 30) == is_upper}
        middles = np.array([cloud.mean(axis=0) for cloud in jaw.values()])
        rootward = np.linalg.svd(middles - middles.mean(axis=0))[2][2]
        rootward *= np.sign(rootward[2]) * (1 if is_upper else -1)
        crowns = {fdi: at[at @ rootward < (at @ rootward).min() + CROWN_MM].mean(axis=0) for fdi, at in jaw.items()}
        for fdi, cloud in jaw.items():
            frame = _own_frame(cloud, fdi, crowns, rootward)
            distances, own = _distances(masks[fdi], frame), moved(cloud, np.linalg.inv(frame))
            sizes = float(np.ptp(own[own[:, 2] < CROWN_MM, 0])), float(own[:, 2].max())
            teeth.append(SegmentedTooth(fdi, frame, distances, _points(distances, fdi), *sizes))
    return [tooth for tooth in teeth if tooth.length_mm > SHORTEST_MM]


def tooth_points(teeth: list[SegmentedTooth]) -> Points:
    """Return the landmarks of the central incisors, canines and first molars, in LPS."""
    return {
        tooth_name(tooth.fdi) + suffix: moved(at, tooth.to_lps)
        for tooth in teeth
        if tooth.fdi % 10 in (1, 3, 6)
        for suffix, at in tooth.points.items()
    }
