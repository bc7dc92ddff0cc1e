"""Several cell graphs laid end to end as the tensors that the networks read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.curvature import tangents
from dentoceph.dental.graph import CellGraph, Neighbourhoods
from dentoceph.dental.indexing import columns, pick
from dentoceph.dental.networks.sparse import SparseRows
from dentoceph.geometry.cells import Cells

FEATURES, CURVATURES = 24, slice(15, 24)
ROW_MULTIPLE = 1024
"""Spare rows round a training batch up to this, because torch compiles its bfloat16 kernels anew for every shape."""
_CORNERS = np.array([[1, 0], [-0.5, 0.75**0.5], [-0.5, -(0.75**0.5)]], np.float32) * 0.8774  # of unit area


@dataclass(frozen=True, eq=False)
class Batch:
    features: Tensor  # (N, 24 + tags)
    centres: Tensor  # (cells, 3) millimetres; N counts the spare rows too
    areas: Tensor  # (N,)
    sizes: list[int]  # cells in each of the B inputs
    pools: tuple[tuple[SparseRows, Tensor], ...]  # for each radius, A + I and D^-1/2 (N, 1)
    raster: tuple[SparseRows, SparseRows] | None  # bilinear weights: cells by pixels, and its transpose
    rows: Tensor  # (B, n) each input's rows; a shorter input repeats its last
    places: Tensor  # (N,) the way back from (B * n); a spare row has the place of the row that it copies
    is_own: Tensor  # (B, n) false on the repeats

    def stacked(self, x: Tensor) -> Tensor:
        """Pad (N, C) to (B, n, C), so that one operation serves all inputs."""
        return x.index_select(0, self.rows.flatten()).unflatten(0, self.rows.shape)

    def unstacked(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1).index_select(0, self.places)


def make_batch(
    graphs: Sequence[CellGraph], config: NetworkConfig, device: torch.device, tags: Sequence[np.ndarray] = ()
) -> Batch:
    """Join graphs into a batch, with spare rows. `tags` are further feature columns (n, T) of each."""
    return next(turned_batches(graphs, config, device, tags, [np.eye(3)], ROW_MULTIPLE))


def turned_batches(
    graphs: Sequence[CellGraph],
    config: NetworkConfig,
    device: torch.device,
    tags: Sequence[np.ndarray],
    turns: Iterable[np.ndarray],
    row_multiple: int = 1,
) -> Iterator[Batch]:
    """Join graphs into one batch for each rotation (3, 3) of them all. What no rotation changes is made once."""
    sizes = [len(graph.cells) for graph in graphs]
    cells = Cells.joined([graph.cells for graph in graphs])
    spare = -len(cells) % row_multiple
    copied = np.r_[: len(cells), np.linspace(0, len(cells) - 1, spare).astype(int)]
    unturned = [np.arcsinh(4 * np.vstack([graph.curvatures for graph in graphs])), *[np.vstack(tags) for _ in tags[:1]]]
    fixed = torch.as_tensor(np.hstack(unturned, dtype=np.float32).take(copied, axis=0), device=device)
    centres, normals, areas = (
        columns(x.take(copied, axis=0), device) for x in (cells.centres, cells.normals, cells.areas)
    )
    by_radius = [*zip(*(graph.neighbourhoods for graph in graphs), strict=True)]
    pools = {balls: _pool(balls, spare, device) for balls in set(by_radius)}
    ends, steps = np.cumsum(sizes)[:, None], np.arange(max(sizes))
    rows = ends - np.array(sizes)[:, None] + steps
    stacking = [
        torch.as_tensor(x, device=device)
        for x in (rows.clip(max=ends - 1), np.flatnonzero(rows < ends)[copied], rows < ends)
    ]
    own_areas, owners = functional.pad(areas[: len(cells)].float(), (0, spare)), stacking[1][: len(cells)] // len(steps)
    for turn in centres.new_tensor(np.array(turns)):
        places = (turn @ centres).float()
        shapes = _shape_features(places, (turn @ normals).float(), areas.float(), config.extent_mm)
        places = places[:, : len(cells)]
        raster = _raster(places, owners, len(sizes), spare, config) if config.context else None
        features, shared = torch.cat([shapes.T, fixed], dim=1), tuple(pools[balls] for balls in by_radius)
        yield Batch(features, places.T.contiguous(), own_areas, sizes, shared, raster, *stacking)


def _shape_features(centres: Tensor, normals: Tensor, areas: Tensor, extent_mm: float) -> Tensor:
    """Give (15, N) the corners of the equilateral triangle with a cell's centre, normal and area, and those two."""
    spokes = (centres.new_tensor(_CORNERS) @ tangents(normals).flatten(1)).view(3, 3, -1)
    corners, scale = torch.addcmul(centres, areas.sqrt(), spokes).flatten(0, 1), 4 / extent_mm
    return torch.cat([corners * scale, normals * 2, centres * scale])


def _pool(balls: Sequence[Neighbourhoods], spare: int, device: torch.device) -> tuple[SparseRows, Tensor]:
    firsts = np.cumsum([0, *(len(ball.counts) for ball in balls[:-1])], dtype=np.int32)
    members = np.concatenate([ball.members for ball in balls], dtype=np.int32)
    members += firsts.repeat([len(ball.members) for ball in balls])
    counts = torch.as_tensor(
        np.concatenate([*(ball.counts for ball in balls), np.zeros(spare, np.int32)]), device=device
    )
    rows = SparseRows(torch.as_tensor(members, device=device), (counts.cumsum(0) - counts).int(), None)
    return rows, counts.clamp(min=1)[:, None].float().rsqrt()


def _raster(
    centres: Tensor, owners: Tensor, inputs: int, spare: int, config: NetworkConfig
) -> tuple[SparseRows, SparseRows]:
    side, count = config.context_pixels, len(owners)
    xy = (centres[:2] / config.context_pixel_mm + (side - 1) / 2).clamp_(0, side - 1.001)
    (x, y), (u, v) = xy.long(), xy.frac()
    weights = torch.stack([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v], dim=1).flatten()
    corner = (owners * side + y) * side + x
    pixels = torch.stack([corner, corner + 1, corner + side, corner + (side + 1)], dim=1).flatten().int()
    starts = torch.arange(count + spare, dtype=torch.int32, device=x.device).clamp_(max=count) * 4
    by_pixel, order = pixels.sort(stable=True)
    firsts = torch.searchsorted(by_pixel, torch.arange(inputs * side**2, dtype=torch.int32, device=x.device))
    return SparseRows(pixels, starts, weights), SparseRows((order >> 2).int(), firsts.int(), pick(weights, order))
