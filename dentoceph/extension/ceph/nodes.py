"""A volume node and its transform as arrays, for the worker."""

from typing import TypeAlias

import numpy as np
import slicer
import vtk
from vtkmodules.util.numpy_support import get_vtk_array_type, numpy_to_vtk, vtk_to_numpy

from dentoceph.geometry.transforms import SWAP_LPS_RAS, swap_lps_ras
from dentoceph.geometry.volume import Volume

VolumeNode: TypeAlias = slicer.vtkMRMLScalarVolumeNode
_FIT_NODES, _WARP_NODES = 17, 48
_WINDOW_PERCENTILES = 0.1, 99.9


def local_volume(node: VolumeNode) -> Volume | None:
    """Give a node's volume in its local frame, sharing its memory. None unless it is 3D with one value a voxel."""
    image = node.GetImageData()
    scalars = None if image is None else image.GetPointData().GetScalars()
    if scalars is None or scalars.GetNumberOfComponents() != 1 or min(image.GetDimensions()) < 2:
        return None
    ijk_to_ras = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(ijk_to_ras)
    voxels = vtk_to_numpy(scalars).reshape(image.GetDimensions()[::-1])
    return Volume(voxels, SWAP_LPS_RAS @ slicer.util.arrayFromVTKMatrix(ijk_to_ras))


def image_of(volume: Volume) -> vtk.vtkImageData:
    """Copy a volume's voxels into an image. It touches no node, so a thread may do it."""
    kind, image = volume.voxels.dtype, vtk.vtkImageData()
    is_drawable = kind.kind == "f" or kind.itemsize < 8  # Slicer draws no 64-bit whole numbers
    image.SetDimensions(*volume.size_ijk)
    image.AllocateScalars(get_vtk_array_type(kind) if is_drawable else vtk.VTK_FLOAT, 1)
    vtk_to_numpy(image.GetPointData().GetScalars()).reshape(volume.voxels.shape)[:] = volume.voxels
    return image


def grey_window(volume: Volume) -> tuple[float, float]:
    """Give the grey values that Slicer would show as black and white. It takes a second to ask every voxel."""
    sample = volume.voxels[::3, ::5, ::5]
    low, high = np.percentile(np.append(sample[np.isfinite(sample)], 0), _WINDOW_PERCENTILES).tolist()
    return low, max(high, low + 1e-6)


def add_volume(image: vtk.vtkImageData, ijk_to_lps: np.ndarray, window: tuple[float, float], name: str) -> VolumeNode:
    """Add an image to the scene, without a file name, and show it in the slice views."""
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", slicer.mrmlScene.GenerateUniqueName(name))
    set_geometry(node, ijk_to_lps)
    node.CreateDefaultDisplayNodes()
    node.GetDisplayNode().AutoWindowLevelOff()
    node.GetDisplayNode().SetWindowLevelMinMax(*window)
    node.SetAndObserveImageData(image)
    show_in_slices(node)
    return node


def set_geometry(node: VolumeNode, ijk_to_lps: np.ndarray) -> None:
    """Move the volume's voxels to other places in its local frame."""
    node.SetIJKToRASMatrix(slicer.util.vtkMatrixFromArray(SWAP_LPS_RAS @ ijk_to_lps))


def source_of(node: VolumeNode) -> tuple[str, bool]:
    """Name the file that a volume was read from, if any, and tell whether it has been edited since."""
    storage, uids = node.GetStorageNode(), (node.GetAttribute("DICOM.instanceUIDs") or "").split()
    if storage and storage.GetFullNameFromFileName():
        return storage.GetFullNameFromFileName(), bool(node.GetModifiedSinceRead())
    database = getattr(slicer, "dicomDatabase", None)  # the DICOM module leaves no storage node
    return (database.fileForInstance(uids[0]) if uids and database else ""), False


def show_in_slices(scan: VolumeNode) -> None:
    """Show the scan in the slice views, unless one of them has it in any layer already."""
    for view in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
        if scan.GetID() in (view.GetBackgroundVolumeID(), view.GetForegroundVolumeID(), view.GetLabelVolumeID()):
            return
    slicer.util.setSliceViewerLayers(background=scan, fit=True)


def matrix_lps(transform: slicer.vtkMRMLTransformNode | None) -> np.ndarray:
    """Give a linear transform's (4, 4) matrix to the world."""
    return (
        np.eye(4)
        if transform is None
        else SWAP_LPS_RAS @ slicer.util.arrayFromTransformMatrix(transform, toWorld=True) @ SWAP_LPS_RAS
    )


def world_view(volume: Volume, parent: slicer.vtkMRMLTransformNode | None) -> dict[str, np.ndarray]:
    """Give the volume's `ijk_to_world` in LPS and, if that is only the best fit, the fields of a `Warp`.

    The shown head is the true one: Slicer corrects gantry tilt and uneven slices with a transform.
    """
    if parent is None or parent.IsTransformToWorldLinear():
        return {"ijk_to_world": matrix_lps(parent) @ volume.ijk_to_lps}
    to_world, from_world = vtk.vtkGeneralTransform(), vtk.vtkGeneralTransform()
    parent.GetTransformToWorld(to_world)
    parent.GetTransformFromWorld(from_world)
    ijk = _lattice(np.zeros(3), volume.size_ijk - 1, _FIT_NODES).reshape(-1, 3)
    world_lps = _transformed(volume.to_lps(ijk), to_world)
    fit = np.linalg.lstsq(np.c_[ijk, np.ones(len(ijk))], world_lps, rcond=None)[0]
    shown = Volume(volume.voxels, np.vstack([fit.T, (0, 0, 0, 1)]))
    reached = shown.to_ijk(world_lps)
    low, high = np.floor(reached.min(axis=0)), np.ceil(reached.max(axis=0))
    nodes = _lattice(low, high, _WARP_NODES)
    shifts = volume.to_ijk(_transformed(shown.to_lps(nodes), from_world)) - nodes
    return {"ijk_to_world": shown.ijk_to_lps, "low": low, "high": high, "shifts": shifts}


def _lattice(low: np.ndarray, high: np.ndarray, count: int) -> np.ndarray:
    """(count, count, count, 3) points i, j, k, with i changing fastest."""
    return low + (high - low) * np.indices((count,) * 3).T / (count - 1)


def _transformed(points_lps: np.ndarray, transform: vtk.vtkAbstractTransform) -> np.ndarray:
    before, after = vtk.vtkPoints(), vtk.vtkPoints()
    before.SetData(numpy_to_vtk(swap_lps_ras(points_lps.reshape(-1, 3)), deep=True))
    transform.TransformPoints(before, after)
    return swap_lps_ras(vtk_to_numpy(after.GetData())).reshape(points_lps.shape)
