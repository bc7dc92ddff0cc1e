"""From a head CT or CBCT, as the scanner wrote it, to its 34 landmarks."""

from dataclasses import dataclass

import numpy as np
import torch

from dentoceph.ceph.head import Head, prepare
from dentoceph.ceph.model import CephModel, read_model
from dentoceph.ceph.refinement import Refined, refine
from dentoceph.ceph.stages import Sighting, find_head, look
from dentoceph.ceph.uncertainty import DOUBTED_MM, Evidence
from dentoceph.ceph.volume import Volume
from dentoceph.landmarks.ceph import INDEX, LABELS, MIDLINE, MIRRORED
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status
from dentoceph.progress import Progress, silent

LEAST_PRESENCE = 0.4
ROUGHLY_MM, FURTHEST_SHIFT_MM = 6.0, 18.0
EDGE_OF = {label: label[:-1] + "O" for label in LABELS if label.endswith("1R")}
FEW_PEOPLE = 10
"""A landmark that fewer taught is always uncertain."""
SAME_PLACE_MM = 2.0
"""A right and a left point this close have found the same tooth."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What each stage found, before it is judged."""

    head: Head
    second_stage: Sighting
    third_stage: Sighting
    refined: Refined

    def evidence(self, label: str) -> Evidence:
        """An apex is no surer to exist than its crown, unless the scan ends before the crown."""
        index, refined = INDEX[label], self.refined
        shift_mm = np.linalg.norm(refined.points_lps[index] - self.third_stage.points_lps[index])
        presence, edge = refined.presence[index], INDEX[EDGE_OF.get(label, label)]
        if self.head.scan.depth_mm(refined.points_lps[edge]) > ROUGHLY_MM:
            presence = min(presence, refined.presence[edge])
        values = refined.expected_error_mm[index], refined.scatter_mm[index], shift_mm, presence
        return Evidence(self.head.kind, *map(float, values))

    def is_present(self, label: str) -> bool:
        """The refiner sees too little to tell a cut edge from a chin, so the views of the whole head must agree."""
        if label in EDGE_OF and self.head.kind == "mask":
            return False  # a mask does not show where a root ends
        evidence, scan = self.evidence(label), self.head.scan
        rough, refined = (stage.points_lps[INDEX[label]] for stage in (self.third_stage, self.refined))
        is_inside = scan.depth_mm(refined) >= 0 and scan.depth_mm(rough) >= -ROUGHLY_MM
        return bool(is_inside and evidence.presence >= LEAST_PRESENCE and evidence.shift_mm <= FURTHEST_SHIFT_MM)

    def meets_its_partner(self, label: str) -> bool:
        own, partner = (self.refined.points_lps[INDEX[name]] for name in (label, MIRRORED[label]))
        return (
            label not in MIDLINE
            and self.is_present(MIRRORED[label])
            and float(np.linalg.norm(own - partner)) < SAME_PLACE_MM
        )


class CephDetector:
    def __init__(self, model: CephModel | None = None, device: str | None = None) -> None:
        self.model = model or read_model()
        self.networks = self.model.networks.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()

    def detect(self, volume: Volume, progress: Progress | None = None) -> LandmarkSet:
        return self.judge(self.find(volume, progress or silent))

    @torch.no_grad()
    def find(self, volume: Volume, progress: Progress = silent) -> Findings:
        networks, preset = self.networks, self.networks.preset
        progress(0.0, "Reading the grey scale")
        head = prepare(volume)
        progress(0.15, "Finding the head")
        second = find_head(networks.first, preset.first, head)
        progress(0.35, "Placing the landmarks")
        third = look(networks.second, preset.second, head, second.upright_frame(), preset.second.views, second)
        progress(0.5, "Refining the landmarks")
        return Findings(head, second, third, refine(networks.refiner, head, third.points_lps, third.upright_frame()))

    def judge(self, findings: Findings) -> LandmarkSet:
        return LandmarkSet(tuple(self._judge(label, findings) for label in LABELS), self.model.version)

    def _judge(self, label: str, findings: Findings) -> Landmark:
        if not findings.is_present(label):
            return Landmark(label, None, Status.ABSENT)
        calibration = self.model.calibration
        radius_mm = calibration.uncertainty_mm(findings.evidence(label))
        if findings.meets_its_partner(label):
            radius_mm = max(radius_mm, DOUBTED_MM)
        radius_mm = round(radius_mm, 2)
        is_sure = radius_mm <= calibration.limit_mm and self.model.taught_by[label] >= FEW_PEOPLE
        x, y, z = findings.refined.points_lps[INDEX[label]].tolist()
        return Landmark(label, (x, y, z), Status.DETECTED if is_sure else Status.UNCERTAIN, radius_mm)
