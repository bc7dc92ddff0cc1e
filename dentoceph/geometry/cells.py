"""Cells: patches of surface of a fixed size in millimetres, whatever the size of the triangles."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from dentoceph.geometry.vectors import unit


@dataclass(frozen=True, eq=False)
class Cells:
    centres: np.ndarray  # (N, 3)
    normals: np.ndarray  # (N, 3)
    areas: np.ndarray  # (N,)
    faces: np.ndarray  # (N,) a mesh face that lies in the cell

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, chosen: np.ndarray) -> "Cells":
        return Cells(self.centres[chosen], self.normals[chosen], self.areas[chosen], self.faces[chosen])

    def moved(self, origin: np.ndarray, matrix: np.ndarray) -> "Cells":
        """Move `origin` to zero, then map by `matrix` (3, 3), which may mirror and stretch."""
        centres = (self.centres - origin) @ matrix.T
        normals = unit(self.normals @ np.linalg.inv(matrix))
        return Cells(centres.astype(np.float32), normals.astype(np.float32), self.areas, self.faces)

    def highest(self, count: int) -> np.ndarray:
        """List, in their order, the indices of at most so many cells with the greatest z."""
        return np.arange(len(self)) if len(self) <= count else np.sort(np.argsort(-self.centres[:, 2])[:count])
