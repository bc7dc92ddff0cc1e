"""MeshSegNet (Lian et al. 2020), with heads that let teeth be told apart before they are numbered."""

from typing import NamedTuple

from torch import Tensor, nn

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.networks.batch import FEATURES, Batch
from dentoceph.dental.networks.context import OcclusalContext
from dentoceph.dental.networks.layers import FeatureTransformer, Fusion, GraphModule, mlp

GINGIVA, PRIMARY, KINDS = 0, 9, 10
"""Kinds 1 to 8 are permanent teeth, counted from the midline."""
SMALL, LARGE = range(2)


class ToothMaps(NamedTuple):
    kinds: Tensor  # (N, 10) logits
    sides: Tensor  # (N,) logit of lying in the quadrant at positive x
    upper: Tensor  # (N,) logit of the upper jaw
    offsets_mm: Tensor  # (N, 3) to the centre of the cell's crown


class MeshSegNet(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        first, second = config.first_mlp[-1], config.second_mlp[-1]
        self.first_mlp = mlp(FEATURES, *config.first_mlp)
        self.transformer = FeatureTransformer(first, config.transformer_mlp, config.transformer_head)
        self.first_glm = GraphModule(first, *config.first_glm, [SMALL])
        self.context = OcclusalContext(config.first_glm[1], config) if config.context else None
        self.second_mlp = mlp(config.first_glm[1] + sum(config.context[:1]), *config.second_mlp)
        self.second_glm = GraphModule(second, *config.second_glm, [SMALL, LARGE])
        self.fusion = Fusion((first, second, config.second_glm[1]), config.third_mlp)
        self.head = nn.Linear(config.third_mlp[-1], KINDS + 5)

    def forward(self, batch: Batch) -> ToothMaps:
        f1 = self.transformer(self.first_mlp(batch.features), batch)
        local = self.first_glm(f1, batch)
        f2 = self.second_mlp(local if self.context is None else self.context(local, batch))
        out = self.head(self.fusion([f1, f2, self.second_glm(f2, batch)], batch))[: sum(batch.sizes)].float()
        kinds, sides, upper, offsets = out.split([KINDS, 1, 1, 3], dim=1)
        return ToothMaps(kinds, sides[:, 0], upper[:, 0], 3 * offsets)
