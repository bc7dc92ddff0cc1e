"""What every landmark module does, without a panel: detect, and keep the points with their scan."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import slicer

from dentoceph.analysis.custom import bundled_measures
from dentoceph.analysis.measurements import Measurements
from dentoceph.errors import DentoCephError
from dentoceph.extension.background import in_background
from dentoceph.extension.measuring import measure_case
from dentoceph.extension.scan_kind import ScanKind
from dentoceph.extension.scene.points import Points, moved_between
from dentoceph.extension.scene.scan_nodes import Scan, ScanNodes
from dentoceph.extension.scene.state import State
from dentoceph.extension.settings import FolderSetting
from dentoceph.extension.worker.protocol import landmarks_from_json
from dentoceph.extension.worker.runner import Outcome, WorkerRunner, worker_command
from dentoceph.extension.worker.torch_install import ensure_torch
from dentoceph.landmarks.landmark_set import LandmarkSet, joined
from dentoceph.progress import Progress, silent

OnDone = Callable[[DentoCephError | None], None]
Edit = Callable[[State], State]


class LandmarkLogic(ScanKind):
    """Detects a scan's landmarks and keeps them with it. A class's one instance watches the scene at all times."""

    _instances: ClassVar[dict[type, Any]] = {}

    def __new__(cls) -> Self:
        """Give the one instance: a second would move the points again each time that a transform is hardened."""
        if cls not in cls._instances:
            cls._instances[cls] = super().__new__(cls)
        return cls._instances[cls]

    def __init__(self) -> None:
        if hasattr(self, "runner"):
            return
        super().__init__()
        self.runner = WorkerRunner(worker_command(self.worker_module))
        self.scan_nodes = ScanNodes(self.moduleName, self.settle, self.hardened)
        self.model_folder, self.cases_folder = FolderSetting(f"{self.moduleName}Model"), FolderSetting("cases")
        self.analysis_file = FolderSetting(f"{self.moduleName}Analysis")

    def display(self, points: Points) -> slicer.vtkMRMLMarkupsDisplayNode:
        """Give a point list's display node, which is made anew if the list has lost it."""
        if points.node.GetDisplayNode() is None:
            self.style_points(points.make_display())
        return points.node.GetDisplayNode()

    def points(self, scan: Scan | None) -> Points | None:
        node = self.scan_nodes.find(scan, "vtkMRMLMarkupsFiducialNode")
        return None if node is None else Points(node)

    def case_points(self, scan: Scan | None) -> dict[Scan, Points]:
        return {member: points for member in self.case(scan) if (points := self.points(member)) is not None}

    def state(self, scan: Scan) -> State:
        return State() if (points := self.points(scan)) is None else points.state

    def detect(self, scan: Scan, on_progress: Progress, on_done: OnDone, edit: Edit = lambda state: state) -> None:
        """Start a detection. Unless `runner.cancel()` comes first, `on_done` gets the refusal, or None on success.

        `edit` takes effect together with the result, or not at all.
        """
        ensure_torch()  # first, since Slicer stays usable while it installs
        request, assumptions = self.make_request(scan, edit(self.state(scan))), self._assumptions(scan)
        request.fields["model"] = str(self.model_folder.get() or "")

        in_background(bundled_measures)  # the first measuring reads the analyses' files

        def finish(outcome: Outcome) -> None:
            refusal = None
            try:
                with self.scan_nodes.changing():
                    self._receive(scan, assumptions, outcome, edit)
            except DentoCephError as error:
                refusal = error
            finally:
                on_done(refusal)

        self.runner.start(request, on_progress, finish)

    def process(self, scan: Scan) -> LandmarkSet:
        """Detect a node's landmarks, wait for them, and give them in world LPS. Reviewed points stay as they are."""
        if not (isinstance(scan, slicer.vtkMRMLNode) and scan.IsA(self.scan_class) and scan.GetScene()):
            raise DentoCephError(f"The scan must be a {self.scan_class} of the scene.")
        if self.runner.is_running:
            raise DentoCephError("A detection is running: wait for it, or cancel it.")
        for member in self.parts(scan):
            refusals: list[DentoCephError | None] = []
            self.detect(member, silent, refusals.append)
            while self.runner.is_running:
                slicer.app.processEvents()
                time.sleep(0.02)
            if refusals != [None]:
                raise next(filter(None, refusals), DentoCephError("Detection was cancelled."))
        return joined({x.GetID(): self.in_world(x) for x in self.parts(scan)})

    def in_world(self, scan: Scan) -> LandmarkSet:
        """Give a scan's points as the views show them, with their scan and frame stated."""
        return moved_between(self.stamped(scan, self.state(scan).read()), scan.GetParentTransformNode(), None)

    def read_case(self, scan: Scan, under: slicer.vtkMRMLTransformNode | None = None) -> LandmarkSet:
        """Give the case's points in world coordinates, as the views show them, unless a transform is given."""
        sets = {x.GetName(): points.read_under(under) for x, points in self.case_points(scan).items()}
        return replace(joined(sets), kind=self.kind)

    def stamped(self, scan: Scan, landmarks: LandmarkSet) -> LandmarkSet:
        """State the kind and the scan of points in the scan's local frame."""
        return replace(landmarks, kind=self.kind).with_source(self.source(scan))

    def measure_for_export(
        self, scan: Scan, with_volume: bool, other: "tuple[LandmarkLogic, Scan] | None" = None
    ) -> Measurements:
        """Measure a case whose points have proper names. `other` adds the other module's case of this visit."""
        for logic, its_scan in filter(None, ((self, scan), other)):
            logic.check_names(its_scan)
        return measure_case(self, scan, with_volume, other)

    def others(self) -> list["LandmarkLogic"]:
        """List the logics of the modules for other kinds of scan."""
        return [logic for logic in self._instances.values() if logic.kind != self.kind]

    def set_states(self, states: Mapping[Scan, State]) -> None:
        for scan, state in states.items():
            (self.points(scan) or self._add_points(scan)).write(replace(state, record=self.stamped(scan, state.record)))

    def check_names(self, scan: Scan) -> None:
        for points in self.case_points(scan).values():
            points.check_names()

    def _assumptions(self, scan: Scan) -> object:
        """What a run takes for granted. Undo can change the teeth's numbers or the jaw meanwhile."""
        return self.revision(scan), self.state(scan).named_teeth, self.state(scan).jaw

    def _receive(self, scan: Scan, assumptions: object, outcome: Outcome, edit: Edit) -> None:
        if not slicer.mrmlScene.IsNodePresent(scan):
            raise DentoCephError(f"{scan.GetName()} was removed while the detector ran.")
        if self._assumptions(scan) != assumptions:
            raise DentoCephError(f"{scan.GetName()} changed while the detector ran, so click Detect again.")
        if isinstance(outcome, DentoCephError):
            raise outcome
        self.mend(scan, outcome)
        detected = replace(landmarks_from_json(outcome.fields["landmarks"]), kind=self.kind)
        for member, points in self.divide(scan, detected).items():
            self.set_states({member: edit(self.state(member)).after_detection(points)})
            self.show_result(member, outcome)

    def _add_points(self, scan: Scan) -> Points:
        points = Points(self.scan_nodes.add(scan, "vtkMRMLMarkupsFiducialNode", f"{scan.GetName()} landmarks"))
        self.style_points(points.make_display())
        return points
