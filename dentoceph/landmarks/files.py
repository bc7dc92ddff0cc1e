"""Landmark files: the format follows from the suffix, and a file is written whole or not at all."""

import os
import uuid
from collections.abc import Callable
from pathlib import Path

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.csv_format import encode_csv, read_csv
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.markups_formats import encode_fcsv, encode_markups_json

__all__ = ["LANDMARK_SUFFIXES", "check_writable", "read_csv", "write_landmarks"]

Encoder = Callable[[LandmarkSet], bytes]
_ENCODERS: dict[str, Encoder] = {".csv": encode_csv, ".mrk.json": encode_markups_json, ".fcsv": encode_fcsv}
LANDMARK_SUFFIXES = tuple(_ENCODERS)


def check_writable(path: str | Path) -> None:
    """Refuses a path that `write_landmarks` is bound to refuse, without touching the disk's contents."""
    path = Path(path)
    _encoder(path)
    if os.path.isdir(path):
        raise DentoCephError(f"Cannot write {path}: it is a folder.")
    if not os.path.isdir(path.parent):
        raise DentoCephError(f"Cannot write {path.name}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise DentoCephError(f"Cannot write {path}: the file or its folder is read-only.")


def write_landmarks(landmark_set: LandmarkSet, path: str | Path) -> None:
    """Replaces any file at `path`; on failure that file stays as it was."""
    path = Path(path)
    check_writable(path)
    content = _encoder(path)(landmark_set)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        hint = " (is it open in another program?)" if isinstance(error, PermissionError) else ""
        raise DentoCephError(f"Cannot write {path}: {error.strerror}{hint}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _encoder(path: Path) -> Encoder:
    for suffix, encoder in _ENCODERS.items():
        if path.name.lower().endswith(suffix):
            return encoder
    raise DentoCephError(f"Cannot write {path.name}: a landmark file's name ends in .csv, .mrk.json or .fcsv.")
