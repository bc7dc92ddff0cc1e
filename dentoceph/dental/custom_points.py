"""A clinic's conventions and its own landmarks on a jaw. All lies in the arch frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.dental.config import NetworkConfig
from dentoceph.dental.findings import Evidence
from dentoceph.dental.graph import CellGraph, build_graph
from dentoceph.dental.locating import locate
from dentoceph.dental.networks.dllnet import DLLNet
from dentoceph.dental.numbering import Numbering
from dentoceph.dental.partitions import LEAST_CELLS, OTHER_TOOTH, at_positive_x, role_tags
from dentoceph.dental.sampling import make_cells
from dentoceph.dental.surface import Surface
from dentoceph.geometry.cells import Cells
from dentoceph.geometry.mesh import MIRROR
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.dental import Jaw, arch_order, tooth_name
from dentoceph.landmarks.table import JAW, Definition
from dentoceph.models.adaptation import CustomLandmark

RADIUS_MM = 7.0
FARTHEST_MM = 4.0
"""A landmark is absent if the scan has no surface this near to its usual place."""
USUAL_TURNS = np.radians([10, 30, 55, 68, 74, 78, 82])
"""Of the arch at each tooth, from the x axis backwards."""
REGIONS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Surroundings:
    """The surface around an own landmark's usual place, tagged as a partition is."""

    graph: CellGraph
    roles: np.ndarray
    upper: bool
    landmarks: tuple[CustomLandmark]
    origin: np.ndarray
    matrix: np.ndarray

    def tags(self) -> np.ndarray:
        return role_tags(self.roles, self.upper)

    def channels(self) -> list[int]:
        return [self.landmarks[0].output]


def tooth_axes(fdi: int, positions: Mapping[Definition, np.ndarray]) -> np.ndarray:
    """Give a tooth's distal, buccal and occlusal axes as rows (3, 3). They turn with its contacts, if known."""
    side, turn = 1 if at_positive_x(fdi) else -1, USUAL_TURNS[fdi % 10 - 1]
    distal = np.array([side * np.cos(turn), -np.sin(turn), 0])
    front, back = (positions.get(JAW.by_tooth[fdi, suffix]) for suffix in "MD")
    if front is not None and back is not None and np.linalg.norm((back - front)[:2]) > 2:
        distal = unit((back - front) * (1, 1, 0))
    return np.array([distal, side * np.cross((0, 0, 1), distal), (0, 0, 1)])


def crown_places(teeth: Cells, fdi: np.ndarray, jaw: Jaw) -> dict[str, np.ndarray]:
    """Give the anchors: the middle of each crown's top, by its name."""
    crowns = {tooth_name(number): teeth.centres[fdi == number] for number in arch_order(jaw) if number in fdi}
    return {name: np.append(x[:, :2].mean(axis=0), np.percentile(x[:, 2], 90)) for name, x in crowns.items()}


def of_jaw(own: Sequence[CustomLandmark], jaw: Jaw) -> list[CustomLandmark]:
    return [mark for mark in own if any(tooth_name(number) in mark.anchors for number in arch_order(jaw))]


def make_surroundings(
    surface: Surface,
    jaw: Jaw,
    teeth: Cells,
    fdi: np.ndarray,
    places: Mapping[CustomLandmark, np.ndarray],
    config: NetworkConfig,
) -> list[Surroundings]:
    """Cut out the surface around each place. `teeth` are the segmented cells and `fdi` their tooth numbers."""
    if not places or not len(faces := surface.faces_near(np.array(list(places.values())), RADIUS_MM)):
        return []
    cells = make_cells(surface, config.spacing_mm, faces)
    numbers, regions = fdi[cKDTree(teeth.centres).query(cells.centres)[1]], []
    for mark, place in places.items():
        distances = np.linalg.norm(cells.centres - place, axis=1)
        near = distances < RADIUS_MM
        if near.sum() < LEAST_CELLS or distances.min() > FARTHEST_MM:
            continue
        anchors = [number for number in arch_order(jaw) if tooth_name(number) in mark.anchors]
        roles = np.where(np.isin(numbers[near], anchors), numbers[near] % 10, OTHER_TOOTH * (numbers[near] > 0))
        matrix = MIRROR if mark.is_mirrored else np.eye(3)
        graph = build_graph(cells[near], config.spacing_mm, config.radii_mm, surface.device).moved(place, matrix)
        regions.append(Surroundings(graph, roles.astype(np.uint8), jaw == "upper", (mark,), place, matrix))
    return regions


def find_custom(
    network: DLLNet, own: Sequence[CustomLandmark], surface: Surface, teeth: Cells, numbering: Numbering
) -> dict[str, tuple[np.ndarray, Evidence]]:
    crowns = crown_places(teeth, numbering.fdi, numbering.jaw)
    places = {mark: place for mark in own if (place := mark.expected(crowns)) is not None}
    regions = make_surroundings(surface, numbering.jaw, teeth, numbering.fdi, places, network.config)
    found = {}
    for start in range(0, len(regions), REGIONS_AT_ONCE):
        for mark, estimate in locate(network, regions[start : start + REGIONS_AT_ONCE]).items():
            chances = [chance for tooth, chance in numbering.confidence.items() if tooth_name(tooth) in mark.anchors]
            stray_mm = float(np.linalg.norm(estimate.position - places[mark]))
            # The network has seen few jaws, so it cannot be trusted far from the usual place.
            presence = min(estimate.presence, 0.5) if stray_mm > FARTHEST_MM else estimate.presence
            error_mm, confidence = estimate.expected_error_mm, min(numbering.jaw_confidence, *chances)
            evidence = Evidence(error_mm, error_mm, estimate.scatter_mm, stray_mm, presence, confidence)
            found[mark.label] = surface.mesh.closest_points(estimate.position[None])[0][0], evidence
    return found
