"""A warm detection beside the papers' presets. Those are untrained, which does not change their cost."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import torch

from benchmark.timing import side_by_side
from dentoceph.ceph import config as ceph_config
from dentoceph.ceph.geometry import full_circle
from dentoceph.ceph.head import prepare
from dentoceph.ceph.networks.htc import HEAD_STRIDES
from dentoceph.ceph.networks.view_detector import ViewDetector
from dentoceph.ceph.radiographs import radiographs
from dentoceph.ceph.reconstruction import back_project, filtered, lattice
from dentoceph.dental import locating
from dentoceph.dental.config import PAPER, is_refined
from dentoceph.dental.model import Networks
from dentoceph.dental.networks import layers
from dentoceph.dental.partitions import make_partitions
from dentoceph.dental.patches import make_patches
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.segmentation import arch_graph, segment
from dentoceph.dental.surface import Surface
from dentoceph.detectors import ceph_detector, dental_detector
from dentoceph.landmarks.table import HEAD, JAW


class DensePooling:
    """`symmetric_average` with each input's adjacency as a full matrix, built once a batch."""

    def __init__(self):
        self.sizes, self.matrices = [], {}

    def start(self, _network, arguments):
        self.sizes, self.matrices = arguments[0].sizes, {}

    def __call__(self, x, pool):
        rows, scale = pool
        firsts = np.cumsum([0, *self.sizes]).tolist()
        if rows not in self.matrices:
            ends = torch.cat([rows.starts, torch.tensor([len(rows.columns)])])
            self.matrices[rows] = [torch.zeros(size, size) for size in self.sizes]
            for matrix, first, last in zip(self.matrices[rows], firsts, firsts[1:], strict=False):
                owners = torch.repeat_interleave(ends[first : last + 1].diff())
                matrix[owners, rows.columns[ends[first] : ends[last]] - first] = 1
        parts = [
            matrix @ part
            for matrix, part in zip(
                self.matrices[rows], (x * scale).split([*self.sizes, len(x) - firsts[-1]]), strict=False
            )
        ]
        return torch.cat([*parts, x[firsts[-1] :]]) * scale


@torch.no_grad()
def dental(mesh):
    """The paper's networks get our pose, tooth numbers and first points for nothing."""
    detector, networks, dense = dental_detector("cpu"), Networks(PAPER).eval(), DensePooling()
    for network in (networks.teeth, networks.coarse, networks.fine):
        network.register_forward_pre_hook(dense.start)
    found = detector.find(mesh)
    origin, axes, jaw = found.arch.origin, found.arch.axes, found.numbering.jaw
    teeth = found.arch.segmentation.cells
    starts = {JAW[label]: axes @ (at - origin) for label, at in found.positions.items() if is_refined(JAW[label])}

    def published(turns):
        laid = Surface.of(mesh).moved(origin, axes)
        with patch.object(layers, "symmetric_average", dense), patch.object(locating, "TURNS", turns):
            segment(networks.teeth, arch_graph(make_cells(laid, PAPER.teeth.spacing_mm), PAPER.teeth))
            locating.locate(
                networks.coarse, make_partitions(laid, jaw, teeth, found.numbering.fdi, networks.preset.coarse)
            )
            locating.locate(networks.fine, make_patches(laid, jaw, starts, networks.preset.fine))

    ours, theirs, one_pass = side_by_side(
        lambda: detector.detect(replace(mesh)),
        lambda: published(locating.TURNS),
        lambda: published(locating.TURNS[:1]),
        rounds=3,
    )
    yield "A warm dental detection; the paper's preset, dense", ours, theirs, f"{theirs / ours:.1f} times faster"
    yield (
        "the same; that preset with one pass in place of our three",
        ours,
        one_pass,
        f"{one_pass / ours:.1f} times faster",
    )


@torch.no_grad()
def ceph(volume):
    """Times 2 of the 360 views, and 4 of the 320 layers from them. Both scale linearly; the paper does all twice."""
    preset, views, layer_count = ceph_config.PRESETS["paper"], 2, 4
    imaging, network = preset.first, ViewDetector(preset.htc, HEAD.select(HEAD.labels[:34])).eval()
    cube = prepare(volume).coarse_crop(imaging.cube(np.eye(4)))
    beam = imaging.beam(full_circle(imaging.views)[7 : 7 + views])
    images, binned = radiographs(cube, imaging.voxel_mm, beam), beam.binned(HEAD_STRIDES[-1])
    ramped = filtered(torch.rand(views, len(network.landmarks), binned.rows, binned.columns), binned)
    points = lattice(imaging.voxels, imaging.voxel_mm, "cpu")[: layer_count * imaging.voxels**2].clone()
    ours, projection, networks, reconstruction = side_by_side(
        lambda: ceph_detector("cpu").detect(volume),
        lambda: radiographs(cube, imaging.voxel_mm, beam),
        lambda: network(images, beam.angles),
        lambda: back_project(ramped, binned, points),
        rounds=3,
    )
    theirs = 2 * imaging.views / views * (projection + networks + reconstruction * imaging.voxels / layer_count)
    yield (
        "A warm cephalometric detection; the paper's preset, scaled",
        ours,
        theirs,
        f"{theirs / ours:.0f} times faster",
    )
