"""The shared panel, for volumes."""

from dentoceph.extension.ceph.logic import shared_logic
from dentoceph.extension.panel import LandmarkPanel


class CephPanel(LandmarkPanel):
    scan_class = "vtkMRMLScalarVolumeNode"

    def setup(self) -> None:
        self.logic = shared_logic()
        super().setup()
