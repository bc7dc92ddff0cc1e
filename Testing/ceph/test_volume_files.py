"""Every voxel of these files holds a function of its position, so that a fault of geometry shows in the values."""

import shutil
import struct
import subprocess
import sys

import dicom_files as dicom
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from dicom_files import grey_at, positions, write_series
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from dentoceph.ceph.volume_files import is_volume_path, read_volume
from dentoceph.errors import DentoCephError

SUFFIXES = [".nrrd", ".nhdr", ".nii", ".nii.gz", ".mha", ".mhd"]
OBLIQUE = Rotation.from_euler("xyz", (20, -35, 100), degrees=True).as_matrix()
TILTED = Rotation.from_euler("x", 20, degrees=True).as_matrix()[:2]


def greys(axes, origin, shape=(20, 21, 22)):
    return grey_at(np.stack(np.indices(shape)[::-1], axis=-1) @ axes.T + origin)


def assert_in_place(volume, tolerance=1.01):
    assert (
        np.abs(volume.voxels - greys(volume.ijk_to_lps[:3, :3], volume.ijk_to_lps[:3, 3], volume.voxels.shape)).max()
        < tolerance
    )


def write(path, directions=OBLIQUE, dtype=np.int16, compress=False):
    spacing, origin = (0.5, 0.8, 1.2), (5, -7, 9)
    image = sitk.GetImageFromArray(np.rint(greys(directions * spacing, origin)).astype(dtype))
    image.SetSpacing(spacing)
    image.SetOrigin(origin)
    image.SetDirection(directions.ravel())
    sitk.WriteImage(image, path, compress)
    return path


@pytest.fixture
def refusal(capfd):
    def read(path):
        capfd.readouterr()
        with pytest.raises(DentoCephError) as error:
            read_volume(path)
        assert capfd.readouterr() == ("", "")
        assert "\n" not in str(error.value) and "Doe" not in str(error.value)
        return str(error.value)

    return read


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("mirror", "dtype"), [(1, np.uint16), (-1, np.float32)])
def test_an_oblique_or_mirrored_file_keeps_its_geometry_and_type(tmp_path, suffix, mirror, dtype):
    (tmp_path / "Müller").mkdir()
    volume = read_volume(write(tmp_path / "Müller" / f"head{suffix}", OBLIQUE * (1, mirror, 1), dtype))
    assert (volume.voxels.shape, volume.voxels.dtype) == ((20, 21, 22), dtype)
    assert_in_place(volume)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_upper_case_name_is_read(tmp_path, suffix):
    path = write(tmp_path / f"head{suffix}").rename(tmp_path / f"HEAD{suffix.upper()}")
    assert is_volume_path(path)
    assert_in_place(read_volume(path))


@pytest.mark.parametrize(("space", "signs"), [("RAS", (-1, -1, 1)), ("left-anterior-superior", (1, -1, 1))])
def test_a_sheared_nrrd_in_another_space_is_read_in_lps(tmp_path, space, signs):
    axes, origin = np.array([[1, 0, 0], [0, 0.9, 0], [0, -0.3, 2]]), np.array([5, -7, 9])
    *directions, start = ("({},{},{})".format(*(vector * signs)) for vector in (*axes.T, origin))
    header = f"NRRD0004\ntype: double\ndimension: 3\nspace: {space}\nsizes: 22 21 20\nendian: little\nencoding: raw\n"
    header += f"space directions: {' '.join(directions)}\nspace origin: {start}\n\n"
    (tmp_path / "head.nrrd").write_bytes(header.encode() + greys(axes, origin).tobytes())
    assert_in_place(read_volume(tmp_path / "head.nrrd"), 1e-6)


def test_a_nifti_from_a_tilted_gantry_keeps_its_shear(tmp_path):
    path = write(tmp_path / "head.nii", np.eye(3))
    content = bytearray(path.read_bytes())
    struct.pack_into("<4f", content, 296, 0, -0.8, 0.4, 7)  # srow_y
    path.write_bytes(content)
    np.testing.assert_allclose(read_volume(path).ijk_to_lps[1], (0, 0.8, -0.4, -7), atol=1e-5)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("compress", [False, True])
def test_a_file_that_is_cut_short_is_refused(tmp_path, refusal, suffix, compress):
    path = write(tmp_path / f"head{suffix}", compress=compress)
    data = next((other for other in tmp_path.iterdir() if other != path), path)
    data.write_bytes(data.read_bytes()[: data.stat().st_size * 9 // 10])
    assert "cut short" in refusal(path)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".dcm"])
@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"Hello\n" * 99, "damaged")])
def test_what_is_no_volume_is_refused(tmp_path, refusal, suffix, content, cause):
    if content is not None:
        (tmp_path / f"head{suffix}").write_bytes(content)
    assert cause in refusal(tmp_path / f"head{suffix}")


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz", ".mha"])
@pytest.mark.parametrize(
    ("shape", "is_vector", "cause"),
    [((9, 9), False, "2D"), ((1, 9, 9), False, "2D"), ((9, 9, 9, 3), True, "colours"), ((5, 9, 9, 9), False, "4D")],
)
def test_other_kinds_of_image_are_refused(tmp_path, refusal, suffix, shape, is_vector, cause):
    sitk.WriteImage(sitk.GetImageFromArray(np.ones(shape, np.uint8), is_vector), tmp_path / f"head{suffix}")
    assert cause in refusal(tmp_path / f"head{suffix}")


def test_volumes_are_told_from_other_files(tmp_path, refusal):
    (tmp_path / "notes.txt").write_text("Hello")
    paths = [tmp_path, write_series(tmp_path)[0], "a.nii.gz", "a.DCM", "a.stl", "a.gz", tmp_path / "notes.txt"]
    assert [is_volume_path(path) for path in paths] == [True] * 4 + [False] * 3
    assert ".nrrd" in refusal(tmp_path / "notes.txt")


@pytest.mark.parametrize(
    "directions", [dicom.AXIAL, dicom.AXIAL * [[-1], [1]], TILTED], ids=["axial", "flipped", "tilted"]
)
def test_slices_are_ordered_by_position_and_not_resampled(tmp_path, directions):
    write_series(tmp_path, positions(np.arange(10) * -1.5), directions, SpacingBetweenSlices=-9)
    volume = read_volume(tmp_path)
    assert (volume.voxels.shape, volume.voxels.dtype) == ((10, 10, 12), np.uint16)
    np.testing.assert_allclose(volume.spacing_mm, (0.5, 0.8, 1.5), atol=1e-4)
    assert_in_place(volume)


def test_uneven_slices_are_resampled(tmp_path):
    write_series(tmp_path, positions([0, 1, 2, 3, 4, 4.7, 7, 9.5, 12, 14.5]), TILTED)
    volume = read_volume(tmp_path)
    assert volume.voxels.dtype == np.uint16
    np.testing.assert_allclose(volume.to_lps(np.array([0, 0, len(volume.voxels) - 1])), (-3, 4, 14.5))
    assert_in_place(volume)


@pytest.mark.parametrize(("rescale", "dtype"), [((1, -1024), np.int16), ((0.25, -1000.1), np.float32)])
def test_grey_values_are_rescaled(tmp_path, rescale, dtype):
    write_series(tmp_path, rescale=rescale)
    volume = read_volume(tmp_path)
    assert volume.voxels.dtype == dtype
    assert_in_place(volume)


def test_compressed_slices_are_read(tmp_path, refusal):
    for path in write_series(tmp_path):
        dataset = pydicom.dcmread(path)
        dataset.compress(pydicom.uid.RLELossless)
        dataset.save_as(path)
    assert_in_place(read_volume(tmp_path))
    path.write_bytes(path.read_bytes()[:-40])
    assert "cut short" in refusal(tmp_path)


def test_slices_without_a_preamble_are_read(tmp_path):
    for path in write_series(tmp_path):
        path.write_bytes(path.read_bytes()[132:])
    assert_in_place(read_volume(path))


@pytest.mark.parametrize("intercepts", [[-1000] * 10, range(-1000, 0, 100)], ids=["one rescale", "one a frame"])
def test_an_enhanced_multi_frame_file_is_read(tmp_path, intercepts):
    path = dicom.write_enhanced(tmp_path / "head.dcm", positions(np.arange(10) * -0.4), intercepts)
    for volume in (read_volume(path), read_volume(tmp_path)):
        assert volume.spacing_mm == pytest.approx((0.5, 0.8, 0.4))
        assert_in_place(volume)


@pytest.mark.parametrize(("tag", "step_mm"), [("SliceThickness", 0.4), ("SpacingBetweenSlices", -0.4)])
def test_a_multi_frame_file_with_one_position_is_read(tmp_path, tag, step_mm):
    places = positions(np.arange(10) * step_mm)
    path = dicom.write_image(
        tmp_path / "head.dcm",
        [dicom.plane(place) for place in places],
        NumberOfFrames=10,
        ImagePositionPatient=dicom.numbers(places[0]),
        ImageOrientationPatient=dicom.numbers(dicom.AXIAL),
        PixelSpacing=[dicom.ROW_MM, dicom.COLUMN_MM],
        **{tag: step_mm},
    )
    assert_in_place(read_volume(path))


def test_strays_scouts_copies_and_other_modalities_are_passed_over(tmp_path):
    files = write_series(tmp_path / "DICOM" / "1", SeriesInstanceUID="1.2")
    shutil.copy(files[3], tmp_path / "copy")
    write_series(tmp_path, positions([3]), np.eye(3)[1:], name="key", SeriesInstanceUID="1.2")
    write_series(tmp_path, name="scout", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    write_series(tmp_path, name="mr", Modality="MR")
    dicom.write_image(tmp_path / "dose report", np.zeros((10, 12)))
    for name, content in {"viewer.exe": b"MZ" * 99, "empty": b"", "index": b"\x08\x00" + b"\xff" * 99}.items():
        (tmp_path / name).write_bytes(content)
    volume = read_volume(tmp_path)
    assert volume.voxels.shape == (10, 10, 12)
    assert_in_place(volume)


def test_of_two_series_one_is_chosen_by_a_file(tmp_path, refusal):
    write_series(tmp_path, name="a", SeriesNumber=2)
    files = write_series(tmp_path, positions(range(12)), name="b", SeriesNumber=3)
    assert "2 series (number 2 with 10 slices, number 3 with 12 slices)" in refusal(tmp_path)
    assert len(read_volume(files[4]).voxels) == 12


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        ({"Modality": "MR"}, "modality is MR"),
        ({"places": []}, "no DICOM slices"),
        ({"places": positions([0])}, "no volume"),
        ({"places": positions([*range(5), *range(5)])}, "share a position"),
        ({"places": positions([*range(5), *range(20, 25)])}, "gap of 16 mm"),
        ({"places": [*positions(), np.array([9, 4, 10])]}, "no straight stack"),
    ],
)
def test_a_series_that_is_no_ct_volume_is_refused(tmp_path, refusal, series, cause):
    write_series(tmp_path, **series)
    assert cause in refusal(tmp_path)


def test_a_series_with_a_file_cut_short_is_refused(tmp_path, refusal):
    path = write_series(tmp_path)[4]
    path.write_bytes(path.read_bytes()[:-20])
    assert "cut short" in refusal(tmp_path)


def test_each_slice_of_a_real_tilted_and_uneven_series_lies_where_its_header_says(ceph_data):
    folder = ceph_data / "dicom" / "gantry_tilt_uneven_slices"
    volume = read_volume(folder)
    assert volume.voxels.dtype == np.int16
    _, along_j, along_k = (volume.ijk_to_lps[:3, :3] / volume.spacing_mm).T
    assert np.degrees(np.arcsin(abs(along_j @ along_k))) == pytest.approx(18.5, abs=0.01)
    row, column = np.mgrid[100:400:5, 100:400:5].reshape(2, -1)
    for path in folder.iterdir():
        dataset = pydicom.dcmread(path)
        steps = np.reshape(dataset.ImageOrientationPatient, (2, 3)) * dataset.PixelSpacing[0]
        ijk = volume.to_ijk(np.c_[column, row] @ steps + dataset.ImagePositionPatient)
        found = map_coordinates(volume.voxels, ijk.T[::-1], order=1, mode="nearest")
        assert np.corrcoef(found, dataset.pixel_array[row, column])[0, 1] > 0.98


def test_reading_needs_no_torch():
    code = "import sys, dentoceph.ceph.volume_files; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
