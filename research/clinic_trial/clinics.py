"""Two made-up clinics. Each puts a few landmarks elsewhere than our labels do, and has one custom landmark."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from dentoceph.ceph.head import Head
from dentoceph.ceph.sampling import Grid
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.table import JAW
from dentoceph.training.ceph.cases import COARSE_CT, SKULLS
from dentoceph.training.dental.jaws import LabelledJaw, arch_frame
from research.ceph.dataset import real_case
from research.ceph.labelling.surface import FRONT, LEFT, UP
from research.ceph.sources import Source, sources
from research.dental.dataset import split
from research.dental.jaw_files import read_jaw
from research.dental.label_files import with_labels

CASES = 10
TOOTH_SHIFTS = {"UR6MB": (0, 1), "UL6MB": (0, 1), "LR3O": (1, 0), "LL3O": (1, 0), "UR1O": (-1, 0)}
"""The way of each: distal and buccal."""
HEAD_SHIFTS = {"N": UP, "ROr": -LEFT, "LOr": LEFT, "PNS": FRONT}
TOOTH_SHIFT_MM, HEAD_SHIFT_MM = 1.0, 3.0
Points = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Marked:
    scan: Path
    ours: Points
    theirs: Points


@dataclass(frozen=True)
class Clinic:
    shifted: Sequence[str]
    new: str
    cases: list[Marked]
    others: dict[str, list[Marked]]
    """Groups of other patients."""


def _slid(jaw: LabelledJaw, label: str) -> np.ndarray | None:
    """Slide a point along the surface, to 1 mm from where it was."""
    ends = [jaw.points.get(JAW.by_tooth[JAW[label].fdi, suffix].label) for suffix in "MD"]
    if label not in jaw.points or ends[0] is None or ends[1] is None:
        return None
    start, distal = jaw.points[label], unit(ends[1] - ends[0])
    buccal = unit(np.cross(distal, (0, 0, 1)))
    way = TOOTH_SHIFTS[label] @ np.array([distal, buccal * np.sign(buccal @ start)])
    path = jaw.mesh.closest_points(start + np.arange(0, 3, 0.02)[:, None] * way)[0]
    return path[np.abs(np.linalg.norm(path - start, axis=1) - TOOTH_SHIFT_MM).argmin()]


def _facial_axis_point(jaw: LabelledJaw) -> np.ndarray | None:
    """Place a point on the front of the upper right central incisor, midway from the edge to the gum."""
    if not {"UR1M", "UR1D", "UR1O"} <= jaw.points.keys():
        return None
    edge, across = jaw.points["UR1O"], unit(jaw.points["UR1D"] - jaw.points["UR1M"])
    front = unit(np.cross(across, (0, 0, 1)))
    front *= np.sign(front[1])
    faces = (jaw.fdi == 11) & (np.abs((jaw.mesh.centroids - edge) @ across) < 1.2)
    faces &= unit(jaw.mesh.area_vectors) @ front > 0.3
    strip = jaw.mesh.centroids[faces]
    if not len(strip):
        return None
    lengths = np.linalg.norm(strip - edge, axis=1)
    gum = np.average(strip, axis=0, weights=np.exp((lengths - lengths.max()) / 0.3))
    gum = gum - across * ((gum - edge) @ across)
    return jaw.mesh.keep_faces(faces).closest_points((edge + gum)[None] / 2)[0][0]


def _marked_jaw(path: Path) -> Marked:
    scanned = with_labels(read_jaw(path))
    origin, axes = arch_frame(scanned)
    jaw = scanned.moved(origin, axes)
    changed = {label: _slid(jaw, label) for label in TOOTH_SHIFTS} | {"MyFacialPoint": _facial_axis_point(jaw)}
    return Marked(
        path, scanned.points, {x: origin + at @ axes for x, at in (jaw.points | changed).items() if at is not None}
    )


def _opisthion(head: Head, basion: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Place the back rim of the foramen magnum: the lower front end of the largest midline bone behind it."""
    grid = Grid.around(basion + axes @ (0, 48, 8), (1, 200, 240), 0.25, axes)
    pieces = ndimage.label(ndimage.gaussian_filter(head.fine_crop(grid).numpy(), 2) > 0.4)[0]
    bone = grid.points().numpy()[pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()].astype(float)
    heights = bone @ axes @ unit(FRONT - 0.6 * UP)
    return np.average(bone, axis=0, weights=np.exp((heights - heights.max()) / 0.2))


def _marked_head(source: Source) -> Marked:
    case = real_case(source)
    axes, depth_mm = case.labels.frame()[:3, :3], case.head.scan.depth_mm
    ours = {label: at for label, at in case.labels.points.items() if depth_mm(at) >= 0}
    theirs = ours | {x: ours[x] + HEAD_SHIFT_MM * axes @ way for x, way in HEAD_SHIFTS.items() if x in ours}
    if source.folder == SKULLS and "Ba" in ours:
        point = _opisthion(case.head, ours["Ba"], axes)
        theirs |= {"MyOpisthion": point} if depth_mm(point) > 2 else {}
    return Marked(source.path, ours, theirs)


def dental_clinic(data: Path, is_final: bool) -> Clinic:
    """Make a clinic of the validation patients. Unless it `is_final`, the others are training patients."""
    training, validation = split(data)
    others = sorted(data.glob("test/*.vtp")) if is_final else training[10:34]
    return Clinic(
        [*TOOTH_SHIFTS], "MyFacialPoint", [*map(_marked_jaw, validation)], {"jaws": [*map(_marked_jaw, others)]}
    )


def head_clinic(data: Path, is_final: bool) -> Clinic:
    """Make a clinic of skulls, the validation ones first. The coarse CTs show whether other scans are forgotten."""
    skulls = [*sources(data, SKULLS, use="validation"), *sources(data, SKULLS, use="training")]
    skulls = list({source.person: source for source in skulls}.values())
    others = {
        SKULLS: sources(data, SKULLS, use="test") if is_final else skulls[CASES : CASES + 8],
        COARSE_CT: sources(data, COARSE_CT, use="test" if is_final else "validation"),
    }
    groups = {name: [*map(_marked_head, group)] for name, group in others.items()}
    return Clinic([*HEAD_SHIFTS], "MyOpisthion", [*map(_marked_head, skulls[:CASES])], groups)
