"""A model folder: model.json, which describes it, and each network's weights as plain arrays."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

WEIGHTS = Path(__file__).parent / "weights"
FORMAT = 1


def write_folder(networks: nn.Module, description: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in networks.named_children():
        weights = {key: value.cpu().numpy() for key, value in network.state_dict().items()}
        # Half precision halves the files. Kernels bear it; the statistics of batch normalisation may not.
        halved = {key: value.astype(np.float16) if value.ndim > 1 else value for key, value in weights.items()}
        np.savez_compressed(folder / f"{name}.npz", **halved)
    (folder / "model.json").write_text(json.dumps({"format": FORMAT, **description}, indent=1) + "\n")


def read_description(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "model.json").read_text())


def with_tuples(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in values.items()}


def load_weights(networks: nn.Module, folder: Path) -> None:
    for name, network in networks.named_children():
        with np.load(folder / f"{name}.npz", allow_pickle=False) as arrays:
            network.load_state_dict({key: torch.from_numpy(value) for key, value in arrays.items()})


def keep_channels_last(networks: nn.Module) -> None:
    """The layout in which processors convolve fastest."""
    for weight in networks.parameters():
        if weight.dim() > 3:
            layout = torch.channels_last if weight.dim() == 4 else torch.channels_last_3d
            weight.data = weight.data.contiguous(memory_format=layout)
