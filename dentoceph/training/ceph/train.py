"""Trains each of the three networks for its budget."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from dentoceph.ceph.model import Networks
from dentoceph.training.ceph import refiner_task, views_task
from dentoceph.training.ceph.dataset import Case, Cases
from dentoceph.training.loop import fit


@dataclass(frozen=True)
class Budget:
    steps: int
    rate: float


BUDGETS = {"first": Budget(5000, 4e-3), "second": Budget(2500, 2.5e-3), "refiner": Budget(26000, 3e-3)}
SYNTHETIC_HEADS = {"training": 340, "validation": 16}


def train_network(
    networks: Networks, name: str, training: list[Case], validation: list[Case], share: float, run: Path
) -> None:
    """`share` scales the steps. The second detector starts from the first's weights."""
    network = getattr(networks, name)
    losses: Callable[[Cases, np.random.Generator], dict[str, Tensor]]
    if name == "refiner":
        shares = refiner_task.SHARES
        losses = partial(refiner_task.refiner_losses, network)
    else:
        shares = views_task.SHARES
        losses = partial(views_task.view_losses, network, getattr(networks.preset, name), name == "second")
    if name == "second":
        network.load_state_dict(networks.first.state_dict())
    drawn, held_back = (partial(losses, Cases(cases, shares)) for cases in (training, validation))
    fit(network, drawn, held_back, max(1, round(BUDGETS[name].steps * share)), BUDGETS[name].rate, run / f"{name}.pt")
