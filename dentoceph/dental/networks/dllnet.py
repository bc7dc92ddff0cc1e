"""DLLNet (Lang et al. 2021): a segmentation path and a localisation path, joined in an attention heatmap."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.networks.batch import FEATURES, Batch
from dentoceph.dental.networks.context import OcclusalContext
from dentoceph.dental.networks.layers import FeatureTransformer, Fusion, GraphModule, mlp

Path = tuple[int, int]
"""Two of the batch's radii."""
AREA_PATH, HEAT_PATH = PATHS = (0, 1), (2, 3)
PEAK_RADIUS_MM = 1.8
"""Outside training, a position is read from the cells this near the peak, never from between two peaks."""


class PointMaps(NamedTuple):
    """For the K landmarks asked of each of B inputs."""

    heat: Tensor  # (cells, K) H
    area: Tensor  # (cells, K) S
    attention: Tensor  # (cells, K) H * S
    positions: Tensor  # (B, K, 3) millimetres
    log_errors: Tensor  # (B, K) the logarithm of the expected error in millimetres
    presence: Tensor  # (B, K) logit that the tooth has the landmark


class DLLNet(nn.Module):
    def __init__(self, config: NetworkConfig, tags: int, landmarks: int, paths: Sequence[Path] = PATHS) -> None:
        super().__init__()
        self.config = config
        first, second, last = config.first_mlp[-1], config.second_mlp[-1], config.third_mlp[-1]
        local, third = len(paths) * config.first_glm[1], config.second_glm[1]
        self.first_mlp = mlp(FEATURES + tags, *config.first_mlp)
        self.transformer = FeatureTransformer(first, config.transformer_mlp, config.transformer_head)
        self.first_glms = nn.ModuleList(GraphModule(first, *config.first_glm, path[:1]) for path in paths)
        self.context = OcclusalContext(local, config) if config.context else None
        self.second_mlp = mlp(local + sum(config.context[:1]), *config.second_mlp)
        self.second_glms = nn.ModuleList(GraphModule(second, *config.second_glm, path) for path in paths)
        self.squeeze = mlp(len(paths) * third, third)
        self.fusion = Fusion((first, second, third), config.third_mlp)
        self.head_maps = nn.Parameter(torch.randn(landmarks, 2, last) * 0.02)
        self.head_bias = nn.Parameter(torch.full((landmarks, 2), -3.0))
        self.head_kinds = nn.Parameter(torch.zeros(landmarks, last))
        self.reader = nn.Sequential(nn.Linear(last + 2, last), nn.ReLU())
        self.head_points = nn.Linear(last, 5)
        self.peak_radii_mm: Tensor
        self.register_buffer("peak_radii_mm", torch.full((landmarks,), PEAK_RADIUS_MM), persistent=False)

    def read_from_whole_map(self, output: int) -> None:
        """Read an output's position from all cells. The middle of a surface is found from its borders, with no peak."""
        self.peak_radii_mm[output] = torch.inf

    def features(self, batch: Batch) -> Tensor:
        """F5 (N, C)."""
        f1 = self.transformer(self.first_mlp(batch.features), batch)
        local = torch.cat([glm(f1, batch) for glm in self.first_glms], dim=1)
        f2 = self.second_mlp(local if self.context is None else self.context(local, batch))
        f3 = self.squeeze(torch.cat([glm(f2, batch) for glm in self.second_glms], dim=1))
        return self.fusion([f1, f2, f3], batch)

    def attended(self, heat: Tensor, area: Tensor) -> Tensor:
        """Give the map from which positions are read."""
        return heat * area

    def forward(self, batch: Batch, asked: Tensor) -> PointMaps:
        """Find the landmarks `asked` (B, K) in each input."""
        f5 = self.features(batch)
        with torch.autocast(f5.device.type, enabled=False):
            f5 = batch.stacked(f5).float()
            weights, biases = self.head_maps[asked].flatten(1, 2), self.head_bias[asked].flatten(1)
            maps = torch.baddbmm(biases[..., None], weights, f5.mT).sigmoid()
            heat, area = maps.unflatten(1, (-1, 2)).unbind(2)
            masses = (self.attended(heat, area) * batch.stacked(batch.areas)[:, None] + 1e-12) * batch.is_own[:, None]
            positions, summaries, pooled = self._means(masses, batch.stacked(batch.centres), f5, asked)
            read = self.head_points(self.reader(torch.cat([pooled + self.head_kinds[asked], summaries], dim=2)))
            heat, area = (batch.unstacked(x.mT)[: len(batch.centres)] for x in (heat, area))
        positions = positions + 0.3 * read[..., :3]
        return PointMaps(heat, area, heat * area, positions, read[..., 3] - 1, 2 * read[..., 4] + 2)

    def _means(self, masses: Tensor, centres: Tensor, f5: Tensor, asked: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Under each mass (B, K, n): the position (B, K, 3), the mass and spread (B, K, 2), and F5 (B, K, C)."""
        total = masses.sum(dim=2)
        near = shares = masses / total[..., None]
        if not self.training:
            peaks = centres.take_along_dim(masses.argmax(dim=2)[..., None], dim=1)
            near = shares * (_squared_distances(peaks, centres) < self.peak_radii_mm[asked, None] ** 2)
            near = near / near.sum(dim=2, keepdim=True)
        positions = near @ centres
        with torch.no_grad():
            spread = (shares * _squared_distances(positions, centres)).sum(dim=2)
            summary = torch.stack([total + 0.01, spread + 0.01], dim=2).log()
        return positions, summary, shares @ f5


def _squared_distances(first: Tensor, second: Tensor) -> Tensor:
    """(B, K, n) from (B, K, 3) and (B, n, 3)."""
    x, y, z = (first[..., axis, None] - second[:, None, :, axis].contiguous() for axis in range(3))
    return (x * x).addcmul_(y, y).addcmul_(z, z)
