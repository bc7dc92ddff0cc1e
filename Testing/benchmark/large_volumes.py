"""Processor time and peak memory of `dentoceph detect` at two sizes. Linux only."""

import os
import subprocess
import sys
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

SIDES = (465, 1000)
NAMES = ("head.nrrd", "head.nii", "DICOM")


def write_head(path, side):
    """The bundled head in a cube of `side` 16-bit voxels."""
    import numpy as np
    from dicom_files import write_volume
    from volume_samples import save

    from dentoceph.geometry.volume import Volume
    from dentoceph.io.volume.files import read_volume
    from dentoceph.samples import CEPH_SAMPLE

    sample = read_volume(CEPH_SAMPLE)
    voxels = sample.voxels[np.ix_(*(np.arange(side) * length // side for length in sample.voxels.shape))]
    ijk_to_lps = sample.ijk_to_lps @ np.diag([*sample.size_ijk / side, 1])
    if path.suffix:
        save(path, voxels, ijk_to_lps[:3, :3], ijk_to_lps[:3, 3])
    else:
        write_volume(path, Volume(voxels, ijk_to_lps))


def measure(name, side):
    """The file is written by another process, since a child's peak memory starts at its parent's."""
    with TemporaryDirectory() as folder:
        writer = get_context("spawn").Process(target=write_head, args=(Path(folder, name), side))
        writer.start()
        writer.join()
        command = [sys.executable, "-m", "dentoceph", "detect", Path(folder, name), "-o", Path(folder, "points.csv")]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB"


if __name__ == "__main__":
    for name in NAMES:
        for side in SIDES:
            print(f"{name}, {side**3 / 1e6:.0f} million voxels: {measure(name, side)}", flush=True)
