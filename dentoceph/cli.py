"""The `dentoceph` command."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from dentoceph import DentoCephError, LandmarkSet, Status, detect
from dentoceph.landmarks.dental import BY_LABEL, JAWS
from dentoceph.landmarks.files import check_writable, write_landmarks


def _summary(landmarks: LandmarkSet) -> str:
    jaw = "Upper" if BY_LABEL[landmarks.landmarks[0].label].fdi < 30 else "Lower"
    counts = Counter(point.status for point in landmarks)
    line = f"{jaw} jaw: " + ", ".join(f"{counts[s]} {s}" for s in (Status.DETECTED, Status.UNCERTAIN, Status.ABSENT))
    doubtful = [point.label for point in landmarks if point.status is Status.UNCERTAIN]
    return f"{line}. Check {' '.join(doubtful)}." if doubtful else f"{line}."


def _detect(options: argparse.Namespace) -> None:
    check_writable(options.output)
    landmarks = detect(options.scan, options.jaw)
    write_landmarks(landmarks, options.output)
    print(f"{_summary(landmarks)}\nWrote {options.output}")


def _demo(options: argparse.Namespace) -> None:
    from dentoceph.dental.detector import DentalDetector
    from dentoceph.dental.mesh_files import read_mesh
    from dentoceph.dental.picture import draw_detection
    from dentoceph.samples import DENTAL_SAMPLE

    options.output.mkdir(parents=True, exist_ok=True)
    table, picture = options.output / "dental.csv", options.output / "dental.png"
    mesh = read_mesh(DENTAL_SAMPLE)
    detection = DentalDetector().detect(mesh)
    write_landmarks(detection.landmarks, table)
    draw_detection(mesh, detection).save(picture)
    print(f"{_summary(detection.landmarks)}\nWrote {table} and {picture}")


def _parser() -> argparse.ArgumentParser:
    about = "Finds landmarks on dental scans. Research software, not a medical device."
    parser = argparse.ArgumentParser(prog="dentoceph", description=about)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("detect", help="find the landmarks of one scan")
    command.add_argument("scan", type=Path, help="a mesh of one jaw in millimetres: STL, PLY, OBJ, VTK or VTP")
    command.add_argument("-o", "--output", type=Path, required=True, help="a .csv, .mrk.json or .fcsv file")
    command.add_argument("--jaw", choices=JAWS, help="default: recognised from the shape")
    command.set_defaults(run=_detect)

    command = commands.add_parser("demo", help="detect on the bundled sample; write a CSV and a picture")
    command.add_argument("-o", "--output", type=Path, default=Path("dentoceph-demo"), help="default: %(default)s")
    command.set_defaults(run=_demo)
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (DentoCephError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0
