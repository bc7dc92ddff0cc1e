"""Leads the user to a point: says what it is, and turns the views to it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

import numpy as np

from dentoceph.analysis.geometry import rough_frame
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.scene.points import Points
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.scene.views import look_at, zoom_slices
from dentoceph.geometry.transforms import Point
from dentoceph.landmarks.landmark_set import Landmark
from dentoceph.landmarks.table import LandmarkTable

Rgb = tuple[float, float, float]
Viewpoint = tuple[np.ndarray, np.ndarray]
_COVERING_MM = 0.7


class Guide(ABC):
    table: LandmarkTable
    close_up_mm: float
    crowded_mm: float
    """A point this near to the selected one is hidden, lest it cover it or be dragged in its place."""
    groups: Mapping[str, Sequence[str]]
    """The groups that the user shows and hides, each with its values of the table's column `grouped_by`."""
    grouped_by: str
    hidden_groups: frozenset[str] = frozenset()
    focus_mm = math.inf
    """A point further than this from the selected one is hidden too."""
    in_use: ClassVar[list["Guide"]] = []
    """Those of the open panels."""

    def __init__(self, logic: LandmarkLogic) -> None:
        self.logic = logic

    @abstractmethod
    def typical(self, scan: Scan) -> Mapping[str, Sequence[float]]:
        """Give the usual layout of the scan's points, upright in LPS."""

    @abstractmethod
    def viewpoint(self, scan: Scan, label: str | None) -> Viewpoint:
        """Give the direction of the eye and the picture's up in that layout, for a point or the whole scan."""

    def clear_view(self, scan: Scan, target_lps: np.ndarray, eye: np.ndarray, up: np.ndarray) -> Viewpoint:
        """Turn the viewpoint if the scan hides the target from there."""
        return eye, up

    def measure_viewpoint(self, scan: Scan, segments: np.ndarray) -> Viewpoint:
        """Give the viewpoint for a measure's lines (N, 2, 3), which are given upright too."""
        return self.viewpoint(scan, None)

    def swatch(self, label: str) -> Rgb | None:
        """Give the colour beside a landmark's name in the table."""
        return None

    def group_of(self, label: str) -> str | None:
        """Name a landmark's group. A custom point has none, and is never hidden with one."""
        value = getattr(self.table.get(label), self.grouped_by, None)
        return next((name for name, values in self.groups.items() if value in values), None)

    def explain(self, point: Landmark) -> str:
        definition = self.table[point.label].definition if point.label in self.table else "A custom point."
        reason = f" Why it is {point.status}: {point.reason}." if point.reason else ""
        return f"{point.label}. {definition}{reason}"

    def bring_forward(self, shown: Collection[Scan]) -> None:
        """Hide the points of all other scans, which could be dragged by mistake."""
        for scan in self.logic.scan_nodes.by_scan():
            if (points := self.logic.points(scan)) is not None:
                self.logic.display(points).SetVisibility(scan in shown)

    def single_out(self, points: Points, label: str | None) -> None:
        """Hide what crowds the selected point, and blue points that would cover an orange one or are not asked for."""
        placed = {point: point.position_lps for point in points.read() if point.position_lps}
        selected = [at for point, at in placed.items() if point.label == label]
        doubted = [at for point, at in placed.items() if point.needs_review]

        def is_hidden(point: Landmark, at: Point) -> bool:
            covers = not point.needs_review and any(math.dist(at, other) < _COVERING_MM for other in doubted)
            is_unwanted = not point.needs_review and self.group_of(point.label) in self.hidden_groups
            return (
                is_unwanted or covers or any(not self.crowded_mm <= math.dist(at, x) < self.focus_mm for x in selected)
            )

        points.hide_only({x.label for x, at in placed.items() if x.label != label and is_hidden(x, at)})

    def take_views(self, shown: Collection[Scan]) -> None:
        """Show these scans, and hide the other module's: casts and a head lie in different frames."""
        for other in self.in_use:
            if other.logic is not self.logic and other.logic.scan_nodes.by_scan():
                with other.logic.scan_nodes.changing():
                    other.bring_forward([])
        with self.logic.scan_nodes.changing():
            self.bring_forward(shown)

    def reveal(self, scan: Scan, label: str | None, viewpoint: Viewpoint | None = None) -> None:
        """Show a point, the place where an absent one would be, or without a label all points."""
        if (points := self.logic.points(scan)) is None:
            return
        self.take_views([scan])
        world, typical = points.read_under(None), self.typical(scan)
        positions, frame = world.positions_lps(), rough_frame(world.positions_lps(), typical)
        ways = viewpoint or self.viewpoint(scan, label)
        eye, up = (None, None) if frame is None else (way @ frame[1] for way in ways)
        if label is None:
            self._look_at_all(np.array(list(positions.values())), eye, up)
        elif label in positions:
            target = np.array(positions[label])
            if eye is not None and up is not None:
                eye, up = self.clear_view(scan, target, eye, up)
            self._look(target, self.close_up_mm, eye, up, self.close_up_mm)
        elif label in typical and frame is not None:
            self._look(frame[0] + typical[label] @ frame[1], 1.5 * self.close_up_mm, eye, up, 1.5 * self.close_up_mm)

    def reveal_measure(self, scans: Sequence[Scan], segments_lps: np.ndarray) -> None:
        """Show a measure's lines (N, 2, 3) in the world, on the scans that hold its points."""
        self.take_views(scans)
        positions, eye, up = self.logic.read_case(scans[0]).positions_lps(), None, None
        if (frame := rough_frame(positions, self.typical(scans[0]))) is not None:
            ways = self.measure_viewpoint(scans[0], (segments_lps - frame[0]) @ frame[1].T)
            eye, up = (way @ frame[1] for way in ways)
        self._look_at_all(segments_lps.reshape(-1, 3), eye, up)

    def _look_at_all(self, spread: np.ndarray, eye: np.ndarray | None, up: np.ndarray | None) -> None:
        if len(spread):
            centre = (spread.min(axis=0) + spread.max(axis=0)) / 2
            radius_mm = np.linalg.norm(spread - centre, axis=1).max() + self.close_up_mm / 2
            self._look(centre, radius_mm, eye, up, 2 * radius_mm)

    def _look(
        self, target: np.ndarray, radius_mm: float, eye: np.ndarray | None, up: np.ndarray | None, slice_mm: float
    ) -> None:
        look_at(target, radius_mm, eye, up)
        if self.logic.kind == "head":
            zoom_slices(slice_mm)
