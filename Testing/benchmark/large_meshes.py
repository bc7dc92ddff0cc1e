"""Processor time and peak memory for the sample, subdivided, as a binary STL."""

import math
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from mesh_forms import write

from dentoceph.dental.detector import DentalDetector
from dentoceph.io.mesh.files import read_mesh
from dentoceph.samples import DENTAL_SAMPLE
from dentoceph.training.dental.augment.scanning import decimate, subdivide


def sample_with(faces):
    mesh = read_mesh(DENTAL_SAMPLE)
    rounds = math.ceil(math.log(faces / len(mesh.faces), 4))
    mesh = decimate(mesh, faces // 4**rounds)
    for _ in range(rounds):
        mesh = subdivide(mesh)
    return mesh


def peak_gb():
    """Linux only. `ru_maxrss` would include the parent's."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def measure(path):
    detector = DentalDetector(device="cpu")
    start, loaded_gb = time.process_time(), peak_gb()
    mesh = read_mesh(path)
    points = detector.detect(mesh).positions_lps()
    seconds = time.process_time() - start
    return f"{len(mesh.faces):,} faces: {seconds:.1f} s, {loaded_gb:.2f} to {peak_gb():.2f} GB, {len(points)} points"


if __name__ == "__main__":
    for faces in (200_000, 2_000_000, 5_000_000):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
            path = write(Path(folder), "binary.stl", sample_with(faces).to_polydata())
            print(process.submit(measure, path).result(), flush=True)
