"""The part of the panel that lists a study's cases, and takes the user through them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import qt
import slicer

from dentoceph.errors import DentoCephError
from dentoceph.extension.open_case import OpenCase
from dentoceph.extension.read_ahead import ReadAhead
from dentoceph.extension.scene.points import DOUBTFUL_RGB
from dentoceph.extension.widgets.review_rows import ABSENT_RGB, REVIEWED_RGB, waiting_in
from dentoceph.extension.widgets.study_folders import ask_for_folders
from dentoceph.extension.widgets.table import Row, Table
from dentoceph.study.review import cases_of
from dentoceph.study.spreadsheet import measure_visit
from dentoceph.study.visit_points import read_visit
from dentoceph.study.visits import Study, Visit, read_study

if TYPE_CHECKING:
    from dentoceph.extension.widgets.panel import LandmarkPanel


class StudySection:
    """Keeps one case of a study in the scene, and saves it after each change."""

    latest: ClassVar[tuple[Path, Path] | None] = None
    """The folders of the study that either module opened last."""

    def __init__(self, panel: "LandmarkPanel") -> None:
        self._panel, self._ui, self._table = panel, panel.ui, Table(panel.ui.studyTable, fitted=(0, 1))
        self.folders: tuple[Path, Path] | None = None
        self.case: OpenCase | None = None
        self._study: Study | None = None
        self._visits: list[Visit] = []
        self._left: dict[int, int | str] = {}
        """By row: how many points wait, or why that is not known."""
        self._index, self._counted_for, self._fault = -1, "", ""
        self._ahead = ReadAhead(panel.logic)
        self._due: set[Callable[[], object]] = set()
        self._ui.studyButton.connect("clicked()", self._ask)
        self._ui.nextCaseButton.connect("clicked()", self._next)
        self._ui.spreadsheetButton.connect("clicked()", self._write_spreadsheet)
        self._ui.studyTable.connect("cellClicked(int,int)", lambda row: self._load(row))

    def open(self, folders: tuple[Path, Path] | None) -> None:
        """List the cases of a folder of scans and its folder of points. A case of the same study stays open."""
        if folders is None or (folders != self.folders and not self._leave()):
            return
        study = read_study(folders[1], folders[0])
        self._study, self.folders, StudySection.latest = study, folders, folders
        self._visits, self._left = [x for x in study.visits if cases_of(x, self._panel.logic.kind)], {}
        names = list(map(str, self._visits))
        self._index = names.index(str(self.case.visit)) if self.case and str(self.case.visit) in names else -1
        self.refresh()

    def follow(self) -> None:
        """Open the study that the other module has opened."""
        if StudySection.latest != self.folders:
            with self._panel.showing_refusals():
                self.open(StudySection.latest)

    def load_visit(self, name: str) -> None:
        if name in (names := list(map(str, self._visits))):
            self._load(names.index(name))
        elif self._leave():
            self._panel.say(f"{name} has no {'head' if self._panel.logic.kind == 'head' else 'casts'}.")

    def close(self) -> None:
        self.save()
        self._ahead.forget()
        self.case = self._study = StudySection.latest = None

    def refresh(self) -> None:
        """Show the list, and see to it that a change is saved once the user's action is over."""
        ui, measurements = self._ui, self._panel.measurements
        ui.studyBox.visible = self._study is not None
        if self._study is None:
            return
        if (analysis := f"{measurements.choice} {self._panel.logic.analysis_file.get()}") != self._counted_for:
            self._counted_for, self._left = analysis, {}
        if self.case is not None and self._panel.scan in self.case.scans and self._panel.review.scan is not None:
            self._left[self._index] = len(self._panel.review.queue.waiting)
        ui.studyTable.enabled = ui.nextCaseButton.enabled = not self._panel.logic.runner.is_running
        ui.spreadsheetButton.enabled = not self._panel.folders.runner.is_running
        self._fill()
        self._soon(self.save)
        self._soon(self._count)

    def save(self) -> bool:
        """Write the open case's changes. Tells whether all of them are in its files."""
        if self.case is None or self._panel.logic.scan_nodes.is_dragging:
            return True
        earlier, self._fault = self._fault, ""
        try:
            self.case.save()
        except DentoCephError as refusal:
            self._fault = f"Not saved: {refusal}"
        if self._fault != earlier:
            self._panel.say(self._fault, is_refusal=True)
        return not self._fault

    def _soon(self, action: Callable[[], object]) -> None:
        def run() -> None:
            self._due.discard(action)
            if self._study is not None and not slicer.mrmlScene.IsBatchProcessing():
                action()

        if action not in self._due:
            self._due.add(action)
            qt.QTimer.singleShot(0, run)

    def _fill(self) -> None:
        self._table.show([self._row(index) for index in range(len(self._visits))])
        self._table.select(self._index if self.case is not None and self.case.is_in_scene else None)
        done = f"Cases done: {list(self._left.values()).count(0)} of {len(self._visits)}."
        self._ui.studyLabel.text = self._fault or f"{done} Corrections are saved as you go."

    def _row(self, index: int) -> Row:
        visit, left = self._visits[index], self._left.get(index, "...")
        scans = ", ".join(case.scan.name for case in cases_of(visit, self._panel.logic.kind))
        tint = ABSENT_RGB if isinstance(left, str) else DOUBTFUL_RGB if left else REVIEWED_RGB
        return Row(index, (str(visit), str(left or "done"), scans), tint)

    def _count(self) -> None:
        """Read the next case ahead, and count one more case's points: all at once would hold up the panel."""
        if self._study is None or self._panel.logic.scan_nodes.is_dragging:
            return
        likely = next((x for x in self._following() if self._left.get(x) != 0), None)
        if likely in self._left:
            self._ahead.start(self._study, self._visits[likely])
        uncounted = (x for x in (likely, *range(len(self._visits))) if x is not None and x not in self._left)
        if (index := next(uncounted, None)) is not None:
            self._left_in(index)
            self._fill()
            self._soon(self._count)

    def _following(self) -> list[int]:
        """List the other rows, from the one after the open case round to the one before it."""
        count = len(self._visits)
        return [(self._index + step) % count for step in range(1, count + (self._index < 0))]

    def _left_in(self, index: int) -> int | str:
        if index not in self._left and self._study is not None:
            visit, is_head = self._visits[index], self._panel.logic.kind == "head"
            points = read_visit(visit, self._study.folder)
            points.parts = {part: x for part, x in points.parts.items() if (part == "head") == is_head}
            self._left[index] = "problem" if points.problems else "no points"
            with suppress(DentoCephError):
                measured = measure_visit(visit, points, {"analyses": self._analyses()}, with_scans=False)
                needs = self._panel.measurements.needs(measured)
                self._left[index] = sum(len(waiting_in(part, needs)) for part in points.parts.values())
        return self._left[index]

    def _analyses(self) -> list[str]:
        logics = self._panel.logic, *self._panel.logic.others()
        return [str(path) for logic in logics if (path := logic.analysis_file.get())]

    def _ask(self) -> None:
        with self._panel.showing_refusals():
            if (folders := ask_for_folders(self._panel.parent)) is not None:
                self.open(folders)
                if self._study is not None and self.case is None:
                    self._panel.say(" ".join(self._study.notes))

    def _next(self) -> None:
        """Load the next case that is not done, or else the next in the list."""
        if (index := next((x for x in self._following() if self._left_in(x) != 0), None)) is not None:
            self._load(index)
        elif self._index + 1 < len(self._visits):
            self._load(self._index + 1)
        else:
            self._panel.say("No other case has points to check.")

    def _may_leave(self) -> bool:
        return self.save() or slicer.util.confirmOkCancelDisplay(f"{self._fault} Leave this case all the same?")

    def _leave(self) -> bool:
        if may_leave := self._may_leave():
            self._remove_case()
        return may_leave

    def _remove_case(self) -> None:
        case, self.case, self._fault = self.case, None, ""
        if case is not None:
            case.remove()

    def _load(self, index: int) -> None:
        is_open = index == self._index and self.case is not None and self.case.is_in_scene
        if self._study is None or is_open or not self._may_leave():
            self._fill()
            return
        self._index, panel = index, self._panel
        with panel.showing_refusals(f"{self._visits[index]}: "):
            with panel.logic.scan_nodes.changing():
                self._remove_case()
                self.case = case = OpenCase(panel.logic, self._ahead.take(self._study, self._visits[index]))
                self._visits[index] = case.visit
                self._ui.scanSelector.setCurrentNodeID(case.scans[0].GetID())
                panel.say(" ".join(case.notes), is_refusal=bool(case.notes))
            self._ui.tabs.currentIndex = 0
            with panel.logic.scan_nodes.changing():
                panel.review.begin()

    def _write_spreadsheet(self) -> None:
        if self.folders is None or not self.save():
            return
        suggestion = self.folders[1].with_name(f"{self.folders[1].name}_measurements.csv")
        if chosen := qt.QFileDialog.getSaveFileName(
            self._panel.parent, "Spreadsheet", str(suggestion), "Files (*.csv)"
        ):
            self._panel.folders.start(self.folders, {"spreadsheet": chosen, "analyses": self._analyses()})
