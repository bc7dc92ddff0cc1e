"""The two tables of landmarks, `tables/head.csv` and `tables/jaw.csv`. All that is known of a label is in its row."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dentoceph.geometry.transforms import Point
from dentoceph.landmarks.dental import Jaw, is_primary

Kind = Literal["jaw", "head"]
"""What a set of points was placed on: a dental mesh, or a CT or CBCT."""
SCAN_TYPES: dict[Kind, str] = {"jaw": "mesh", "head": "head"}
"""What `train --kind` and the tables of `evaluate` call the scans of each kind."""


@dataclass(frozen=True)
class Definition:
    """One row of a landmark table."""

    label: str
    mirror: str
    """The same point on the other side. A midline point is its own mirror."""
    side: Literal["right", "left", "midline"]
    structure: Literal["cranium", "maxilla", "mandible", "tooth", "skin"]
    tissue: Literal["bone", "crown", "root", "skin"]
    jaw: Jaw | None
    """The jaw that the point moves with."""
    teeth: tuple[int, ...]
    """The FDI numbers of the teeth without which the point does not exist. It is filed under the first."""
    suffix: str
    """Which point of its tooth it is. Such points of different teeth share a network's output."""
    feature: str
    """The class of a point on a tooth: cusp (or incisal edge), contact, fossa, embrasure, apex, facial (FA),
    gingival (CB, CL) or ridge (MR, DR)."""
    typical_lps: Point | None
    """In an adult, with the Frankfort or the occlusal plane level. It says where to look: no result is drawn to it."""
    examiner_sd_mm: Point | None
    """One examiner's standard deviation about the point's settled place.

    The axes are left, back and up in a head; distal, buccal and occlusal on a jaw.
    """
    definition: str

    @property
    def fdi(self) -> int:
        return self.teeth[0]

    @property
    def is_primary(self) -> bool:
        return any(map(is_primary, self.teeth))

    @property
    def is_cusp(self) -> bool:
        return self.feature == "cusp"

    @property
    def is_contact(self) -> bool:
        return self.feature == "contact"


class LandmarkTable(Mapping[str, Definition]):
    """Definitions by label, in order. A model holds the part of a table that it detects, in the order of its outputs.

    >>> HEAD.where(structure="maxilla", side="midline").labels[:3]
    ('ANS', 'PNS', 'A')
    """

    def __init__(self, kind: Kind, rows: Iterable[Definition]) -> None:
        self.kind, self._rows = kind, {row.label: row for row in rows}
        self.labels = tuple(self._rows)

    def __getitem__(self, label: str) -> Definition:
        return self._rows[label]

    def __contains__(self, label: object) -> bool:
        return label in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def index(self, label: str) -> int:
        return self.labels.index(label)

    def select(self, labels: Iterable[str]) -> "LandmarkTable":
        """Take these rows, in this order."""
        return LandmarkTable(self.kind, (self[label] for label in labels))

    def where(self, **wanted: object) -> "LandmarkTable":
        """Take the rows whose columns have these values."""
        return self.select(x for x, row in self.items() if all(getattr(row, key) == wanted[key] for key in wanted))

    @cached_property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        """The labels of each pair: right, then left."""
        return tuple((x, row.mirror) for x, row in self.items() if row.side == "right" and row.mirror in self)

    @cached_property
    def typical_lps(self) -> np.ndarray:
        """(N, 3) in the order of the rows."""
        return np.array([row.typical_lps for row in self.values()], float)

    @cached_property
    def typical_by_label(self) -> dict[str, Point]:
        return {label: row.typical_lps for label, row in self.items() if row.typical_lps is not None}

    @cached_property
    def cranium(self) -> "LandmarkTable":
        """The points on bone that do not move when the mouth opens."""
        return self.select(label for label, row in self.items() if row.tissue == "bone" and row.jaw != "lower")

    @cached_property
    def by_tooth(self) -> dict[tuple[int, str], Definition]:
        """The points on teeth, by FDI number and suffix."""
        return {(row.fdi, row.suffix): row for row in self.values() if row.teeth}


def _definition(cells: dict[str, Any]) -> Definition:
    vectors = {name: tuple(map(float, cells[name].split())) or None for name in ("typical_lps", "examiner_sd_mm")}
    cells |= vectors | {"jaw": cells["jaw"] or None, "teeth": (*map(int, cells["teeth"].split()),)}
    return Definition(**cells)


def _read(kind: Kind) -> LandmarkTable:
    with (Path(__file__).parent / "tables" / f"{kind}.csv").open(encoding="utf-8", newline="") as file:
        return LandmarkTable(kind, map(_definition, csv.DictReader(file)))


HEAD, JAW = _read("head"), _read("jaw")
TABLES: dict[Kind, LandmarkTable] = {"jaw": JAW, "head": HEAD}
_JAWS_BY_LABEL = {label: row.jaw for label, row in JAW.items()}


def jaw_of(label: str) -> Jaw | None:
    """Give the jaw of a dental landmark, or None for any other label."""
    return _JAWS_BY_LABEL.get(label)
