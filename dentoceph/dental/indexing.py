"""Gathers and sums over tensors whose last axis runs along vertices, faces or cells, which is the fastest layout."""

import numpy as np
import torch
from torch import Tensor

from dentoceph.models.devices import is_processor

_ROWS, _LEAST_SHARED = 8, 50_000


def columns(rows: np.ndarray, device: torch.device, dtype: torch.dtype = torch.float64) -> Tensor:
    """Put an array (N, C) on the device as (C, N)."""
    return torch.as_tensor(np.ascontiguousarray(rows.T), dtype=dtype, device=device)


def pick(values: Tensor, indices: Tensor) -> Tensor:
    """Give `values[..., indices]` of (N,) or (C, N). On a processor this is several times faster than indexing."""
    if values.dim() > 1:
        return values.gather(1, indices.expand(len(values), -1))
    if (count := indices.numel()) < _LEAST_SHARED or not is_processor(values.device):
        return values.index_select(0, indices)
    # Torch shares a gather among the cores only by rows. These overlap by a few items, so that all are of one length.
    picked, step = values.new_empty(count), count // _ROWS
    rows, out = (x.as_strided((_ROWS, step + count % _ROWS), (step, 1)) for x in (indices.long().contiguous(), picked))
    torch.gather(values.expand(_ROWS, -1), 1, rows, out=out)
    return picked


def where_true(mask: Tensor) -> Tensor:
    """List the indices at which (N,) is not zero."""
    return mask.nonzero()[:, 0]


def runs(starts: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Lay runs of consecutive integers end to end. Give each integer's run, and the integers."""
    ends = counts.cumsum(0)
    total = int(ends[-1]) if len(ends) else 0
    owners = ends.new_zeros(total + 1).scatter_add_(0, ends, ends.new_ones(1).expand_as(ends)).cumsum_(0)[:total]
    return owners, pick(starts + counts - ends, owners).add_(torch.arange(total, device=ends.device))


def sort_keys(keys: Tensor, bound: float) -> Tensor:
    """Round numbers from 0 to `bound` down to integers, of 32 bits if that holds them, as those sort faster."""
    return keys.int() if bound < 2**31 else keys.long()


def sum_by(groups: Tensor, values: Tensor, count: int) -> Tensor:
    """Sum the columns of (C, N) that share a group number, into (C, count)."""
    return values.new_zeros(len(values), count).scatter_add_(1, groups.expand_as(values), values)


def least_by(groups: Tensor, values: Tensor, count: int) -> Tensor:
    """Find (count,) the index of the least of the values (N,) in each group: the first of equals, and N if none."""
    least = values.new_full((count,), torch.inf).scatter_reduce_(0, groups, values, "amin")
    chosen = where_true(values == pick(least, groups))
    return groups.new_full((count,), len(values)).scatter_reduce_(0, pick(groups, chosen), chosen, "amin")


def dot(first: Tensor, second: Tensor) -> Tensor:
    """Give the dot products (N,) of vectors (3, N)."""
    return (first[0] * second[0]).addcmul_(first[1], second[1]).addcmul_(first[2], second[2])


def unit(vectors: Tensor) -> Tensor:
    """Scale vectors (3, N) to length one; zero vectors stay zero."""
    return vectors / dot(vectors, vectors).sqrt_().clamp_(min=1e-12)
