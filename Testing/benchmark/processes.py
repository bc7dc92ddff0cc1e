"""`dentoceph detect` from start to exit, beside a process that only imports torch and reads the file."""

from benchmark.timing import Process, side_by_side

ORDINARY_LAPTOP = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
READ = {
    ".stl": "from vtkmodules.vtkIOGeometry import vtkSTLReader as R; r = R(); r.SetFileName(sys.argv[1]); r.Update()",
    ".nrrd": "import SimpleITK; SimpleITK.ReadImage(sys.argv[1])",
}


def whole_process(scan, folder):
    """Rows for this machine's instruction set, and for an ordinary laptop's."""
    detect = "-m", "dentoceph", "detect", scan, "-o", folder / f"{scan.stem}.csv", "--overwrite"
    ours, on_a_laptop = Process(*detect), Process(*detect, environment=ORDINARY_LAPTOP)
    fast, slow, floor = side_by_side(ours, on_a_laptop, Process("-c", f"import sys, torch; {READ[scan.suffix]}", scan))
    for note, process, time in (("", ours, fast), (", on AVX2 alone", on_a_laptop, slow)):
        yield note, time, floor, f"{time / floor:.2f} times; {process.gigabytes:.2f} GB"
