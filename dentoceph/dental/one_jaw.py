"""Finds each jaw of a mesh on its own. The networks would describe either of two, or a blend, and be sure of it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np
from scipy.spatial import cKDTree

from dentoceph.dental.debris import without_debris
from dentoceph.dental.model import Networks
from dentoceph.dental.numbering import Numbering
from dentoceph.dental.pose import principal_frame
from dentoceph.dental.recognition import Arch, recognise
from dentoceph.dental.refusals import NO_TEETH, check_count, size_fault
from dentoceph.dental.segmentation import REACH_MM
from dentoceph.errors import DentoCephError
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.pieces import LEAST_JAW_MM2, jaw_splits, large_parts
from dentoceph.geometry.vectors import lengths
from dentoceph.geometry.welding import welded
from dentoceph.landmarks.dental import JAWS, Jaw
from dentoceph.landmarks.landmark_set import COVERAGE

TWO_JAWS = (
    "The model holds both jaws fused into one surface or too entangled to part, or one jaw twice: "
    "save each jaw as a file of its own."
)
COVERED = "Something covers the teeth, probably the other jaw: if the model holds both jaws, save each on its own."
LEAST_TEETH = 4
APART_MM, BASE_DEPTH_MM = 20.0, 10.0
HEADROOM_MM, MOST_COVERED = 3.0, 0.3
"""Of a single jaw, only scraps lie this far above the tips of the teeth, and over a smaller share of them."""


def find_arches(networks: Networks, mesh: Mesh) -> list[Arch]:
    """Find a mesh's one jaw, or its upper and its lower jaw if they are separate pieces."""
    check_count(len(mesh.faces))
    _keep_freed_memory()
    mesh, search = welded(mesh), _Search(networks)
    try:
        arch = search.one_jaw(mesh)
    except DentoCephError:
        if both := search.both_jaws(mesh):
            return both
        raise
    return (_is_suspect(arch) and search.both_jaws(mesh)) or [arch]


def find_arch(networks: Networks, mesh: Mesh, jaw: Jaw | None = None) -> Arch:
    """Find a mesh's one jaw or, of two, the chosen one."""
    if len(arches := find_arches(networks, mesh)) == 1:
        return arches[0]
    if jaw is None:
        raise DentoCephError("The model holds both jaws: choose one, or save each jaw as a file of its own.")
    return arches[JAWS.index(jaw)]


def _keep_freed_memory() -> None:
    """Spare a detection thousands of page faults: once it has freed so large a block, glibc reuses smaller ones."""
    np.empty(2**25 - 2**17, np.uint8)


class _Search:
    """Examines parts of one mesh, and runs the networks once on each."""

    def __init__(self, networks: Networks) -> None:
        self._networks = networks
        self._arches: dict[tuple[int, float], Arch | None] = {}

    def one_jaw(self, mesh: Mesh) -> Arch:
        mesh = self._without_strangers(mesh)
        if fault := size_fault(mesh):
            raise DentoCephError(fault)
        if (arch := self._recognise(mesh)) is None:
            raise DentoCephError(NO_TEETH)
        if _is_suspect(arch):
            numbering = arch.numbering()
            for halves in _halves(mesh):
                self._parts_of_one_jaw(halves)
            if len(numbering.sure_teeth) >= LEAST_TEETH and _covered_share(arch, numbering) > MOST_COVERED:
                raise DentoCephError(COVERED)
        return arch

    def both_jaws(self, mesh: Mesh) -> list[Arch]:
        """Choose the split into an upper and a lower jaw that has the most numbered teeth, if there is one."""
        pairs = []
        for parts in jaw_splits(mesh):
            rough = [*self._with_teeth([without_debris(part, part) for part in parts]).values()]
            if len(rough) == len(parts) and _are_two_jaws(*rough):
                with suppress(DentoCephError):
                    by_jaw = {(arch := self.one_jaw(part)).numbering().jaw: arch for part in parts}
                    pairs += [[by_jaw[jaw] for jaw in JAWS]] if len(by_jaw) == len(JAWS) else []
        return max(pairs, key=lambda pair: sum(map(_numbered_mm2, pair)), default=[])

    def _recognise(self, mesh: Mesh) -> Arch | None:
        if (key := (len(mesh.faces), float(mesh.vertices.sum()))) not in self._arches:
            self._arches[key] = recognise(self._networks, mesh)
        return self._arches[key]

    def _without_strangers(self, mesh: Mesh) -> Mesh:
        """Drop the debris, but examine large and far pieces first, which may be a second jaw."""
        if len(mesh.faces) == 0:
            return mesh
        toothed = self._parts_of_one_jaw([without_debris(part, part) for part in large_parts(mesh)])
        kept = without_debris(mesh, toothed[0] if toothed else mesh)
        if len(kept.faces) and mesh.areas.sum() - kept.areas.sum() > LEAST_JAW_MM2:
            is_far = lengths(mesh.centroids - np.median(kept.vertices, axis=0)) > 2 * REACH_MM
            self._parts_of_one_jaw([kept, mesh.keep_faces(is_far)])
        return kept

    def _with_teeth(self, parts: list[Mesh]) -> dict[Mesh, Arch]:
        arches = {part: arch for part in parts if not size_fault(part) and (arch := self._recognise(part))}
        return {part: arch for part, arch in arches.items() if len(arch.numbering().sure_teeth) >= LEAST_TEETH}

    def _parts_of_one_jaw(self, parts: list[Mesh]) -> list[Mesh]:
        """List the parts that have teeth. Refuses those that cannot be of the same jaw."""
        arches = self._with_teeth(parts)
        if any(_are_two_jaws(*pair) for pair in combinations(arches.values(), 2)):
            raise DentoCephError(TWO_JAWS)
        return list(arches)


def _is_suspect(arch: Arch) -> bool:
    return not arch.numbering().is_convincing or _unexplained_mm2(arch) > LEAST_JAW_MM2


def _numbered_mm2(arch: Arch) -> float:
    numbering, areas = arch.numbering(), arch.segmentation.cells.areas
    return sum(confidence * areas[numbering.fdi == tooth].sum() for tooth, confidence in numbering.confidence.items())


def _are_two_jaws(first: Arch, second: Arch) -> bool:
    """Two rows at one place are mostly one jaw: a gum shows its teeth even without their crowns."""
    one, other = first.numbering(), second.numbering()
    are_opposed = first.axes[2] @ second.axes[2] < -0.5
    are_apart = np.linalg.norm(first.origin - second.origin) > APART_MM
    are_long = min(len(one.sure_teeth), len(other.sure_teeth)) >= 2 * LEAST_TEETH
    differ = one.jaw != other.jaw and min(one.jaw_confidence, other.jaw_confidence) >= COVERAGE
    repeat = len(one.sure_teeth & other.sure_teeth) >= LEAST_TEETH
    return bool(are_opposed or (differ and (are_apart or are_long)) or (repeat and are_apart))


def _halves(mesh: Mesh) -> Iterator[list[Mesh]]:
    """Jaws that are fused, or are in many pieces, part at a plane of symmetry."""
    origin, axes = principal_frame(mesh)
    for axis in axes:
        beyond = (mesh.centroids - origin) @ axis > 0
        yield [mesh.keep_faces(beyond), mesh.keep_faces(~beyond)]


def _unexplained_mm2(arch: Arch) -> float:
    """The surface above the teeth or beside the arch, which may be a second jaw."""
    x, y, z = arch.cells.centres.T
    is_beside = (np.maximum(abs(x), abs(y)) > REACH_MM) & (z > -BASE_DEPTH_MM)
    return float(arch.cells.areas[(z > HEADROOM_MM) | is_beside].sum())


def _covered_share(arch: Arch, numbering: Numbering) -> float:
    above = cKDTree(arch.cells.centres[arch.cells.centres[:, 2] > HEADROOM_MM, :2])
    teeth = arch.segmentation.cells.centres[numbering.fdi > 0, :2]
    return float(np.isfinite(above.query(teeth, distance_upper_bound=1.0)[0]).mean())
