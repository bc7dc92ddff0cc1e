"""The CephLandmarks module with the shipped networks, on the bundled sample."""

import pytest
from user import real_worker

import dentoceph
from dentoceph.extension.ceph.logic import WORKER_MODULE
from dentoceph.landmarks.table import HEAD
from dentoceph.samples import CEPH_SAMPLE

MODULE = "CephLandmarks"


def test_the_panel_exports_what_python_returns(user):
    user.panel.logic.runner.command = real_worker(WORKER_MODULE)
    user.ui.sampleButton.click()
    user.ui.detectButton.click()
    user.wait(timeout_s=600)
    assert user.message == ""

    exported, returned = user.export(), dentoceph.detect(CEPH_SAMPLE)
    assert exported.model_version == returned.model_version != ""
    assert [(point.label, point.status) for point in exported] == [(point.label, point.status) for point in returned]
    assert len(returned.positions_lps()) > 30
    for label, position in returned.positions_lps().items():
        assert exported[label].position_lps == pytest.approx(position, abs=0.05)


def test_the_modules_self_test_passes(user, module):
    user.panel.logic.runner.command = real_worker(WORKER_MODULE)
    module.CephLandmarksTest().runTest()
    assert set(user.rows()) == HEAD.keys() - {"RNC", "LNC", "RARa", "LARa", "RPRa", "LPRa"}
