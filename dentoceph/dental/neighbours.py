"""Finds the points near other points, in torch. Points are (3, N) in float64."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

import torch
from torch import Tensor

from dentoceph.dental.indexing import dot, least_by, pick, runs, sort_keys, where_true

PAIRS_AT_ONCE = 400_000
_COLUMNS = [(x, y, 0) for x, y in product((-1, 0, 1), repeat=2)]


class Grid:
    """Points sorted into cubes. It has a table of all cubes, so the points must not lie far apart.

    A point is also listed in the eight cubes around its own in x and y. The candidates for a query are then one run
    of the list: its cube's, and those of the cubes below and above.
    """

    def __init__(self, points: Tensor, side_mm: float) -> None:
        self._side_mm, self._low = side_mm, points.amin(dim=1, keepdim=True) - 2.5 * side_mm
        places = (points - self._low) / side_mm
        self._shape = [int(most) + 3 for most in places.amax(dim=1).tolist()]
        cubes = places.floor()[:, None] + places.new_tensor(_COLUMNS).T[..., None]
        offsets, keys = (cubes + 0.5 - places[:, None]).flatten(1), self._keys(cubes.flatten(1))
        count, ranks = math.prod(self._shape), dot(offsets, offsets).mul_(8).add_(keys, alpha=64)
        order = sort_keys(ranks, 64 * count).argsort(stable=True)  # a cube's most central point first
        self._listed = order % points.shape[1]
        self._points = pick(points, self._listed)
        self._starts = torch.bincount(keys + 2, minlength=count + 3).cumsum(0)

    def pairs(self, queries: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Give, in batches and in the queries' order, each query, point and squared distance within a cube's side."""
        for asked, entries, squares in self._candidates(queries, *self._runs(self._cubes(queries))):
            near = where_true(squares <= self._side_mm**2)
            yield pick(asked, near), pick(self._listed, pick(entries, near)), pick(squares, near)

    def nearest(self, queries: Tensor) -> Tensor:
        """Find (Q,) the nearest point to each query, or -1 if there is none within a cube's side."""
        asked, points, squares = map(torch.cat, zip(*self.pairs(queries), strict=True))
        return pick(torch.cat([points, points.new_full((1,), -1)]), least_by(asked, squares, queries.shape[1]))

    def reaches(self, queries: Tensor, reach_mm: Tensor) -> Tensor:
        """Tell (Q,) which queries have a point within their reach. One further than a cube's side may be missed."""
        cubes, limits = self._cubes(queries), reach_mm.square()
        # Most queries that have any point in reach have the one nearest to the centre of their cube.
        offsets = pick(self._points, pick(self._starts[1:], cubes).clamp_(max=len(self._listed) - 1)).sub_(queries)
        found = dot(offsets, offsets) <= limits
        starts, counts = self._runs(cubes)
        rest = where_true(~found & (counts > 0))
        least = limits.new_full(rest.shape, torch.inf)
        for asked, _, squares in self._candidates(*(pick(x, rest) for x in (queries, starts, counts))):
            least.scatter_reduce_(0, asked, squares, "amin")
        return found.scatter_(0, rest, least <= pick(limits, rest))

    def _keys(self, cubes: Tensor) -> Tensor:
        return cubes[2].add(cubes[1], alpha=self._shape[2]).add_(cubes[0], alpha=self._shape[1] * self._shape[2]).long()

    def _cubes(self, queries: Tensor) -> Tensor:
        last = queries.new_tensor(self._shape)[:, None] - 1
        return self._keys((queries - self._low).div_(self._side_mm).floor_().clamp_(0 * last, last))

    def _runs(self, cubes: Tensor) -> tuple[Tensor, Tensor]:
        starts = pick(self._starts, cubes)
        return starts, pick(self._starts[3:], cubes).sub_(starts)

    def _candidates(self, queries: Tensor, starts: Tensor, counts: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        marks = torch.arange(0, int(counts.sum()), PAIRS_AT_ONCE, device=counts.device)
        cuts = torch.searchsorted(counts.cumsum(0), marks[1:])
        for first, last in pairwise([0, *cuts.tolist(), len(counts)]):
            asked, entries = runs(starts[first:last], counts[first:last])
            offsets = pick(self._points, entries).sub_(pick(queries, asked.add_(first)))
            yield asked, entries, dot(offsets, offsets)


def are_near(queries: Tensor, points: Tensor, reach_mm: Tensor, side_mm: float) -> Tensor:
    """Tell (Q,) which queries have a point within their own reach, which is below `side_mm` for most of them."""
    found = Grid(points, side_mm).reaches(queries, reach_mm)
    if len(rest := where_true(~found & (reach_mm > side_mm))):
        reach_mm = pick(reach_mm, rest)
        wider_mm = min(3 * side_mm, float(reach_mm.max()))
        found.scatter_(0, rest, are_near(pick(queries, rest), points, reach_mm, wider_mm))
    return found
