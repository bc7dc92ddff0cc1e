"""Filtered back-projection (Feldkamp, Davis and Kress 1984) of each landmark's heatmaps, and its 3D peak."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.ceph.geometry import ConeBeam, centred
from dentoceph.ceph.projection import weighted_sums
from dentoceph.models.devices import is_processor

SEARCH_PIXELS = 1.5
"""The step of the first search. A peak is wider than this."""
CANDIDATES, HALVINGS = 4, 6


def filtered(images: Tensor, beam: ConeBeam) -> Tensor:
    """Apply cosine weighting, and the Ram-Lak filter along each row, to (V, N, rows, columns)."""
    column = torch.arange(beam.columns, device=images.device)
    gap = (column[:, None] - column).abs()
    ram_lak = torch.where(gap == 0, 0.25, -(gap % 2) / (math.pi * gap.clamp(min=1)) ** 2) / beam.pixel_mm
    return (images * beam.cosines()) @ ram_lak


def read_each(images: Tensor, beam: ConeBeam, points: Tensor) -> tuple[Tensor, Tensor]:
    """Read (V, N, P) what each of N channels shows where its own points (N, P, 3) project, and their depths."""
    pixels, depths = beam.project(points)
    at = (2 * pixels.flatten(0, 1) + 1) / pixels.new_tensor([beam.columns, beam.rows]) - 1
    values = functional.grid_sample(images.flatten(0, 1)[:, None], at[:, None], align_corners=False)
    return values.reshape(depths.shape), depths


def _distance_weights(depths: Tensor, beam: ConeBeam) -> Tensor:
    return (beam.source_mm / depths).square() * (math.pi / len(beam.angles))


def back_project(ramped: Tensor, beam: ConeBeam, points: Tensor) -> Tensor:
    """Reconstruct (N, P) every channel at the same points (P, 3). The views must fill a circle evenly.

    Each pixel's channels are a row of a table, and a point is a weighted sum of four rows from each view.
    """
    views, channels, rows, columns = ramped.shape
    table = functional.pad(ramped, (1, 2, 1, 2)).permute(0, 2, 3, 1).reshape(-1, channels)
    first_rows, parts = torch.arange(views, device=ramped.device)[:, None] * (rows + 3) + 1, []
    for part in points.split((2**16 if is_processor(ramped.device) else 2**22) // views):
        pixels, depths = beam.project(part)
        across, down = pixels[..., 0].clamp(-1, columns), pixels[..., 1].clamp(-1, rows)
        corners = ((first_rows + down.floor().long()) * (columns + 3) + across.floor().long() + 1).T.contiguous()
        whole, right, below = _distance_weights(depths, beam), across - across.floor(), down - down.floor()
        taps = [
            weighted_sums(table[row * (columns + 3) + column :], corners, weights.T.contiguous())
            for row, share in enumerate((whole * (1 - below), whole * below))
            for column, weights in enumerate((share * (1 - right), share * right))
        ]
        parts.append(torch.stack(taps).sum(dim=0))
    return torch.cat(parts).T


def lattice(count: int, step_mm: float, device: torch.device) -> Tensor:
    """Lay (count^3, 3) points about the origin, x changing fastest."""
    line = centred(count, device) * step_mm
    return torch.cartesian_prod(line, line, line).flip(1)


def reconstruct(images: Tensor, beam: ConeBeam, count: int, voxel_mm: float) -> Tensor:
    """Reconstruct whole volumes (N, Z, Y, X): the paper's way, and the reference for `peaks`."""
    points = lattice(count, voxel_mm, images.device)
    return back_project(filtered(images, beam), beam, points).reshape(-1, count, count, count)


def peaks(heatmaps: Tensor, beam: ConeBeam) -> Tensor:
    """Find the highest point (N, 3) of each channel's reconstruction, on ever finer lattices around the best few."""
    ramped, step_mm = filtered(heatmaps, beam), SEARCH_PIXELS * beam.pixel_mm
    everywhere = lattice(math.ceil(max(beam.columns, beam.rows) / SEARCH_PIXELS), step_mm, heatmaps.device)
    best = everywhere[back_project(ramped, beam, everywhere).topk(CANDIDATES).indices]
    for halving in range(1, HALVINGS + 1):
        points = (best[:, :, None] + lattice(5, step_mm / 2**halving, heatmaps.device)).flatten(1, 2)
        values, depths = read_each(ramped, beam, points)
        highest = (values * _distance_weights(depths, beam)).sum(dim=0).argmax(dim=1)
        best = points.take_along_dim(highest[:, None, None], dim=1)
    return best[:, 0]
