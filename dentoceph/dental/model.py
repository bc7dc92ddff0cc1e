"""A model folder: model.json, which describes it, and each network's weights as plain arrays."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from dentoceph.dental import partitions, patches
from dentoceph.dental.config import NetworkConfig, Preset
from dentoceph.dental.networks.dllnet import DLLNet
from dentoceph.dental.networks.meshsegnet import MeshSegNet
from dentoceph.dental.networks.posenet import PoseNet
from dentoceph.dental.uncertainty import Calibration

SHIPPED = Path(__file__).parents[1] / "weights" / "dental"
FORMAT = 1


class Networks(nn.Module):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset = preset
        self.pose = PoseNet()
        self.teeth = MeshSegNet(preset.teeth)
        self.coarse = DLLNet(preset.coarse, partitions.TAGS, len(partitions.CHANNELS))
        self.fine = DLLNet(preset.fine, patches.TAGS, len(patches.KINDS))
        for weight in self.parameters():
            if weight.dim() == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)


@dataclass(frozen=True, eq=False)
class DentalModel:
    networks: Networks
    calibration: Calibration
    version: str


def write_model(model: DentalModel, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in model.networks.named_children():
        weights = {key: value.cpu().numpy() for key, value in network.state_dict().items()}
        # Half precision halves the files. Kernels bear it; the statistics of batch normalisation may not.
        halved = {key: value.astype(np.float16) if value.ndim > 1 else value for key, value in weights.items()}
        np.savez_compressed(folder / f"{name}.npz", **halved)
    description = {
        "format": FORMAT,
        "version": model.version,
        "networks": asdict(model.networks.preset),
        "calibration": asdict(model.calibration),
    }
    (folder / "model.json").write_text(json.dumps(description, indent=1) + "\n")


def read_model(folder: Path = SHIPPED) -> DentalModel:
    description = json.loads((folder / "model.json").read_text())
    configs = {
        name: NetworkConfig(**{key: tuple(v) if isinstance(v, list) else v for key, v in values.items()})  # type: ignore[arg-type]
        for name, values in description["networks"].items()
    }
    networks = Networks(Preset(**configs))
    for name, network in networks.named_children():
        with np.load(folder / f"{name}.npz", allow_pickle=False) as arrays:
            network.load_state_dict({key: torch.from_numpy(value) for key, value in arrays.items()})
    return DentalModel(networks.eval(), Calibration(**description["calibration"]), description["version"])
