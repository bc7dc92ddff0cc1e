"""Feeds a task's batches through a `DataLoader`. A batch depends only on its step and on the process's rank."""

import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from dentoceph.training.distributed import rank, world_size

Examples = TypeVar("Examples")
Batch = TypeVar("Batch")
TRAINING, VALIDATION = 0, 1
"""The two streams of random numbers."""
MOST_WORKERS = 12


@dataclass(frozen=True)
class Task(Generic[Examples, Batch]):
    """How a network's batches are drawn, and what it is trained to minimise on them."""

    draw: Callable[[Examples, int, np.random.Generator], Batch]
    """Draws a batch of a given size on the CPU, perhaps in a worker process."""
    losses: Callable[[Any, Batch], dict[str, Tensor]]
    """Runs the network on a batch. The entry "loss" is minimised; the others are only reported."""
    batch_size: int
    """Over all processes."""


@dataclass(frozen=True)
class SeededBatches(Dataset):
    """This process's part of the batch of each step."""

    task: Task
    examples: Any
    stream: int
    rank: int
    size: int

    def __getitem__(self, step: int) -> Any:
        return self.task.draw(self.examples, self.size, np.random.default_rng([self.stream, step, self.rank]))


def batches(task: Task, examples: Any, stream: int, steps: range, device: torch.device) -> Iterator[Any]:
    """Give the batches of these steps on the device."""
    dataset = SeededBatches(task, examples, stream, rank(), math.ceil(task.batch_size / world_size()))
    workers = worker_count(device) if stream == TRAINING else 0
    context = "fork" if workers else None
    loader = DataLoader(
        dataset, None, sampler=steps, num_workers=workers, collate_fn=lambda x: x, multiprocessing_context=context
    )
    return (mapped(lambda tensor: tensor.to(device), batch) for batch in loader)


def worker_count(device: torch.device) -> int:
    """Count the cores that are free to draw batches: none when the network itself runs on the CPU.

    Workers are forked, so that they share the scans in memory, and only Linux does that safely.
    """
    if device.type == "cpu" or sys.platform != "linux":
        return 0
    cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return max(0, min(cores - 1, MOST_WORKERS))


def mapped(function: Callable[..., Any], first: Any, *others: Any) -> Any:
    """Apply a function to each tensor within dataclasses and tuples, and to the like tensors of other batches."""
    if isinstance(first, Tensor):
        return function(first, *others)
    if is_dataclass(first) and not isinstance(first, type):
        return replace(first, **{x: mapped(function, *(vars(y)[x] for y in (first, *others))) for x in vars(first)})
    return tuple(mapped(function, *x) for x in zip(first, *others, strict=True)) if type(first) is tuple else first


def joined(batches: Sequence[Batch]) -> Batch:
    """Join batches along their first axis."""
    return mapped(lambda *tensors: torch.cat(tensors), *batches)


def floats(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.array(values, np.float32))
