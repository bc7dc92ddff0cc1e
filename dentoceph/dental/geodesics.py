"""Shortest paths between nearby cells, from all cells at once, in torch."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dentoceph.dental.indexing import dot, pick, runs, where_true
from dentoceph.dental.neighbours import Grid

OPPOSED_COSINE = -0.6
"""Cells whose normals differ more than this face each other across a gap, or lie back to back."""
_FULL = 2**29 + 1
"""Lengths are whole numbers, so that a sum does not depend on its order. They are even, and the longest radius is
this odd number, so what a path has left of it is never zero, which stands for no path."""


def geodesic_balls(
    centres: Tensor, normals: Tensor, link_mm: float, radii_mm: Sequence[float]
) -> list[tuple[Tensor, Tensor]]:
    """Find the cells (3, N) within each radius of each cell, along paths whose steps are at most `link_mm` long.

    A radius gets (N,) the count of each cell's members, itself among them, and those members listed in turn.
    """
    reach_mm = max(link_mm, *radii_mm)
    x, order = centres[0].sort(stable=True)
    ranks = order.argsort()
    # No path is longer in x than the reach, so a cell's row of the table holds only the cells of that slab.
    first, last = (pick(torch.searchsorted(x, x + side * reach_mm), ranks) for side in (-1.001, 1.001))
    ends = (last - first).cumsum(0)
    bases = ends - last
    table = torch.zeros(int(ends[-1]), dtype=torch.int32, device=x.device).index_fill_(0, bases + ranks, _FULL)
    tails, heads, lengths_mm = _links(centres, normals, link_mm)
    _spread(table, bases, ranks, tails, heads, 2 * (lengths_mm * (_FULL / 2 / reach_mm)).round_().int())

    entries = where_true(table)
    left, ends = pick(table, entries), torch.searchsorted(entries, ends)
    counts = ends.diff(prepend=ends.new_zeros(1))
    members = pick(order.int(), entries.sub_(pick(bases, torch.repeat_interleave(counts))))
    balls = {reach_mm: (counts, members)}
    for radius_mm in sorted({*radii_mm} - {reach_mm}, reverse=True):
        kept = where_true(left >= round(_FULL * (1 - radius_mm / reach_mm)))
        left, members, ends = pick(left, kept), pick(members, kept), torch.searchsorted(kept, ends)
        balls[radius_mm] = ends.diff(prepend=ends.new_zeros(1)), members
    return [balls[radius_mm] for radius_mm in radii_mm]


def _links(centres: Tensor, normals: Tensor, link_mm: float) -> tuple[Tensor, Tensor, Tensor]:
    """List the tails, heads and lengths of the steps between touching cells, in order of their tails."""
    tails, heads, squares = map(torch.cat, zip(*Grid(centres, link_mm).pairs(centres), strict=True))
    kept = where_true((dot(pick(normals, tails), pick(normals, heads)) > OPPOSED_COSINE) & (tails != heads))
    return pick(tails, kept), pick(heads, kept), pick(squares, kept).sqrt_()


def _spread(table: Tensor, bases: Tensor, ranks: Tensor, tails: Tensor, heads: Tensor, lengths: Tensor) -> None:
    """Enter at `bases[source] + ranks[cell]` what the shortest path to each cell has left of the reach.

    Paths grow by a link a round. Any two links of a shortest path are one themselves, so after the second round
    a path tries only the two or three links that continue its last one in that way.
    """
    rows, targets, left = pick(bases, tails), pick(ranks, heads), _FULL - lengths
    table.scatter_(0, rows + targets, left)

    def grown(paths: Tensor, links: Tensor) -> tuple[Tensor, Tensor]:
        places = pick(rows, paths).add_(pick(targets, links)).clamp_(0, len(table) - 1)  # beyond reach, left < 0
        return places, pick(left, paths).sub_(pick(lengths, links))

    degrees = torch.bincount(tails, minlength=len(bases))
    paths, links = runs(pick(degrees.cumsum(0) - degrees, heads), pick(degrees, heads))
    places, after = grown(paths, links)
    best = where_true(pick(table.scatter_reduce_(0, places, after, "amax"), places) == after)
    paths, links, left = pick(paths, best), pick(links, best), pick(after, best)
    rows, successors, counts = pick(rows, paths), links, torch.bincount(paths, minlength=len(tails))
    starts = counts.cumsum(0) - counts
    while len(links):
        paths, chosen = runs(pick(starts, links), pick(counts, links))
        links = pick(successors, chosen)
        places, after = grown(paths, links)
        shorter = where_true(after > pick(table, places))
        places, after = pick(places, shorter), pick(after, shorter)
        best = where_true(pick(table.scatter_reduce_(0, places, after, "amax"), places) == after)
        places, after, best = pick(places, best), pick(after, best), pick(shorter, best)
        # Of equally short paths, as on a regular mesh, only the one whose mark stays in the table goes on.
        single = where_true(pick(table.scatter_(0, places, best.int()), places) == best)
        table.scatter_(0, places, after)
        best, left = pick(best, single), pick(after, single)
        rows, links = pick(rows, pick(paths, best)), pick(links, best)
