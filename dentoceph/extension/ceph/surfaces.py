"""A head's bone and skin in the 3D view. A worker makes them, so that Slicer stays usable."""

import logging
from collections.abc import Callable

import numpy as np
import qt
import vtk

from dentoceph.errors import DentoCephError
from dentoceph.extension.ceph.nodes import VolumeNode, local_volume
from dentoceph.extension.scene.pictures import Picture, smooth_shaded
from dentoceph.extension.worker.protocol import Message
from dentoceph.extension.worker.runner import Outcome, WorkerRunner, worker_command
from dentoceph.geometry.mesh import Mesh

WORKER_MODULE = "dentoceph.extension.worker.surfaces"
_RGB = {"bone": (0.93, 0.9, 0.84), "skin": (0.86, 0.72, 0.62)}
_FINEST_MM, _MOST_VOXELS = 0.7, 12_000_000


class HeadSurfaces:
    """Keeps the surfaces of the last head that was shown."""

    def __init__(self, on_made: Callable[[], None]) -> None:
        self.runner, self._on_made = WorkerRunner(worker_command(WORKER_MODULE, needs_torch=False)), on_made
        self.pictures = {tissue: Picture(tissue.capitalize(), rgb) for tissue, rgb in _RGB.items()}
        self._revision: object = None
        self._surfaces: dict[str, vtk.vtkPolyData] = {}

    def show(self, scan: VolumeNode, revision: object, tissue: str) -> None:
        """Show `bone` or `skin` once it is made. `revision` changes whenever the volume does."""
        if revision != self._revision:
            self.forget()
            self._revision = revision
            self._start(scan)
        shown = tissue if tissue in self._surfaces else "bone"
        for name, picture in self.pictures.items():
            if name == shown and name in self._surfaces:
                picture.show(self._surfaces[name], scan.GetParentTransformNode())
            else:
                picture.hide()

    def hide(self) -> None:
        for picture in self.pictures.values():
            picture.hide()

    def forget(self) -> None:
        self.runner.stop()
        self._revision, self._surfaces = None, {}
        self.hide()

    def _start(self, scan: VolumeNode) -> None:
        if (volume := local_volume(scan)) is None:
            return
        spacing_mm = max(_FINEST_MM, ((volume.size_ijk * volume.spacing_mm).prod() / _MOST_VOXELS) ** (1 / 3))
        i, j, k = np.maximum(np.round(spacing_mm / volume.spacing_mm), 1).astype(int)
        arrays = {"voxels": volume.voxels[::k, ::j, ::i], "ijk_to_lps": volume.ijk_to_lps * (i, j, k, 1)}
        try:
            self.runner.start(Message({}, arrays), lambda *_: None, self._made)
        except DentoCephError as refusal:
            self._made(refusal)

    def _made(self, outcome: Outcome) -> None:
        qt.QTimer.singleShot(0, self._release)
        if isinstance(outcome, DentoCephError):
            logging.warning("The head cannot be shown in 3D: %s", outcome)
            return
        for tissue in outcome.fields["tissues"]:
            vertices, faces, normals = (outcome.arrays[f"{tissue}_{x}"] for x in ("vertices", "faces", "normals"))
            self._surfaces[tissue] = smooth_shaded(Mesh(vertices, faces), normals)
        self._on_made()

    def _release(self) -> None:
        if not self.runner.is_running:
            self.runner.stop()
