"""Places the model's landmarks on numbered teeth with the two DLLNets. All lies in the arch frame."""

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.dental.config import is_refined
from dentoceph.dental.findings import Evidence
from dentoceph.dental.locating import locate
from dentoceph.dental.model import Networks
from dentoceph.dental.networks.meshsegnet import GINGIVA
from dentoceph.dental.numbering import Numbering
from dentoceph.dental.partitions import make_partitions
from dentoceph.dental.patches import make_patches
from dentoceph.dental.recognition import Arch
from dentoceph.errors import DentoCephError
from dentoceph.landmarks.table import Definition
from dentoceph.progress import Progress

LEAST_PRESENCE = 0.3
"""A point is absent only below this probability: a doubtful one is easier to remove than a missing one to place."""
MOST_GUM_UNDER_CUSP = 0.07
"""MeshSegNet's probability of gum. In validation it is higher under every cusp on a flap, and 1 in 200 others."""


def find_points(
    networks: Networks, fine_share: float, arch: Arch, numbering: Numbering, progress: Progress
) -> tuple[dict[Definition, np.ndarray], dict[str, Evidence]]:
    """Find the points that the teeth have, on the surface, and what the networks report about each."""
    preset, cells = networks.preset, arch.segmentation.cells
    partitions = make_partitions(arch.surface, numbering.jaw, cells, numbering.fdi, preset.coarse)
    estimates = locate(networks.coarse, partitions).items() if partitions else ()
    coarse = {x: e for x, e in estimates if x.label in networks.landmarks and e.presence >= LEAST_PRESENCE}
    if not coarse:
        raise DentoCephError("The teeth in this model are too incomplete to carry landmarks.")

    progress(0.8, "Refining the landmarks")
    rough = np.array([estimate.position for estimate in coarse.values()])
    surface = arch.surface.cropped(arch.surface.faces_near(rough, 3.5))
    starts = {x: at for x, at in zip(coarse, surface.mesh.closest_points(rough)[0], strict=True) if is_refined(x)}
    fine = coarse | (locate(networks.fine, make_patches(surface, numbering.jaw, starts, preset.fine)) if starts else {})
    refined = np.array([fine[mark].position for mark in coarse])
    finals = surface.mesh.closest_points(rough + fine_share * (refined - rough))[0]

    under = cKDTree(cells.centres).query(finals)[1]
    evidence = {}
    for (mark, estimate), cell in zip(coarse.items(), under, strict=True):
        may_be_on_gum = mark.feature in ("cusp", "facial") and numbering.fdi[cell] != mark.fdi
        may_be_on_gum |= mark.is_cusp and arch.segmentation.kinds[cell, GINGIVA] > MOST_GUM_UNDER_CUSP
        evidence[mark.label] = Evidence(
            estimate.expected_error_mm,
            fine[mark].expected_error_mm,
            estimate.scatter_mm,
            float(np.linalg.norm(fine[mark].position - estimate.position)),
            min(estimate.presence, 0.5) if may_be_on_gum else estimate.presence,
            min(numbering.jaw_confidence, *(numbering.confidence[tooth] for tooth in mark.teeth)),
            is_refined(mark),
        )
    return dict(zip(coarse, finals, strict=True)), evidence
