"""python -m dentoceph.training.dental DATA RUN: trains a dental model. Run it again to resume."""

import torch

from dentoceph.dental.config import PRESETS
from dentoceph.dental.model import Networks, write_model
from dentoceph.training.commands import training_options
from dentoceph.training.dental.calibration import calibrated
from dentoceph.training.dental.dataset import read_jaws, split
from dentoceph.training.dental.train import BUDGETS, train_network

CALIBRATION_VARIANTS = 3


def main(arguments: list[str] | None = None) -> None:
    options = training_options("dental", __doc__, PRESETS, BUDGETS, arguments)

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
