"""Keeps the training heads on a GPU, which then cuts and augments the refiners' crops itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from dentoceph.ceph.networks.refiner import CROPS, Refiner
from dentoceph.ceph.sampling import pooled
from dentoceph.geometry.grey import AIR
from dentoceph.training.batches import Task, floats
from dentoceph.training.ceph.augment.field import each_moved
from dentoceph.training.ceph.cases import AROUND_MM, SYNTHETIC, Case, Cases
from dentoceph.training.ceph.crops import CropPlan, rendered
from dentoceph.training.ceph.refiner_task import plan_batch, refiner_losses
from research.ceph.synthesis.heads import STORED

CROPS_A_STEP = 256


class ResidentHeads:
    """The cases' volumes at each spacing that a refiner reads, as bytes, one after another in one array."""

    def __init__(self, cases: Sequence[Case], scale: float, device: torch.device) -> None:
        self.is_synthetic = torch.tensor([case.kind == SYNTHETIC for case in cases], device=device)
        self.lps_to_ijk: dict[float, Tensor] = {}
        self.layouts: dict[float, Tensor] = {}
        """Each volume's size along i, j and k, and where it starts."""
        parts, start = [], 0
        for spacing_mm in {AROUND_MM, *(step_mm * scale for _, step_mm in CROPS)}:
            matrices, layouts = [], []
            for case in cases:
                volume = pooled(*case.head.source(spacing_mm), device)
                parts.append(((torch.from_numpy(volume.voxels).flatten() - AIR) * STORED.soft).round().byte())
                matrices.append(np.linalg.inv(volume.ijk_to_lps))
                layouts.append([*volume.size_ijk, start])
                start += volume.voxels.size
            self.lps_to_ijk[spacing_mm] = floats(matrices).to(device)
            self.layouts[spacing_mm] = torch.tensor(layouts, device=device)
        self.voxels = torch.cat(parts).to(device)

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
        taps, stride = [(layout[..., 3], ijk.new_ones(()))], torch.ones_like(layout[..., 3])
        for at, size in zip(ijk.unbind(dim=2), layout[..., :3].unbind(dim=2), strict=True):
            ends = [at.floor().long() + step for step in (0, 1)]
            shifts = [end.clamp(min=0).minimum(size - 1) * stride for end in ends]
            shares = [(1 - (at - end).abs()) * (end >= 0) * (end < size) for end in ends]
            taps = [(place + shifts[x], weight * shares[x]) for place, weight in taps for x in (0, 1)]
            stride = stride * size
        values = reduce(torch.add, (self.voxels[place] * weight for place, weight in taps)) / STORED.soft + AIR
        return values, torch.minimum(ijk + 0.5, layout[..., :3] - 0.5 - ijk).amin(dim=2)


def resident_task(cases: Sequence[Case], scale: float, device: torch.device) -> Task[Cases, CropPlan]:
    """Make a refiner's task for `Cases` that are drawn from these. The cores only plan the crops."""
    heads, rows = ResidentHeads(cases, scale, device), {case: row for row, case in enumerate(cases)}

    def draw(some: Cases, size: int, rng: np.random.Generator) -> CropPlan:
        plan = plan_batch(some, size, scale, rng)
        return replace(plan, cases=torch.tensor([rows[some.cases[index]] for index in plan.cases.tolist()]))

    def losses(network: Refiner, plan: CropPlan) -> dict[str, Tensor]:
        with torch.autocast(device.type, enabled=False):
            crops = rendered(plan, heads.read, scale)
        return refiner_losses(network, crops)

    return Task(draw, losses, CROPS_A_STEP)
