"""Meshes whose geometry is known exactly."""

import numpy as np
from vtkmodules.vtkFiltersSources import vtkSphereSource

from dentoceph.dental.cleaning import facing_outwards
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import Mesh


def sphere(radius, resolution=80):
    source = vtkSphereSource()
    source.SetRadius(radius)
    source.SetThetaResolution(resolution)
    source.SetPhiResolution(resolution)
    source.Update()
    return Mesh.from_polydata(source.GetOutput())


def sheet(surface, columns, rows):
    """`surface` maps arrays u and v, each from 0 to 1, to x, y and z."""
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    a = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    faces = np.vstack([np.c_[a, a + 1, a + columns + 2], np.c_[a, a + columns + 2, a + columns + 1]])
    return Mesh(np.column_stack(surface(u.ravel(), v.ravel())), faces)


def joined(first, second):
    faces = np.vstack([first.faces, second.faces + len(first.vertices)])
    return Mesh(np.vstack([first.vertices, second.vertices]), faces)


def mended_winding(mesh):
    return facing_outwards(Surface.of(mesh), mesh).mesh
