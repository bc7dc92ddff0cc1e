"""Fits points of one surface on another with VTK's iterative closest points, leaving out what has changed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkIterativeClosestPointTransform

from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.transforms import moved
from dentoceph.geometry.vectors import lengths, unit
from dentoceph.registration.rigid import Fit, twist_covariance

ALIKE_MM = 0.12
"""Two scans of one surface lie closer than this nearly everywhere."""
_BLOCK_MM, _FLOOR_MM = 2.5, 0.015
_STEPS, _SETTLED_MM = 15, 0.003
_REACHES_MM = (1.0, 0.6, 0.4, 0.3, 0.2, 0.15, *[0.0] * 12)
"""Points within these stay in the fit. An incisor slides along its faces unless its few edge points hold it."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Points spread evenly over surfaces, and the normals there."""

    points: np.ndarray
    normals: np.ndarray

    @classmethod
    def on(cls, surfaces: Iterable[Mesh], count: int) -> "Samples":
        """Take `count` of each surface."""
        rng, points, normals = np.random.default_rng(0), [], []
        for surface in surfaces:
            faces = np.searchsorted(np.cumsum(surface.areas), (np.arange(count) + 0.5) / count * surface.areas.sum())
            points.append(
                np.einsum("nc,ncd->nd", rng.dirichlet((1, 1, 1), count), surface.vertices[surface.faces[faces]])
            )
            normals.append(unit(surface.area_vectors[faces]))
        return cls(np.vstack(points), np.vstack(normals))


def fit_surface(region: str, samples: Samples, target: Mesh, start: np.ndarray) -> Fit:
    """Refine `start` (4, 4), which takes the samples to the target. The agreement is the share that lands on it."""
    matrix, centre = start, samples.points.mean(axis=0)
    icp = vtkIterativeClosestPointTransform()
    icp.SetTarget(target.to_polydata())
    icp.GetLandmarkTransform().SetModeToRigidBody()
    icp.SetMaximumNumberOfLandmarks(len(samples.points))
    icp.SetMaximumNumberOfIterations(_STEPS)
    for reach_mm in _REACHES_MM:
        points = moved(samples.points, matrix)
        gaps_mm = target.gaps_mm(points)
        icp.SetSource(Mesh(points[gaps_mm <= max(_limit_mm(gaps_mm), reach_mm)], np.empty((0, 3), int)).to_polydata())
        icp.Update()
        step = np.reshape(icp.GetMatrix().GetData(), (4, 4))
        matrix = step @ matrix
        if not reach_mm and lengths(moved(points, step) - points).max() < _SETTLED_MM:
            break
    gaps = moved(target.closest_points(moved(samples.points, matrix))[0], np.linalg.inv(matrix)) - samples.points
    gaps_mm = lengths(gaps)
    kept = gaps_mm <= _limit_mm(gaps_mm)
    signed_mm = (gaps * samples.normals).sum(axis=1)[kept]
    covariance = twist_covariance(samples.points[kept] - centre, samples.normals[kept], signed_mm, _BLOCK_MM, _FLOOR_MM)
    residual_mm = float(np.sqrt(np.mean(gaps_mm[kept] ** 2)))
    return Fit(region, matrix, centre, covariance, residual_mm, float(np.mean(gaps_mm < ALIKE_MM)))


def _limit_mm(gaps_mm: np.ndarray) -> float:
    """Farther than this lie brackets, attachments, fillings and holes in the scan."""
    return max(3 * float(np.median(gaps_mm)), ALIKE_MM / 2)
