import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark import features, warm
from benchmark.processes import whole_process
from benchmark.timing import Process, answer_of, show, show_heading

TABLE = ("processes", "warm", "panel", "gpu")
OTHERS = ("papers", "peers", "features", "sizes")


def row(work, ours, against=None, result=""):
    times = (
        "" if x is None else f"{1000 * x:.0f} ms" if x < 0.3 else f"{x:.{2 * (x < 100)}f} s" for x in (ours, against)
    )
    show(work, *times, result)


def show_panels(folder):
    for kind, name in (("jaw", "two jaws"), ("head", "head")):
        took = answer_of("panel", kind, folder)
        row(f"First Detect in Slicer, {name}; the second", took["first"], took["second"])
        row(f"Next case, {name}; Slicer's load", took["next"], took["load"], f"{took['next'] / took['load']:.2f} times")
        stalls = ", ".join(f"{when} {1000 * seconds:.0f}" for when, seconds in took["stalls"].items())
        row(f"Longest stall, {name}", max(took["stalls"].values()), None, stalls)
        row(f"A step of a drag, {name}", took["drag"])


def show_in_memory(parts, paths):
    """The parts that import torch here. They come last, since a child's peak memory starts at this process's."""
    import torch

    from dentoceph.io.scans import read_scan

    scans = {name: read_scan(path) for name, path in paths.items()}
    if "gpu" in parts and torch.cuda.is_available():
        from benchmark.gpu import beside_processor

        for name, scan in scans.items():
            row(f"A warm {name} on {torch.cuda.get_device_name()}; the processor", *beside_processor(scan))
    if "papers" in parts:
        from benchmark import papers

        for cells in (*papers.dental(scans["jaw"]), *papers.ceph(scans["head"])):
            row(*cells)
    if "peers" in parts:
        from benchmark import peers

        for cells in peers.compare(scans["head"]):
            row(*cells)


def show_table(options, folder):
    Process("-m", "benchmark.scans", options.data, folder, "usual")()
    parts, visit = options.only, folder / "scans" / "p1" / "T1"
    paths = {"jaw": visit / "upper.stl", "head": visit / "cbct.nrrd"}
    show_heading("Work; what it is set against", "Ours", "Against", "Result")
    for name, path in paths.items() if "processes" in parts else ():
        for note, *cells in whole_process(path, folder):
            row(f"`dentoceph detect`, {name}{note}; importing torch and reading", *cells)
    if "warm" in parts:
        release = options.release or warm.check_out_release(folder / "release")
        for name, path in paths.items():
            ours, theirs = warm.beside_release(path, release)
            row(f"A warm {name}; the first release's", ours, theirs, f"{ours / theirs:.2f} times")
    if "panel" in parts:
        show_panels(folder)
    if {"gpu", "papers", "peers"} & set(parts):
        show_in_memory(parts, paths)


def main():
    parser = argparse.ArgumentParser(prog="./dev benchmark")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--release", type=Path, help=f"a checkout of {warm.RELEASE}; default: one is made from git")
    parser.add_argument("--only", nargs="+", choices=(*TABLE, *OTHERS), default=TABLE)
    options = parser.parse_args()
    for kind in ("meshes", "volumes") if "sizes" in options.only else ():
        subprocess.run([sys.executable, "-m", f"benchmark.large_{kind}"], check=True)
    if "features" in options.only:
        with TemporaryDirectory() as folder:
            features.survey(options.data, Path(folder))
    if set(options.only) - {"sizes", "features"}:
        with TemporaryDirectory() as folder:
            show_table(options, Path(folder))


main()
