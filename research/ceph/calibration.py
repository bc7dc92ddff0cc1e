"""Fits `uncertainty_mm` to the errors that the whole detector makes on the validation heads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dentoceph.ceph.checks import is_present
from dentoceph.ceph.detector import CephDetector
from dentoceph.ceph.findings import Evidence
from dentoceph.ceph.model import CephModel, Networks, Tuning
from dentoceph.errors import DentoCephError
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.landmark_set import COVERAGE
from dentoceph.landmarks.table import LandmarkTable
from dentoceph.models.calibration import UNCALIBRATED, Calibration, fit_weights
from dentoceph.training.ceph.cases import MANDIBLES, SHARP_CT, SYNTHETIC, SYNTHETIC_TEETH, Case, Labels
from dentoceph.training.provenance import bundled_record, version_of
from dentoceph.training.warm_start import warm_start
from research.ceph.sources import person_in
from research.ceph.variants import rescanned

RESCANS = 3
LIMIT_MM = 3.0
"""Of the validation CT's 14 errors above 4 mm, this limit marks 13, and 3.5 would mark 8."""
LEFT_OUT = tuple(side + name for side in "RL" for name in ("NC", "ARa", "PRa"))
"""They slide along their edges: on the CBCT they were 4.6 to 8 mm off, mostly without the networks' knowing."""
MADE = (SYNTHETIC, SYNTHETIC_TEETH)
TUNING = Tuning(fewest_people=0, views_share=0.25, knows_bare_roots=True, shared_mm=11.0)


def labelled_people(training: Sequence[Case], landmarks: LandmarkTable) -> dict[str, int]:
    """Count, for each landmark, the people in whose real scans it is labelled."""
    people: dict[str, set[str]] = defaultdict(set)
    for case in training:
        for label, point in case.labels.points.items():
            if case.kind not in MADE and case.head.scan.depth_mm(point) >= 0:
                people[label].add(person_in(case.name))
    return {label: len(people[label]) for label in landmarks}


def validation_scans(cases: Sequence[Case]) -> Iterator[tuple[Case, Volume, Labels]]:
    """Give each case as it is, and a sharp one also rescanned. A mandible alone is no head."""
    for number, case in enumerate(cases):
        if case.kind not in (SYNTHETIC, MANDIBLES):
            yield case, case.head.scan, case.labels
        for copy in range({SHARP_CT: RESCANS, SYNTHETIC: 1}.get(case.kind, 0)):
            yield case, *rescanned(case, np.random.default_rng([number, copy]))


def observe(detector: CephDetector, volume: Volume, labels: Labels) -> list[tuple[Evidence, float]]:
    """Return the evidence about each labelled point that is surely there, and its error."""
    try:
        findings = detector.find(volume)
    except DentoCephError:
        return []
    return [
        (findings.evidence[label], float(np.linalg.norm(findings.positions[label] - point)))
        for label, point in labels.points.items()
        if is_present(findings, label) and volume.depth_mm(point) >= 0 and findings.evidence[label].presence >= COVERAGE
    ]


def calibrated(networks: Networks, training: Sequence[Case], validation: Sequence[Case]) -> CephModel:
    """Finish a model. Synthetic heads are too easy, so they get a term of their own, which no real scan has."""
    networks = warm_start(networks, networks.landmarks.select(x for x in networks.landmarks if x not in LEFT_OUT))
    tuning = replace(TUNING, labelled_people=labelled_people(training, networks.landmarks))
    model = CephModel(networks, UNCALIBRATED, version_of("ceph", networks), tuning)
    detector = CephDetector(model)
    observed = [
        (np.append(evidence.terms(), case.kind in MADE), error)
        for case, volume, labels in validation_scans(validation)
        for evidence, error in observe(detector, volume, labels)
    ]
    if not observed:
        return model
    terms, errors = zip(*observed, strict=True)
    trained, held_back = ([person_in(x.name) for x in cases if x.kind not in MADE] for cases in (training, validation))
    calibration = Calibration(fit_weights(np.array(terms), errors)[:-1], LIMIT_MM)
    return replace(model, calibration=calibration, record=bundled_record(trained, held_back, errors))
