"""The points and lines that a construction names, as seen in its view."""

from collections.abc import Callable, Collection, Mapping
from typing import get_args

import numpy as np

from dentoceph.analysis.definitions.entry import Entry, nearest
from dentoceph.analysis.definitions.rule import Formula, Needs, Seen
from dentoceph.analysis.measure import both_sides
from dentoceph.geometry.vectors import lengths, unit

DIRECTIONS = {
    "left": (1, 0, 0), "right": (-1, 0, 0), "backwards": (0, 1, 0), "forwards": (0, -1, 0),
    "up": (0, 0, 1), "down": (0, 0, -1),
}  # fmt: skip
VIEWS = {"space": "left backwards up", "side": "forwards up", "front": "left up", "top": "forwards left"}
"""The directions of each view's axes. A flat view's run rightwards and upwards on the page."""
_NEEDS: dict[str, Needs] = {"space": "nothing", "side": "axes", "front": "horizontal", "top": "midline"}
_SHORTEST_MM, MOST_MEMBERS = 1e-3, 30
Line = Callable[[Seen], tuple[np.ndarray, np.ndarray]]
"""Gives a point of the line and its unit direction."""


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give the cross product in a flat view: positive if the second lies anticlockwise of the first."""
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def direction_of(vectors: np.ndarray) -> np.ndarray:
    """Give unit vectors, or NaN for those too short to have a direction."""
    return np.where(lengths(vectors)[..., None] > _SHORTEST_MM, unit(vectors), np.nan)


class Points:
    """Turns names into formulas for one measure, and notes which landmarks, lines and planes they use."""

    def __init__(self, view: str, labels: Collection[str], constructed: Mapping[str, Entry], swaps: Mapping[str, str]):
        """`labels` are those that may be named, or empty for any. `swaps` put one name in the place of another."""
        self.view, self._labels, self._constructed, self._swaps = view, labels, constructed, swaps
        self._axes = np.array([DIRECTIONS[name] for name in VIEWS[view].split()], float).T
        self.needs, self.is_on_planes, self.is_on_head_planes = _NEEDS[view], False, False
        self.names: dict[str, None] = {}
        """The landmarks and pairs, in the order of their first use."""
        self.lines: dict[tuple[tuple[str, ...], tuple[str, ...]], None] = {}
        self._formulas: dict[str, Formula | None] = {}
        self.averaged: dict[str, tuple[str, ...]] = {}
        """The labels whose mean each point is, if it is one."""

    def __contains__(self, name: str) -> bool:
        return name in self._formulas

    def need(self, needs: Needs) -> None:
        self.needs, self.is_on_planes = max(self.needs, needs, key=get_args(Needs).index), True

    def require_flat(self, entry: Entry) -> None:
        if self.view == "space":
            entry.refuse('needs a flat view: give the measure view = "side", "front" or "top"')

    def point(self, entry: Entry) -> Formula:
        name = self._name(entry)
        if name not in self._formulas:
            self._formulas[name] = None
            build = self._construct(name) if name in self._constructed else self._landmark(name, entry)
            key = f"\0{name}"  # computed once, however often it is named
            self._formulas[name] = lambda seen: seen[key] if key in seen else seen.setdefault(key, build(seen))
        return self._formulas[name] or entry.refuse(f"constructs {name} from itself")

    def step(self, start: Entry, end: Entry) -> Formula:
        """Give the vector from one point to another."""
        first, second = self.point(start), self.point(end)
        if first is second:
            end.refuse(f"names {self._name(end)} twice")
        if all(ends := tuple(self.averaged.get(self._name(entry), ()) for entry in (start, end))):
            self.lines[ends[0], ends[1]] = None
        return lambda seen: second(seen) - first(seen)

    def line(self, start: Entry, end: Entry) -> Line:
        """Give the line from a point to another point, or in a direction."""
        through = self.point(start)
        way = self._direction(end) if end.text() in DIRECTIONS else self.step(start, end)
        return lambda seen: (through(seen), direction_of(way(seen)))

    def way(self, entry: Entry) -> Formula:
        """Give the unit vector of a direction's name, or of a line."""
        if isinstance(entry.value, str):
            return self._direction(entry)
        line = self.line(*entry.listed(2, 2, '["S", "N"]'))
        return lambda seen: line(seen)[1]

    def _name(self, entry: Entry) -> str:
        return self._swaps.get(entry.text(), entry.text())

    def _direction(self, entry: Entry) -> Formula:
        vector = DIRECTIONS[name := entry.choice(DIRECTIONS)] @ self._axes
        if not vector.any():
            entry.refuse(f"is {name}, which the {self.view} view does not show")
        is_upright = name in ("up", "down")  # which, from the front, is the midsagittal plane's trace
        self.need("horizontal" if self.view == "side" or is_upright == (self.view == "space") else "midline")
        return lambda seen: vector

    def _landmark(self, name: str, entry: Entry) -> Formula:
        self.averaged[name] = tuple(dict.fromkeys(both_sides(name)))
        for label in self.averaged[name]:
            if self._labels and label not in self._labels:
                hint = nearest(label, [*self._labels, *self._constructed])
                entry.refuse(f"names {label}, which is neither a landmark of this scan{hint} nor among custom_points")
        self.names[name] = None
        return lambda seen: seen[name] @ self._axes

    def _construct(self, name: str) -> Formula:
        entry = self._constructed[name].table("midpoint", "crossing")
        if len(entry.value) != 1:
            entry.refuse("needs either midpoint or crossing")
        if "midpoint" in entry:
            members = entry["midpoint"].listed(2, MOST_MEMBERS, '["B", "Pog"]')
            points = [self.point(member) for member in members]
            if all(self._name(member) in self.names for member in members):
                self.averaged[name] = sum((self.averaged[self._name(member)] for member in members), ())
            return lambda seen: np.mean([point(seen) for point in points], axis=0)
        self.require_flat(entry["crossing"])
        lines = entry["crossing"].listed(2, 2, '[["S", "N"], ["*Go", "Me"]]')
        first, second = (self.line(*line.listed(2, 2, '["S", "N"]')) for line in lines)

        def crossing(seen: Seen) -> np.ndarray:
            (start, way), (other, other_way) = first(seen), second(seen)
            sine = cross(way, other_way)
            return start + way * (cross(other - start, other_way) / np.where(abs(sine) > 1e-6, sine, np.nan))[:, None]

        return crossing
