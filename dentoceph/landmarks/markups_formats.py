"""Slicer's own point-list formats. They have no field for a status, so it goes in each point's description."""

import json

from dentoceph.landmarks.csv_format import csv_lines, spreadsheet_text
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status

# Slicer recognises the format by this address, and never opens it.
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)
_FCSV_HEADER = (
    "# Markups fiducial file version = 5.10\n"
    "# CoordinateSystem = LPS\n"
    "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
)
_FCSV_DEFINED = 2


def describe(point: Landmark, model_version: str) -> str:
    uncertainty = "" if point.uncertainty_mm is None else f"{point.uncertainty_mm:.2f}"
    return (
        f"status={point.status}; uncertainty_mm={uncertainty}; reviewed={int(point.reviewed)}; "
        f"model_version={model_version}"
    )


def encode_markups_json(landmark_set: LandmarkSet) -> bytes:
    points = [
        {
            "id": str(number),
            "label": point.label,
            "description": describe(point, landmark_set.model_version),
            "position": "" if point.position_lps is None else [round(float(x), 4) for x in point.position_lps],
            "positionStatus": "missing" if point.position_lps is None else "defined",
            "selected": point.status is not Status.UNCERTAIN,
        }
        for number, point in enumerate(landmark_set, start=1)
    ]
    markups = {"type": "Fiducial", "coordinateSystem": "LPS", "coordinateUnits": "mm", "controlPoints": points}
    return json.dumps({"@schema": _SCHEMA, "markups": [markups]}, indent=2, ensure_ascii=False).encode()


def encode_fcsv(landmark_set: LandmarkSet) -> bytes:
    """Leaves absent points out: most readers of this format would take their rows for points at the origin."""
    rows = [
        (
            number,
            *(f"{value:.4f}" for value in point.position_lps),
            *(0, 0, 0, 1),  # orientation
            *(1, int(point.status is not Status.UNCERTAIN), 0),  # visible, selected, locked
            spreadsheet_text(point.label),
            describe(point, landmark_set.model_version),
            *("", _FCSV_DEFINED, 0),  # associated node, position status, created automatically
        )
        for number, point in enumerate(landmark_set, start=1)
        if point.position_lps is not None
    ]
    return (_FCSV_HEADER + csv_lines(rows)).encode()
