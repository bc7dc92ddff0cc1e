"""Scans to try the detectors on. Each is an average over many people, and shows nobody."""

from pathlib import Path

DENTAL_SAMPLE = Path(__file__).parent / "average_upper.ply"
CEPH_SAMPLE = Path(__file__).parent / "average_head.nrrd"
