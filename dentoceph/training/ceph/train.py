"""Trains each network for its budget."""

from pathlib import Path

from dentoceph.ceph.model import Networks
from dentoceph.ceph.networks.refiner import Refiner
from dentoceph.training.batches import Task
from dentoceph.training.ceph import refiner_task, views_task
from dentoceph.training.ceph.cases import Case, Cases
from dentoceph.training.loop import Schedule, fit

BUDGETS = {
    "first": Schedule(5000, 4e-3),
    "second": Schedule(2500, 2.5e-3),
    "coarse_refiner": Schedule(26000, 3e-3),
    "refiner": Schedule(26000, 3e-3),
}
LIMIT_MM = 3.5
"""A 90% radius of this goes with a mean error of about 2 mm, the usual limit in cephalometry."""
SYNTHETIC_HEADS = {"training": 340, "validation": 16}


def train_network(
    networks: Networks,
    name: str,
    training: list[Case],
    validation: list[Case],
    schedule: Schedule,
    run: Path,
    task: Task | None = None,
) -> None:
    """Train one of the networks on the landmarks that they name, from whatever the folder `run` holds."""
    network = getattr(networks, name)
    if isinstance(network, Refiner):
        task, shares = task or refiner_task.refiner_task(network.scale), refiner_task.SHARES
    else:
        task, shares = views_task.views_task(getattr(networks.preset, name), name == "second"), views_task.SHARES
    landmarks = getattr(network, "landmarks", networks.landmarks)
    examples = [Cases(cases, shares, landmarks) for cases in (training, validation)]
    fit(network, task, lambda: examples, schedule, run / f"{name}.pt")
