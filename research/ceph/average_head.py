"""python -m research.ceph.average_head DATA: makes the bundled sample, the average of many synthetic heads."""

import argparse
from itertools import count
from pathlib import Path

import numpy as np
import SimpleITK as sitk
import torch
from torch import Tensor

from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import pooled, sample
from dentoceph.geometry.grey import AIR
from dentoceph.samples import CEPH_SAMPLE
from dentoceph.training.ceph.cases import Points
from research.ceph.dataset import parts_for
from research.ceph.synthesis.canvas import Canvas, ramp
from research.ceph.synthesis.flesh import ANCHORS
from research.ceph.synthesis.heads import paint
from research.ceph.synthesis.plan import Plan, make_plan

HEADS = 24
CANVAS = Canvas.between(np.array([-78, -80, -78]), np.array([78, 78, 80]), 1.0)
GREY_STEP_HU = 25
"""Coarse steps keep the file small."""


def _head(data: Path, index: int) -> tuple[Head, Points]:
    """Make a head with 28 teeth in an ordinary bite, and name the places that correspond from head to head."""
    rng = np.random.default_rng(index)
    parts = parts_for(data, "training", index, rng)
    plans = (make_plan(parts.skull, parts.mandible, rng) for _ in count())
    plan = next(plan for plan in plans if _is_ordinary(plan))
    painted = paint(plan, parts, rng, whole=True)
    teeth = {
        f"{tooth.fdi} {share}": tooth.at((0, 0, share * tooth.length_mm))
        for tooth in plan.teeth
        for share in (0.1, 0.5, 0.9)
        if tooth.position < 8
    }
    return painted.head, painted.labels.points | teeth | {f"anchor {i}": at for i, at in enumerate(ANCHORS)}


def _bent(head: Head, ties: Points, mean: Points) -> Tensor:
    """Return the head's grey on the canvas, with its ties moved to their mean places."""
    places = CANVAS.warped(np.array([mean[name] for name in ties]), np.array(list(ties.values())))
    is_sharp = torch.from_numpy(head.scan.depth_mm(places.numpy()) > 1)
    return torch.where(is_sharp, sample(pooled(head.scan, 0, head.grey), places), sample(head.coarse, places, AIR))


def _crisp_average(greys: Tensor) -> Tensor:
    """Average the middle half of each voxel's values, which keeps edges, and steepen the step from air to tissue."""
    grey = greys.sort(dim=0).values[len(greys) // 4 : -len(greys) // 4].mean(dim=0)
    tissue = CANVAS.blur(greys.clamp(AIR, 0).mean(dim=0), 0.7)
    return grey.clamp(min=0) - ramp(tissue, -0.38, -0.62)


def _is_ordinary(plan: Plan) -> bool:
    edges = {tooth.fdi: tooth.origin for tooth in plan.teeth if tooth.position < 8}
    return len(edges) == 28 and bool(np.linalg.norm(edges[41] - edges[11] - (1.5, 3, 1.5)) < 2.5)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m research.ceph.average_head", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds skull_masks/")
    parser.add_argument("-o", "--output", type=Path, default=CEPH_SAMPLE, help="instead of the bundled file")
    arguments = parser.parse_args()
    heads = [_head(arguments.data, index) for index in range(HEADS)]
    names = {name for _, ties in heads for name in ties}
    mean = {name: np.mean([ties[name] for _, ties in heads if name in ties], axis=0) for name in names}
    grey = _crisp_average(torch.stack([_bent(head, ties, mean) for head, ties in heads]))
    image = sitk.GetImageFromArray(
        ((1200 * grey).clamp(min=-1000) / GREY_STEP_HU).round().short().numpy() * GREY_STEP_HU
    )
    image.SetOrigin(CANVAS.low.tolist())
    sitk.WriteImage(image, arguments.output, useCompression=True, compressionLevel=9)


if __name__ == "__main__":
    main()
