"""The dental networks, and the settings that go with their weights."""

from dataclasses import dataclass

import torch

from dentoceph.dental import partitions, patches
from dentoceph.dental.config import Preset, coarse_output
from dentoceph.dental.networks.crownnet import CrownNet
from dentoceph.dental.networks.dllnet import DLLNet
from dentoceph.dental.networks.meshsegnet import MeshSegNet
from dentoceph.dental.networks.posenet import PoseNet
from dentoceph.landmarks.table import JAW, LandmarkTable
from dentoceph.models.model import LandmarkNetworks, Model, keep_channels_last


@dataclass(frozen=True)
class Tuning:
    fine_share: float = 0.5
    """The second DLLNet's weight in the final point. On validation jaws a blend beats either stage alone."""
    unrefined_limit_scale: float = 1.0
    """Multiplies the calibration's limit for the points that the second DLLNet leaves alone. Most lie on smooth
    surfaces or at the gum, where no method places a point as sharply as on a cusp."""


class Networks(LandmarkNetworks):
    """The pose network, MeshSegNet, CrownNet, the two DLLNets, and perhaps a third DLLNet for custom landmarks."""

    kind, preset_type, tuning_type = "jaw", Preset, Tuning
    preset: Preset

    def __init__(self, preset: Preset, landmarks: LandmarkTable = JAW, custom_outputs: int = 0) -> None:
        preset = preset.with_outputs_for(landmarks)
        super().__init__(preset, landmarks)
        self.pose = PoseNet()
        self.teeth = MeshSegNet(preset.teeth)
        self.crowns = CrownNet() if preset.has_crownnet else None
        self.coarse = DLLNet(preset.coarse, partitions.TAGS, len(preset.coarse.outputs))
        for row in landmarks.values():
            if row.feature in ("facial", "gingival"):
                self.coarse.read_from_whole_map(preset.coarse.outputs.index(coarse_output(row)))
        self.fine = DLLNet(preset.fine, patches.tag_count(preset.fine.outputs), len(preset.fine.outputs))
        self.custom = DLLNet(preset.coarse, partitions.TAGS, custom_outputs) if custom_outputs else None
        keep_channels_last(self)

    @property
    def device(self) -> torch.device:
        return self.pose.head.weight.device


DentalModel = Model[Networks, Tuning]
