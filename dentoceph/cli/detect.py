"""`dentoceph detect`, for one scan or a folder of them."""

import sys
from argparse import Namespace, _SubParsersAction
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path

from dentoceph import DentoCephError, LandmarkSet, Status, detect
from dentoceph.cli.options import add_device, add_jobs, add_model, count
from dentoceph.io.mesh import MESH_SUFFIXES
from dentoceph.io.outputs import check_writable
from dentoceph.io.quiet import quiet_pydicom
from dentoceph.landmarks.dental import JAWS, OTHER_JAW, tooth_name
from dentoceph.landmarks.files import LANDMARK_SUFFIXES, encoder_for
from dentoceph.landmarks.kinds import jaw_of_set, split_by_scan
from dentoceph.landmarks.questions import to_review
from dentoceph.startup import garbage_collection_paused

_LARGE_BYTES = 2**20


def add_to(commands: _SubParsersAction) -> None:
    command = commands.add_parser("detect", help="find the landmarks of one scan, or of a folder of scans")
    scans = (
        "a mesh of one or both jaws in mm (STL, PLY, OBJ, VTK, VTP, VTU) for dental landmarks, a head CT or CBCT "
        "(NRRD, NIfTI, MetaImage, a DICOM file or folder) for cephalometric ones, or a folder of such scans"
    )
    command.add_argument("scan", type=Path, help=scans)
    outputs = "a .csv, .mrk.json or .fcsv file for one scan; a folder for a folder of scans"
    command.add_argument("-o", "--output", type=Path, required=True, help=outputs)
    command.add_argument("--jaw", choices=JAWS, help="which jaw a mesh is, or which of its two to detect")
    add_device(command, "the processor for one scan, and a GPU for a folder if one works")
    add_model(command)
    command.add_argument("--overwrite", action="store_true", help="detect again, keeping all reviewed points")
    folder = command.add_argument_group("for a folder of scans")
    folder.add_argument("--format", choices=[suffix[1:] for suffix in LANDMARK_SUFFIXES], default="csv")
    add_jobs(folder)
    folder.add_argument("--part", type=share, default=(1, 1), metavar="K/N", help="do only the Kth of N shares")
    command.set_defaults(run=_run)


def share(text: str) -> tuple[int, int]:
    which, of = map(count, text.split("/"))
    if which > of:
        raise ValueError(text)
    return which, of


def summary(landmarks: LandmarkSet) -> str:
    """Say in a line for the head, or for each jaw, what was found and what to check."""
    if landmarks.kind == "head":
        return _line("Head", landmarks)
    return "\n".join(_line(f"{jaw_of_set(x)} jaw".capitalize(), x) for x in split_by_scan(landmarks))


def _line(subject: str, landmarks: LandmarkSet) -> str:
    counts = Counter(point.status for point in landmarks)
    tally = ", ".join(f"{counts[status]} {status}" for status in (Status.DETECTED, Status.UNCERTAIN, Status.ABSENT))
    questions, points = to_review(landmarks)
    parts = [f"{subject}: {tally}."]
    if any(point.reason == OTHER_JAW for point in points):
        return f"{parts[0]} It is {OTHER_JAW}: check --jaw."
    parts += [f"{question} Answer with --jaw upper or --jaw lower." for question in questions if not question.tooth]
    if teeth := [tooth_name(question.tooth) for question in questions if question.tooth]:
        parts.append(f"{'Are these teeth' if teeth[1:] else 'Is this tooth'} numbered rightly: {' '.join(teeth)}?")
    return " ".join(parts + [f"Check {' '.join(point.label for point in points)}."] * bool(points))


def _run(options: Namespace) -> None:
    is_file = options.output.name.lower().endswith((*LANDMARK_SUFFIXES, ".json", ".xlsx", ".html", ".txt"))
    if options.scan.is_dir() and not is_file:
        _run_folder(options)
    else:
        _run_scan(options)


@garbage_collection_paused()
def _run_scan(options: Namespace) -> None:
    encoder_for(options.output)
    check_writable(options.output, options.overwrite, is_points=True)
    from dentoceph.io.scans import read_scan
    from dentoceph.landmarks.reviews import save_detection

    with _importing_torch() if options.jaw is None and _is_large_volume(options.scan) else nullcontext():
        scan = read_scan(options.scan)
    landmarks = detect(scan, options.jaw, options.device or "cpu", options.model)
    kept = save_detection(landmarks, scan, options.output, options.overwrite)
    note = f"Points that you reviewed stay as they are: {kept}.\n" if kept else ""
    print(f"{summary(landmarks)}\n{note}Wrote {options.output}")


def _is_large_volume(path: Path) -> bool:
    """Also imports the volume's reader: scipy, for one, must not be imported beside a half-imported torch."""
    with suppress(OSError):  # which the reader will name
        if path.is_dir() or (path.suffix.lower() not in MESH_SUFFIXES and path.stat().st_size > _LARGE_BYTES):
            from dentoceph.io.volume.files import is_volume_path

            return is_volume_path(path)
    return False


@contextmanager
def _importing_torch() -> Iterator[None]:
    """Import torch on another core. It saves and restores the warning filters, so the readers' are set first."""
    with quiet_pydicom(), ThreadPoolExecutor(1) as thread:
        imported = thread.submit(import_module, "torch")
        yield
        imported.result()


def _run_folder(options: Namespace) -> None:
    from tqdm import tqdm

    from dentoceph.study import ALL_CASES, FAILURES
    from dentoceph.study.batch import Batch
    from dentoceph.study.settings import Settings

    settings = Settings(options.jaw, options.device, options.model)
    batch = Batch(options.scan, options.output, f".{options.format}", options.part, settings)
    ended = batch.run(jobs=options.jobs, redo=options.overwrite)
    failures = sum(bool(cause) for _, cause in tqdm(ended, total=len(batch.cases), unit="case", file=sys.stdout))
    tally = batch.tabulate()
    print(f"{tally}\nWrote {options.output / ALL_CASES}")
    if failures or (tally.failed and options.part == (1, 1)):
        raise DentoCephError(f"Not every case could be done: {options.output / FAILURES} says why.")
