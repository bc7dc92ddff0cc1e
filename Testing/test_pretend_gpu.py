"""Both detectors on the stand-in for CUDA. The tests beside each detector do the same on a real card."""

import numpy as np
import pytest
import torch
from pretend_gpu import PretendGPU

from dentoceph.ceph.detector import CephDetector
from dentoceph.dental import points
from dentoceph.dental.detector import DentalDetector
from dentoceph.dental.each_jaw import detect_each_jaw


def check(gpu, detector, found, expected):
    assert detector.placed.device.type == "cuda"
    assert gpu.calls["cpu"] == 0 < gpu.calls.total()
    assert [point.status for point in found] == [point.status for point in expected]
    shifts = np.subtract(*(list(points.positions_lps().values()) for points in (found, expected)))
    assert np.linalg.norm(shifts, axis=1).max() < 0.02


def test_the_stand_in_keeps_devices_apart():
    with PretendGPU().installed():
        on_gpu = torch.ones(2).to("cuda")[:1] * 2
        assert on_gpu.cpu().numpy().tolist() == [2]
        for fault in (on_gpu.numpy, lambda: on_gpu + torch.ones(1)):
            with pytest.raises(TypeError):
                fault()


def test_a_jaw(sample, sample_detection):
    detector = DentalDetector(device="cuda")
    with PretendGPU().installed() as gpu:
        found = detector.detect_with_teeth(sample)
    check(gpu, detector, found.landmarks, sample_detection.landmarks)


def test_a_jaw_is_found_afresh_if_the_card_that_holds_it_fails(sample, sample_detection, monkeypatch):
    def on_a_full_card(surface, *others, cut=points.make_partitions):
        if surface.device.type == "cuda":
            raise RuntimeError("CUDA out of memory")
        return cut(surface, *others)

    monkeypatch.setattr(points, "make_partitions", on_a_full_card)
    detector = DentalDetector(device="cuda")
    with PretendGPU().installed():
        (found,) = detect_each_jaw(detector, sample)
    assert detector.placed.device.type == "cpu"
    assert [point.status for point in found.landmarks] == [point.status for point in sample_detection.landmarks]


def test_a_head_of_which_only_the_coarse_copy_comes_back(head_sample, ceph_detector):
    detector = CephDetector(device="cuda")
    with PretendGPU().installed() as gpu:
        findings = detector.find(head_sample)
    check(gpu, detector, detector.judge(findings), ceph_detector.detect(head_sample))
    assert gpu.fetched_bytes < findings.head.coarse.voxels.nbytes + 40_000  # the answers
