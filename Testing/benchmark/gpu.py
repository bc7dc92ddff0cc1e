"""Warm detections from memory on CUDA, beside the processor. It needs neither SimpleITK nor pydicom.

`python -m benchmark.gpu SCANS.npz` is for a machine without the data: `--pack` writes that file, with a coarse head.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmark.timing import show, show_heading, side_by_side
from dentoceph.detectors import ceph_detector, dental_detector
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.volume import Volume

SHAPE = (450, 600, 600)


def beside_processor(scan, device="cuda"):
    """The card's seconds, the processor's, and how their points differ."""
    card, processor = ((ceph_detector if isinstance(scan, Volume) else dental_detector)(x) for x in (device, "cpu"))
    found = {}

    def detecting(detector):  # the points come back as numbers, so the card has finished
        return lambda: found.update({detector: detector.detect(replace(scan))})

    torch.cuda.empty_cache()
    fast, slow = side_by_side(detecting(card), detecting(processor), rounds=3)
    assert card.placed.device == torch.device(device), "The detector has fallen back on the processor."
    first, second = (found[x].positions_lps() for x in (card, processor))
    gap_mm = max(np.linalg.norm(np.subtract(first[x], second[x])) for x in first.keys() & second.keys())
    statuses = [{point.label: point.status for point in found[x]} for x in (card, processor)]
    differing = sum(statuses[0].get(x) != statuses[1].get(x) for x in statuses[0] | statuses[1])
    agreement = f"{len(first)} points within {gap_mm:.3f} mm; {differing} statuses differ"
    return fast, slow, f"{agreement}; {torch.cuda.memory_reserved() / 1e9:.2f} GB reserved"


def resized(volume, shape):
    voxels = torch.from_numpy(volume.voxels.astype(np.float32))[None, None]
    voxels = torch.nn.functional.interpolate(voxels, shape, mode="trilinear", align_corners=True)[0, 0]
    steps = (volume.size_ijk - 1) / np.subtract(shape[::-1], 1)
    return Volume(voxels.round().short().numpy(), volume.ijk_to_lps * (*steps, 1))


def pack(data, path):
    from benchmark.scans import CBCT
    from dentoceph.io.scans import read_scan

    mesh, head = read_scan(data / "dental" / "raw" / "bite_upper.ply"), read_scan(data / CBCT)
    head = resized(head, tuple(length // 2 for length in head.voxels.shape))
    arrays = {"vertices": mesh.vertices.astype(np.float32), "faces": mesh.faces.astype(np.int32)}
    np.savez_compressed(path, voxels=head.voxels, ijk_to_lps=head.ijk_to_lps, **arrays)


def unpacked(path):
    """The jaw as an STL file gives it, with three vertices of its own for each face, and the head."""
    with np.load(path) as arrays:
        corners = arrays["vertices"][arrays["faces"]].reshape(-1, 3).astype(float)
        head = resized(Volume(arrays["voxels"], arrays["ijk_to_lps"]), SHAPE)
    return {"jaw": Mesh(corners, np.arange(len(corners)).reshape(-1, 3)), "head": head}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--pack", type=Path, metavar="DATA")
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    if options.pack:
        pack(options.pack, options.scans)
        return
    card = "No card" if options.device == "cpu" else torch.cuda.get_device_name(options.device)
    print(f"{card}, torch {torch.__version__}, {torch.get_num_threads()} threads")
    show_heading("Warm", options.device, "Processor", "Result")
    for name, scan in unpacked(options.scans).items():
        fast, slow, result = beside_processor(scan, options.device)
        show(name, f"{fast:.3f} s", f"{slow:.3f} s", result)


if __name__ == "__main__":
    main()
