"""python with_rtk.py IN.npz OUT.npz: RTK's projections of a volume, and its reconstruction from given images.

It runs as a process of its own, because Slicer's libraries bring another ITK. RTK's (X, Y, Z) are our (x, z, -y).
"""

import sys

import itk
import numpy as np
from itk import RTK

DETECTOR_MM = 1200.0
Image = itk.Image[itk.F, 3]


def centred(array, spacing):
    image = itk.image_from_array(np.ascontiguousarray(array, np.float32))
    image.SetSpacing(spacing)
    image.SetOrigin([-(count - 1) / 2 * step for count, step in zip(array.shape[::-1], spacing, strict=True)])
    return image


def run(algorithm, first, second, geometry):
    algorithm.SetInput(0, first)
    algorithm.SetInput(1, second)
    algorithm.SetGeometry(geometry)
    algorithm.Update()
    return itk.array_from_image(algorithm.GetOutput())


given = np.load(sys.argv[1])
geometry, source_mm = RTK.ThreeDCircularProjectionGeometry.New(), float(given["source_mm"])
for angle in np.degrees(given["angles"]):
    geometry.AddProjection(source_mm, DETECTOR_MM, float(angle))
voxel, pixel = [float(given["voxel_mm"])] * 3, [float(given["pixel_mm"]) * DETECTOR_MM / source_mm] * 2 + [1.0]
volume, images = given["volume"].transpose(1, 0, 2)[::-1], given["images"][:, ::-1]

projector = RTK.JosephForwardProjectionImageFilter[Image, Image].New()
projected = run(projector, centred(0 * images, pixel), centred(volume, voxel), geometry)
feldkamp = RTK.FDKConeBeamReconstructionFilter[Image].New()
reconstructed = run(feldkamp, centred(0 * volume, voxel), centred(images, pixel), geometry)
np.savez(sys.argv[2], projected=projected[:, ::-1], reconstructed=reconstructed[::-1].transpose(1, 0, 2))
