"""python -m research.measurement_checks DATA: prints the figures of docs/measurement-checks.md. It runs no network."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

from dentoceph import Measurements, read_landmarks
from dentoceph.analysis.geometry import Positions, direction
from dentoceph.analysis.head import PLACEMENT_MM, HeadAnalysis
from dentoceph.analysis.plausibility.head import implausible_head_points
from dentoceph.analysis.plausibility.patient import other_patient
from dentoceph.analysis.teeth import TeethAnalysis
from dentoceph.landmarks.examiners import radius_mm
from dentoceph.landmarks.table import HEAD, JAW
from research.ceph.label_files import all_labels
from research.commands import print_results
from research.dental.label_files import points_by_scan
from research.measurement_trials import Cast, Points, as_set, casts_in_bite, films, hinged, lowered

Figures = dict[str, str]


def _share(answers: Iterable[object]) -> str:
    told = [bool(answer) for answer in answers]
    return f"{sum(told)} of {len(told)}"


def _named(trials: Sequence[tuple[str, Iterable[str]]]) -> str:
    alone = _share(set(suspects) == {label} for label, suspects in trials)
    return f"named {_share(label in suspects for label, suspects in trials)}, alone {alone}"


def _heads(data: Path, rng: np.random.Generator) -> Figures:
    real = [read_landmarks(data / x).positions_lps() for x in ("cbct/pre_surgery.csv", "landmarked/case_67.csv")]
    sets: dict[str, Iterable[Positions]] = {f"films, {x}": films(data, x).values() for x in ("senior", "junior")}
    sets |= {"the CBCT and case_67": real, "model-labelled heads": [x.points for x in all_labels().values()]}
    figures = {f"false alarms: {x}": _share(map(implausible_head_points, heads)) for x, heads in sets.items()}
    for mm in (10, 15, 20, 30):
        figures[f"one point moved by {mm} mm"] = _named(
            [
                (label, implausible_head_points(head | {label: at + mm * direction(rng.normal(size=3))}))
                for head in real * 2
                for label, at in head.items()
            ]
        )
    for name, head in zip(("the CBCT", "case_67", "the typical head"), [*real, HEAD.typical_by_label], strict=True):
        heads = (Measurements({"head": as_set(hinged(head, degrees))}) for degrees in range(6))
        figures[f"FMA of {name}, hinged by 0 to 5"] = ", ".join(results["FMA"].status for results in heads)
    return figures


def _suspects(points: Positions) -> Iterable[str]:
    return TeethAnalysis(as_set(points)).cloud.suspects


def _jaws(data: Path, rng: np.random.Generator) -> Figures:
    sets: dict[str, list] = {
        name: list(dict(sorted(points_by_scan(name).items())).values()) for name in ("train", "test")
    }
    sets["reference"] = [read_landmarks(path).positions_lps() for path in sorted(data.glob("reference/*.csv"))]
    figures = {f"false alarms: {name}": _share(map(_suspects, jaws)) for name, jaws in sets.items()}
    for feature in ("contact", "cusp"):
        for places in (1, 2):
            trials = []
            for jaw in sets["test"] * 2:
                rows = [JAW[label] for label in jaw if JAW[label].feature == feature]
                moves = [
                    (a, b) for a, b in permutations(rows, 2) if (a.suffix, abs(a.fdi - b.fdi)) == (b.suffix, places)
                ]
                if moves:
                    row, other = moves[rng.integers(len(moves))]
                    trials.append((row.label, _suspects(jaw | {row.label: jaw[other.label]})))
            figures[f"a {feature} moved by {places} teeth"] = _named(trials)
    return figures


def _verdicts(pairs: Iterable[tuple[Cast, Cast]], is_stated: bool = False) -> str:
    verdicts = (TeethAnalysis(as_set(x[0] | y[0]), [x[1], y[1]], is_stated).occlusion for x, y in pairs)
    counts = Counter("blank" if x.apart else "uncertain" if x.doubt else "measured" for x in verdicts)
    return ", ".join(f"{counts[status]} {status}" for status in ("measured", "uncertain", "blank"))


def _bites(pairs: Sequence[tuple[Cast, Cast]]) -> Figures:
    trials = {"in bite": pairs} | {f"opened by {mm} mm": [(x, lowered(y, mm)) for x, y in pairs] for mm in (0.5, 1, 2)}
    trials["two patients"] = [(first[0], second[1]) for first, second in permutations(pairs[:12], 2)]
    return {name + ", stated" * x: _verdicts(some, x) for name, some in trials.items() for x in (False, True)}


def _patients(pairs: Sequence[Points], rng: np.random.Generator) -> Figures:
    """A head's tooth points are those of a pair of casts, with the error of a checked point."""
    sd_mm = PLACEMENT_MM / radius_mm((1, 1, 1))
    casts = [TeethAnalysis(as_set(pair)).cloud for pair in pairs]
    teeth = ({x: rng.normal(at, sd_mm) for x, at in pair.items() if x in HEAD} for pair in [*pairs] * 4)
    heads = [(index % len(pairs), HeadAnalysis(as_set(points)).cloud) for index, points in enumerate(teeth)]
    return {
        f"{name}, {'with' if in_bite else 'without'} the bite": _share(
            other_patient(head, cast, in_bite)
            for owner, head in heads
            for index, cast in enumerate(casts)
            if (index == owner) == is_same
        )
        for name, is_same in (("one patient", True), ("two patients", False))
        for in_bite in (False, True)
    }


def _results(data: Path) -> Iterator[tuple[str, Figures]]:
    rng = np.random.default_rng(0)
    yield "Heads", _heads(data / "ceph", rng)
    yield "Jaws", _jaws(data / "dental", rng)
    pairs = casts_in_bite(data / "dental/test", points_by_scan("test"))
    yield "The bite of the test pairs, with their surfaces", _bites(pairs)
    yield "Doubted pairings of a head and casts", _patients([upper[0] | lower[0] for upper, lower in pairs], rng)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m research.measurement_checks", description=__doc__)
    parser.add_argument("data", type=Path, help="the real scans' folder, with dental/ and ceph/")
    print_results("none", _results(parser.parse_args().data))


if __name__ == "__main__":
    main()
