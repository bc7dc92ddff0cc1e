"""Finds each crown and the palate on a cast, from its landmarks."""

from dataclasses import dataclass

import numpy as np

from dentoceph.errors import DentoCephError
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.transforms import moved
from dentoceph.geometry.vectors import lengths, unit
from dentoceph.landmarks.dental import Jaw, successor
from dentoceph.landmarks.kinds import jaw_of_set
from dentoceph.landmarks.table import JAW
from dentoceph.registration.visit import Visit

_BELOW_CONTACTS_MM, _GAP_MM = 2.0, 0.5
"""A crown is taken down to this far below its contact points, and to this far from its neighbours."""
_LEAST_CROWN_MM2, _LEAST_PALATE_MM2 = 12.0, 120.0
_PALATE_MM = np.array([[-9, 13, 7], [9, 36, 30]])
"""The box in the typical upper jaw that holds the third rugae and the vault behind them."""


@dataclass(frozen=True, eq=False)
class Crown:
    surface: Mesh
    centre_lps: np.ndarray
    """Midway between the contact points."""
    axes: np.ndarray
    """(3, 3) the mesial, buccal and occlusal directions, level with the occlusal plane."""

    @property
    def radius_mm(self) -> float:
        """How far the crown reaches from its centre, with the gap that was left to its neighbours."""
        return float(np.percentile(lengths(self.surface.centroids - self.centre_lps), 95)) + _GAP_MM


@dataclass(frozen=True, eq=False)
class Cast:
    """The parts of one jaw's scan. Their faces point outwards."""

    mesh: Mesh
    jaw: Jaw
    crowns: dict[int, Crown]
    """By FDI number."""
    palate: Mesh | None
    typical_to_lps: np.ndarray

    @classmethod
    def of(cls, visit: Visit) -> "Cast":
        assert isinstance(visit.scan, Mesh)
        jaw, mesh = jaw_of_set(visit.points), visit.scan.without_broken_faces()
        if jaw is None or (frame := visit.typical_to_lps(JAW.where(jaw=jaw))) is None:
            raise DentoCephError(f"{visit.name} has too few landmarks to be superimposed.")
        occlusal, positions = frame[:3, 2] * (-1 if jaw == "upper" else 1), visit.points.positions_lps()
        parts = {}
        for fdi in dict.fromkeys(JAW[label].fdi for label in visit.placed(JAW.where(jaw=jaw))):
            ends = [JAW.by_tooth[fdi, end].label for end in "MD"]
            if all(end in positions for end in ends):
                parts[fdi] = _crown(mesh, fdi, visit.points.to_array(ends), occlusal, frame)
        parts = {fdi: part for fdi, part in parts.items() if mesh.areas[part[0]].sum() > _LEAST_CROWN_MM2}
        if len(parts) < 2:
            raise DentoCephError(f"{visit.name} has too few teeth with both contact points to be superimposed.")
        if sum(mesh.area_vectors[faces].sum(axis=0) for faces, *_ in parts.values()) @ occlusal < 0:
            mesh = Mesh(mesh.vertices, mesh.faces[:, ::-1])
        crowns = {fdi: Crown(mesh.keep_faces(faces), centre, axes) for fdi, (faces, centre, axes) in parts.items()}
        return cls(mesh, jaw, crowns, _palate(mesh, frame, occlusal) if jaw == "upper" else None, frame)

    def around(self, centre_lps: np.ndarray, radius_mm: float) -> Mesh:
        """Cut out the surface within a ball."""
        return self.mesh.keep_faces(lengths(self.mesh.centroids - centre_lps) < radius_mm)


def _crown(
    mesh: Mesh, fdi: int, contacts: np.ndarray, occlusal: np.ndarray, frame: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give a tooth's faces, centre and axes."""
    mesial, distal = contacts
    centre, forwards = (mesial + distal) / 2, unit(mesial - distal - (mesial - distal) @ occlusal * occlusal)
    across = np.cross(occlusal, forwards)
    axes = np.array([forwards, across * np.sign(across @ (centre - moved(np.array([0, 25, 0]), frame))), occlusal])
    along, out, up = ((mesh.centroids - centre) @ axes.T).T
    is_near = (np.abs(along) < lengths(mesial - distal) / 2 - _GAP_MM) & (
        np.abs(out) < (6.5 if successor(fdi) % 10 > 3 else 5)
    )
    return np.flatnonzero(is_near & (up > -_BELOW_CONTACTS_MM) & (up < 7)), centre, axes


def _palate(mesh: Mesh, frame: np.ndarray, occlusal: np.ndarray) -> Mesh | None:
    """The vault counts only if its midline is there, and is not the flat lid with which some programs close it."""
    typical = moved(mesh.centroids, np.linalg.inv(frame))
    is_inside = ((typical > _PALATE_MM[0]) & (typical < _PALATE_MM[1])).all(axis=1) & (mesh.area_vectors @ occlusal > 0)
    areas = mesh.areas * is_inside
    is_flat = lengths(mesh.area_vectors[is_inside].sum(axis=0)) > 0.98 * areas.sum()
    has_midline = areas[np.abs(typical[:, 0]) < 3].sum() > _LEAST_PALATE_MM2 / 3
    return mesh.keep_faces(is_inside) if areas.sum() > _LEAST_PALATE_MM2 and has_midline and not is_flat else None
