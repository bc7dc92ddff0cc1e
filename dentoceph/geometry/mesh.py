"""A triangle mesh in millimetres, and the few operations that the detector needs of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix
from scipy.sparse.csgraph import connected_components
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import reference, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData, vtkStaticCellLocator
from vtkmodules.vtkFiltersCore import vtkTriangleFilter

from dentoceph.errors import DentoCephError
from dentoceph.geometry.vectors import lengths, unit

MOST_FACES = 5_000_000
NOWHERE_MM = 1e12
"""Some programs mark a missing vertex with a huge coordinate, as others do with NaN."""
_FACES_AT_ONCE = 8192
"""Their corners fit the processor's cache."""
MIRROR = np.diag([-1.0, 1.0, 1.0])


def sum_by(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Sum the rows of `values` (N, C) that share a group number, into (count, C)."""
    return np.stack([np.bincount(groups, column, count) for column in values.T]).T


@dataclass(frozen=True, eq=False)
class Mesh:
    """A surface of triangles."""

    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)

    @classmethod
    def from_polydata(cls, polydata: vtkPolyData) -> "Mesh":
        """Convert a VTK surface, triangulating its polygons and strips. Vertices keep their order."""
        triangles = vtkTriangleFilter()
        triangles.PassLinesOff()
        triangles.PassVertsOff()
        triangles.SetInputData(polydata)
        triangles.Update()
        output = triangles.GetOutput()
        if output.GetNumberOfPolys() == 0:
            return cls(np.empty((0, 3)), np.empty((0, 3), np.int64))
        corners = vtk_to_numpy(output.GetPolys().GetConnectivityArray())
        sizes = np.diff(vtk_to_numpy(output.GetPolys().GetOffsetsArray()))
        faces = corners[np.repeat(sizes == 3, sizes)].reshape(-1, 3)  # the filter lets shorter polygons pass
        return cls(vtk_to_numpy(output.GetPoints().GetData()).astype(np.float64), faces.astype(np.int64))

    def checked(self) -> "Mesh":
        """Take a caller's arrays as the detector needs them, or refuse them."""
        vertices, faces = np.asarray(self.vertices), np.asarray(self.faces)
        are_numbers = vertices.dtype.kind in "iuf" and faces.dtype.kind in "iu"
        are_triples = vertices.shape[1:] == faces.shape[1:] == (3,)
        if not (are_numbers and are_triples) or faces.min(initial=0) < 0 or (faces >= len(vertices)).any():
            raise DentoCephError("A Mesh needs vertices (V, 3), and faces (F, 3) of whole numbers from 0 to V - 1.")
        return Mesh(vertices.astype(np.float64, copy=False), faces.astype(np.int64, copy=False))

    def to_polydata(self) -> vtkPolyData:
        """Copy the mesh into a VTK surface."""
        points = vtkPoints()
        points.SetData(numpy_to_vtk(self.vertices, deep=True))
        cells = vtkCellArray()
        # With a cell size in place of the offsets, VTK's writer of text VTP crashes.
        arrays = np.arange(0, self.faces.size + 1, 3), self.faces.ravel()
        cells.SetData(*(numpy_to_vtkIdTypeArray(array.astype(np.int64), deep=True) for array in arrays))
        polydata = vtkPolyData()
        polydata.SetPoints(points)
        polydata.SetPolys(cells)
        return polydata

    def corner_blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        """Give runs of faces with their corners: (3 corners, 3 coordinates, n), as numpy is fastest along the faces."""
        vertices = np.ascontiguousarray(self.vertices)
        for start in range(0, len(self.faces), _FACES_AT_ONCE):
            run = slice(start, start + _FACES_AT_ONCE)
            yield run, np.ascontiguousarray(vertices.take(self.faces[run].T, axis=0).swapaxes(1, 2))

    @cached_property
    def _measures(self) -> np.ndarray:
        """(8, F) the rows of `area_vectors`, `centroids`, `areas` and `longest_edges`."""
        measures = np.empty((8, len(self.faces)))
        for run, (a, b, c) in self.corner_blocks():
            (x, y, z), (u, v, w), _ = edges = b - a, c - a, c - b
            measures[:3, run] = (y * w - z * v) / 2, (z * u - x * w) / 2, (x * v - y * u) / 2
            measures[3:6, run] = (a + b + c) / 3
            measures[6:, run] = lengths(measures[:3, run].T), np.max([lengths(edge.T) for edge in edges], axis=0)
        return measures

    @property
    def area_vectors(self) -> np.ndarray:
        """(F, 3) normals, each as long as its face's area."""
        return self._measures[:3].T

    @property
    def centroids(self) -> np.ndarray:
        return self._measures[3:6].T

    @property
    def areas(self) -> np.ndarray:
        return self._measures[6]

    @property
    def longest_edges(self) -> np.ndarray:
        return self._measures[7]

    @cached_property
    def centre(self) -> np.ndarray:
        """(3,) the mean over the surface."""
        # Not a matrix product: the threads that BLAS starts for a large one spin on, and slow torch's down.
        return np.einsum("f,fd->d", self.areas, self.centroids) / self.areas.sum()

    @cached_property
    def vertex_normals(self) -> np.ndarray:
        return unit(np.sum([sum_by(corner, self.area_vectors, len(self.vertices)) for corner in self.faces.T], axis=0))

    @cached_property
    def pieces(self) -> np.ndarray:
        """(F,) the number of each face's connected piece."""
        a, b, c = self.faces.T
        edges = coo_matrix((np.ones(2 * len(a)), (np.r_[a, a], np.r_[b, c])), shape=(len(self.vertices),) * 2)
        return connected_components(edges, directed=False)[1][a].astype(np.int64)

    def moved(self, origin: np.ndarray, matrix: np.ndarray) -> "Mesh":
        """Move `origin` to zero, then map the mesh by `matrix` (3, 3). A mirrored mesh still faces outwards."""
        faces = self.faces if np.linalg.det(matrix) > 0 else self.faces[:, ::-1]
        return Mesh((self.vertices - origin) @ matrix.T, faces)

    def adjacency(self) -> csr_matrix:
        """Count (V, V), for each pair of vertices, the faces that share their edge."""
        ends = self.faces.ravel(), self.faces[:, [1, 2, 0]].ravel()
        edges = csr_matrix((np.ones(self.faces.size), ends), shape=(len(self.vertices),) * 2)
        return edges + edges.T

    def face_labels(self, vertex_labels: np.ndarray) -> np.ndarray:
        """Give each face (F,) the label that two of its corners share, or else the middle one."""
        return np.sort(vertex_labels[self.faces].astype(np.int32), axis=1)[:, 1]

    def without_broken_faces(self) -> "Mesh":
        """Drop the faces at a vertex that is no number."""
        if self.vertices.min(initial=0) > -NOWHERE_MM and self.vertices.max(initial=0) < NOWHERE_MM:
            return self
        return self.keep_faces((np.abs(self.vertices) < NOWHERE_MM).all(axis=1)[self.faces].all(axis=1))

    def keep_faces(self, keep: np.ndarray | slice) -> "Mesh":
        """Keep the chosen faces, without the vertices that they do not use."""
        chosen = np.arange(len(self.faces))[keep]
        faces, used = self.faces.take(chosen, axis=0), np.zeros(len(self.vertices), bool)
        used[faces] = True
        kept = Mesh(self.vertices.compress(used, axis=0), (np.cumsum(used, dtype=np.int64) - 1).take(faces))
        if "_measures" in vars(self):
            vars(kept)["_measures"] = self._measures.take(chosen, axis=1)
        return kept

    def gaps_mm(self, points: np.ndarray) -> np.ndarray:
        """Measure (N,) how far the points (N, 3) lie from the surface."""
        if not len(self.faces):
            return np.full(len(points), np.inf)
        return np.linalg.norm(self.closest_points(points)[0] - points, axis=1)

    @cached_property
    def _locator(self) -> vtkStaticCellLocator:
        locator = vtkStaticCellLocator()
        locator.SetDataSet(self.to_polydata())
        locator.SetNumberOfCellsPerNode(3)  # VTK counts on a filled box, and a surface leaves most of it empty
        locator.BuildLocator()
        return locator

    def first_hits(self, starts: np.ndarray, way: np.ndarray) -> np.ndarray:
        """Give (N, 3) where the segments from `starts` (N, 3) along `way` (3,) first meet the surface, or NaN."""
        hits = np.zeros((len(starts), 3))
        share, unused = reference(0.0), ([0.0] * 3, reference(0))
        intersect: Any = self._locator.IntersectWithLine
        for start, hit in zip(starts, hits, strict=True):
            if not intersect(start, start + way, 1e-6, share, hit, *unused):
                hit[:] = np.nan
        return hits

    def closest_points(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Find the nearest points on the surface (N, 3) to points (N, 3), and their faces (N,)."""
        closest, faces = np.zeros((len(points), 3)), np.zeros(len(points), np.int64)
        face: Any = reference(0)  # vtk's stubs do not know its references
        unused: Any = reference(0), reference(0.0)
        for index, point in enumerate(points):
            self._locator.FindClosestPoint(point, closest[index], face, *unused)
            faces[index] = face.get()
        return closest, faces
