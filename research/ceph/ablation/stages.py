"""A trained detector without each of its stages, and with other numbers of views."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.optimize import least_squares

from dentoceph.ceph.head import Head
from dentoceph.ceph.model import Networks
from dentoceph.ceph.refinement import refine, sought_rows
from dentoceph.ceph.search import find_head
from dentoceph.ceph.stages import ViewPrediction, predict_views
from dentoceph.evaluation.figures import GROSS_MM
from dentoceph.geometry.transforms import moved
from dentoceph.landmarks.table import LandmarkTable
from dentoceph.training.ceph.cases import Case
from research.figures import Lines

VIEWS = (3, 5, 9, 45)


def triangulated(sighting: ViewPrediction) -> np.ndarray:
    """(N, 3) in place of stage 2: the points that best fit each view's own peak, by least squares."""

    def point(pixels: torch.Tensor) -> np.ndarray:
        def misses(place: np.ndarray) -> np.ndarray:
            return (
                (sighting.beam.project(sighting.beam.angles.new_tensor(place[None] - 1000))[0][:, 0] - pixels)
                .flatten()
                .numpy()
            )

        # The offset makes the relative steps of the solver long enough for float32.
        return least_squares(misses, np.full(3, 1000.0), diff_step=1e-3).x - 1000

    return moved(np.array([point(pixels) for pixels in sighting.pixels.unbind(1)]), sighting.scanner_to_lps)


def errors_of(case: Case, landmarks: LandmarkTable, points_lps: np.ndarray) -> list[float]:
    truth = case.labels.array(landmarks)
    is_inside = case.head.scan.depth_mm(truth) >= 0
    return np.linalg.norm(points_lps - truth, axis=1)[is_inside].tolist()


def described(errors: Sequence[float]) -> str:
    limit_mm = GROSS_MM["head"]
    gross = sum(error > limit_mm for error in errors)
    return f"mean {np.mean(errors):.2f} mm, median {np.median(errors):.2f}, {gross} of {len(errors)} over {limit_mm:g}"


def _answers(networks: Networks, head: Head) -> Iterator[tuple[str, np.ndarray]]:
    preset, landmarks = networks.preset, networks.landmarks

    def refined(start: ViewPrediction) -> np.ndarray:
        starts, rows = start.starts_of(landmarks), (sought_rows(landmarks), landmarks.typical_lps)
        found = refine(networks.refiner, head, starts, start.upright_frame, *rows, coarse=networks.coarse_refiner)
        return found.points_lps[[landmarks.index(label) for label in start.landmarks]]

    second = find_head(networks.first, preset.first, head)
    third = predict_views(networks.second, preset.second, head, second.upright_frame, preset.second.views, second)
    yield "stage 1, triangulated", triangulated(second)
    yield "stages 1 and 2", second.points_lps
    yield "stages 1 to 3", third.points_lps
    yield "stages 1 and 2, refined", refined(second)
    yield "stages 1 to 3, refined", refined(third)
    for views in VIEWS:
        first = predict_views(networks.first, preset.first, head, second.scanner_to_lps, views)
        last = predict_views(networks.second, preset.second, head, first.upright_frame, views, first)
        yield f"stages 1 to 3, {views} views", last.points_lps


@torch.no_grad()
def stage_figures(networks: Networks, cases: Sequence[Case]) -> Lines:
    errors: dict[str, list[float]] = defaultdict(list)
    for case in cases:
        for name, points_lps in _answers(networks, case.head):
            errors[name] += errors_of(case, networks.first.landmarks, points_lps)
    return {name: described(values) for name, values in errors.items()}
