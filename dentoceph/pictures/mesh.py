"""Shaded pictures of a mesh with labelled points."""

import colorsys
from collections.abc import Collection, Mapping

import numpy as np
from PIL import Image, ImageDraw

from dentoceph.geometry.mesh import Mesh
from dentoceph.pictures.raster import Raster
from dentoceph.pictures.sheets import Colour, draw_mark

MARGIN_MM = 1.5
GUM = (0.78, 0.72, 0.72)
_TOOTH_COLOURS = np.array([colorsys.hsv_to_rgb(fdi % 10 * 0.38 % 1, 0.22, 1) if fdi else GUM for fdi in range(90)])


def draw_mesh(
    mesh: Mesh,
    face_fdi: np.ndarray,
    marks: Mapping[str, tuple[np.ndarray, Colour]],
    pixels_per_mm: float,
    named: Collection[str] = (),
) -> Image.Image:
    """Draw the view down the z axis, with y upwards. `marks` gives each point's position and colour."""
    low, high = mesh.vertices.min(axis=0) - MARGIN_MM, mesh.vertices.max(axis=0) + MARGIN_MM
    raster = Raster(np.eye(3), complex(low[0], high[1]), complex(*(high - low)[:2]), 1 / pixels_per_mm)
    raster.draw(mesh, face_fdi)
    image = Image.fromarray(raster.pixels(_TOOTH_COLOURS))
    pen, radius = ImageDraw.Draw(image), max(2.0, 0.22 * pixels_per_mm)
    for name, (position, colour) in marks.items():
        x, y = (position[:2] - (low[0], high[1])) * (pixels_per_mm, -pixels_per_mm)
        draw_mark(pen, x, y, radius, colour, name if name in named else "")
    return image
