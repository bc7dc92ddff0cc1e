"""Shortest paths between nearby cells, from all cells at once, in torch."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from dentoceph.dental.indexing import dot, pick, runs, where_true
from dentoceph.dental.neighbours import Grid

OPPOSED_COSINE = -0.6
"""Cells whose normals differ more than this face each other across a gap, or lie back to back."""
_FULL = 2**29 + 1
"""Lengths are whole numbers, so that a sum does not depend on its order. They are even, and the longest radius is
this odd number, so what a path has left of it is never zero, which stands for no path."""


class _Layout(NamedTuple):
    """A table of paths in which each source's row holds only the hundred or so cells that may be in its reach.

    The cells are cut into strips of x. Each strip is listed with its two neighbours in order of y, and a row is a run
    of that list. A path is at `bases[source] + ranks[phases[source], cell]`.
    """

    bases: Tensor  # (N,)
    ends: Tensor  # (N,) of the rows
    phases: Tensor  # (N,) the strip's number modulo three
    ranks: Tensor  # (3, N) each cell's place in its three lists
    cells: Tensor  # (3N,) the lists, end to end


def geodesic_balls(
    centres: Tensor, normals: Tensor, link_mm: float, radii_mm: Sequence[float]
) -> list[tuple[Tensor, Tensor]]:
    """Find the cells (3, N) within each radius of each cell, along paths whose steps are at most `link_mm` long.

    A radius gets (N,) the count of each cell's members, itself among them, and those members listed in turn.
    """
    reach_mm = max(link_mm, *radii_mm)
    layout = _layout(centres, reach_mm)
    tails, heads, lengths_mm = _links(centres, normals, link_mm)
    table = _shortest_paths(layout, tails, heads, 2 * (lengths_mm * (_FULL / 2 / reach_mm)).round_().int())
    entries = where_true(table)
    left, ends = pick(table, entries), torch.searchsorted(entries, layout.ends)
    counts = ends.diff(prepend=ends.new_zeros(1))
    members = pick(layout.cells, entries.sub_(pick(layout.bases, torch.repeat_interleave(counts))))
    balls = {reach_mm: (counts, members)}
    for radius_mm in sorted({*radii_mm} - {reach_mm}, reverse=True):
        kept = where_true(left >= round(_FULL * (1 - radius_mm / reach_mm)))
        left, members, ends = pick(left, kept), pick(members, kept), torch.searchsorted(kept, ends)
        balls[radius_mm] = ends.diff(prepend=ends.new_zeros(1)), members
    return [balls[radius_mm] for radius_mm in radii_mm]


def _layout(centres: Tensor, reach_mm: float) -> _Layout:
    steps = 32  # in one reach
    x, y = ((centres[:2] - centres[:2].amin(dim=1, keepdim=True)) * (steps / reach_mm / 1.001)).long()
    strips, length = x // steps + 1, y.max() + 2 * steps
    lists = strips + (torch.arange(3, device=x.device)[:, None] - strips + 1) % 3 - 1
    keys, order = (lists * length + y).flatten().sort(stable=True)
    ranks = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=x.device))
    first, last = torch.searchsorted(keys, strips * length + y + y.new_tensor([[-steps], [steps + 1]]))
    ends = (last - first).cumsum(0)
    return _Layout(ends - last, ends, strips % 3, ranks.view(3, -1), (order % len(x)).int())


def _links(centres: Tensor, normals: Tensor, link_mm: float) -> tuple[Tensor, Tensor, Tensor]:
    """List the tails, heads and lengths of the steps between touching cells, in order of their tails."""
    tails, heads, squares = map(torch.cat, zip(*Grid(centres, link_mm).pairs(centres), strict=True))
    kept = where_true((dot(pick(normals, tails), pick(normals, heads)) > OPPOSED_COSINE) & (tails != heads))
    return pick(tails, kept), pick(heads, kept), pick(squares, kept).sqrt_()


def _shortest_paths(layout: _Layout, tails: Tensor, heads: Tensor, lengths: Tensor) -> Tensor:
    """Fill the table with what the shortest path from each source to each cell has left of the reach.

    Paths grow by a link a round. Any two links of a shortest path are one themselves, so after the second round
    a path tries only the two or three links that continue its last one in that way.
    """
    table = lengths.new_zeros(int(layout.ends[-1]))
    table.index_fill_(0, layout.bases + layout.ranks.gather(0, layout.phases[None])[0], _FULL)
    # Links are numbered once for each phase, and a path keeps to the numbers of its source's.
    targets, steps = pick(layout.ranks, heads).flatten(), lengths.repeat(3)
    rows, shifts, left = pick(layout.bases, tails), pick(layout.phases * len(tails), tails), _FULL - lengths
    table.scatter_(0, rows + pick(targets, shifts + torch.arange(len(tails), device=tails.device)), left)

    def grown(paths: Tensor, links: Tensor) -> tuple[Tensor, Tensor]:
        places = pick(rows, paths).add_(pick(targets, links)).clamp_(0, len(table) - 1)  # beyond reach, left < 0
        return places, pick(left, paths).sub_(pick(steps, links))

    degrees = torch.bincount(tails, minlength=len(layout.bases))
    paths, links = runs(pick(degrees.cumsum(0) - degrees, heads) + shifts, pick(degrees, heads))
    places, after = grown(paths, links)
    best = where_true(pick(table.scatter_reduce_(0, places, after, "amax"), places) == after)
    paths, left = pick(paths, best), pick(after, best)
    rows, shifts, counts = pick(rows, paths), pick(shifts, paths), torch.bincount(paths, minlength=len(tails))
    successors = last = pick(links, best).sub_(shifts)
    starts = counts.cumsum(0) - counts
    least = torch.full_like(lengths, _FULL).scatter_reduce_(0, paths, pick(lengths, successors), "amin")
    while len(last):
        paths, chosen = runs(pick(starts, last), pick(counts, last).mul_(left > pick(least, last)))
        last = pick(successors, chosen)
        places, after = grown(paths, pick(shifts, paths).add_(last))
        shorter = where_true(after > pick(table, places))
        places, after = pick(places, shorter), pick(after, shorter)
        is_best = pick(table.scatter_reduce_(0, places, after, "amax"), places) == after
        # Of equally short paths, as on a regular mesh, only the one with the greatest mark goes on.
        marks = (shorter + _FULL + 1).int().mul_(is_best)
        best = where_true(pick(table.scatter_reduce_(0, places, marks, "amax"), places) == marks)
        left = pick(after, best)
        table.scatter_(0, pick(places, best), left)
        paths, last = (pick(x, pick(shorter, best)) for x in (paths, last))
        rows, shifts = pick(rows, paths), pick(shifts, paths)
    return table
