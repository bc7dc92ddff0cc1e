"""python -m research.ceph DATA RUN: trains a cephalometric model. Run it again to resume."""

from dataclasses import replace

import numpy as np
import torch

from dentoceph.ceph.config import PRESETS
from dentoceph.ceph.model import Networks
from dentoceph.ceph.networks.refiner import Refiner
from dentoceph.landmarks.table import LandmarkTable
from dentoceph.models.folder import read_model, write_model
from dentoceph.training.ceph.cases import Case
from dentoceph.training.ceph.train import BUDGETS, SYNTHETIC_HEADS, train_network
from dentoceph.training.loop import Schedule
from dentoceph.training.warm_start import warm_start
from research.ceph.calibration import calibrated
from research.ceph.dataset import real_cases, synthetic_cases
from research.ceph.dentitions import dentition_cases
from research.ceph.resident import resident_task
from research.ceph.sources import Use
from research.commands import FURTHER_RATE, landmarks_to_train, training_options


def widened(trained: Networks, landmarks: LandmarkTable) -> Networks:
    """Give the refiner an output for each landmark. A new one starts as a copy of the nearest that it has."""
    trained.preset = replace(trained.preset, viewed=trained.first.landmarks.labels)
    old = trained.landmarks.select(label for label, row in trained.landmarks.items() if row.side != "left")
    nearest = np.linalg.norm(landmarks.typical_lps[:, None] - old.typical_lps, axis=2).argmin(axis=1)
    return warm_start(trained, landmarks, like={x: old.labels[row] for x, row in zip(landmarks, nearest, strict=True)})


def main(arguments: list[str] | None = None) -> None:
    options = training_options("ceph", __doc__, PRESETS, BUDGETS, arguments)

    def cases(use: Use) -> list[Case]:
        count = max(1, round(SYNTHETIC_HEADS[use] * options.budget))
        synthetic = [case for index in range(count) for case in synthetic_cases(options.data, options.run, use, index)]
        return real_cases(options.data, use) + dentition_cases(options.data, use) + synthetic

    training, validation = cases("training"), cases("validation")
    bundled = read_model(Networks).networks
    landmarks = landmarks_to_train(bundled.landmarks, (label for case in training for label in case.labels.points))
    torch.manual_seed(0)
    preset = replace(PRESETS[options.preset], viewed=bundled.first.landmarks.labels)
    networks = widened(bundled, landmarks) if options.further else Networks(preset, landmarks)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    networks.to(device)
    for name in options.only or BUDGETS:
        if name == "second" and not options.further:
            networks.second.load_state_dict(networks.first.state_dict())
        usual = BUDGETS[name]
        schedule = Schedule(
            max(1, round(usual.steps * options.budget)), usual.rate * (FURTHER_RATE if options.further else 1)
        )
        network, task = getattr(networks, name), None
        if isinstance(network, Refiner) and device.type == "cuda":
            task = resident_task(training + validation, network.scale, device)
        train_network(networks, name, training, validation, schedule, options.run, task)
    if options.further or not options.only:
        write_model(calibrated(networks, training, validation), options.run / "model")


if __name__ == "__main__":
    main()
