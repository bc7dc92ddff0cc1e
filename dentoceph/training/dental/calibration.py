"""Fits `uncertainty_mm` to the errors that the whole detector makes on the validation jaws."""

import hashlib
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from dentoceph.dental.detector import DentalDetector
from dentoceph.dental.model import DentalModel, Networks
from dentoceph.dental.uncertainty import COVERAGE, Calibration, Evidence
from dentoceph.errors import DentoCephError
from dentoceph.training.dental.jaws import LabelledJaw
from dentoceph.training.dental.variants import variant

FLAGGED_SHARE = 0.14
"""The limit is set so that this share of the points on the validation jaws and their variants is uncertain."""
HIGHEST_LIMIT_MM = 1.5
"""A poor model flags more than that share, and never passes off a worse point as sure."""
UNCALIBRATED = Calibration([float(np.log(2)), 1.0, 0.0, 0.0, 0.0], limit_mm=0.0)
"""Twice the first DLLNet's own estimate, with every point uncertain."""


def observe(detector: DentalDetector, jaws: Sequence[LabelledJaw]) -> list[tuple[Evidence, float]]:
    """The evidence about each found point, and its error, which is NaN where there is no label."""
    observed = []
    for jaw in jaws:
        try:
            findings = detector.find(jaw.mesh, None, lambda fraction, message: None)
        except DentoCephError:
            continue
        for landmark, evidence in findings.evidence.items():
            error = np.linalg.norm(findings.positions[landmark] - jaw.points.get(landmark.label, np.nan))
            observed.append((evidence, float(error)))
    return observed


def fit_radius(observed: Sequence[tuple[Evidence, float]]) -> list[float]:
    """Quantile regression of the error's logarithm, over the points whose tooth and cusp are not in doubt."""
    sure = [(e, error) for e, error in observed if min(e.tooth_confidence, e.presence) >= COVERAGE and error > 0]
    if not sure:
        return UNCALIBRATED.weights
    terms, errors = np.array([evidence.terms() for evidence, _ in sure]), np.log([error for _, error in sure])

    def pinball(weights: np.ndarray) -> tuple[float, np.ndarray]:
        misses = errors - terms @ weights
        slopes = COVERAGE - (misses < 0)
        return float(slopes @ misses), -slopes @ terms

    return [round(float(weight), 4) for weight in minimize(pinball, UNCALIBRATED.weights, jac=True).x]


def calibrated(networks: Networks, validation: Sequence[LabelledJaw], variants: int) -> DentalModel:
    """The finished model. Its version is a digest of its weights, so a CSV names the networks that made it."""
    digest = hashlib.sha256(b"".join(value.cpu().numpy().tobytes() for value in networks.state_dict().values()))
    version = f"dental-{digest.hexdigest()[:8]}"
    detector = DentalDetector(DentalModel(networks, UNCALIBRATED, version))
    augmented = [variant(jaw, number)[0] for jaw in validation for number in range(variants)]
    observed = observe(detector, [*validation, *augmented])
    if not observed:
        return detector.model
    weights = fit_radius(observed)
    radii = [Calibration(weights, 0.0).uncertainty_mm(evidence) for evidence, _ in observed]
    limit_mm = min(round(float(np.quantile(radii, 1 - FLAGGED_SHARE)), 2), HIGHEST_LIMIT_MM)
    return DentalModel(networks, Calibration(weights, limit_mm), version)
