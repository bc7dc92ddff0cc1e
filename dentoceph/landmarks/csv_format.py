"""The landmark CSV, which opens in Slicer's Markups import and in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Point, Status

COLUMNS = ("label", "l", "p", "s", "defined", "status", "uncertainty_mm", "reviewed", "model_version")

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_FLAGS = {**dict.fromkeys(("1", "1.0", "true", "yes"), True), **dict.fromkeys(("0", "0.0", "false", "no"), False)}

Row = dict[str, str]


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """One line, with an apostrophe before anything that a spreadsheet would run as a formula."""
    text = " ".join(text.splitlines())
    return f"'{text}" if _FORMULA.match(text) else text


def encode_csv(landmark_set: LandmarkSet) -> bytes:
    # Four decimals: where the decimal mark is a comma, a spreadsheet takes 25.933 for 25933.
    rows = [
        (
            spreadsheet_text(point.label),
            *(("", "", "") if point.position_lps is None else (f"{value:.4f}" for value in point.position_lps)),
            int(point.position_lps is not None),
            point.status,
            "" if point.uncertainty_mm is None else f"{point.uncertainty_mm:.2f}",
            int(point.reviewed),
            spreadsheet_text(landmark_set.model_version),
        )
        for point in landmark_set
    ]
    text = csv_lines([COLUMNS, *rows])
    # Excel needs the byte order mark to show other letters; many scripts stumble over it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def read_csv(path: str | Path) -> LandmarkSet:
    """Needs only the columns `label,l,p,s` (or `label,r,a,s`). Without a status, a point counts as detected."""
    path = Path(path)
    try:
        return _parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DentoCephError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DentoCephError(f"Cannot read {path.name}: it is not UTF-8 text, so save it as CSV UTF-8.") from error
    except (ValueError, csv.Error) as error:
        raise DentoCephError(f"Cannot read {path.name}: {error}.") from error


def _parse(text: str) -> LandmarkSet:
    landmarks: dict[str, Landmark] = {}
    versions: dict[str, None] = {}
    for line, row, delimiter in _rows(text):
        try:
            landmark = _landmark(row, delimiter)
            if landmark.label in landmarks:
                raise ValueError(f"{landmark.label} appears a second time")
        except ValueError as error:
            raise ValueError(f"on line {line}, {error}") from error
        landmarks[landmark.label] = landmark
        versions[_text(row.get("model_version", ""))] = None
    if not landmarks:
        raise ValueError("it has no landmarks below its header")
    return LandmarkSet(tuple(landmarks.values()), ", ".join(filter(None, versions)))


def _rows(text: str) -> Iterator[tuple[int, Row, str]]:
    """The line number, cells and delimiter of each row below the header that is not empty."""
    lines = io.StringIO(text).readlines()
    start, delimiter, header = _find_header(lines)
    if repeated := [name for name in (*COLUMNS, "r", "a") if header.count(name) > 1]:
        raise ValueError(f"it has two columns named {repeated[0]}")
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    for raw_cells in reader:
        cells, line = [cell.strip() for cell in raw_cells], start + reader.line_num
        if not any(cells) or _column_names(cells) == header:
            continue
        if any(cells[len(header) :]):
            raise ValueError(f"line {line} has more cells than the header, as happens with decimal commas")
        if len(cells) == 1:
            raise ValueError(f"line {line} is no row of the table")
        yield line, dict(zip(header, cells + [""] * len(header), strict=False)), delimiter


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines, start=1):
        for delimiter in ",;\t":
            names = _column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if {"label", "l", "p", "s"} <= set(names) or {"label", "r", "a", "s"} <= set(names):
                return number, delimiter, names
    raise ValueError("no line names the columns label, l, p and s")


def _column_names(cells: list[str]) -> list[str]:
    return ["_".join(re.findall(r"\w+", cell.lower())) for cell in cells]


def _landmark(row: Row, delimiter: str) -> Landmark:
    label = _text(row["label"])
    if not label:
        raise ValueError("the label is empty")
    # Slicer leaves stale coordinates in the row of a point that is not defined.
    position = _position_lps(row, delimiter) if _flag(row, "defined", default=True) else None
    status = row.get("status", "").lower() or (Status.ABSENT if position is None else Status.DETECTED)
    if status not in list(Status):
        raise ValueError(f"the status '{row['status']}' is none of {', '.join(Status)}")
    if (position is None) != (status == Status.ABSENT):
        raise ValueError(f"{label} is {status} but has {'no' if position is None else 'a'} defined position")
    uncertainty_mm = _number(row, "uncertainty_mm", delimiter) if row.get("uncertainty_mm") else None
    return Landmark(label, position, Status(status), uncertainty_mm, _flag(row, "reviewed", default=False))


def _position_lps(row: Row, delimiter: str) -> Point | None:
    axes, sign = ("lps", 1) if "l" in row and "p" in row else ("ras", -1)
    if not any(row[axis] for axis in axes) and not _flag(row, "defined", default=False):
        return None
    x, y, z = (_number(row, axis, delimiter) for axis in axes)
    return sign * x, sign * y, z


def _number(row: Row, column: str, delimiter: str) -> float:
    cell = row[column].replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(cell):
        raise ValueError(f"column {column} holds '{row[column]}' where a number belongs")
    if delimiter == "," and _THOUSANDS.fullmatch(cell):
        raise ValueError(f"the comma in '{cell}' may mark decimals or thousands, so write it with a decimal point")
    return float(cell.replace(",", "."))


def _flag(row: Row, column: str, default: bool) -> bool:
    cell = row.get(column, "").lower()
    if cell and cell not in _FLAGS:
        raise ValueError(f"column {column} holds '{row[column]}' where 0 or 1 belongs")
    return _FLAGS.get(cell, default)


def _text(cell: str) -> str:
    """Undoes `spreadsheet_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
