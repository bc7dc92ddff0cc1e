"""GeoRefineNet's three stages: heatmaps in radiographs, their 3D peaks, and the same again under attention."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from dentoceph.ceph.config import Imaging
from dentoceph.ceph.frame import upright_frame
from dentoceph.ceph.geometry import ConeBeam, full_circle
from dentoceph.ceph.grey import NO_BONE
from dentoceph.ceph.head import Head
from dentoceph.ceph.networks.htc import HEAD_STRIDES, HEAD_WEIGHTS
from dentoceph.ceph.networks.view_detector import ViewDetector
from dentoceph.ceph.radiographs import attended, radiographs
from dentoceph.ceph.reconstruction import peaks, read_each
from dentoceph.ceph.sampling import affine, moved
from dentoceph.errors import DentoCephError

SEARCH_VIEWS = 5
BEST_POINTS = 6
PIXELS_AT_ONCE = 2**19
HEAD_HEIGHT_MM = 230.0
PLAIN_SUPPORT, LEAST_SUPPORT = 0.45, 0.33
"""Below the first, the search for the head goes on and every point is doubted. Below the second, there is no head."""
NO_FACE = "No face or jaws were found in the volume. It must be a CT or CBCT of them, with its true voxel size."


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one pass of a 2D detector around the head gives."""

    points_lps: np.ndarray
    """(34, 3)"""
    support: np.ndarray
    """(34,) the heatmaps' mean height at each point's projections: about 1 if all views are sure and agree."""
    pixels: Tensor
    """(V, 34, 2) each view's own answer."""
    beam: ConeBeam
    scanner_to_lps: np.ndarray

    @property
    def overall_support(self) -> float:
        """Of the best few points, since a scan may hold no more."""
        return float(np.sort(self.support)[-BEST_POINTS:].mean())

    @cached_property
    def upright_frame(self) -> np.ndarray:
        return upright_frame(self.points_lps, self.support**2 + 1e-6)


def _heatmaps(detector: ViewDetector, images: Tensor, beam: ConeBeam) -> Tensor:
    """The two heads' chances, mixed on the finer one's pixels."""
    parts = []
    for views in torch.arange(len(images)).split(max(1, PIXELS_AT_ONCE // (beam.rows * beam.columns))):
        low, high = (log_chances.exp() for log_chances in detector(images[views], beam.angles[views]))
        spread = functional.interpolate(low, scale_factor=2.0, mode="bilinear") / 4
        parts.append(HEAD_WEIGHTS[0] * spread + HEAD_WEIGHTS[1] * high)
    return torch.cat(parts)


def look(
    detector: ViewDetector,
    imaging: Imaging,
    head: Head,
    frame: np.ndarray,
    views: int,
    attention: Sighting | None = None,
) -> Sighting:
    """Stages 1 and 2, with the scanner placed by `frame`; with `attention`, stage 3 and the final back-projection."""
    device = next(detector.parameters()).device
    beam = imaging.beam(full_circle(views, device))
    images = radiographs(head.coarse_crop(imaging.cube(frame), device), imaging.voxel_mm, beam)
    if attention:
        images = attended(images, beam, images.new_tensor(moved(attention.points_lps, np.linalg.inv(frame))))
    heatmaps, beam = _heatmaps(detector, images, beam), beam.binned(HEAD_STRIDES[-1])
    highest, places = heatmaps.flatten(2).max(dim=2)
    points = peaks(heatmaps / highest[..., None, None].sqrt(), beam)
    support = read_each(heatmaps, beam, points[:, None])[0].mean(dim=(0, 2)) * 2 * math.pi * imaging.sigma_pixels**2
    pixels = torch.stack([places % beam.columns, places // beam.columns], dim=2)
    return Sighting(moved(points.cpu().numpy(), frame), support.cpu().numpy(), pixels, beam, frame)


def _placings(head: Head) -> Iterator[np.ndarray]:
    """Where the head may be: first as the header says, then lower down, then in the other 23 quarter turns."""
    bone = head.coarse.to_lps(np.argwhere(head.coarse.voxels > 0.3)[:, ::-1])
    if len(bone) < 100:
        raise DentoCephError(NO_BONE)

    def placed(axes: np.ndarray, drop_mm: float = 0) -> np.ndarray:
        own = bone @ axes
        top = np.percentile(own[:, 2], 99.9) - drop_mm
        heights = np.abs(own[:, 2] - (top - HEAD_HEIGHT_MM / 2))
        near = own[heights <= max(HEAD_HEIGHT_MM / 2, heights.min())]
        across = np.median(near[near[:, 2] >= near[:, 2].max() - 0.7 * HEAD_HEIGHT_MM], axis=0)
        return affine(axes, axes @ (*across[:2], np.percentile(near[:, 2], [1, 99]).mean()))

    for drop_mm in np.arange(0, max(1.0, np.ptp(bone[:, 2]) - 0.8 * HEAD_HEIGHT_MM), 80)[:4]:
        yield placed(np.eye(3), drop_mm)
    for rotation in Rotation.create_group("O"):
        if rotation.magnitude() > 0.1:
            yield placed(rotation.as_matrix())


def find_head(detector: ViewDetector, imaging: Imaging, head: Head) -> Sighting:
    """Stages 1 and 2, once a few views have shown how the head lies."""
    glimpses = []
    for frame in _placings(head):
        glimpse = look(detector, imaging, head, frame, SEARCH_VIEWS)
        glimpses.append(look(detector, imaging, head, glimpse.upright_frame, SEARCH_VIEWS))
        if glimpses[-1].overall_support > PLAIN_SUPPORT:
            break
    best = max(glimpses, key=lambda glimpse: glimpse.overall_support)
    sighting = look(detector, imaging, head, best.upright_frame, imaging.views)
    if sighting.overall_support < LEAST_SUPPORT:
        raise DentoCephError(NO_FACE)
    return sighting
