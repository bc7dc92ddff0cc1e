"""From a head CT or CBCT, as the scanner wrote it, to its landmarks."""

from dataclasses import replace
from typing import Any

import numpy as np

from dentoceph.ceph.checks import CHECKS, is_present
from dentoceph.ceph.custom_points import find_custom
from dentoceph.ceph.findings import Findings
from dentoceph.ceph.head import Head, prepare
from dentoceph.ceph.model import Networks, Tuning
from dentoceph.ceph.no_face import NO_FACE, too_small
from dentoceph.ceph.refinement import blended, refine, sought_rows
from dentoceph.ceph.scale import fit_scale
from dentoceph.ceph.search import find_head
from dentoceph.ceph.sides import in_true_order
from dentoceph.ceph.stages import ViewPrediction, predict_views
from dentoceph.errors import DentoCephError
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.models.detector import Detector
from dentoceph.progress import Progress, silent

FEWEST_FOUND = 3
PLAIN_ERROR_MM = 1.5
"""A point that is expected to be further off counts less towards the head's scale."""


class CephDetector(Detector[Volume, Networks, Tuning, Findings]):
    """Finds cephalometric landmarks with GeoRefineNet and a 3D refiner."""

    networks_type, checks = Networks, CHECKS

    def detect(self, scan: Volume, progress: Progress = silent, **options: Any) -> LandmarkSet:
        findings = self.find(scan, progress, **options)
        findings.scale.check_is_possible()
        landmarks = self.judge(findings)
        if len(landmarks.positions_lps()) < FEWEST_FOUND:
            raise DentoCephError(too_small(findings.head) or NO_FACE)
        return landmarks

    def _find(self, scan: Volume, networks: Networks, progress: Progress) -> Findings:
        preset, landmarks = networks.preset, networks.landmarks

        def search(ordered: Volume) -> tuple[Head, ViewPrediction]:
            head = prepare(ordered, next(networks.parameters()).device)
            progress(0.15, "Finding the head")
            return head, find_head(networks.first, preset.first, head)

        progress(0.0, "Reading the grey scale")
        head, second, sides_are_known = in_true_order(scan, search)
        progress(0.35, "Placing the landmarks")
        third = predict_views(networks.second, preset.second, head, second.upright_frame, preset.second.views, second)
        progress(0.5, "Refining the landmarks")
        starts, rows, tuning = third.starts_of(landmarks), sought_rows(landmarks), self.model.tuning
        frame, typical, coarse = third.upright_frame, landmarks.typical_lps, networks.coarse_refiner
        refined = refine(networks.refiner, head, starts, frame, rows, typical, tuning.shared_mm, coarse)
        if head.kind == "coarse":
            refined = blended(refined, (second.points_of(landmarks) + starts) / 2, tuning.views_share)
        findings = Findings(self.model, head, second, third, refined, sides_are_known)
        sureness = np.minimum(1, PLAIN_ERROR_MM / refined.expected_error_mm) ** 2
        weights = sureness * [is_present(findings, label) for label in landmarks]
        custom = {} if networks.custom is None else find_custom(networks.custom, findings)
        return replace(findings, scale=fit_scale(head.scan, landmarks, refined.points_lps, weights), custom=custom)
