"""Landmark files. The format follows from the suffix."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from dentoceph.errors import DentoCephError, as_path
from dentoceph.io.outputs import as_file_name, write_file
from dentoceph.landmarks.csv_format import encode_csv, plain_text
from dentoceph.landmarks.kinds import kind_of
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.markups_formats import encode_fcsv, encode_markups_json
from dentoceph.landmarks.readers.csv_file import parse_csv
from dentoceph.landmarks.readers.fcsv_file import parse_fcsv
from dentoceph.landmarks.readers.json_file import parse_markups_json
from dentoceph.landmarks.readers.points import collect, with_strays_numbered

MAX_MEGABYTES = 8

Encoder = Callable[[LandmarkSet], bytes]
_ENCODERS: dict[str, Encoder] = {".csv": encode_csv, ".mrk.json": encode_markups_json, ".fcsv": encode_fcsv}
_PARSERS = {".csv": parse_csv, ".tsv": parse_csv, ".txt": parse_csv, ".json": parse_markups_json, ".fcsv": parse_fcsv}
LANDMARK_SUFFIXES = tuple(_ENCODERS)


def read_landmarks(path: str | PathLike[str]) -> LandmarkSet:
    """Read a `.csv`, `.mrk.json`, `.json` or `.fcsv` file into LPS millimetres, whichever frame and unit it states."""
    path = as_path(path, "A point file")
    try:
        if (parse := _PARSERS.get(path.suffix.lower())) is None:
            raise ValueError("a landmark file's name ends in .csv, .tsv, .txt, .mrk.json, .json or .fcsv")
        landmark_set = collect(with_strays_numbered(parse(_text(path))))
        if not landmark_set:
            raise ValueError("it has no landmarks")
    except OSError as error:
        raise DentoCephError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        encoding = "CSV UTF-8" if parse is parse_csv else "UTF-8"
        raise DentoCephError(f"Cannot read {path.name}: it is not UTF-8 text, so save it as {encoding}.") from error
    except ValueError as error:
        raise DentoCephError(f"Cannot read {path.name}: {error}.") from error
    with suppress(DentoCephError):  # mixed labels matter only to what needs the kind
        landmark_set = replace(landmark_set, kind=kind_of(landmark_set))
    return landmark_set


def write_landmarks(landmark_set: LandmarkSet, path: str | PathLike[str], overwrite: bool = False) -> None:
    """Write a `.csv`, `.mrk.json` or `.fcsv` file. Points that could not be read back are refused."""
    path = as_path(path, "A point file")
    if not isinstance(landmark_set, LandmarkSet):
        raise DentoCephError(f"Cannot write {path.name}: the points must be a LandmarkSet.")
    try:
        collect((f"at point {number}", point, {}) for number, point in enumerate(landmark_set, start=1))
    except ValueError as error:
        raise DentoCephError(f"Cannot write {path.name}: {error}.") from error
    write_file(path, encoder_for(path)(landmark_set), overwrite, is_points=True)


def encoder_for(path: Path) -> Encoder:
    for suffix, encoder in _ENCODERS.items():
        if path.name.lower().endswith(suffix):
            return encoder
    raise DentoCephError(f"Cannot write {path.name}: a landmark file's name ends in .csv, .mrk.json or .fcsv.")


def aq3dc_name(case: str) -> str:
    """Name a case's file for AQ3DC, which skips hidden files and takes the name up to `_` or `.mrk` as the patient."""
    patient = re.sub(r"_|\.(?=mrk)", "-", as_file_name(plain_text(case)))
    return f"{patient}_landmarks.mrk.json"


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"it is larger than {MAX_MEGABYTES} MB, the limit for a landmark file")
    text = path.read_bytes().decode("utf-8-sig")
    if text.count("\n") > 1:  # Slicer keeps the return of a Windows line in the last cell, and adds cells after it
        text = re.sub(r"\r+(?=[,;\t])", "", text)
    text = re.sub(r"\r\n?", "\n", text)
    if not text.strip():
        raise ValueError("it is empty")
    return text
