"""Products of a fixed sparse matrix with features, on any device."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True, eq=False)
class SparseRows:
    columns: Tensor  # (entries,) int32
    starts: Tensor  # (rows,) int32: the first entry of each row
    values: Tensor | None  # (entries,); None means ones

    def times(self, x: Tensor) -> Tensor:
        """Multiply (columns, C) to (rows, C), summing in float32. Not differentiable: see `sparse_product`."""
        table = x.detach().float().contiguous()
        sums = functional.embedding_bag(self.columns, table, self.starts, mode="sum", per_sample_weights=self.values)
        return sums.to(x.dtype)


class _Product(torch.autograd.Function):
    """Knowing the transpose makes the backward pass as cheap as the forward one."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, matrix: SparseRows, transpose: SparseRows) -> Tensor:
        ctx.transpose = transpose
        return matrix.times(x)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transpose.times(gradients[0]), None, None


def sparse_product(matrix: SparseRows, transpose: SparseRows, x: Tensor) -> Tensor:
    return _Product.apply(x, matrix, transpose)
