"""The trials of `docs/compare.md`. Each gives worded figures."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from dentoceph.comparison.comparison import Comparison
from dentoceph.errors import DentoCephError
from dentoceph.geometry.transforms import as_point, moved
from dentoceph.geometry.vectors import lengths
from dentoceph.landmarks.dental import tooth_name
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.table import HEAD, JAW
from dentoceph.registration.alignment import align_visits
from dentoceph.registration.casts import CastPair
from dentoceph.registration.heads import HeadPair
from dentoceph.registration.regions import MANDIBLE, MAXILLA
from dentoceph.registration.visit import Visit
from research.dental.jaw_files import read_jaw
from research.figures import Lines, share
from research.superimposition.casts import recast, rendered
from research.superimposition.heads import osteotomies, random_motion, rescanned
from research.superimposition.visits import detected


def _sizes(errors: Sequence[float], unit: str = "mm") -> str:
    return f"mean {np.mean(errors):.3f} {unit}, largest {np.max(errors):.3f} ({len(errors)})" if errors else "none"


def _gaps_mm(points: np.ndarray, first: np.ndarray, second: np.ndarray) -> list[float]:
    return lengths(moved(points, first) - moved(points, second)).reshape(-1).tolist()


@dataclass(frozen=True)
class Trials:
    """Every simulated head and cast goes through the detector, so that each fit starts as a user's does."""

    cache: Path

    def unchanged_heads(self, paths: Sequence[Path]) -> Lines:
        errors, verdicts, sure, seconds = [], [], [], []
        for seed, path in enumerate(paths):
            before = detected(path, self.cache)
            volume, pose = rescanned(before, np.random.default_rng(seed))
            after, start = detected(volume, self.cache), time.process_time()
            (comparison := Comparison(before, after)).encode(".html", "")
            seconds.append(time.process_time() - start)
            errors += _gaps_mm(before.points.to_array(before.placed(HEAD)), comparison.alignment.fit.to_moving, pose)
            verdicts += [x.is_real for x in comparison.values() if x.is_real is not None]
            sure.append(not comparison.alignment.fit.doubt)
        figures = {"error at the landmarks": _sizes(errors), "changes called real": share(verdicts)}
        return figures | {"fits passed as sure": share(sure), "processor time after detection": _sizes(seconds, "s")}

    def moved_jaws(self, paths: Sequence[Path]) -> Lines:
        shifts, turns, sure, covered = [], [], [], []
        for seed, path in enumerate(paths, start=100):
            before, rng = detected(path, self.cache), np.random.default_rng(seed)
            segments = osteotomies(before, rng)
            volume, _ = rescanned(before, rng, list(segments.values()))
            comparison = Comparison(before, detected(volume, self.cache))
            assert isinstance(comparison.pair, HeadPair)
            for region, label in ((MAXILLA, "A"), (MANDIBLE, "B")):
                if label not in before.placed(HEAD):
                    continue
                fit, truth = comparison.pair.fit(region), segments[region.name][1]
                sure.append(comparison[f"{region.name}_up"].status == "measured")
                if fit is not None and sure[-1]:
                    motion, at = comparison.alignment.matrix @ fit.to_moving, before.points.to_array([label])[0]
                    shifts += _gaps_mm(at, motion, truth)
                    turns.append(np.degrees(Rotation.from_matrix(motion[:3, :3] @ truth[:3, :3].T).magnitude()))
                    true_mm = comparison.axes @ (moved(at, truth) - at) * (1, -1, 1)
                    rows = (comparison[f"{region.name}_{way}"] for way in ("left", "forward", "up"))
                    covered += [
                        abs((x.change or 0) - mm) <= (x.uncertainty or 0) for x, mm in zip(rows, true_mm, strict=True)
                    ]
        figures = {"jaws measured as sure": share(sure), "their shift's error": _sizes(shifts)}
        return figures | {"their turn's error": _sizes(turns, "deg"), "shifts within their uncertainty": share(covered)}

    def moved_teeth(self, paths: Sequence[Path]) -> Lines:
        errors, sure, called = [], [], []
        for seed, path in enumerate(paths):
            jaw, rng = read_jaw(path), np.random.default_rng(seed)
            middles = {fdi: jaw.mesh.centroids[jaw.fdi == fdi].mean(axis=0) for fdi in np.unique(jaw.fdi[jaw.fdi > 0])}
            chosen = rng.permutation(list(middles))[: rng.integers(2, 7)]
            motions = {x: random_motion(rng, middles[x], rng.uniform(0.5, 3), rng.uniform(0, 10)) for x in chosen}
            after = detected(recast(jaw.mesh, jaw.fdi, motions, rng)[0], self.cache)
            comparison = Comparison(detected(path, self.cache), after)
            pair = comparison.pair
            assert isinstance(pair, CastPair)
            for fdi, fit in pair.teeth.items():
                rows = [comparison[f"{tooth_name(fdi)}_{way}"] for way in ("mesial", "buccal", "extrusion")]
                sure.append(rows[0].status == "measured")
                at = pair.casts[0].crowns[fdi].centre_lps
                truth = motions.get(min(middles, key=lambda x: lengths(middles[x] - at)))  # whatever its number
                if sure[-1]:
                    errors += _gaps_mm(
                        at, comparison.alignment.matrix @ fit.to_moving, np.eye(4) if truth is None else truth
                    )
                    called += [bool(x.is_real) for x in rows if truth is None]
        return {
            "teeth measured as sure": share(sure),
            "their shift's error": _sizes(errors),
            "unmoved teeth's shifts called real": share(called),
        }

    def casts_into_heads(self, bites: Sequence[Sequence[Path]]) -> Lines:
        """A rendering holds only teeth, so the cast's points, each astray by 1 mm an axis, stand for the head's."""
        errors, sure, strangers = [], [], []
        for seed, paths in enumerate(bites):
            casts, rng = [detected(path, self.cache) for path in paths], np.random.default_rng(seed)
            points = tuple(
                replace(x, position_lps=as_point(x.position_lps + rng.normal(0, 1, 3)), source=None)
                for cast in casts
                for x in cast.points
                if x.label in HEAD and x.position_lps
            )
            volume = rendered([(jaw.mesh, jaw.fdi) for jaw in map(read_jaw, paths)], rng)
            head = Visit(volume, LandmarkSet(points, kind="head"), "the rendering")
            for cast in casts:
                sure.append(_verdict(head, cast) == "sure")
                if sure[-1]:
                    cusps = cast.points.to_array(cast.placed(JAW.where(is_cusp=True)))
                    errors += _gaps_mm(cusps, align_visits(head, cast).matrix, np.eye(4))
            others = (x for step in (1, 2) for x in bites[(seed + step) % len(bites)])
            strangers += [_verdict(head, detected(path, self.cache)) for path in others]
        return {
            "fits passed as sure": share(sure),
            "their error at the cusps": _sizes(errors),
            "other people's casts": _tally(strangers),
        }

    def different_people(self, paths: Sequence[Path], count: int) -> Lines:
        pairs = list(combinations([detected(path, self.cache) for path in paths], 2))
        return {"pairs": _tally([_verdict(*pair) for pair in pairs[:count]])}


def _verdict(fixed: Visit, moving: Visit) -> str:
    try:
        return "marked" if align_visits(fixed, moving).fit.doubt else "sure"
    except DentoCephError:
        return "refused"


def _tally(verdicts: list[str]) -> str:
    return ", ".join(f"{verdicts.count(word)} {word}" for word in ("refused", "marked", "sure"))
