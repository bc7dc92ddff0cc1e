"""Runs a DLLNet over partitions or patches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.graph import CellGraph
from dentoceph.dental.networks.batch import Batch, make_batch, turned_batches
from dentoceph.dental.networks.dllnet import DLLNet

Mark = TypeVar("Mark", covariant=True)
TURNS = Rotation.from_rotvec([(0, 0, 0), (3, -3, 9), (-3, 3, -9)], degrees=True).as_matrix()


class Region(Protocol[Mark]):
    """One input of a DLLNet. Its graph holds matrix @ (point - origin)."""

    @property
    def graph(self) -> CellGraph: ...
    @property
    def landmarks(self) -> tuple[Mark, ...]: ...
    @property
    def origin(self) -> np.ndarray: ...
    @property
    def matrix(self) -> np.ndarray: ...
    def tags(self) -> np.ndarray: ...
    def channels(self) -> list[int]: ...


@dataclass(frozen=True, eq=False)
class Estimate:
    position: np.ndarray
    expected_error_mm: float
    """The network's own view."""
    scatter_mm: float
    """The root mean square distance of the answers for slightly turned inputs from their mean."""
    presence: float


def inputs_of(
    config: NetworkConfig, regions: Sequence[Region], graphs: Sequence[CellGraph], device: torch.device
) -> tuple[Batch, torch.Tensor]:
    """Batch the regions' graphs, perhaps moved, with the outputs (B, K) asked of each."""
    return make_batch(graphs, config, device, [region.tags() for region in regions]), _asked(regions, device)


def _asked(regions: Sequence[Region], device: torch.device) -> torch.Tensor:
    channels = [region.channels() for region in regions]
    most = max(map(len, channels))
    return torch.tensor([row + [0] * (most - len(row)) for row in channels], device=device)


def locate(network: DLLNet, regions: Sequence[Region[Mark]]) -> dict[Mark, Estimate]:
    """Estimate the regions' landmarks in the arch frame, each as the mean over a few turns of its region."""
    device, graphs, tags = network.head_maps.device, [x.graph for x in regions], [x.tags() for x in regions]
    asked = _asked(regions, device)
    maps = (network(batch, asked) for batch in turned_batches(graphs, network.config, device, tags, TURNS))
    answers = [(x.positions, x.log_errors, x.presence) for x in maps]
    positions, log_errors, logits = (torch.stack(part).cpu().numpy() for part in zip(*answers, strict=True))
    positions = positions @ TURNS[:, None]
    errors_mm, presence = np.exp(log_errors.mean(axis=0)), 1 / (1 + np.exp(-logits.mean(axis=0)))
    means = positions.mean(axis=0)
    scatter = np.sqrt(((positions - means) ** 2).sum(axis=3).mean(axis=0))
    return {
        landmark: Estimate(
            region.origin + means[row, column] @ region.matrix,
            float(errors_mm[row, column]),
            float(scatter[row, column]),
            float(presence[row, column]),
        )
        for row, region in enumerate(regions)
        for column, landmark in enumerate(region.landmarks)
    }
