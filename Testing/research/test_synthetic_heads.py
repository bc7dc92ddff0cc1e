import numpy as np
import pytest
import torch

from dentoceph.ceph.sampling import sample
from research.ceph.synthesis.airways import open_airways
from research.ceph.synthesis.canvas import Canvas, ramp
from research.ceph.synthesis.joints import draw_joint
from research.ceph.synthesis.metal import METAL, add_artefacts
from research.ceph.synthesis.nose import draw_nose


def box(low, high):
    return Canvas.between(np.array(low), np.array(high), 0.7)


def value_at(canvas, values, place):
    return float(sample(canvas.grid.holding(values), torch.tensor(np.array(place, float))))


@pytest.mark.parametrize("breadth", [0, 1])
def test_alare_is_the_outermost_place_of_the_nose_before_the_cheek(breadth):
    canvas, half = box((-28, -28, -10), (28, 20, 60)), 16 + 4 * breadth
    guides = {"Sn": (0, 0, 0), "Prn": (0, -16, 11), "sN": (0, 6, 52), "bridge": (0, -4, 34)}
    guides |= {"Rcheek": (-half, 7, 6.5), "Lcheek": (half, 7, 6.5)}
    guides = {name: np.array(at, float) for name, at in guides.items()}
    nose = draw_nose(canvas, guides, breadth, np.random.default_rng(0))
    x, y, z = canvas.grid.points()[nose.distance < 0].T
    wings = x[(y < 6) & (z < 14)]
    assert nose.points["RAl"][0] == pytest.approx(float(wings.min()), abs=1)
    assert nose.points["LAl"][0] == pytest.approx(float(wings.max()), abs=1)
    assert ((nose.nostrils < 0) & (nose.distance < 0)).any()


@pytest.mark.parametrize("seed", range(3))
def test_a_drawn_condyle_lies_free_under_a_roof_with_condylion_on_its_top(seed):
    canvas = box((25, -25, -32), (75, 25, 16))
    bone = ramp(canvas.cone(np.array([50, -4, -32]), np.array([50, 0, -3]), 4, 5), 0.3, -0.3)
    joint = draw_joint(canvas, bone, {"LCo": np.array([50.0, 0, 0])}, "L", np.random.default_rng(seed))
    top = joint.points["LCo"]
    assert top[2] > float(joint.canvas.grid.points()[joint.distance < 0][:, 2].max()) - 0.8
    column = np.array([value_at(canvas, bone, top + np.array([0, 0, up])) for up in np.arange(-1, 7, 0.25)]) > 0.5
    assert column[0] and np.count_nonzero(np.diff(column)) == 3


def test_a_sinus_fills_up_to_its_wall_and_no_further():
    canvas, centre = box((-55, -30, -25), (55, 70, 80)), np.array([25.5, 29, 13])
    bone, air = ramp((canvas.cone(centre, centre + 0.01, 10, 10)).abs(), 1.2, 0.8), torch.zeros(canvas.shape)
    points = {
        "ANS": np.zeros(3),
        "PNS": np.array([0, 50.0, 0]),
        "N": np.array([0, 0, 52.0]),
        "S": np.array([0, 60, 45]),
    }
    open_airways(canvas, bone, air, points, {"L": centre - (0, 3, 6)}, np.random.default_rng(1))
    assert value_at(canvas, air, centre + np.array([8, 0, 0])) > 0.9
    assert value_at(canvas, air, centre + np.array([13, 0, 0])) < 0.1


def test_two_crowns_cast_a_dark_band_between_them_in_their_own_slices():
    canvas = box((-40, -30, -12), (40, 30, 12))
    grey = sum(METAL * (canvas.ball(np.array([x, 0, 0]), 4) > 0) for x in (-20, 20))
    add_artefacts(canvas, grey, np.random.default_rng(0))
    assert value_at(canvas, grey, (0, 0, 0)) < -0.1
    assert value_at(canvas, grey, (0, 0, 9)) == 0
