"""Looks at teeth from their biting side, one jaw at a time."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

import numpy as np

from dentoceph.analysis.arches import typical_arch
from dentoceph.extension.dental.logic import DentalLandmarksLogic
from dentoceph.extension.dental.nodes import Model
from dentoceph.extension.dental.overlay import TOOTH_RGB
from dentoceph.extension.dental.sight import clear_direction
from dentoceph.extension.widgets.guide import Guide, Rgb, Viewpoint
from dentoceph.landmarks.dental import JAW_IN_DOUBT, OTHER_JAW, TOOTH_NUMBER_IN_DOUBT
from dentoceph.landmarks.landmark_set import Landmark
from dentoceph.landmarks.table import JAW

_ADVICE = {
    JAW_IN_DOUBT: " Answer the question at the top of the table first.",
    TOOTH_NUMBER_IN_DOUBT: " Confirm or change the tooth's number with Renumber.",
    OTHER_JAW: " Check the choice beside Jaw, and click Detect.",
}
_OFF_MIDLINE_MM = 5.0


class DentalGuide(Guide):
    logic: DentalLandmarksLogic
    table = JAW
    close_up_mm, crowded_mm = 16.0, 1.0
    grouped_by = "feature"
    groups = MappingProxyType(
        {
            "Cusps": ("cusp", "fossa"),
            "Contacts": ("contact", "embrasure"),
            "FA": ("facial",),
            "Gingival": ("gingival",),
            "Ridges": ("ridge",),
        }
    )
    hidden_groups = frozenset({"FA", "Gingival", "Ridges"})

    def typical(self, scan: Model) -> Mapping[str, Sequence[float]]:
        return typical_arch(self.logic.found_jaw(scan) or "upper")

    def viewpoint(self, scan: Model, label: str | None) -> Viewpoint:
        """Look from the biting side, with the patient's right on the left, as in occlusal photographs."""
        sign = 1 if self.logic.found_jaw(scan) == "lower" else -1
        return np.array([0, 0, sign]), np.array([0, sign, 0])

    def clear_view(self, scan: Model, target_lps: np.ndarray, eye: np.ndarray, up: np.ndarray) -> Viewpoint:
        """Keep the line from the patient's right to left level, however the eye is tilted."""
        way = clear_direction(scan, target_lps, eye, up)
        return way, np.cross(way, np.cross(up, eye))

    def measure_viewpoint(self, scan: Model, segments: np.ndarray) -> Viewpoint:
        """Look at a bite from the side that is measured, and at one jaw from its biting side."""
        if not all(model.GetDisplayVisibility() for model in self.logic.case(scan)) or not self.logic.partner(scan):
            return self.viewpoint(scan, None)
        return np.array([1 if segments[..., 0].mean() > _OFF_MIDLINE_MM else -1, -0.3, 0]), np.array([0, 0, 1])

    def swatch(self, label: str) -> Rgb | None:
        return TOOTH_RGB[JAW[label].fdi % 10 - 1] if label in JAW else None

    def explain(self, point: Landmark) -> str:
        return super().explain(point) + _ADVICE.get(point.reason, "") * point.needs_review

    def show_bite(self, scan: Model) -> None:
        """Show both jaws from the front, since from its biting side one lies behind the other."""
        self.reveal(scan, None, (np.array([0, -1, 0]), np.array([0, 0, 1])))
        self.bring_forward(self.logic.case(scan))

    def shows_teeth(self, case: Collection[Model]) -> bool:
        return any(overlay.GetDisplayVisibility() for overlay in filter(None, map(self.logic.overlay, case)))

    def show_teeth(self, case: Collection[Model], is_shown: bool) -> None:
        for model in case:
            if is_shown and self.logic.overlay(model) is None:
                self.logic.paint_from_points(model)
            if (overlay := self.logic.overlay(model)) is not None:
                overlay.SetDisplayVisibility(bool(is_shown and model.GetDisplayVisibility()))

    def bring_forward(self, shown: Collection[Model]) -> None:
        """Show these jaws, and hide the others that have points, which would be in the way."""
        models = {*self.logic.scan_nodes.by_scan(), *shown}
        has_colours = self.shows_teeth(models)
        for model in models:
            model.SetDisplayVisibility(model in shown)
        self.show_teeth(models - set(shown), False)
        self.show_teeth(shown, has_colours)
        super().bring_forward(shown)
