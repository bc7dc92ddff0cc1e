"""A model that holds both jaws is reviewed as two models, one a jaw, so that neither hides the other's teeth."""

import numpy as np
import slicer

from dentoceph.errors import DentoCephError
from dentoceph.extension.dental.nodes import Surface, add_model, surface_of
from dentoceph.extension.measuring import is_in_occlusion, patient_of, set_patient, state_occlusion
from dentoceph.geometry.pieces import split_by_points
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.table import jaw_of

_WHOLE, _PART = "DentalLandmarksBothJaws", {"upper": "DentalLandmarksUpperJaw", "lower": "DentalLandmarksLowerJaw"}


def parts_of(model: slicer.vtkMRMLModelNode | None) -> dict[Jaw, slicer.vtkMRMLModelNode]:
    """Give the models that this one was parted into, if any."""
    parts = {jaw: None if model is None else model.GetNodeReference(_PART[jaw]) for jaw in JAWS}
    return {jaw: part for jaw, part in parts.items() if part is not None}


def whole_of(part: slicer.vtkMRMLModelNode | None) -> slicer.vtkMRMLModelNode | None:
    return None if part is None else part.GetNodeReference(_WHOLE)


def add_parts(model: slicer.vtkMRMLModelNode, landmarks: LandmarkSet) -> None:
    """Add a model for each jaw's pieces, and hide the whole one. `landmarks` lie on it, in its local LPS."""
    positions = landmarks.positions_lps()
    by_jaw_lps = (np.reshape([at for x, at in positions.items() if jaw_of(x) == jaw], (-1, 3)) for jaw in JAWS)
    if (meshes := split_by_points(surface_of(model).mesh, *by_jaw_lps)) is None:
        raise DentoCephError(f"Both jaws of {model.GetName()} are one surface: load each as a model of its own.")
    for jaw, surface in zip(JAWS, map(Surface, meshes), strict=True):
        part = add_model(surface, surface.polydata_ras(), f"{model.GetName()} {jaw}")
        part.SetAndObserveTransformNodeID(model.GetTransformNodeID())
        if model.GetDisplayNode() is not None:
            part.GetDisplayNode().SetColor(model.GetDisplayNode().GetColor())
        part.SetNodeReferenceID(_WHOLE, model.GetID())
        model.SetNodeReferenceID(_PART[jaw], part.GetID())
    parts = list(parts_of(model).values())
    set_patient(parts, patient_of([model]))
    state_occlusion(parts, is_in_occlusion([model]))
    model.SetDisplayVisibility(False)
