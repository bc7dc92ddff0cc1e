"""The command line that both evaluations have."""

import argparse
from collections.abc import Iterable
from pathlib import Path


def evaluation_options(kind: str, description: str, shipped: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m dentoceph.training.{kind}.evaluation", description=description)
    parser.add_argument("data", type=Path, help=f"the real scans' {kind} folder")
    parser.add_argument("--model", type=Path, default=shipped, help="a model folder; default: the shipped one")
    parser.add_argument("--pictures", type=Path, help="a folder for a picture of each detection")
    parser.add_argument("--validation", action="store_true", help="use the validation scans: choose by these alone")
    options = parser.parse_args()
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    return options


def print_results(version: str, results: Iterable[tuple[str, dict[str, str]]]) -> None:
    print(f"Model {version}")
    for title, figures in results:
        print(f"\n{title}", *(f"  {name:42} {figure}" for name, figure in figures.items()), sep="\n", flush=True)
