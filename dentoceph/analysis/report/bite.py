"""Both jaws in bite, from the right, the front and the left."""

import numpy as np

from dentoceph.analysis.arches import occlusal_axes
from dentoceph.analysis.measure import Withheld
from dentoceph.analysis.report.drawing import Drawing, look_of
from dentoceph.analysis.report.shading import shaded
from dentoceph.analysis.teeth import TeethAnalysis
from dentoceph.landmarks.dental import JAWS
from dentoceph.landmarks.table import jaw_of

_PIXEL_MM, _BESIDE_MM, _HALF_HEIGHT_MM, _LETTER_MM = 0.17, 4.5, 20.0, 2.8
_VIEWS = {
    "right": ([(0, -1, 0), (0, 0, 1), (-1, 0, 0)], "UR6MB LR6MB LR6DB UR3O LR34E"),
    "front": ([(1, 0, 0), (0, 0, 1), (0, -1, 0)], "UR1O UL1O LR1O LL1O"),
    "left": ([(0, 1, 0), (0, 0, 1), (1, 0, 0)], "UL6MB LL6MB LL6DB UL3O LL34E"),
}
"""Each view's axes as left, back and up, and the points that the classes, or the overbite and midline, come from."""


def bite_views(teeth: TeethAnalysis) -> list[tuple[str, str]]:
    """Give the captions and drawings, all at one scale, with the lower occlusal plane level. One jaw has none."""
    positions = {label: at for label, at in teeth.cloud.plausible.items() if jaw_of(label)}
    if len({*map(jaw_of, positions)}) < len(JAWS):
        return []
    try:
        if reason := teeth.occlusion.apart or "They need both jaws' scans." * (len(teeth.surfaces) < len(JAWS)):
            raise Withheld(reason)
        jaw_axes = occlusal_axes(teeth.cloud, "lower")[0]
    except Withheld as reason:
        return [(f"No pictures of the bite. {reason}", "")]
    local = np.array([*positions.values()]) @ jaw_axes.T
    middle_lps = np.r_[(local.min(axis=0) + local.max(axis=0))[:2] / 2, np.median(local[:, 2])] @ jaw_axes
    half = complex(np.ptp(local, axis=0)[:2].max() / 2 + _BESIDE_MM, _HALF_HEIGHT_MM)
    views, doubt = [], "; the occlusion is in doubt" * bool(teeth.occlusion.doubt)
    for name, (own_axes, labels) in _VIEWS.items():
        axes = np.array(own_axes) @ jaw_axes
        middle = complex(*axes[:2] @ middle_lps)
        drawing = Drawing(middle - half, middle + half, _LETTER_MM)
        for label in filter(positions.__contains__, labels.split()):
            drawing.mark(complex(*axes[:2] @ positions[label]), look_of(teeth, label))
        if name == "front":
            drawing.sides()
        drawing.ruler(10)
        views.append(
            (f"From the {name}{doubt}", drawing.svg(shaded(teeth.surfaces.values(), axes, drawing, _PIXEL_MM)))
        )
    return views
