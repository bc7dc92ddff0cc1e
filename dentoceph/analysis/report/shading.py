"""Shaded pictures of meshes behind a report's drawings."""

from collections.abc import Collection

import numpy as np
from PIL import Image

from dentoceph.analysis.report.drawing import Backdrop, Drawing
from dentoceph.geometry.mesh import Mesh
from dentoceph.pictures.raster import Raster

_TINT = np.array([[1.0, 0.96, 0.88]])


def shaded(meshes: Collection[Mesh], axes: np.ndarray, drawing: Drawing, pixel_mm: float) -> Backdrop:
    """Fill a drawing. The axes are its rightwards and upwards, and then the direction to the viewer, in LPS."""
    corner = complex(drawing.low.real, drawing.high.imag)
    raster = Raster(axes, corner, drawing.high - drawing.low, pixel_mm)
    for mesh in meshes:
        raster.draw(mesh)
    return Backdrop(Image.fromarray(raster.pixels(_TINT)), corner, pixel_mm)
