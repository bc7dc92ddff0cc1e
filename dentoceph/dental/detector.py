"""From a mesh, as the scanner wrote it, to the landmarks of its jaw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dentoceph.dental.checks import CHECKS
from dentoceph.dental.config import is_refined
from dentoceph.dental.custom_points import find_custom, of_jaw, tooth_axes
from dentoceph.dental.detection import Detection, NamedTooth
from dentoceph.dental.findings import Findings
from dentoceph.dental.model import Networks, Tuning
from dentoceph.dental.numbering import UNNUMBERED
from dentoceph.dental.one_jaw import find_arch
from dentoceph.dental.plausibility import tooth_scales, with_doubts
from dentoceph.dental.points import LEAST_PRESENCE, find_points
from dentoceph.dental.recognition import Arch
from dentoceph.dental.refusals import check_teeth
from dentoceph.geometry.mesh import Mesh
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.table import JAW
from dentoceph.models.detector import Detector
from dentoceph.progress import Progress, silent


class DentalDetector(Detector[Mesh, Networks, Tuning, Findings]):
    """Finds dental landmarks with MeshSegNet, CrownNet and two DLLNets.

    The option `jaw` overrides the one recognised from the shape, and `named` the numbers of some teeth.
    """

    networks_type, checks = Networks, CHECKS

    def detect_with_teeth(self, scan: Mesh, progress: Progress = silent, **options: Any) -> Detection:
        """Detect, and also give the numbered teeth and the arch's axes."""
        findings = self.find(scan, progress, **options)
        arch = findings.arch
        centres = arch.segmentation.cells.moved(-arch.axes @ arch.origin, arch.axes.T).centres
        fdi = np.where(findings.numbering.fdi == UNNUMBERED, 0, findings.numbering.fdi)
        return Detection(self.judge(findings), findings.numbering.jaw, centres, fdi, arch.axes)

    def _find(
        self,
        scan: Mesh,
        networks: Networks,
        progress: Progress,
        jaw: Jaw | None = None,
        named: Sequence[NamedTooth] = (),
        arch: Arch | None = None,
    ) -> Findings:
        adaptation = self.model.adaptation
        progress(0.0, "Finding how the jaw lies")
        if arch is None or arch.surface.device != networks.device:  # the GPU that held it has failed
            arch = find_arch(networks, scan, arch.numbering().jaw if arch else jaw)
        origin, axes, cells = arch.origin, arch.axes, arch.segmentation.cells

        progress(0.45, "Numbering the teeth")
        numbering = arch.numbering(jaw, named)
        check_teeth(numbering, tooth_scales(cells, numbering))
        numbering = with_doubts(cells, numbering)

        progress(0.55, "Finding the landmarks")
        finals, evidence = find_points(networks, self.model.tuning.fine_share, arch, numbering, progress)
        places = {mark.label: final for mark, final in finals.items()}
        for label in places.keys() & adaptation.shifts.keys():
            shifted = places[label] + adaptation.shifts[label] @ tooth_axes(JAW[label].fdi, finals)
            places[label] = arch.mesh.closest_points(shifted[None])[0][0]
        custom = (
            {}
            if networks.custom is None
            else find_custom(networks.custom, adaptation.custom, arch.surface, cells, numbering)
        )
        for label, (place, about) in custom.items():
            if about.presence >= LEAST_PRESENCE:
                places[label], evidence[label] = place, about
        positions = {label: origin + place @ axes for label, place in places.items()}
        custom_labels = tuple(mark.label for mark in of_jaw(adaptation.custom, numbering.jaw))
        rows = networks.landmarks.where(jaw=numbering.jaw)
        rows = rows.select(x for x, row in rows.items() if not row.is_primary or row.fdi in numbering.confidence)
        return Findings(arch, numbering, rows, custom_labels, positions, evidence)

    def limit_mm(self, label: str) -> float:
        is_unrefined = label in self.model.landmarks and not is_refined(JAW[label])
        return super().limit_mm(label) * (self.model.tuning.unrefined_limit_scale if is_unrefined else 1)
