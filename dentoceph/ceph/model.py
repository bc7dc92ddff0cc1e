"""The cephalometric networks, and the settings that go with their weights."""

from dataclasses import dataclass, field
from functools import partial

from dentoceph.ceph.config import Preset
from dentoceph.ceph.networks.refiner import Refiner
from dentoceph.ceph.networks.view_detector import ViewDetector
from dentoceph.landmarks.table import HEAD, LandmarkTable
from dentoceph.models.model import LandmarkNetworks, Model, keep_channels_last


@dataclass(frozen=True)
class Tuning:
    labelled_people: dict[str, int] = field(default_factory=dict)
    """For each landmark, the people in whose real scans it was labelled for training."""
    fewest_people: int = 10
    """A landmark that fewer people taught is always uncertain. A model whose calibration covers those sets it to 0."""
    views_share: float = 0.0
    """On a coarse scan, the weight of the 2D detectors' answer against the refiner's."""
    unreliable_when_sharp: tuple[str, ...] = ()
    """The landmarks that these weights can misplace on a sharp scan while the refiner is sure."""
    knows_bare_roots: bool = False
    """The refiner can tell a root that a mask shows from one that is buried in the mask's bone."""
    shared_mm: float = 0.0
    """Points this close together are refined from the same crops."""


class Networks(LandmarkNetworks):
    """The detectors of stages 1 and 3, the refiners, and perhaps another refiner for custom landmarks."""

    kind, preset_type, tuning_type = "head", Preset, Tuning
    preset: Preset

    def __init__(self, preset: Preset, landmarks: LandmarkTable = HEAD, custom_outputs: int = 0) -> None:
        super().__init__(preset, landmarks)
        viewed = landmarks.select(preset.viewed or landmarks)
        self.first, self.second = ViewDetector(preset.htc, viewed), ViewDetector(preset.htc, viewed)
        refiner = partial(Refiner, preset.refiner_width, depth=preset.refiner_depth)
        self.coarse_refiner = refiner(len(landmarks), scale=preset.coarse_scale) if preset.coarse_scale else None
        self.refiner = refiner(len(landmarks))
        self.custom = refiner(custom_outputs) if custom_outputs else None
        keep_channels_last(self)


CephModel = Model[Networks, Tuning]
