"""`python -m benchmark.scans DATA FOLDER SIZE` writes the scans that are timed, as a study of one patient."""

import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from dicom_files import write_volume
from mesh_forms import write
from scipy.spatial.transform import Rotation

from dentoceph.geometry.mesh import Mesh
from dentoceph.io.itk_images import volume_from_image
from dentoceph.io.scans import read_scan
from dentoceph.training.dental.augment.scanning import subdivide

CBCT = "ceph/cbct/pre_surgery.nrrd"
TURN = Rotation.from_rotvec([2, -3, 4], degrees=True).as_matrix()


def write_mesh(mesh, path):
    write(path.parent, "binary.stl", mesh.to_polydata()).rename(path)


def resampled(image, size, turn=None):
    """The same field in other voxels, with the head turned about its middle if a turn is given."""
    spacing = np.multiply(image.GetSpacing(), np.subtract(image.GetSize(), 1)) / np.subtract(size, 1)
    middle = image.TransformContinuousIndexToPhysicalPoint([length / 2 for length in image.GetSize()])
    move = sitk.Transform() if turn is None else sitk.AffineTransform(turn.ravel().tolist(), (0, 0, 0), middle)
    air = float(sitk.GetArrayViewFromImage(image).min())
    grid = image.GetOrigin(), spacing.tolist(), image.GetDirection()
    return sitk.Resample(image, size, move, sitk.sitkLinear, *grid, air, sitk.sitkInt16)


def write_usual(data, visit):
    """Real casts of 200,000 faces, and the real CBCT in a large field's voxels, uncompressed, to be read fast."""
    for jaw in ("upper", "lower"):
        write_mesh(read_scan(data / "dental" / "raw" / f"bite_{jaw}.ply"), visit / f"{jaw}.stl")
    sitk.WriteImage(resampled(sitk.ReadImage(data / CBCT), (600, 600, 450)), visit / "cbct.nrrd")


def write_other(data, visit, is_large, is_later):
    """Casts of 16,000 faces and a CT of 1 mm, or casts of 800,000 faces and a DICOM CBCT of 700 x 700 x 560."""
    for jaw in ("upper", "lower"):
        mesh = read_scan(data / "dental" / (f"raw/bite_{jaw}.ply" if is_large else f"test/iosseg002_{jaw}.vtp"))
        mesh = subdivide(mesh) if is_large else mesh
        if is_later:
            noise = np.random.default_rng(0).normal(0, 0.005, mesh.vertices.shape)
            mesh = Mesh((mesh.vertices + noise) @ TURN, mesh.faces)
        write_mesh(mesh, visit / f"{jaw}.stl")
    image = sitk.ReadImage(data / (CBCT if is_large else "ceph/ct_toothed/visible_human_male.nrrd"))
    image = resampled(image, (700, 700, 560) if is_large else image.GetSize(), TURN if is_later else None)
    if is_large:
        write_volume(visit / "cbct", volume_from_image(image))
    else:
        sitk.WriteImage(image, visit / "cbct.nii.gz")


def main(data, folder, size):
    for name in ("T1",) if size == "usual" else ("T1", "T2"):
        (visit := Path(folder, "scans", "p1", name)).mkdir(parents=True)
        if size == "usual":
            write_usual(Path(data), visit)
        else:
            write_other(Path(data), visit, size == "large", name == "T2")


if __name__ == "__main__":
    main(*sys.argv[1:])
