"""Both detectors on a Mac's libraries. `.ci/mac` builds that environment, and then runs this file with pytest."""

import os

import numpy as np
import pytest
from environments import REPOSITORY, run

import dentoceph
from dentoceph.landmarks.files import read_landmarks
from dentoceph.samples import CEPH_SAMPLE, DENTAL_SAMPLE

VERSIONS = "import numpy, torch; print(numpy.__version__, torch.__version__)"


def python(*arguments, cwd):
    return run(os.environ["MAC_PYTHON"], *arguments, cwd=cwd, path=[REPOSITORY])


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    python("-m", "dentoceph.extension.worker.launch", "dentoceph", "demo", "-o", folder, cwd=folder)
    return folder


def test_slicer_keeps_numpy_2_while_a_worker_has_numpy_1_and_the_oldest_torch(tmp_path):
    (tmp_path / "versions.py").write_text(VERSIONS)
    assert python("-c", "import numpy; print(numpy.__version__)", cwd=tmp_path).startswith("2.")
    versions = python("-m", "dentoceph.extension.worker.launch", "versions", cwd=tmp_path)
    assert versions.startswith("1.26.4 2.1.2")


@pytest.mark.parametrize(("kind", "sample"), [("dental", DENTAL_SAMPLE), ("ceph", CEPH_SAMPLE)], ids=["dental", "ceph"])
def test_the_points_are_those_that_current_libraries_find(demo, kind, sample):
    found, expected = read_landmarks(demo / f"{kind}.csv"), dentoceph.detect(sample)
    assert [(point.label, point.status) for point in found] == [(point.label, point.status) for point in expected]
    for label, position in expected.positions_lps().items():
        assert np.linalg.norm(np.subtract(found[label].position_lps, position)) < 0.02, label
