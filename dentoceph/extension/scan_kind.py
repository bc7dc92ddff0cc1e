"""What a landmark module must tell about its kind of scan."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModuleLogic

from dentoceph.analysis.planes import PlaneSettings
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.scene.state import State
from dentoceph.extension.worker.protocol import Message
from dentoceph.geometry.mesh import Mesh
from dentoceph.geometry.transforms import Point
from dentoceph.geometry.volume import Volume
from dentoceph.landmarks.dental import Jaw
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.landmarks.source import Source
from dentoceph.landmarks.table import Kind


class ScanKind(ScriptedLoadableModuleLogic, ABC):
    """Declares what differs between jaws and heads. A method without code does nothing for the other kind."""

    kind: Kind
    scan_class: str
    worker_module: str

    @abstractmethod
    def load_sample(self) -> Scan:
        """Add the bundled scan to the scene."""

    @abstractmethod
    def prepare_scan(self, content: Any) -> Callable[[str], Scan]:
        """Do the slow part of loading a mesh or a volume, which a thread may do. The result adds it under a name.

        The node gets no file name, so that saving the scene cannot overwrite the scan's file.
        """

    @abstractmethod
    def make_request(self, scan: Scan, state: State) -> Message:
        """Collect all that the worker needs."""

    @abstractmethod
    def revision(self, scan: Scan) -> object:
        """Give a value that stays equal for as long as points found in the scan's local frame stay valid."""

    @abstractmethod
    def style_points(self, display: slicer.vtkMRMLMarkupsDisplayNode) -> None:
        """Size a new point list's glyphs and names."""

    @abstractmethod
    def concerns(self, scan: Scan, positions: Mapping[str, Point]) -> list[str]:
        """List, in sentences, what the user should know before these points leave Slicer."""

    @abstractmethod
    def content(self, scan: Scan) -> Mesh | Volume | None:
        """Give the scan under `frame`, without anything else that its node holds."""

    @abstractmethod
    def local_content(self, scan: Scan) -> Mesh | Volume | None:
        """Give the scan in its local LPS, before any transform."""

    def source(self, scan: Scan) -> Source | None:
        """Give the fingerprint and the anchors of `local_content`."""
        return None if (content := self.local_content(scan)) is None else Source.of(content)

    def found_jaw(self, scan: Scan | None) -> Jaw | None:
        """Give the jaw that a model's points are of."""
        return None

    def parts(self, scan: Scan) -> list[Scan]:
        """List the scans that hold this one's points: itself, unless `divide` has parted it."""
        return [scan]

    def case(self, scan: Scan | None) -> list[Scan]:
        """List the scans that are reviewed, measured and exported together."""
        return [] if scan is None else [scan]

    def join(self, scans: Sequence[Scan]) -> None:
        """Make these scans one case."""

    def frame(self, scan: Scan) -> slicer.vtkMRMLTransformNode | None:
        """Give the transform under which the scan is measured. None is the world."""
        return None

    def plane_settings(self, scan: Scan) -> PlaneSettings | None:
        """Give a head's planes as the user has set them."""
        return None

    def set_plane_settings(self, scan: Scan, settings: PlaneSettings) -> None:
        """Set a head's planes."""

    def mend(self, scan: Scan, result: Message) -> None:
        """Correct a scan that the worker found wrongly loaded, before it gets its points, or refuse the result."""

    def divide(self, scan: Scan, landmarks: LandmarkSet) -> dict[Scan, LandmarkSet]:
        """Give each of the scans that are to hold them its share of points that lie on this one, in its local LPS."""
        return {scan: landmarks}

    def show_result(self, scan: Scan, result: Message) -> None:
        """Show what the worker found besides its landmarks."""

    def settle(self, scan: Scan, position_ras: Sequence[float]) -> Sequence[float]:
        """Give the resting place of a point that the user drops at this position, in the scan's local frame."""
        return position_ras

    def hardened(self, scan: Scan, transform: slicer.vtkMRMLTransformNode) -> None:
        """Bring along whatever is kept in the scan's former frame, besides its attached nodes."""
