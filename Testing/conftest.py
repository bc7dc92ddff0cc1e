import os
from pathlib import Path

import pytest

from dentoceph.dental.mesh_files import read_mesh
from dentoceph.samples import DENTAL_SAMPLE

DENTAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "dental"


@pytest.fixture(scope="session")
def dental_data():
    if not DENTAL_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the real scans are not in ../shared/data/dental")
    return DENTAL_DATA


@pytest.fixture(scope="session")
def detector():
    from dentoceph.dental.detector import DentalDetector

    return DentalDetector()


@pytest.fixture(scope="session")
def sample():
    return read_mesh(DENTAL_SAMPLE)


@pytest.fixture(scope="session")
def sample_detection(detector, sample):
    return detector.detect(sample)
