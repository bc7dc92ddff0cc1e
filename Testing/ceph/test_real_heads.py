"""The shipped networks on real scans. The evaluation command gives the whole figures."""

import numpy as np
import pytest

import dentoceph
from dentoceph.io.volume.files import read_volume
from dentoceph.landmarks.examiners import without_examiners
from dentoceph.landmarks.table import HEAD
from dentoceph.training.ceph.cases import COARSE_CT, SKULLS, Labels
from research.ceph.dentitions import dentition_cases
from research.ceph.evaluation.outside import CBCT, outside_points
from research.ceph.evaluation.scoring import Scores
from research.ceph.evaluation.trials import shifts_mm
from research.ceph.label_files import all_labels
from research.ceph.sources import sources
from research.ceph.variants import axis_orders, crops, grey_scales, tilted


@pytest.fixture(scope="module")
def cbct(ceph_data):
    return read_volume(ceph_data / "cbct/pre_surgery.nrrd")


@pytest.fixture(scope="module")
def given(ceph_data):
    classical, others = outside_points(ceph_data, CBCT)
    return classical | others


@pytest.fixture(scope="module")
def found(ceph_detector, cbct):
    return ceph_detector.detect(cbct)


def errors_mm(given, found):
    return {label: np.linalg.norm(given[label] - at) for label, at in found.positions_lps().items() if label in given}


def test_the_cbct(given, found):
    errors = errors_mm(given, found)
    classical = np.array([errors[label] for label in HEAD.labels[:34]])
    assert classical.mean() <= 1.35 and classical.max() <= 4
    assert len(errors) == 97 and np.mean([*errors.values()]) <= 1.5
    assert np.mean([found[label].status is dentoceph.Status.UNCERTAIN for label in errors]) <= 0.3
    covered = np.mean([error <= found[label].uncertainty_mm for label, error in errors.items()])
    assert 0.8 <= covered < 1
    if covered > 0.97:
        pytest.xfail(f"uncertainty_mm holds {covered:.0%} of the errors, which is more than 97%")


def test_no_gross_error_on_the_cbct_looks_sure(given, found):
    gross = [label for label, error in errors_mm(given, found).items() if error > 4]
    assert not [label for label in gross if found[label].status is dentoceph.Status.DETECTED]


def test_the_cbct_cropped(ceph_detector, cbct, given, found):
    for name, part in crops(cbct, Labels(given)).items():
        partial = ceph_detector.detect(part)
        outside = {label for label in partial.positions_lps() if part.depth_mm(given[label]) < -5}
        if name.startswith("50 mm"):
            assert not any(partial[label].status is dentoceph.Status.DETECTED for label in outside), name
            assert len(partial.positions_lps()) >= 6 and np.median(shifts_mm(found, partial)) < 1.5, name
        else:
            assert not outside and np.median(shifts_mm(found, partial)) < 1, name


def test_teeth_alone_give_their_crowns_and_apices_and_no_bone(ceph_detector, ceph_data):
    for case in dentition_cases(ceph_data, "test"):
        found = ceph_detector.detect(case.head.scan)
        errors = errors_mm(case.labels.points, found)
        assert found.positions_lps().keys() <= HEAD.where(structure="tooth").keys(), case.name
        assert len(errors) >= len(case.labels.points) - 2 and np.median([*errors.values()]) < 1, case.name


def test_the_cbct_stored_otherwise(ceph_detector, cbct, found):
    for other in (list(axis_orders(cbct))[29], *grey_scales(cbct).values()):
        assert np.median(shifts_mm(found, ceph_detector.detect(other))) < 0.2
    other, motion = tilted(cbct, (20, 0, 0))
    assert np.median(shifts_mm(found, ceph_detector.detect(other), motion)) < 0.7


@pytest.mark.parametrize(("folder", "limit_mm"), [(SKULLS, 1.0), (COARSE_CT, 1.4)])
def test_the_test_heads(ceph_detector, ceph_data, folder, limit_mm):
    scores = Scores()
    for source in sources(ceph_data, folder, use="test"):
        findings = ceph_detector.find(read_volume(source.path))
        scores.add(findings, ceph_detector.judge(findings), all_labels()[source.name])
    whole = scores.whole
    assert whole.mean_mm.value <= limit_mm and whole.missed <= 0.02 * (whole.found + whole.missed)
    found = [x for x in scores.points if x.error_mm is not None]  # our own labels have no examiner's error
    covered = np.mean([x.error_mm <= without_examiners(x.uncertainty_mm, HEAD[x.truth.label]) for x in found])
    assert scores.swapped == 0 and 0.8 <= covered <= 0.97


def test_a_tilted_dicom_series_that_ends_at_the_orbits_gets_no_jaws(ceph_data):
    reported = dentoceph.detect(ceph_data / "dicom/gantry_tilt_uneven_slices").positions_lps()
    assert {"S", "N"} <= reported.keys()
    assert not {"B", "Pog", "Gn", "Me", "RGo", "LGo", "LR1O", "UR1O"} & reported.keys()
