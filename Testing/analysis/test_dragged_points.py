"""What a step of a drag borrows from the step before."""

import numpy as np
import pytest
from studies import changed, typical_points

from dentoceph import Measurements
from dentoceph.landmarks.landmark_set import joined


@pytest.mark.parametrize("label", ["LR1O", "UL6M", "UR3CB"])
@pytest.mark.parametrize("step_mm", [0.5, 30.0])
def test_a_step_of_a_drag_gives_the_results_of_a_fresh_measuring(label, step_mm):
    points = joined({jaw: typical_points(jaw) for jaw in ("upper", "lower")})
    earlier = Measurements({"jaw": points}, in_occlusion=True)
    moved = {"jaw": changed(points, label, position_lps=tuple(np.add(points[label].position_lps, step_mm)))}
    live, fresh = Measurements(moved, in_occlusion=True, earlier=earlier), Measurements(moved, in_occlusion=True)
    assert list(live.items()) == list(fresh.items()) != list(earlier.items())
