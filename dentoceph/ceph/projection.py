"""Forward projection: line integrals through a volume that is centred on the isocentre.

Each ray is sampled trilinearly where it crosses planes parallel to the detector, one voxel apart.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.ceph.geometry import ConeBeam, centred


def _depths_mm(volume: Tensor, voxel_mm: float) -> Tensor:
    return centred(math.ceil(math.hypot(*volume.shape[-2:])), volume.device) * voxel_mm


def project_plainly(volume: Tensor, voxel_mm: float, beam: ConeBeam) -> Tensor:
    """Project ray by ray, inverting P for each. This is the reference for `project`."""
    reach = beam.source_mm + _depths_mm(volume, voxel_mm)
    rows, columns = (torch.arange(count, device=volume.device).float() for count in (beam.rows, beam.columns))
    pixels = torch.stack(torch.broadcast_tensors(columns, rows[:, None], torch.ones_like(rows[:, None])), dim=-1)
    half_size_mm = volume.new_tensor(volume.shape[:0:-1]) * voxel_mm / 2
    images = []
    for matrix in beam.matrices():
        points = (pixels * reach[:, None, None, None] - matrix[:, 3]) @ matrix[:, :3].inverse().T
        images.append(functional.grid_sample(volume[None], points[None] / half_size_mm, align_corners=False)[0].sum(1))
    return torch.stack(images) * voxel_mm / beam.cosines()


def _taps(positions: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The two voxels (..., 2) beside each position, counted from the middle of `count`, and their weights."""
    positions = positions[..., None] + (count - 1) / 2
    index = positions.floor() + positions.new_tensor([0, 1])
    return index.clamp(0, count - 1).long(), (1 - (index - positions).abs()) * ((index >= 0) & (index < count))


def weighted_sums(table: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    """Sum (N, C) the rows `index` (N, T) of a table, each times its weight (N, T)."""
    return functional.embedding_bag(index, table, mode="sum", per_sample_weights=weights)


def project(volume: Tensor, voxel_mm: float, beam: ConeBeam) -> Tensor:
    """Project a volume (C, Z, Y, X) to images (V, C, rows, columns).

    On a circular orbit all rays of a detector column share their x and y, and all of a row share their z. So whole
    upright stacks of voxels are interpolated first, and then whole rows.
    """
    channels, layers, height, width = volume.shape
    stacks = volume.permute(2, 3, 0, 1).reshape(height * width, -1).contiguous()
    depths = _depths_mm(volume, voxel_mm) / voxel_mm
    reach = beam.source_mm / voxel_mm + depths
    across, down = beam.slopes()
    layer, layer_weight = _taps(-down[:, None] * reach, layers)
    layer = layer + layers * torch.arange(len(depths), device=volume.device)[:, None]
    images = []
    for right, _, ahead in beam.extrinsic()[:, :, :2]:
        places = (reach[:, None] * across)[..., None] * right + depths[:, None, None] * ahead
        (x, x_weight), (y, y_weight) = _taps(places[..., 0], width), _taps(places[..., 1], height)
        index, weights = y[..., None] * width + x[..., None, :], y_weight[..., None] * x_weight[..., None, :]
        planes = weighted_sums(stacks, index.reshape(-1, 4), weights.reshape(-1, 4))
        lines = planes.reshape(len(depths), -1, layers).transpose(1, 2).reshape(len(depths) * layers, -1)
        image = weighted_sums(lines, layer.flatten(1), layer_weight.flatten(1))
        images.append(image.reshape(beam.rows, beam.columns, channels).permute(2, 0, 1))
    return torch.stack(images) * voxel_mm / beam.cosines()
