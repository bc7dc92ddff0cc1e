"""A warm detection from memory, beside the first release's. Each runs in a plain Python process of its checkout."""

import subprocess
import sys
from contextlib import ExitStack

from benchmark.timing import ENVIRONMENT, REPOSITORY, side_by_side

RELEASE = "6ba7649"
_DETECT_ON_EACH_LINE = """
import dataclasses, importlib, pathlib, sys, time
from dentoceph import detectors

scan = importlib.import_module(sys.argv[1]).read_scan(pathlib.Path(sys.argv[2]))
detector = (detectors.ceph_detector if hasattr(scan, "voxels") else detectors.dental_detector)("cpu")
for _ in sys.stdin:
    fresh, start = dataclasses.replace(scan), time.perf_counter()  # without what a mesh has cached
    detector.detect(fresh)
    print(time.perf_counter() - start, flush=True)
"""


def check_out_release(folder):
    archive = subprocess.run(
        ["git", "archive", RELEASE, "dentoceph"], cwd=REPOSITORY, stdout=subprocess.PIPE, check=True
    )
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def beside_release(scan, release):
    """Our seconds and the release's."""

    def ask(process):
        print(file=process.stdin, flush=True)
        return float(process.stdout.readline())

    with ExitStack() as stack:
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        options["env"] = ENVIRONMENT | {"PYTHONDONTWRITEBYTECODE": "1"}
        processes = [
            stack.enter_context(
                subprocess.Popen([sys.executable, "-c", _DETECT_ON_EACH_LINE, reader, scan], cwd=checkout, **options)
            )
            for checkout, reader in ((REPOSITORY, "dentoceph.io.scans"), (release, "dentoceph.scans"))
        ]
        return side_by_side(*processes, rounds=7, clock=ask)
