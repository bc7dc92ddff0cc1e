"""Output files are written whole or not at all, replace a file only on request, and never a point file."""

import os
import re
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dentoceph.errors import DentoCephError

_SLICER_POINTS = re.compile(r'(?i)markups fiducial file version|"markups"\s*:\s*\[')
_SNIFFED_BYTES = 1 << 16


def holds_points(path: Path) -> bool:
    """Tell from its first lines whether a file holds points, even if it is too damaged to be read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        text = file.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("latin-1").lower()
    rows = ({"".join(re.findall("[a-z]+", x)[:1]) for x in re.split("[,;\t]", line)} for line in text.splitlines())
    is_table = "label" in text and any("label" in cells and (cells >= {*"lps"} or cells >= {*"ras"}) for cells in rows)
    return is_table or _SLICER_POINTS.search(text) is not None


def check_writable(path: Path, overwrite: bool = False, is_points: bool = False) -> None:
    """Refuse a path that `write_file` is bound to refuse, before any work is spent on its content."""
    if os.path.isdir(path):
        raise DentoCephError(f"Cannot write {path}: it is a folder.")
    if not os.path.isdir(path.parent):
        raise DentoCephError(f"Cannot write {path.name}: the folder {path.parent} does not exist.")
    if not is_points and holds_points(path):
        raise DentoCephError(f"{path} holds points, which would be lost: choose another name.")
    if os.path.lexists(path) and not overwrite:
        raise DentoCephError(f"{path} exists already: choose another name, or pass --overwrite to replace it.")
    if not os.access(path.parent, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise DentoCephError(f"Cannot write {path}: the file or its folder is read-only.")


def write_file(
    path: Path, content: bytes, overwrite: bool = False, drafts: Path | None = None, is_points: bool = False
) -> None:
    """Write a file. On failure, any earlier one stays as it was.

    `drafts` is a folder on the same disk to work in. Only content that `is_points` may replace a point file.
    """
    check_writable(path, overwrite, is_points)
    draft = (drafts or path.parent) / f".{uuid.uuid4().hex[:8]}.part"
    try:
        draft.write_bytes(content)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the name with nothing in it
        with suppress(OSError):  # a private file stays private
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        hint = " (is it open in another program?)" if isinstance(error, PermissionError) else ""
        raise DentoCephError(f"Cannot write {path}: {error.strerror}{hint}.") from error
    finally:
        draft.unlink(missing_ok=True)


def as_file_name(text: str) -> str:
    """Replace the characters that some system forbids in a file's name, and a first dot, which would hide the file."""
    return re.sub(r'[<>:"/\\|?*]|^\.', "-", text)


def named_after(output: Path, *endings: str) -> list[Path]:
    """List a command's `.csv` output and the files that are written beside it."""
    if output.suffix.lower() != ".csv":
        raise DentoCephError(f"Cannot write {output.name}: the output's name ends in .csv.")
    return [output, *(output.with_name(output.stem + ending) for ending in endings)]


def write_files(contents: Mapping[Path, bytes], overwrite: bool) -> None:
    """Write files that belong together. If one fails, those before it are removed."""
    for path in contents:
        check_writable(path, overwrite)
    written: list[Path] = []
    try:
        for path, content in contents.items():
            write_file(path, content, overwrite)
            written.append(path)
    except BaseException:
        for path in written:
            path.unlink(missing_ok=True)
        raise
