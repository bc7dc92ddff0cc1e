"""python -m research.dental.average_arch DATA: rewrites the bundled sample.

Every complete upper training jaw is warped onto the mean of their landmarks. The sample is the zero level of
their mean signed distance.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import cKDTree
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkPolyDataConnectivityFilter
from vtkmodules.vtkIOPLY import vtkPLYWriter

from dentoceph.dental.sampling import sample_surface
from dentoceph.dental.surface import Surface
from dentoceph.geometry.mesh import Mesh
from dentoceph.landmarks.table import JAW
from dentoceph.samples import DENTAL_SAMPLE
from dentoceph.training.dental.augment.scanning import decimate
from dentoceph.training.dental.jaws import LabelledJaw
from research.dental.dataset import read_jaws, split

VOXEL_MM, BAND_MM, GUM_MM, FACES = 0.35, 3.0, 2.5, 30_000
UPPER_ARCH_TO_LPS = np.diag([1.0, -1.0, -1.0])
LABELS = [landmark.label for landmark in JAW.where(jaw="upper").values() if not landmark.label.endswith("7DL")]


def _anchors(jaw: LabelledJaw) -> np.ndarray:
    return np.array([jaw.points[label] for label in LABELS] + [jaw.crown_centre(tooth) for tooth in jaw.teeth])


def average_arch(jaws: list[LabelledJaw]) -> Mesh:
    mean = np.mean([_anchors(jaw) for jaw in jaws], axis=0)
    low = mean.min(axis=0) - (10, 8, 11)
    shape = np.ceil((mean.max(axis=0) + np.array([10, 8, 2]) - low) / VOXEL_MM).astype(int)
    voxels = low + VOXEL_MM * np.indices(shape[::-1]).reshape(3, -1)[::-1].T
    near = np.flatnonzero(cKDTree(mean).query(voxels, distance_upper_bound=12)[0] < 12)
    sums, counts, crowns = np.zeros(len(voxels)), np.zeros(len(voxels)), []
    for jaw in jaws:
        warp = RBFInterpolator(_anchors(jaw), mean, kernel="linear", degree=1, smoothing=1.0)
        mesh = Mesh(warp(jaw.mesh.vertices), jaw.mesh.faces)
        crowns.append(mesh.centroids[jaw.fdi > 0][::10])
        surface = sample_surface(Surface.of(mesh), 0.5)
        distances, nearest = cKDTree(surface.centres).query(voxels[near], distance_upper_bound=BAND_MM)
        seen, nearest = near[distances < BAND_MM], nearest[distances < BAND_MM]
        sums[seen] += np.einsum("nd,nd->n", voxels[seen] - surface.centres[nearest], surface.normals[nearest])
        counts[seen] += 1

    image = vtkImageData()
    image.SetDimensions(*shape)
    image.SetSpacing(VOXEL_MM, VOXEL_MM, VOXEL_MM)
    image.SetOrigin(*low)
    image.GetPointData().SetScalars(numpy_to_vtk(-sums / np.maximum(counts, 1) - 1e-9, deep=True))
    contour = vtkFlyingEdges3D()
    contour.SetInputData(image)
    contour.SetValue(0, 0.0)
    contour.Update()
    mesh = Mesh.from_polydata(contour.GetOutput())
    common = counts.reshape(shape[::-1])[tuple(np.rint((mesh.centroids - low) / VOXEL_MM).astype(int).T[::-1])]
    by_teeth = cKDTree(np.vstack(crowns)).query(mesh.centroids)[0] < GUM_MM
    largest = vtkPolyDataConnectivityFilter()
    largest.SetInputData(mesh.keep_faces(by_teeth & (common > 0.75 * len(jaws))).to_polydata())
    largest.SetExtractionModeToLargestRegion()
    largest.Update()
    mesh = decimate(Mesh.from_polydata(largest.GetOutput()), FACES)
    return mesh.keep_faces(mesh.areas > 0)


def main(data: Path) -> None:
    jaws = [jaw for jaw in read_jaws(split(data)[0]) if len(jaw.teeth) == 14 and jaw.points.keys() >= set(LABELS)]
    writer = vtkPLYWriter()
    writer.SetInputData(average_arch(jaws).moved(np.zeros(3), UPPER_ARCH_TO_LPS).to_polydata())
    writer.SetFileName(str(DENTAL_SAMPLE))
    writer.Write()
    print(f"Averaged {len(jaws)} jaws into {DENTAL_SAMPLE.name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
