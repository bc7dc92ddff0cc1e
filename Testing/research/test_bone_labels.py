"""The rules that place the bone landmarks, and the reader of the other group's points."""

import numpy as np
import pytest
import torch

from dentoceph.ceph.sampling import turn
from dentoceph.geometry.transforms import affine
from dentoceph.landmarks.files import read_landmarks
from dentoceph.landmarks.table import HEAD
from research.ceph.labelling.definitions import DEFINITION_OF, settle_all
from research.ceph.labelling.processes import condyle_alone
from research.ceph.landmarked import read_landmarked
from research.ceph.sources import Source

LEVEL = np.eye(3)


def solid(depth):
    """Bone wherever `depth` of x, y and z is positive."""
    return lambda grid: (0.5 + 2 * depth(*grid.points().unbind(-1))).clamp(0, 1)


def test_every_bone_row_has_an_examiner_error_and_all_but_sella_a_rule():
    bone = HEAD.where(tissue="bone")
    assert len(bone) == 60
    assert all(min(row.examiner_sd_mm) > 0 for row in bone.values())
    assert bone.keys() - DEFINITION_OF.keys() == {"S"}


def test_nasion_lies_on_the_bone_above_the_hollow():
    profile = solid(lambda x, y, z: y + z**2 / 12)
    point = settle_all(profile, {"N": np.array([0, -1.0, 4])}, ["N"], LEVEL)["N"]
    assert point == pytest.approx([0, -(3.3**2) / 12, 3.3], abs=0.4)


def test_a_foramen_draws_its_point():
    palate = solid(lambda x, y, z: torch.minimum(z - 0.8 * y, torch.hypot(x, y + 0.8 * z - 3.3) - 1.5))
    point = settle_all(palate, {"IF": np.zeros(3)}, ["IF"], LEVEL)["IF"]
    assert np.hypot(point[0], point[1] + 0.8 * point[2] - 3.3) < 1.5


@pytest.mark.parametrize(("side", "outward"), [("L", 1), ("R", -1)])
def test_a_condyle_joined_to_its_fossa_gives_its_own_top_and_poles(side, outward):
    def joint(x, y, z):
        head = 4 * (1 - ((x / 10) ** 2 + (y / 5) ** 2 + ((z + 6) / 6) ** 2).sqrt())
        neck = torch.minimum(3 - torch.hypot(x / 1.5, y), -6 - z)
        bridge = torch.minimum(0.8 - torch.hypot(x - 5, y), z + 4)
        return torch.stack([head, neck, bridge, z - 2]).amax(dim=0)

    true = {"Co": (0, 0, 0), "LCo": (10 * outward, 0, -6), "MCo": (-10 * outward, 0, -6)}
    rough = {side + name: np.add(at, (3, 1, -1.0)) for name, at in true.items()}
    points = settle_all(condyle_alone(solid(joint), rough[f"{side}Co"], LEVEL), rough, rough, LEVEL)
    assert max(np.linalg.norm(points[side + name] - at) for name, at in true.items()) < 1.2


def test_the_other_groups_points_get_our_labels(ceph_data):
    points, published = read_landmarked(ceph_data), read_landmarks(ceph_data / "landmarked/case_67.csv").positions_lps()
    assert len(points) == 61
    assert all(points[label] == pytest.approx(position) for label, position in published.items())
    assert Source(ceph_data, "landmarked/case_67").use == "test"


def test_gnathion_lies_as_far_from_pogonion_as_from_menton():
    chin = solid(lambda x, y, z: 5 * (1 - ((y / 6) ** 2 + (z / 9) ** 2).sqrt()))
    rough = {"Pog": np.array([0, -6.0, 0]), "Gn": np.array([0, -2.0, -9]), "Me": np.array([0, 0, -9.0])}
    points = settle_all(chin, rough, rough, LEVEL)
    to_pogonion, to_menton = (np.linalg.norm(points["Gn"] - points[label]) for label in ("Pog", "Me"))
    assert to_pogonion == pytest.approx(to_menton, abs=0.5)


@pytest.mark.parametrize("opening", [0, 15])
def test_point_b_keeps_its_place_on_the_jaw_when_the_mouth_opens(opening):
    hinge = turn((opening, 0, 0))
    symphysis = solid(lambda x, y, z: y + z**2 / 40)
    rough = {"Id": (0, -2.5, 10), "B": (0, 0, 1), "Pog": (0, -2.5, -10)}
    rough = {label: hinge @ at for label, at in rough.items()}
    point = settle_all(lambda grid: symphysis(grid.moved(affine(hinge.T, np.zeros(3)))), rough, ["B"], LEVEL)["B"]
    assert np.linalg.norm(point) < 0.7


@pytest.mark.parametrize(("side", "outward"), [("L", 1), ("R", -1)])
def test_both_condylions_lie_between_the_poles_of_a_flat_condyle(side, outward):
    condyle = solid(lambda x, y, z: 4 * (1 - ((x / 10) ** 8 + (y / 5) ** 2 + ((z + 6) / 6) ** 2).sqrt()))
    rough = {"Co": (5, 0, 0), "PCo": (-5, 3, -2), "LCo": (9, 0, -6), "MCo": (-9, 0, -6)}
    rough = {side + name: np.multiply(at, (outward, 1, 1.0)) for name, at in rough.items()}
    points = settle_all(condyle, rough, rough, LEVEL)
    assert max(abs(points[side + name][0]) for name in ("Co", "PCo")) < 0.5
