"""Reads the tooth-labelled jaws of the public data."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

from dentoceph.dental.partitions import at_positive_x
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.vectors import unit
from dentoceph.landmarks.dental import Jaw
from dentoceph.training.dental.jaws import LabelledJaw

LABELS = Path(__file__).parent / "labels"
LONGEST_CROWN_MM = 13.0
CROWN_HEIGHTS_MM = (9.5, 8.5, 9.5, 7.5, 6.5, 6.0, 6.0, 6.0)
"""Of usual clinical crowns, from the central incisor to the wisdom tooth."""


def patient_of(name: str) -> str:
    return name.rsplit("_", 1)[0]


def read_jaw(path: Path) -> LabelledJaw:
    """From a .vtp file with the cell array FDI, with the mended tooth numbers of labels/numbers.json."""
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    fdi = vtk_to_numpy(reader.GetOutput().GetCellData().GetArray("FDI")).astype(np.int64)
    mended = json.loads((LABELS / "numbers.json").read_text()).get(path.stem, {})
    fdi = np.array([mended.get(str(number), number) for number in range(90)])[fdi]
    jaw: Jaw = "upper" if fdi[fdi > 0].min() < 30 else "lower"
    labelled = LabelledJaw(path.stem, jaw, Mesh.from_polydata(reader.GetOutput()), fdi)
    return _crowns_only(labelled) if path.parent.name == "separate_teeth" else labelled


def _crowns_only(jaw: LabelledJaw) -> LabelledJaw:
    """Take the tooth numbers off the roots and undersides of closed teeth, which no scan of a mouth shows."""
    teeth, centres = np.array(jaw.teeth), np.array([jaw.crown_centre(tooth) for tooth in jaw.teeth])
    centres -= centres.mean(axis=0)
    up = unit(np.cross((2 * at_positive_x(teeth) - 1) @ centres, -(teeth % 10) @ centres))
    fdi = jaw.fdi.copy()
    for tooth in jaw.teeth:
        faces = np.flatnonzero(jaw.fdi == tooth)
        offsets = jaw.mesh.centroids[faces] - jaw.crown_centre(tooth)
        if np.ptp(offsets @ up) > LONGEST_CROWN_MM:
            axis = np.linalg.eigh((offsets.T * jaw.mesh.areas[faces]) @ offsets)[1][:, 2]
            heights = offsets @ axis * np.sign(axis @ up)
            is_hidden = heights < heights.max() - CROWN_HEIGHTS_MM[tooth % 10 - 1]
        else:
            is_hidden = (unit(jaw.mesh.area_vectors[faces]) @ up < -0.6) & (offsets @ up < 0)
        fdi[faces[is_hidden]] = 0
    return replace(jaw, fdi=fdi)
