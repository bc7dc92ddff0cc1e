"""python -m research.dental.ablation DATA RUN: the first DLLNet without each of its parts.

Every arm trains on the same batches, and is scored on the validation jaws with their true tooth numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dentoceph.dental import partitions
from dentoceph.dental.config import PRESETS, NetworkConfig, Preset
from dentoceph.dental.locating import locate
from dentoceph.dental.model import Networks
from dentoceph.dental.networks.batch import CURVATURES, Batch
from dentoceph.dental.networks.dllnet import AREA_PATH, HEAT_PATH, PATHS, DLLNet, Path
from dentoceph.dental.sampling import make_cells
from dentoceph.evaluation.figures import GROSS_MM
from dentoceph.models.folder import read_model
from dentoceph.models.model import keep_channels_last
from dentoceph.training.dental.jaws import LabelledJaw
from dentoceph.training.dental.points_task import (
    COARSE_BATCH,
    PUBLISHED_WEIGHTS,
    MapWeights,
    coarse_examples,
    points_task,
)
from dentoceph.training.dental.train import RATE, Budget
from dentoceph.training.dental.variants import cached_examples
from dentoceph.training.loop import Schedule, fit
from research.commands import print_results, training_parser
from research.dental.dataset import read_jaws, split
from research.figures import share, spread

BUDGET = Budget(variants=3, steps=800)


@dataclass(frozen=True)
class Arm:
    has_curvature: bool = True
    has_context: bool = True
    paths: Sequence[Path] = PATHS
    weights: MapWeights = PUBLISHED_WEIGHTS
    """Without the attention loss, positions are read from the heatmap; without that too, from the area."""
    seed: int = 0


ARMS = {
    "whole": Arm(),
    "whole-again": Arm(seed=1),
    "no-curvature": Arm(has_curvature=False),
    "no-area-path": Arm(paths=[HEAT_PATH], weights=MapWeights(0.5, 0, 0)),
    "no-attention": Arm(weights=MapWeights(0.5, 0.5, 0)),
    "meshsegnet": Arm(has_curvature=False, has_context=False, paths=[AREA_PATH], weights=MapWeights(0, 0.5, 0)),
    "no-context": Arm(has_context=False),
}


class Ablated(DLLNet):
    def __init__(self, config: NetworkConfig, arm: Arm) -> None:
        config = config if arm.has_context else replace(config, context=())
        super().__init__(config, partitions.TAGS, len(config.outputs), arm.paths)
        self.arm = arm
        keep_channels_last(self)

    def features(self, batch: Batch) -> Tensor:
        if not self.arm.has_curvature:
            batch.features[:, CURVATURES] = 0
        return super().features(batch)

    def attended(self, heat: Tensor, area: Tensor) -> Tensor:
        return heat * area if self.arm.weights.attention else heat if self.arm.weights.heat else area


@torch.no_grad()
def _figures(network: DLLNet, preset: Preset, jaws: Sequence[LabelledJaw]) -> dict[str, str]:
    errors = []
    for jaw in jaws:
        teeth = make_cells(jaw.surface, preset.teeth.spacing_mm)
        regions = partitions.make_partitions(jaw.surface, jaw.jaw, teeth, jaw.fdi[teeth.faces], preset.coarse)
        found = {mark: x.position for mark, x in locate(network, regions).items() if mark.label in jaw.points}
        for mark, position in zip(found, jaw.mesh.closest_points(np.array(list(found.values())))[0], strict=True):
            errors.append((mark.is_contact, float(np.linalg.norm(position - jaw.points[mark.label]))))
    published = np.array([error for is_contact, error in errors if not is_contact])
    return {
        "DLLNet's points": f"{spread(published.tolist())}, RMSE {np.sqrt(np.mean(published**2)):.2f}",
        "Contact points": spread([error for is_contact, error in errors if is_contact]),
        f"Errors above {GROSS_MM['jaw']} mm": share([error > GROSS_MM["jaw"] for _, error in errors]),
    }


def main(arguments: list[str] | None = None) -> None:
    options = training_parser("dental.ablation", __doc__, PRESETS, ARMS).parse_args(arguments)
    landmarks = read_model(Networks).landmarks
    preset, budget = PRESETS[options.preset].with_outputs_for(landmarks), BUDGET.scaled(options.budget)
    training, validation = map(read_jaws, split(options.data))
    examples = [
        cached_examples(jaws, variants, partial(coarse_examples, preset, landmarks), options.run / "coarse")
        for jaws, variants in ((training, budget.variants), (validation, 1))
    ]
    for name in options.only or ARMS:
        torch.manual_seed(ARMS[name].seed)
        network = Ablated(preset.coarse, ARMS[name])
        task = points_task(network.config, COARSE_BATCH, network.arm.weights)
        fit(network, task, lambda: examples, Schedule(budget.steps, RATE), options.run / f"{name}.pt")
        print_results(name, [(f"{budget.steps} steps", _figures(network, preset, validation))])


if __name__ == "__main__":
    main()
