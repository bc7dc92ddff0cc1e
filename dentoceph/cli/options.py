"""The options that several commands have."""

from argparse import _ActionsContainer
from pathlib import Path

from dentoceph.detectors import DEVICE
from dentoceph.landmarks.dental import JAWS


def device(text: str) -> str:
    if not DEVICE.fullmatch(text):
        raise ValueError(text)
    return text


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_device(command: _ActionsContainer, default: str = "a GPU if one works") -> None:
    """Add `--device`. For a scan or two, starting a card takes longer than it saves."""
    command.add_argument("--device", type=device, help=f"cpu, cuda or cuda:N; default: {default}")


def add_model(command: _ActionsContainer) -> None:
    command.add_argument("--model", type=Path, help="a model folder; default: the bundled one")


def add_jobs(command: _ActionsContainer) -> None:
    command.add_argument("--jobs", type=count, default=1, help="scans to work on at once; default: %(default)s")


def add_table(command: _ActionsContainer) -> None:
    about = "a CSV of the visits' ID, date, age and sex, and of paths that do not tell; default: FOLDER/visits.csv"
    command.add_argument("--table", type=Path, metavar="FILE", help=about)


def add_superimposition(command: _ActionsContainer, *scans: str) -> None:
    regions = "cranial-base (default), maxilla or mandible for heads; palate (default, if shown) or teeth for casts"
    command.add_argument("--on", metavar="REGION", help=f"what to superimpose on: {regions}")
    command.add_argument("--mirror", action="store_true", help="use the one head's mirror image as the other scan")
    command.add_argument("--jaw", choices=JAWS, help="which jaw to take of a mesh that holds both")
    for scan in scans:
        about = f"the points of {scan.upper()}; default: the point file of its name beside it, or else a detection"
        command.add_argument(f"--{scan}-points", type=Path, metavar="FILE", help=about)
