"""What the stages found in one head, before it is judged."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dentoceph.ceph.head import Head, ScanKind
from dentoceph.ceph.model import CephModel
from dentoceph.ceph.refinement import Refined
from dentoceph.ceph.scale import HeadScale
from dentoceph.ceph.skin import nearest_skin
from dentoceph.ceph.stages import ViewPrediction

ROUGHLY_MM = 6.0
"""How far stage 3 may be off."""


@dataclass(frozen=True)
class Evidence:
    """What the networks report about one point."""

    kind: ScanKind
    """The refiner is surest of itself on sharp scans, which it knows mostly from synthetic ones."""
    expected_error_mm: float
    """What the refiner expects its own error to be."""
    scatter_mm: float
    shift_mm: float
    """From the refiner's starting point to its answer."""
    presence: float
    is_inside: bool = True
    """The refiner sees too little to tell a cut edge from a chin, so its starting point must be in the scan too."""
    is_bone: bool = True
    """For the same expected error, points on teeth and skin are off by less than those on bone."""

    def terms(self) -> np.ndarray:
        lengths = np.log([self.expected_error_mm, self.scatter_mm + 0.1, self.shift_mm + 2])
        return np.array([1.0, *lengths, self.kind == "mask", self.kind == "coarse", not self.is_bone])


def evidence_of(head: Head, refined: Refined, slack_mm: float) -> list[Evidence]:
    """Gather the evidence about each refined point, whose start may lie `slack_mm` outside the scan."""
    points, starts = refined.points_lps, refined.starts_lps
    is_inside = (head.scan.depth_mm(points) >= 0) & (head.scan.depth_mm(starts) >= -slack_mm)
    shifts_mm = np.linalg.norm(points - starts, axis=1)
    columns = refined.expected_error_mm, refined.scatter_mm, shifts_mm, refined.presence, is_inside
    return [Evidence(head.kind, *row) for row in zip(*(column.tolist() for column in columns), strict=True)]


@dataclass(frozen=True, eq=False)
class Findings:
    model: CephModel
    head: Head
    second_stage: ViewPrediction
    third_stage: ViewPrediction
    refined: Refined
    sides_are_known: bool = True
    scale: HeadScale = field(default_factory=lambda: HeadScale(np.ones(3)))
    custom: dict[str, tuple[np.ndarray, Evidence]] = field(default_factory=dict)
    """The custom landmarks that had an anchor to start from, in LPS."""

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    @cached_property
    def refined_lps(self) -> dict[str, np.ndarray]:
        """The refiner's answers for the model's rows of the table."""
        return dict(zip(self.model.landmarks, self.refined.points_lps, strict=True))

    @cached_property
    def on_skin_lps(self) -> dict[str, np.ndarray]:
        """The skin points of a sharp scan, moved onto its skin. Those that lie too far from it are left out."""
        labels = self.model.landmarks.where(tissue="skin") if self.head.kind == "sharp" else ()
        found = nearest_skin(self.head, [self.refined_lps[x] for x in labels], self.refined.frame[:3, :3])
        return {label: at for label, at in zip(labels, found, strict=True) if at is not None}

    @cached_property
    def positions(self) -> dict[str, np.ndarray]:
        """The final points in LPS, with a clinic's conventions."""
        axes, shifts = self.refined.frame[:3, :3], self.model.adaptation.shifts
        settled = self.refined_lps | self.on_skin_lps
        shifted = {label: at + axes @ shifts.get(label, (0, 0, 0)) for label, at in settled.items()}
        return shifted | {label: at for label, (at, _) in self.custom.items()}

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        """An apex is no surer to exist than its crown, unless the scan ends before the crown."""
        landmarks, found = self.model.landmarks, evidence_of(self.head, self.refined, ROUGHLY_MM)
        evidence = {x: replace(y, is_bone=landmarks[x].tissue == "bone") for x, y in zip(landmarks, found, strict=True)}
        rows = zip(landmarks.items(), self.head.scan.depth_mm(self.refined.points_lps), strict=True)
        crowns = [(x, row.teeth) for (x, row), depth in rows if row.tissue == "crown" and depth > ROUGHLY_MM]
        for label, row in landmarks.where(tissue="root").items():
            presences = [evidence[x].presence for x, teeth in crowns if teeth == row.teeth]
            evidence[label] = replace(evidence[label], presence=min([evidence[label].presence, *presences]))
        return evidence | {label: own for label, (_, own) in self.custom.items()}
