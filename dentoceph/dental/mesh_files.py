"""Reads a mesh file into LPS millimetres, by the same rule as Slicer."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringArray, vtkStringOutputWindow
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithm
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader
from vtkmodules.vtkIOLegacy import vtkPolyDataReader, vtkUnstructuredGridReader
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from dentoceph.dental.mesh import Mesh
from dentoceph.dental.mesh_truncation import obj_is_whole, ply_is_whole, stl_is_whole
from dentoceph.errors import DentoCephError

_FAILURE = re.compile("^(ERROR:|Error reading)", re.MULTILINE)  # the second is a mere warning to VTK

Surface = tuple[vtkPolyData, bool]
"""What a file holds, and whether it says that its coordinates are RAS."""


def _run(reader: vtkAlgorithm, path: Path) -> vtkPolyData:
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def _says_ras(header: object) -> bool:
    return "SPACE=RAS" in str(header)


def _read_stl(path: Path) -> Surface:
    reader = vtkSTLReader()
    return _run(reader, path), _says_ras(reader.GetHeader())


def _read_ply(path: Path) -> Surface:
    reader = vtkPLYReader()
    polydata, comments = _run(reader, path), reader.GetComments()
    return polydata, any(_says_ras(comments.GetValue(index)) for index in range(comments.GetNumberOfValues()))


def _read_obj(path: Path) -> Surface:
    reader = vtkOBJReader()
    return _run(reader, path), _says_ras(reader.GetComment())


def _read_vtk(path: Path) -> Surface:
    reader = vtkUnstructuredGridReader()
    reader.SetFileName(str(path))
    if not reader.IsFileUnstructuredGrid():
        reader = vtkPolyDataReader()
    surface = vtkGeometryFilter()
    surface.SetInputData(_run(reader, path))
    surface.Update()
    return surface.GetOutput(), _says_ras(reader.GetHeader())


def _read_vtp(path: Path) -> Surface:
    polydata = _run(vtkXMLPolyDataReader(), path)
    space = vtkStringArray.SafeDownCast(polydata.GetFieldData().GetAbstractArray("SPACE"))
    return polydata, space is not None and space.GetNumberOfValues() > 0 and "RAS" in space.GetValue(0)


_READERS: dict[str, Callable[[Path], Surface]] = {
    ".stl": _read_stl,
    ".ply": _read_ply,
    ".obj": _read_obj,
    ".vtk": _read_vtk,
    ".vtp": _read_vtp,
}
_IS_WHOLE = {".stl": stl_is_whole, ".ply": ply_is_whole, ".obj": obj_is_whole}
MESH_SUFFIXES = tuple(_READERS)


def read_mesh(path: str | Path) -> Mesh:
    """A file's coordinates count as LPS unless it carries Slicer's `SPACE=RAS` tag."""
    path = Path(path)
    _check_readable(path)
    with _vtk_messages() as messages:
        polydata, is_ras = _READERS[path.suffix.lower()](path)
    if _FAILURE.search(str(messages.GetOutput())) or not _indices_fit(polydata):
        raise _damaged(path)
    mesh = Mesh.from_polydata(polydata)
    if len(mesh.faces) == 0:
        raise DentoCephError(f"Cannot read {path.name}: it holds no surface.")
    if not np.isfinite(mesh.vertices).all():
        raise DentoCephError(f"Cannot read {path.name}: some of its coordinates are not numbers.")
    return Mesh(mesh.vertices * (-1, -1, 1), mesh.faces) if is_ras else mesh


def _check_readable(path: Path) -> None:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DentoCephError(f"Cannot read {path}: {error.strerror}.") from error
    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise DentoCephError(f"Cannot read {path.name}: a mesh file's name ends in one of {', '.join(MESH_SUFFIXES)}.")
    if not content:
        raise DentoCephError(f"Cannot read {path.name}: the file is empty.")
    if suffix in _IS_WHOLE and not _IS_WHOLE[suffix](content):
        raise _damaged(path)


def _damaged(path: Path) -> DentoCephError:
    name = path.suffix[1:].upper()
    return DentoCephError(f"Cannot read {path.name}: it is cut short, damaged or not in {name} format.")


def _indices_fit(polydata: vtkPolyData) -> bool:
    cells = polydata.GetPolys(), polydata.GetStrips()
    indices = np.concatenate([vtk_to_numpy(array.GetConnectivityArray()) for array in cells])
    return bool(((indices >= 0) & (indices < polydata.GetNumberOfPoints())).all())


@contextmanager
def _vtk_messages() -> Iterator[vtkStringOutputWindow]:
    """Collects VTK's errors and warnings, which it reports in no other way than by printing them."""
    window, verbosity = vtkOutputWindow.GetInstance(), vtkLogger.GetCurrentVerbosityCutoff()
    messages = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(messages)
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    try:
        yield messages
    finally:
        vtkLogger.SetStderrVerbosity(verbosity)
        vtkOutputWindow.SetInstance(window)
