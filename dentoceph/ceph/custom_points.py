"""Finds a clinic's custom landmarks in a head, starting from the detected points that anchor them."""

import numpy as np

from dentoceph.ceph.checks import is_present
from dentoceph.ceph.findings import Evidence, Findings, evidence_of
from dentoceph.ceph.networks.refiner import Refiner
from dentoceph.ceph.refinement import Sought, refine
from dentoceph.geometry.transforms import moved


def upright_places(findings: Findings) -> dict[str, np.ndarray]:
    """Give the anchors: the table's landmarks that are present, in the upright head."""
    to_upright = np.linalg.inv(findings.refined.frame)
    return {label: moved(at, to_upright) for label, at in findings.refined_lps.items() if is_present(findings, label)}


def find_custom(refiner: Refiner, findings: Findings) -> dict[str, tuple[np.ndarray, Evidence]]:
    """Find each custom landmark that has an anchor, in LPS."""
    head, frame, anchors = findings.head, findings.refined.frame, upright_places(findings)
    custom = findings.model.adaptation.custom
    starts = {mark: moved(place, frame) for mark in custom if (place := mark.expected(anchors)) is not None}
    if not starts:
        return {}
    sought = [Sought(mark.output, mark.is_mirrored, mark.is_midline) for mark in starts]
    refined = refine(refiner, head, np.array(list(starts.values())), frame, sought)
    found = zip(refined.points_lps, evidence_of(head, refined, 2), strict=True)
    return dict(zip((mark.label for mark in starts), found, strict=True))
