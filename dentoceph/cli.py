"""The `dentoceph` command."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from dentoceph import DentoCephError, LandmarkSet, Status, detect
from dentoceph.landmarks import ceph
from dentoceph.landmarks.dental import BY_LABEL, JAWS
from dentoceph.landmarks.files import check_writable, write_landmarks


def _subject(landmarks: LandmarkSet) -> str:
    """Eight labels are both dental and cephalometric, so only the whole set tells its kind."""
    labels = [point.label for point in landmarks]
    if set(labels) == set(ceph.LABELS):
        return "Head"
    return "Upper jaw" if BY_LABEL[labels[0]].fdi < 30 else "Lower jaw"


def _summary(landmarks: LandmarkSet) -> str:
    counts = Counter(point.status for point in landmarks)
    tally = ", ".join(f"{counts[status]} {status}" for status in (Status.DETECTED, Status.UNCERTAIN, Status.ABSENT))
    line = f"{_subject(landmarks)}: {tally}"
    doubtful = [point.label for point in landmarks if point.status is Status.UNCERTAIN]
    return f"{line}. Check {' '.join(doubtful)}." if doubtful else f"{line}."


def _detect(options: argparse.Namespace) -> None:
    check_writable(options.output)
    landmarks = detect(options.scan, options.jaw)
    write_landmarks(landmarks, options.output)
    print(f"{_summary(landmarks)}\nWrote {options.output}")


def _demo(options: argparse.Namespace) -> None:
    from dentoceph.demo import SAMPLES

    options.output.mkdir(parents=True, exist_ok=True)
    for name, run in SAMPLES.items():
        table, picture = options.output / f"{name}.csv", options.output / f"{name}.png"
        landmarks, image = run()
        write_landmarks(landmarks, table)
        image.save(picture)
        print(f"{_summary(landmarks)}\nWrote {table} and {picture}")


def _parser() -> argparse.ArgumentParser:
    about = "Finds landmarks on dental scans and in head CTs. Research software, not a medical device."
    parser = argparse.ArgumentParser(prog="dentoceph", description=about)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("detect", help="find the landmarks of one scan")
    scans = (
        "a mesh of one jaw in millimetres (STL, PLY, OBJ, VTK, VTP) for dental landmarks, or a head CT or CBCT "
        "(NRRD, NIfTI, MetaImage, a DICOM file or folder) for cephalometric ones"
    )
    command.add_argument("scan", type=Path, help=scans)
    command.add_argument("-o", "--output", type=Path, required=True, help="a .csv, .mrk.json or .fcsv file")
    command.add_argument("--jaw", choices=JAWS, help="for a mesh only; default: recognised from the shape")
    command.set_defaults(run=_detect)

    command = commands.add_parser("demo", help="detect on the bundled jaw and head; write CSVs and pictures")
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
