"""Keeps the training heads on a GPU, which then cuts the refiners' crops a hundred times faster than a core."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.networks.refiner import CROPS, Refiner
from dentoceph.ceph.sampling import pooled
from dentoceph.geometry.grey import AIR
from dentoceph.training.batches import Task, floats
from dentoceph.training.ceph.augment.field import each_moved
from dentoceph.training.ceph.cases import SYNTHETIC, Case, Cases
from dentoceph.training.ceph.crops import CropPlan, rendered
from dentoceph.training.ceph.refiner_task import plan_batch, refiner_losses
from research.ceph.synthesis.heads import STORED

CROPS_A_STEP = 256
AROUND_MM = 2.5
"""The steps at which the surroundings of a synthetic head's sharp part are read."""


class ResidentHeads:
    """The cases' volumes at each spacing that a refiner reads, as bytes, one after another in one array."""

    def __init__(self, scale: float, most_cases: int, most_bytes: int, device: torch.device) -> None:
        self.voxels, self.count, self.used = torch.zeros(most_bytes, dtype=torch.uint8, device=device), 0, 0
        self.is_synthetic = torch.zeros(most_cases, dtype=torch.bool, device=device)
        spacings = {AROUND_MM, *(step_mm * scale for _, step_mm in CROPS)}
        self.lps_to_ijk = {x: torch.zeros(most_cases, 4, 4, device=device) for x in spacings}
        self.layouts = {x: torch.zeros(most_cases, 4, dtype=torch.long, device=device) for x in spacings}
        """Each volume's size along i, j and k, and where it starts."""

    def add(self, cases: Iterable[Case]) -> None:
        for case in cases:
            for spacing_mm, layouts in self.layouts.items():
                volume = pooled(*case.head.source(spacing_mm), self.voxels.device)
                grey = torch.from_numpy(volume.voxels).to(self.voxels.device).flatten()
                self.voxels[self.used : self.used + len(grey)] = ((grey - AIR) * STORED.soft).round()
                self.lps_to_ijk[spacing_mm][self.count] = floats(np.linalg.inv(volume.ijk_to_lps))
                layouts[self.count] = torch.tensor([*volume.size_ijk, self.used])
                self.used += len(grey)
            self.is_synthetic[self.count] = case.kind == SYNTHETIC
            self.count += 1

    def read(self, indices: Tensor, points_lps: Tensor, spacing_mm: float) -> Tensor:
        """Do what `Case.values_at` does, for a batch."""
        values, depths = self._interpolated(indices, points_lps, spacing_mm)
        if spacing_mm >= AROUND_MM:
            return values
        around = self._interpolated(indices, points_lps, AROUND_MM)[0]
        return torch.where(self.is_synthetic[indices, None] & (depths < 1), around, values)

    def _interpolated(self, indices: Tensor, points_lps: Tensor, spacing_mm: float) -> tuple[Tensor, Tensor]:
        """Give the trilinear values (B, P), and how many voxels inside its volume each point lies."""
        ijk = each_moved(points_lps, self.lps_to_ijk[spacing_mm][indices])
        layout = self.layouts[spacing_mm][indices, None]
        taps, stride = [(layout[..., 3], torch.ones((), device=ijk.device))], 1
        for at, size in zip(ijk.unbind(dim=2), layout[..., :3].unbind(dim=2), strict=True):
            ends = [at.floor().long() + step for step in (0, 1)]
            own = [
                (x.clamp(min=0).minimum(size - 1) * stride, (1 - (at - x).abs()) * (x >= 0) * (x < size)) for x in ends
            ]
            taps = [(place + shift, weight * share) for place, weight in taps for shift, share in own]
            stride = stride * size
        values = sum(self.voxels[place] * weight for place, weight in taps) / STORED.soft + AIR
        return values, torch.minimum(ijk + 0.5, layout[..., :3] - 0.5 - ijk).amin(dim=2)


def resident_task(heads: ResidentHeads, scale: float) -> Task[Cases, CropPlan]:
    """Make a refiner's task for `Cases` whose indices are those of `heads`. The cores only plan the crops."""

    def losses(network: Refiner, plan: CropPlan) -> dict[str, Tensor]:
        with torch.autocast(plan.cases.device.type, enabled=False):
            crops = rendered(plan, heads.read, scale)
        return refiner_losses(network, crops)

    return Task(lambda cases, size, rng: plan_batch(cases, size, scale, rng), losses, CROPS_A_STEP)
