"""python -m dentoceph.training.ceph DATA RUN: trains a cephalometric model. Run it again to resume."""

import argparse
import logging
from pathlib import Path

import torch

from dentoceph.ceph.config import PRESETS
from dentoceph.ceph.model import Networks, write_model
from dentoceph.training.ceph.calibration import calibrated
from dentoceph.training.ceph.dataset import Case, real_cases, synthetic_case
from dentoceph.training.ceph.sources import Use
from dentoceph.training.ceph.train import BUDGETS, SYNTHETIC_HEADS, train_network


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m dentoceph.training.ceph", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds skull_masks/")
    parser.add_argument("run", type=Path, help="a folder for synthetic heads and checkpoints; the result is RUN/model")
    parser.add_argument("--preset", choices=PRESETS, default="compact")
    parser.add_argument("--budget", type=float, default=1.0, help="scales the steps and the synthetic heads")
    parser.add_argument("--only", nargs="+", choices=BUDGETS, help="train these alone, beside a process for the others")
    options = parser.parse_args(arguments)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    def cases(use: Use) -> list[Case]:
        count = max(1, round(SYNTHETIC_HEADS[use] * options.budget))
        return real_cases(options.data, use) + [synthetic_case(options.data, options.run, use, i) for i in range(count)]

    training, validation = cases("training"), cases("validation")
    torch.manual_seed(0)
    networks = Networks(PRESETS[options.preset]).to("cuda" if torch.cuda.is_available() else "cpu")
    for name in options.only or BUDGETS:
        train_network(networks, name, training, validation, options.budget, options.run)
    if not options.only:
        write_model(calibrated(networks, training, validation), options.run / "model")


if __name__ == "__main__":
    main()
