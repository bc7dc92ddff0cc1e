"""The sizes of the networks and of what they see."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from dentoceph.ceph.geometry import ConeBeam
from dentoceph.ceph.sampling import Grid


@dataclass(frozen=True)
class HTCConfig:
    channels: tuple[int, ...]
    attention: tuple[int, ...]
    expansion: tuple[int, ...]
    inner: tuple[int, ...]
    """The middle of each convolutional block."""
    neck: int
    head: int
    drop_path: float


@dataclass(frozen=True)
class Imaging:
    """How one 2D detector's radiographs are made."""

    views: int
    columns: int
    rows: int
    pixel_mm: float
    voxels: int
    """Along each side of the cube that is projected. The cube is as wide as the picture."""
    sigma_pixels: float
    """Of the Gaussians that a heatmap is trained towards, in that heatmap's own pixels."""

    @property
    def voxel_mm(self) -> float:
        return self.columns * self.pixel_mm / self.voxels

    def beam(self, angles: Tensor) -> ConeBeam:
        return ConeBeam(angles, self.columns, self.rows, self.pixel_mm)

    def cube(self, frame: np.ndarray) -> Grid:
        """Lay out the cube that is projected. `frame` (4, 4) leads from the scanner's coordinates to LPS."""
        return Grid.around(np.zeros(3), self.voxels, self.voxel_mm, np.eye(3)).moved(frame)


@dataclass(frozen=True)
class Preset:
    htc: HTCConfig
    first: Imaging
    second: Imaging
    refiner_width: int
    viewed: tuple[str, ...] = ()
    """The landmarks that the 2D detectors find, if not all. The refiner starts the others from where these lie."""
    refiner_depth: int = 1
    coarse_scale: float = 0.0
    """If not 0, a coarse refiner, whose crops are this many times as wide, goes before the refiner."""


_PAPER_IMAGING = Imaging(views=360, columns=800, rows=608, pixel_mm=0.4, voxels=320, sigma_pixels=2)
# The authors' released widths add up to 20 million parameters. The last two inner widths bring that to their 16.2.
PRESETS = {
    "paper": Preset(
        HTCConfig(
            (64, 128, 320, 512), (8, 32, 160, 512), (8, 8, 4, 4), (64, 128, 160, 192), neck=256, head=64, drop_path=0.1
        ),
        _PAPER_IMAGING,
        _PAPER_IMAGING,
        refiner_width=32,
        refiner_depth=3,
        coarse_scale=2.0,
    ),
    "compact": Preset(
        HTCConfig((16, 48, 96, 160), (8, 16, 48, 96), (2, 2, 2, 2), (16, 48, 96, 128), neck=64, head=32, drop_path=0.0),
        Imaging(views=15, columns=96, rows=96, pixel_mm=2.5, voxels=80, sigma_pixels=0.8),
        Imaging(views=15, columns=96, rows=96, pixel_mm=1.8, voxels=80, sigma_pixels=0.8),
        refiner_width=32,
        refiner_depth=3,
        coarse_scale=2.0,
    ),
}
