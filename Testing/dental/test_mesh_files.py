import struct

import numpy as np
import pytest
import slicer
import vtk

from dentoceph.dental.mesh import Mesh
from dentoceph.dental.mesh_files import MESH_SUFFIXES, read_mesh
from dentoceph.errors import DentoCephError

CENTRE = (10, 20, 30)
FORMS = {
    "text.stl": (vtk.vtkSTLWriter, {"file_type": vtk.VTK_ASCII}),
    "binary.stl": (vtk.vtkSTLWriter, {"file_type": vtk.VTK_BINARY}),
    "text.ply": (vtk.vtkPLYWriter, {"file_type": vtk.VTK_ASCII}),
    "binary.ply": (vtk.vtkPLYWriter, {"file_type": vtk.VTK_BINARY}),
    "big_endian.ply": (vtk.vtkPLYWriter, {"file_type": vtk.VTK_BINARY, "data_byte_order": 1}),
    "text.obj": (vtk.vtkOBJWriter, {}),
    "text.vtk": (vtk.vtkPolyDataWriter, {"file_type": vtk.VTK_ASCII}),
    "binary.vtk": (vtk.vtkPolyDataWriter, {"file_type": vtk.VTK_BINARY}),
    "binary.vtp": (vtk.vtkXMLPolyDataWriter, {}),
}


def ball():
    return vtk.vtkSphereSource(center=CENTRE, radius=5, theta_resolution=20, phi_resolution=20)()


def write(folder, name):
    writer_class, options = FORMS[name]
    writer = writer_class(file_name=str(folder / name), **options)
    writer.SetInputData(ball())
    writer.Write()
    return folder / name


def assert_is_ball(mesh):
    expected = Mesh.from_polydata(ball())
    np.testing.assert_allclose(mesh.vertices[mesh.faces], expected.vertices[expected.faces], atol=1e-3)


@pytest.mark.parametrize("name", FORMS)
def test_an_untagged_file_keeps_its_coordinates(tmp_path, name):
    assert_is_ball(read_mesh(write(tmp_path, name).rename(tmp_path / f"Müller 歯 {name.upper()}")))


@pytest.mark.parametrize("space", ["RAS", "LPS"])
@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
def test_a_file_saved_by_slicer_is_read_in_lps(tmp_path, suffix, space):
    model, storage = slicer.vtkMRMLModelNode(), slicer.vtkMRMLModelStorageNode()
    lps = Mesh.from_polydata(ball())
    model.SetAndObservePolyData(Mesh(lps.vertices * (-1, -1, 1), lps.faces).to_polydata())
    storage.SetFileName(str(tmp_path / f"ball{suffix}"))
    storage.SetCoordinateSystem(storage.GetCoordinateSystemFromString(space))
    assert storage.WriteData(model)
    assert_is_ball(read_mesh(tmp_path / f"ball{suffix}"))


@pytest.mark.parametrize("name", [name for name in FORMS if name.startswith("text")])
@pytest.mark.parametrize("change", [lambda text: text.replace(b"\n", b"\r\n"), bytes.rstrip], ids=["crlf", "no_end"])
def test_line_ends_do_not_matter(tmp_path, name, change):
    path = write(tmp_path, name)
    path.write_bytes(change(path.read_bytes()))
    assert_is_ball(read_mesh(path))


@pytest.mark.parametrize("header", [b"solid scan", "Oberkiefer Müller".encode("latin-1")])
def test_any_header_of_a_binary_stl_is_accepted(tmp_path, header):
    path = write(tmp_path, "binary.stl")
    path.write_bytes(header.ljust(80) + path.read_bytes()[80:])
    assert_is_ball(read_mesh(path))


def test_a_vtk_file_may_hold_an_unstructured_grid(tmp_path):
    writer = vtk.vtkUnstructuredGridWriter(file_name=str(tmp_path / "grid.vtk"))
    writer.SetInputData(vtk.vtkAppendFilter()(ball()))
    writer.Write()
    assert_is_ball(read_mesh(tmp_path / "grid.vtk"))


@pytest.mark.parametrize("share", [0.002, 0.3, 0.6, 0.9, 0.99])
@pytest.mark.parametrize("name", FORMS)
def test_a_truncated_file_is_refused_quietly(tmp_path, capfd, name, share):
    path = write(tmp_path, name)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)].rstrip())
    with pytest.raises(DentoCephError, match=r"cut short|no surface"):
        read_mesh(path)
    assert capfd.readouterr() == ("", "")


def test_a_binary_stl_cut_between_two_triangles_is_refused(tmp_path):
    path = write(tmp_path, "binary.stl")
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(DentoCephError, match="cut short"):
        read_mesh(path)


@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "is empty"), (b"Dear colleague,\n" * 20, "format|no surface")],
)
def test_what_is_no_mesh_is_refused_quietly(tmp_path, capfd, suffix, content, cause):
    path = tmp_path / f"scan{suffix}"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(DentoCephError, match=cause):
        read_mesh(path)
    assert capfd.readouterr() == ("", "")


def test_an_unknown_suffix_is_told_the_known_ones(tmp_path):
    with pytest.raises(DentoCephError, match=r"\.stl, \.ply"):
        read_mesh(write(tmp_path, "binary.stl").rename(tmp_path / "scan.dcm"))


@pytest.mark.parametrize(("faces", "cause"), [([], "no surface"), (["3 0 1 7"], "damaged")])
def test_a_point_cloud_and_a_face_without_its_vertex_are_refused(tmp_path, faces, cause):
    header = ["ply", "format ascii 1.0", "element vertex 3", *(f"property float {axis}" for axis in "xyz")]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    (tmp_path / "scan.ply").write_text("\n".join([*header, "0 0 0", "1 0 0", "0 1 0", *faces, ""]))
    with pytest.raises(DentoCephError, match=cause):
        read_mesh(tmp_path / "scan.ply")


def test_coordinates_that_are_not_numbers_are_refused(tmp_path):
    path = write(tmp_path, "binary.ply")
    header, body = path.read_bytes().split(b"end_header\n")
    path.write_bytes(header + b"end_header\n" + struct.pack("<f", np.nan) + body[4:])
    with pytest.raises(DentoCephError, match="not numbers"):
        read_mesh(path)
