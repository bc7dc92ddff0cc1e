"""Which scan a point was placed on, and in which frame its position is given."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from dentoceph.geometry.fingerprint import fingerprint
from dentoceph.geometry.transforms import Point, fit_affine, moved
from dentoceph.geometry.volume import Volume

if TYPE_CHECKING:
    from dentoceph.geometry.mesh import Mesh

SCAN_FRAME = "scan"
"""What a file calls the frame of the scan's own coordinates."""
SOURCE_FIELDS = ("scan", "frame", "anchors", "warp")
_SAME_MM = 0.02
_FINGERPRINT = re.compile("[mv][0-9a-f]{12}")

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Source:
    """A point's scan and frame. Its position is `matrix` applied to the sum of its place on the scan and `warp`."""

    scan: str
    """The scan's fingerprint."""
    frame: Numbers = ()
    """The first three rows of the matrix from the scan's LPS to the point's. Empty where they are the same."""
    anchors: Numbers = ()
    """The scan's four anchors in its own LPS, by which a copy in another pose is matched. Empty if unknown."""
    warp: Numbers = ()
    """How far a non-linear transform has shifted this point."""

    @classmethod
    def of(cls, scan: "Mesh | Volume") -> "Source":
        """Describe points in the scan's own coordinates."""
        digest, anchors = fingerprint(scan)
        return cls(digest, anchors=_numbers(anchors, 4))

    @classmethod
    def from_fields(cls, fields: Mapping[str, str]) -> "Source | None":
        """Read what `fields` wrote, or give None if no scan is stated."""
        if not _FINGERPRINT.fullmatch(scan := fields.get("scan", "").lower()):
            return None  # a user's own table may have a column of that name
        frame = () if fields.get("frame", "").lower() == SCAN_FRAME else read_numbers(fields, "frame", 12)
        anchors = read_numbers(fields, "anchors", 12) if fields.get("frame") else ()
        source = cls(scan, frame, anchors, read_numbers(fields, "warp", 3))
        if abs(np.linalg.det(source.matrix)) < 1e-12:
            raise ValueError("the frame is no transform that can be undone")
        return source

    def fields(self) -> dict[str, str]:
        """Give the text of each of `SOURCE_FIELDS`."""
        texts = self.scan, numbers_text(self.frame) or SCAN_FRAME, numbers_text(self.anchors), numbers_text(self.warp)
        return dict(zip(SOURCE_FIELDS, texts, strict=True))

    @property
    def matrix(self) -> np.ndarray:
        """(4, 4) from the scan's LPS to the point's."""
        return np.vstack([np.reshape(self.frame, (3, 4)), (0, 0, 0, 1)]) if self.frame else np.eye(4)

    def on_scan(self, position_lps: Point) -> np.ndarray:
        """Take the point's position back to the scan's own LPS."""
        position = np.array(position_lps, float)
        return (moved(position, np.linalg.inv(self.matrix)) if self.frame else position) - (self.warp or 0)

    def matrix_to(self, copy: "Source") -> np.ndarray:
        """Give the (4, 4) transform from the scan's own LPS to that of a copy, which may lie in another pose."""
        if np.allclose(self.anchors, copy.anchors, rtol=0, atol=0.002):
            return np.eye(4)
        return fit_affine(np.reshape(self.anchors, (4, 3)), np.reshape(copy.anchors, (4, 3)))

    def moved(self, matrix: np.ndarray) -> "Source":
        """Follow the point through a (4, 4) transform."""
        frame = (matrix @ self.matrix)[:3]
        is_scan_frame = np.allclose(frame, np.eye(4)[:3], rtol=0, atol=(1e-6, 1e-6, 1e-6, 1e-3))
        return replace(self, frame=() if is_scan_frame else _numbers(frame, 9))

    def warped(self, shift_lps: np.ndarray) -> "Source":
        """Follow the point through a shift that is its alone."""
        if not np.abs(shift_lps).max() > 1e-3:
            return self
        warp = np.linalg.pinv(self.matrix[:3, :3]) @ shift_lps + (self.warp or 0)
        return replace(self, warp=_numbers(warp, 4) if np.abs(warp).max() > 1e-3 else ())

    def is_like(self, other: "Source") -> bool:
        """Tell whether both name one scan, lying in the same place."""
        if self.scan != other.scan:
            return False
        if not (self.anchors and other.anchors):
            return np.allclose(self.matrix, other.matrix, rtol=0, atol=1e-3)
        places = [np.c_[np.reshape(x.anchors, (4, 3)), np.ones(4)] @ x.matrix.T for x in (self, other)]
        return np.allclose(places[0], places[1], rtol=0, atol=_SAME_MM)


@lru_cache(maxsize=1024)  # Slicer describes every point at each step of a drag
def numbers_text(numbers: Numbers) -> str:
    """Write numbers as one cell that a spreadsheet leaves alone."""
    return f"[{' '.join(f'{number:.12g}' for number in numbers)}]" if numbers else ""


def read_numbers(fields: Mapping[str, str], name: str, count: int) -> Numbers:
    """Read what `numbers_text` wrote. A note that somebody typed after it is ignored."""
    if not (text := fields.get(name, "")):
        return ()
    try:
        numbers = tuple(map(float, text.partition("]")[0].removeprefix("[").replace(",", ".").split()))
    except ValueError:
        numbers = ()
    if len(numbers) != count or not all(abs(number) < 1e12 for number in numbers):
        raise ValueError(f"'{name}' is not the {count} numbers that DentoCeph wrote there")
    return numbers


def _numbers(values: ArrayLike, decimals: int) -> Numbers:
    return tuple((np.round(np.ravel(values), decimals) + 0.0).tolist())
