"""The trials behind the model card."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dentoceph.analysis.head import HeadAnalysis
from dentoceph.ceph.detector import CephDetector
from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import Grid
from dentoceph.errors import DentoCephError
from dentoceph.geometry.grey import AIR
from dentoceph.geometry.transforms import as_point, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.landmark_set import LandmarkSet, Status
from dentoceph.landmarks.table import HEAD
from dentoceph.pictures.head import draw_landmarks
from dentoceph.study.labelled.truth import placed
from dentoceph.training.ceph.cases import Labels, Points
from research.ceph.evaluation.scoring import Scores
from research.ceph.variants import axis_orders, crops, grey_scales, tilted
from research.figures import Lines, share

FAR_OUTSIDE_MM = 5.0
ANGLES = ("SNA", "SNB", "ANB", "U1-SN", "IMPA")
TILTS = {"forwards": (20, 0, 0), "backwards": (-20, 0, 0), "sideways": (0, 20, 0), "turned": (0, 0, 20)}


def shifts_mm(before: LandmarkSet, after: LandmarkSet, motion: np.ndarray | None = None) -> list[float]:
    """Of the points that both report. `motion` (4, 4) is how the head itself was moved."""
    first, second = before.positions_lps(), after.positions_lps()
    expected = {label: moved(np.array(at), np.eye(4) if motion is None else motion) for label, at in first.items()}
    return [float(np.linalg.norm(expected[label] - second[label])) for label in first if label in second]


def _shifted(before: LandmarkSet, after: LandmarkSet, motion: np.ndarray | None = None) -> str:
    shifts = shifts_mm(before, after, motion)
    return f"median {np.median(shifts):.2f} mm, largest {max(shifts):.1f}, {len(shifts)} points"


def _from_skin_mm(head: Head, point_lps: Any) -> float:
    """Measure the way to the nearest place on the other side of the skin, in steps of 0.1 mm up to 2 mm."""
    grid = Grid.around(np.array(point_lps), 41, 0.1, np.eye(3))
    is_body = head.fine_crop(grid).numpy() > AIR / 2
    steps = np.linalg.norm(np.argwhere(is_body != is_body[20, 20, 20]) - 20, axis=1)
    return 0.1 * float(steps.min(initial=20))


def _angles(landmarks: LandmarkSet) -> dict[str, float]:
    results = HeadAnalysis(landmarks).results
    return {x.measure.name: x.value for x in results if x.measure.name in ANGLES and x.value is not None}


@dataclass(frozen=True)
class Trials:
    detector: CephDetector
    pictures: Path | None

    def _draw(self, name: str, volume: Volume, found: LandmarkSet) -> None:
        if self.pictures:
            draw_landmarks(volume, found).save(self.pictures / f"{Path(name).name}.png")

    def labelled(self, scans: Iterable[tuple[str, Volume, Labels]]) -> Lines:
        scores = Scores()
        for name, volume, labels in scans:
            findings = self.detector.find(volume)
            found = self.detector.judge(findings)
            scores.add(findings, found, labels)
            self._draw(name, volume, found)
        return scores.figures()

    def unlabelled(self, name: str, volume: Volume) -> Lines:
        found = self.detector.detect(volume)
        self._draw(name, volume, found)
        return {status: " ".join(x.label for x in found if x.status is status) for status in list(Status)[:3]}

    def outside(self, name: str, volume: Volume, classical: Points, others: Points) -> Lines:
        """Score a head by groups of points, and compare its angles."""
        findings, scores = self.detector.find(volume), Scores()
        found = self.detector.judge(findings)
        scores.add(findings, found, Labels(classical | others))
        self._draw(name, volume, found)
        skin = HEAD.where(tissue="skin").keys()
        groups = {"condylion": {"RCo", "LCo"}, "other bone and teeth": others.keys() - skin}
        lines = scores.of_groups(groups) | scores.figures()
        on_skin = [x for x in found if x.label in skin and x.position_lps]
        if on_skin:
            lines["furthest from the skin"] = (
                f"{max(_from_skin_mm(findings.head, x.position_lps) for x in on_skin):.2f} mm"
            )
        given = LandmarkSet(tuple(placed(label, as_point(at)) for label, at in (classical | others).items()))
        ours, theirs = _angles(found), _angles(given)
        return lines | {x: f"{ours[x] - theirs[x]:+.1f} degrees" for x in ANGLES if x in ours.keys() & theirs.keys()}

    def cropped(self, volume: Volume, labels: Labels) -> Lines:
        whole, figures = self.detector.detect(volume), {}
        for name, part in crops(volume, labels).items():
            try:
                found = self.detector.detect(part)
            except DentoCephError as error:
                figures[name] = f"refused: {error}"
                continue
            self._draw(name, part, found)
            depths = {label: part.depth_mm(at) for label, at in labels.points.items() if label in whole}
            reported = found.positions_lps()
            figures[f"{name}: shift"] = _shifted(whole, found)
            figures[f"{name}: far outside but reported"] = share(
                [x in reported for x in depths if depths[x] < -FAR_OUTSIDE_MM]
            )
            figures[f"{name}: inside but absent"] = share([x not in reported for x in depths if depths[x] >= 0])
        return figures

    def stored_otherwise(self, volume: Volume) -> Lines:
        plain = self.detector.detect(volume)
        others = list(islice(axis_orders(volume), 5, None, 14))
        shifts = [shift for other in others for shift in shifts_mm(plain, self.detector.detect(other))]
        figures = {f"{len(others)} axis orders": f"largest {max(shifts):.3f} mm, {len(shifts) / len(others):g} points"}
        for name, other in grey_scales(volume).items():
            figures[name] = _shifted(plain, self.detector.detect(other))
        for name, degrees in TILTS.items():
            other, motion = tilted(volume, degrees)
            figures[f"20 degrees {name}"] = _shifted(plain, self.detector.detect(other), motion)
        return figures
