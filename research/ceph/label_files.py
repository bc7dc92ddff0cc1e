"""The model-labelled landmarks in labels/.

derived.csv holds what the labelling command finds, in each scan's LPS millimetres. placed.csv holds points that
were read off zoomed slices; they replace derived ones, and blank coordinates mean a missing tooth. review.json holds
what the contact sheets showed to be wrong: a shift in millimetres (left, back, up), or null to drop the point.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from dentoceph.landmarks.table import HEAD
from dentoceph.training.ceph.cases import Labels, Points

FOLDER = Path(__file__).parent / "labels"


def write_derived(scans: Mapping[str, Points], path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["scan", "label", "l", "p", "s"])
        for scan, points in sorted(scans.items()):
            writer.writerows([scan, label, *(f"{v:.1f}" for v in points[label])] for label in HEAD if label in points)


@cache
def all_labels() -> dict[str, Labels]:
    """Read each scan's labels, with the review applied."""
    rows: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name in ("derived.csv", "placed.csv"):
        for scan, label, *position in csv.reader((FOLDER / name).read_text().splitlines()[1:]):
            rows[scan][label] = position
    review = json.loads((FOLDER / "review.json").read_text())
    return {scan: _reviewed(found, review.get(scan, {})) for scan, found in rows.items()}


def _reviewed(rows: dict[str, list[str]], changes: dict[str, list[float] | None]) -> Labels:
    points = {label: np.array(position, float) for label, position in rows.items() if all(position)}
    missing, axes = frozenset(rows.keys() - points.keys()), Labels(points).frame()[:3, :3]
    for label, shift in changes.items():
        if shift is None:
            del points[label]
        else:
            points[label] = points[label] + axes @ shift
    return Labels(points, missing)
