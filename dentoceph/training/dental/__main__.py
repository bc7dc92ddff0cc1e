"""python -m dentoceph.training.dental DATA RUN: trains a dental model. Run it again to resume."""

import argparse
import logging
from pathlib import Path

import torch

from dentoceph.dental.config import PRESETS
from dentoceph.dental.model import Networks, write_model
from dentoceph.training.dental.calibration import calibrated
from dentoceph.training.dental.dataset import read_jaws, split
from dentoceph.training.dental.train import BUDGETS, train_network

CALIBRATION_VARIANTS = 3


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m dentoceph.training.dental", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("run", type=Path, help="a folder for examples and checkpoints; the result is RUN/model")
    parser.add_argument("--preset", choices=PRESETS, default="compact")
    parser.add_argument("--budget", type=float, default=1.0, help="scales the steps and the augmented copies")
    parser.add_argument("--only", nargs="+", choices=BUDGETS, help="train these alone, beside a process for the others")
    options = parser.parse_args(arguments)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    training, validation = map(read_jaws, split(options.data))
    torch.manual_seed(0)
    networks = Networks(PRESETS[options.preset]).to("cuda" if torch.cuda.is_available() else "cpu")
    for name in options.only or BUDGETS:
        train_network(networks, name, training, validation, BUDGETS[name].scaled(options.budget), options.run)
    if not options.only:
        write_model(
            calibrated(networks, validation, round(CALIBRATION_VARIANTS * options.budget)), options.run / "model"
        )


if __name__ == "__main__":
    main()
