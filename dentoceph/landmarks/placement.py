"""Places a set of points on a scan, or refuses it. Everything that pairs points with a scan goes through `place`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from dentoceph.errors import DentoCephError
from dentoceph.geometry.transforms import SWAP_LPS_RAS, as_point, fit_affine, is_rigid, moved
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.anatomy import judge_for
from dentoceph.landmarks.kinds import jaws_of_set, kind_of, split_by_scan
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status
from dentoceph.landmarks.source import Source
from dentoceph.landmarks.table import Kind

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

OTHER_SCAN = "placed on another scan"
_CLEARLY_BETTER = 1.3
_SAME_SURFACE_MM = 0.05

Move = Callable[[LandmarkSet], LandmarkSet]


class NotThisScan(DentoCephError):
    """The refusal of points that do not belong on a scan."""


@dataclass(frozen=True, eq=False)
class Placement:
    """Points on a scan."""

    points: LandmarkSet
    """Those of this scan, in its own LPS."""
    others: LandmarkSet
    """The rest as they were given, such as the other jaw's."""
    scan: "Mesh | Volume"
    """The scan, with an assumed order of slices settled."""
    to_scan: np.ndarray
    """(4, 4) from the frame that the points were given in to the scan's."""
    is_other_scan: bool = False
    """The points fit, but were placed on another scan, of which this may be a cropped or cleaned copy."""

    def scan_in_given_frame(self) -> "Mesh | Volume":
        """Move the scan to the points as they were given, which keeps a head's orientation and two jaws' bite."""
        if np.allclose(self.to_scan, np.eye(4), rtol=0, atol=1e-9):
            return self.scan  # a mesh keeps what it has worked out, which is most of its memory
        if isinstance(self.scan, Volume):
            return replace(self.scan, ijk_to_lps=np.linalg.inv(self.to_scan) @ self.scan.ijk_to_lps)
        return self.scan.moved(self.to_scan[:3, 3], np.linalg.inv(self.to_scan[:3, :3]))


def place(
    landmarks: LandmarkSet,
    scan: "Mesh | Volume",
    name: str = "The point set",
    scan_name: str = "this scan",
    from_world: Move | None = None,
) -> Placement:
    """Bring the points of a head, or of a mesh's jaws, into a scan's own LPS. Raises `NotThisScan` with the cause.

    Points that state this scan come back from any frame. All others must fit its anatomy, and if they state another
    scan they become uncertain. `from_world` undoes the transform under which Slicer shows the scan.
    """
    kind: Kind = "head" if isinstance(scan, Volume) else "jaw"
    if (found := kind_of(landmarks)) not in (None, kind):
        raise NotThisScan(f"{name} holds points of a {found}, and {scan_name} is a {kind}.")
    parts = split_by_scan(replace(landmarks, kind=kind))
    source = Source.of(scan)

    def best_of(parts: list[LandmarkSet]) -> Placement | str:
        matches = (_matched(part, scan, source) for part in parts)
        return next(filter(None, matches), None) or _fitted(parts, scan, source, from_world)

    if isinstance(best := best_of(parts), str):
        raise NotThisScan(f"{name} does not belong on {scan_name}: {best}.")
    placed = best.points.positions_lps()
    if kind == "jaw" and (rest := [x for x in parts if x.positions_lps().keys() - placed.keys()]):
        other = best_of(rest)
        if not isinstance(other, str) and _is_other_jaw(best, other):
            points = {point.label: point for point in (*other.points, *best.points)}
            best = replace(best, points=replace(best.points, landmarks=tuple(points[x] for x in landmarks.labels)))
    others = tuple(point for point in landmarks if point.label not in best.points)
    return replace(best, others=replace(landmarks, landmarks=others))


def _is_other_jaw(first: Placement, second: Placement) -> bool:
    """Tell a mesh that holds both jaws from one with a few points that are named for the wrong jaw."""
    are_two = len(jaws_of_set(LandmarkSet((*first.points, *second.points)))) > 1
    are_alike = first.is_other_scan == second.is_other_scan
    return are_two and are_alike and np.allclose(first.to_scan, second.to_scan, rtol=0, atol=0.01)


def stamped(landmarks: LandmarkSet, scan: "Mesh | Volume") -> LandmarkSet:
    """State that points which were just found in this scan's own LPS belong to it."""
    return landmarks.with_source(Source.of(_ordered(scan, landmarks)))


def match(part: LandmarkSet, source: Source) -> LandmarkSet | None:
    """Bring points that state this source's scan into its frame, without the scan. None if they do not state it."""
    if part.scan != source.scan or not all(point.source and point.source.anchors for point in part):
        return None

    @cache
    def way_from(stated: Source) -> tuple[np.ndarray, bool]:
        between = stated.matrix_to(source)
        return between, not is_rigid(between) and not is_rigid(between @ np.linalg.inv(stated.matrix))

    points = []
    for point in part:
        between, is_reshaped = way_from(stated := point.source or source)
        position = point.position_lps and as_point(moved(stated.on_scan(point.position_lps), between))
        point = replace(point, position_lps=position, source=source)
        points.append(_doubted(point) if is_reshaped else point)  # mirrored, its sides are the other way round
    return replace(part, landmarks=tuple(points))


def _matched(part: LandmarkSet, scan: "Mesh | Volume", source: Source) -> Placement | None:
    if (points := match(part, source)) is None or (stated := part.source) is None:
        return None
    between = stated.matrix_to(source)
    if isinstance(scan, Volume):
        if scan.order_is_assumed and np.linalg.det(between) < 0:
            scan = replace(scan.with_reversed_order(), order_is_assumed=False)
            return _matched(part, scan, Source.of(scan))
    elif (between != np.eye(4)).any() and judge_for(scan)(points).ratio > 1:
        return None  # rounding can make a mesh choose other anchors
    return Placement(points, part, scan, between @ np.linalg.inv(stated.matrix))


def _fitted(
    parts: list[LandmarkSet], scan: "Mesh | Volume", source: Source, from_world: Move | None
) -> Placement | str:
    """Choose the part and the frame that fit the anatomy, or say why none does."""
    judge = judge_for(scan)
    tried = [(part, x, judge(x)) for part in parts for x in _frames(part, from_world)]
    tried = [x for x in tried if x[0].positions_lps()] or tried
    least = min(misfit.ratio for *_, misfit in tried)
    part, points, misfit = next(x for x in tried if x[2].ratio <= max(least, min(1, _CLEARLY_BETTER * least)))
    is_other = part.scan not in ("", source.scan)
    if is_other and (misfit.ratio > 1 or not misfit.finding):
        return "it was made on another scan" + (misfit.finding and f", and {misfit.finding}")
    if misfit.ratio > 1:
        is_swapped = any(judge(x.transformed(SWAP_LPS_RAS)).ratio <= 1 for _, x, _ in tried)
        cause = "LPS and RAS seem to be mixed up" if is_swapped else "they may belong to another scan or frame"
        return f"{misfit.finding}, so {cause}"
    scan, labels = _ordered(scan, points), list(points.positions_lps())
    to_scan = fit_affine(part.to_array(labels), points.to_array(labels)) if labels else np.eye(4)
    if is_other:
        gaps_mm = np.empty(0) if isinstance(scan, Volume) else scan.gaps_mm(points.to_array(labels))
        kept = set(compress(labels, gaps_mm < _SAME_SURFACE_MM))
        points = replace(points, landmarks=tuple(x if x.label in kept else _doubted(x) for x in points))
    return Placement(stamped(points, scan), part, scan, to_scan, is_other)


def _frames(part: LandmarkSet, from_world: Move | None) -> Iterator[LandmarkSet]:
    """Give the points in each frame that they may share with the scan, the likeliest first."""
    views = [] if from_world is None else [from_world]
    if part.source is not None:
        yield (unmoved := part.transformed(np.linalg.inv(part.source.matrix)))
        yield from (view(unmoved) for view in views)
    if part.source is None or part.source.frame:
        yield from (view(part) for view in views)
        yield part


def _ordered(scan: "Mesh | Volume", points: LandmarkSet) -> "Mesh | Volume":
    return scan.ordered_to_hold(points.to_array(list(points.positions_lps()))) if isinstance(scan, Volume) else scan


def _doubted(point: Landmark) -> Landmark:
    is_unchecked = point.status is Status.DETECTED and not point.reviewed
    return replace(point, status=Status.UNCERTAIN, reason=OTHER_SCAN) if is_unchecked else point
