"""Finds the points of a jaw that lie where no jaw has them.

Teeth turn, tip and drift, but each is rigid. So the distances within a tooth are held closely to the typical ones, and
those between teeth only loosely.
"""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from dentoceph.analysis.arches import typical_arch
from dentoceph.analysis.geometry import UP, Positions, rough_frame
from dentoceph.analysis.plausibility.size import scale_of, wrong_size
from dentoceph.analysis.plausibility.swaps import with_swapped
from dentoceph.geometry.vectors import dot, lengths
from dentoceph.landmarks.dental import Jaw, tooth_name
from dentoceph.landmarks.table import JAW

TOOTH_WIDTH, WITHIN_TOOTH, BETWEEN_TEETH = (0.3, 0.42), (4.0, 0.25), (12.0, 0.2)
"""How far a distance may be from the typical one: so many millimetres, plus this share of it."""
_LOOSE_MM = {"gingival": 2.0, "facial": 1.0, "embrasure": 2.0}
"""What a point gets on top if it does not belong to one crown alone."""
_BORROWED_MM = 1.5
"""The same for a point that has no typical position of its own."""
_AS_LIKELY = 0.85
"""A suspect that explains the misfit nearly as well as the worst one is named too."""
MOST_TURN_DEG, _SHORTEST_MM = 135.0, 3.0


def implausible_jaw_points(positions: Positions, jaw: Jaw) -> dict[str, str]:
    """Name the suspect points, each with the sentence that says why."""
    return with_swapped(partial(_suspects, jaw), {x: positions[x] for x in typical_arch(jaw) if x in positions})


def _suspects(jaw: Jaw, positions: Positions, slack: float) -> dict[str, str]:
    layout = typical_arch(jaw)
    if not (rows := [JAW[label] for label in layout if label in positions]):
        return {}
    labels = [row.label for row in rows]
    placed, typical = (np.array([points[label] for label in labels], float) for points in (positions, layout))
    if reason := wrong_size(scale_of(placed, typical), f"{jaw} jaw"):
        return dict.fromkeys(labels, reason)
    teeth = np.array([row.fdi for row in rows])
    is_within = teeth[:, None] == teeth
    actual_mm, usual_mm = cdist(placed, placed), cdist(typical, typical)
    loose_mm = np.array([_LOOSE_MM.get(x.feature, 0) + _BORROWED_MM * (x.typical_lps is None) for x in rows])
    is_contact = np.array([row.is_contact for row in rows])
    width, within, between = (mm + share * usual_mm for mm, share in (TOOTH_WIDTH, WITHIN_TOOTH, BETWEEN_TEETH))
    allowed_mm = np.where(is_within, np.where(np.outer(is_contact, is_contact), width, within), between)
    allowed_mm += np.maximum.outer(loose_mm, loose_mm)
    misfits = np.abs(actual_mm - usual_mm) / (slack * allowed_mm)
    suspects = {}
    while (too_far := misfits > 1).any():
        scores = (misfits**2 * np.where(too_far, 1, 40 / len(rows))).sum(axis=1) * too_far.any(axis=1)
        for i in (worst := np.flatnonzero(scores >= _AS_LIKELY * scores.max())):
            j = misfits[i].argmax()
            suspects[labels[i]] = (
                f"{labels[i]} lies {actual_mm[i, j]:.0f} mm from {labels[j]}, where {usual_mm[i, j]:.0f} mm is usual."
            )
        misfits[worst], misfits[:, worst] = 0, 0
    if (frame := rough_frame({x: positions[x] for x in labels if x not in suspects}, layout)) is not None:
        is_clear = np.array([label not in suspects for label in labels]) & (loose_mm < max(_LOOSE_MM.values()))
        pairs = is_within & np.outer(is_clear, is_clear) & _are_reversed(placed @ frame[1].T, typical)
        for i, j in np.argwhere(np.triu(pairs)):
            sentence = f"{labels[i]} and {labels[j]} lie the wrong way round on {tooth_name(rows[i].fdi)}."
            suspects |= dict.fromkeys((labels[i], labels[j]), sentence)
    return suspects


def _are_reversed(upright: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Tell for (N, N) pairs whether, seen from above, the step between them points against the typical one."""
    step, usual = (points[:, None, :UP] - points[:, :UP] for points in (upright, typical))
    is_long = np.minimum(lengths(step), lengths(usual)) > _SHORTEST_MM
    return is_long & (dot(step, usual) < np.cos(np.radians(MOST_TURN_DEG)) * lengths(step) * lengths(usual))
