"""A model node's surface as a mesh in LPS, with what is worth working out only once."""

import zlib
from functools import cached_property
from typing import TypeAlias

import numpy as np
import slicer
import vtk

from dentoceph.extension.scene.pictures import smooth_shaded
from dentoceph.extension.scene.points import between
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.transforms import is_rigid, swap_lps_ras
from dentoceph.landmarks.source import Source

Model: TypeAlias = slicer.vtkMRMLModelNode
_MOST_KEPT = 4


class Surface:
    """A mesh in its model's local LPS. It touches no node, so a thread may use it."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.shown: tuple[object, Mesh] = None, mesh
        """The last transform that it was shown under, and the mesh there."""

    @cached_property
    def source(self) -> Source | None:
        return Source.of(self.mesh) if len(self.mesh.faces) else None

    @cached_property
    def checksums(self) -> tuple[int, ...]:
        """Tell an edit of the shape from one of its colours or normals."""
        return tuple(zlib.crc32(np.ascontiguousarray(x).ravel().data) for x in (self.mesh.vertices, self.mesh.faces))

    def warm_up(self) -> None:
        """Work out now what its points will need."""
        if self.source is not None and self.checksums:
            self.mesh.gaps_mm(np.zeros((1, 3)))

    def polydata_ras(self) -> vtk.vtkPolyData:
        mesh = _swapped(self.mesh)
        return smooth_shaded(mesh, mesh.vertex_normals)


_kept: dict[Model, tuple[int | None, Surface]] = {}
"""The surfaces that were used last, each with the time of its model's last change."""


def surface_of(model: Model) -> Surface:
    """Give a model's surface, which stays the same object until the model's mesh changes."""
    changed_at, surface = _kept.get(model, (None, None))
    if surface is None or changed_at != _changed_at(model):
        outside = vtk.vtkGeometryFilter()
        outside.SetInputData(vtk.vtkPolyData() if model.GetMesh() is None else model.GetMesh())
        outside.Update()
        surface = Surface(_swapped(Mesh.from_polydata(outside.GetOutput())))
    _keep(model, surface)
    return surface


def add_model(surface: Surface, polydata_ras: vtk.vtkPolyData, name: str) -> Model:
    """Add a surface to the scene, without a file name."""
    model = slicer.modules.models.logic().AddModel(polydata_ras)
    model.SetName(slicer.mrmlScene.GenerateUniqueName(name))
    _keep(model, surface)
    return model


def mesh_in_world(model: Model) -> Mesh:
    """Give a model's mesh in LPS, as the views show it."""
    surface, parent = surface_of(model), model.GetParentTransformNode()
    if parent is None:
        return surface.mesh
    to_world = between(parent, None)
    warped_at = None if parent.IsTransformToWorldLinear() else parent.GetTransformToWorldMTime()
    if (pose := [warped_at, *map(to_world.TransformPoint, 100 * np.eye(4, 3))]) != surface.shown[0]:
        moved = vtk.vtkTransformFilter()
        moved.SetInputData(_swapped(surface.mesh).to_polydata())
        moved.SetTransform(to_world)
        moved.Update()
        surface.shown = pose, _swapped(Mesh.from_polydata(moved.GetOutput()))
    return surface.shown[1]


def is_moved_rigidly(model: Model) -> bool:
    """Tell whether a model's transform, if it has one, only moves and turns it."""
    if (transform := model.GetParentTransformNode()) is None:
        return True
    return transform.IsTransformToWorldLinear() and is_rigid(
        slicer.util.arrayFromTransformMatrix(transform, toWorld=True)
    )


def _swapped(mesh: Mesh) -> Mesh:
    return Mesh(swap_lps_ras(mesh.vertices), mesh.faces)


def _changed_at(model: Model) -> int | None:
    return None if model.GetMesh() is None else model.GetMesh().GetMTime()


def _keep(model: Model, surface: Surface) -> None:
    _kept.pop(model, None)
    for number, other in enumerate(list(reversed(_kept)), start=1):
        if number >= _MOST_KEPT or other.GetScene() is None:
            del _kept[other]
    _kept[model] = _changed_at(model), surface
