"""The part of the panel where the user goes through a case's points."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import qt
import slicer

from dentoceph.analysis.priorities import Need
from dentoceph.extension.scene.points import Points
from dentoceph.extension.scene.scan_nodes import Scan
from dentoceph.extension.scene.state import State
from dentoceph.extension.widgets.guide import Guide
from dentoceph.extension.widgets.keys import bind_key
from dentoceph.extension.widgets.placing import Placing
from dentoceph.extension.widgets.point_groups import GroupBoxes
from dentoceph.extension.widgets.review_rows import Key, Queue, summary
from dentoceph.extension.widgets.table import Table
from dentoceph.landmarks.csv_format import plain_text
from dentoceph.landmarks.landmark_set import Landmark, Status
from dentoceph.landmarks.questions import Question


class ReviewSection:
    def __init__(self, ui: Any, guide: Guide, say: Callable[[str], None]) -> None:
        self._ui, self._guide, self._say = ui, guide, say
        self._undo = guide.logic.scan_nodes.undo
        self._is_picked_in_view = False
        self._case: dict[Scan, Points] = {}
        self._points: dict[Any, Landmark] = {}
        self._needs: Mapping[str, Need] = {}
        self._listed: object = None
        self.queue = Queue()
        self._table = Table(ui.table, fitted=(0, 1, 2))
        self.placing = Placing(ui.results)
        self.listeners: list[Callable[[], None]] = []
        """Called when the selected point may have changed."""
        self.confirm: Callable[[], None] = lambda: None
        """Answers the selected question with yes."""
        self.groups = GroupBoxes(ui.groupsRow.layout(), guide, self.single_out)
        ui.table.connect("currentCellChanged(int,int,int,int)", self._row_picked)
        ui.tabs.connect("currentChanged(int)", lambda: self.single_out())  # a selected measure hides other points
        ui.nextButton.connect("clicked()", self.go_on)
        ui.acceptButton.connect("clicked()", lambda: self.confirm() if self.question else self._accept())
        ui.absentButton.connect("clicked()", lambda: self._edit(State.without))
        ui.resetButton.connect("clicked()", lambda: self._edit(State.resetting))
        ui.placeButton.connect("clicked()", self._place)
        ui.addButton.connect("clicked()", self._add)
        ui.undoButton.connect("clicked()", lambda: self._go(back=True))
        ui.redoButton.connect("clicked()", lambda: self._go(back=False))
        ui.overviewButton.connect("clicked()", self.overview)
        ui.labelsCheckBox.connect("clicked(bool)", self._show_labels)
        for key, button in zip("NAZY", (ui.nextButton, ui.acceptButton, ui.undoButton, ui.redoButton), strict=True):
            bind_key(ui.reviewPage, key, partial(self._press, button))

    @property
    def question(self) -> Question | None:
        key: Any = self._table.selected
        return key[1] if key and isinstance(key[1], Question) else None

    @property
    def selected(self) -> tuple[Scan, Landmark] | None:
        """The selected point, or one that waits for the selected question."""
        key: Any = self._table.selected
        key = (key[0], self.question.labels[0]) if self.question else key
        return (key[0], self._points[key]) if key in self._points else None

    @property
    def scan(self) -> Scan | None:
        """The scan of the selected point, or else the first that has points."""
        return self.selected[0] if self.selected else next(iter(self._case), None)

    def show(self, case: dict[Scan, Points], needs: Mapping[str, Need] | None, analysis: str) -> None:
        """Fill the table for what an analysis needs, and show in the views the points that have come to need review."""
        left, self._case = self._case, case
        was_selected, were_doubted = self._table.selected, self._doubted()
        states = {scan: points.state for scan, points in case.items()}
        if (subject := (list(states.items()), needs, analysis)) != self._listed:
            self._listed, self._needs = subject, needs or {}
            self._points = {(scan, point.label): point for scan, state in states.items() for point in state.read()}
            self.queue.update(case, needs, analysis)
            self._table.show(self.queue.rows(case, self._guide))
            self.groups.offer(label for _, label in self._points)
            self._ui.summaryLabel.text = summary(self._points.values())
        displays = filter(None, (points.node.GetDisplayNode() for points in case.values()))
        self._ui.labelsCheckBox.checked = any(display.GetPointLabelsVisibility() for display in displays)
        self._show_selected()
        self.placing.keep_within(case.values())
        if was_selected is not None and self._table.selected is None:
            for points in left.values():
                self._guide.single_out(points, None)
        is_busy = self._guide.logic.scan_nodes.is_dragging or slicer.mrmlScene.IsBatchProcessing()
        if (case != left or not self._doubted() <= were_doubted) and not is_busy:
            self.single_out()

    def _doubted(self) -> set[Key]:
        return {key for key, point in self._points.items() if point.needs_review}

    def select(self, points: Points, label: str) -> None:
        """Select a point's row. One of another case clears the selection, lest a button act on the wrong point."""
        self._is_picked_in_view = True
        self._table.select(next(((scan, label) for scan, other in self._case.items() if other == points), None))
        self._is_picked_in_view = False

    def overview(self) -> None:
        scan = self.scan
        self._table.select(None)
        if scan is not None:
            self._guide.reveal(scan, None)
        for display in map(self._guide.logic.display, list(self._case.values())):
            display.SetActiveComponent(display.ComponentNone, -1)
        self.single_out()

    def begin(self) -> None:
        """Show a new case: the first point that the analysis needs checked, or else the whole scan."""
        self.overview()
        if any(isinstance(x, Question) or self._points[scan, x].needs_review for scan, x in self.queue.waiting[:1]):
            self.go_on()

    def _press(self, button: qt.QPushButton) -> None:
        """In a drag, a key that selects another point would hand that one to the mouse."""
        if not self._guide.logic.scan_nodes.is_dragging:
            button.click()

    def _show_selected(self) -> None:
        ui, lists = self._ui, set(self._case.values())
        scan, point = self.selected or (None, None)
        question, waiting = self.question, self.queue.waiting
        asked = [(scan, label) for scan, x in waiting if isinstance(x, Question) for label in x.labels]
        questions, others = sum(isinstance(x, Question) for _, x in waiting), len(self._doubted() - {*waiting, *asked})
        counts = f"Questions: {questions}. " * bool(questions) + f"To check: {len(waiting) - questions}."
        ui.waitingLabel.text = counts + f" Orange, but not needed: {others}." * bool(others) if lists else ""
        why = self._needs[point.label].sentence if point is not None and point.label in self._needs else ""
        ui.definitionLabel.text = "" if point is None else f"{self._guide.explain(point)} {why}".strip()
        ui.nextButton.enabled = bool(waiting)
        ui.acceptButton.enabled = point is not None and (not point.reviewed or bool(waiting))
        if question is not None:
            advice = f"Accept confirms it, or choose another below. {len(question.labels)} points wait for the answer."
            ui.definitionLabel.text, point = f"{question} {advice}", None
        ui.absentButton.enabled = point is not None and point.status is not Status.ABSENT
        ui.placeButton.enabled = point is not None and point.status is Status.ABSENT
        ui.resetButton.enabled = point is not None and self._case[scan].state.can_reset(point.label)
        ui.undoButton.enabled, ui.redoButton.enabled = (self._undo.can_go(lists, back) for back in (True, False))
        for listener in self.listeners:
            listener()

    def _row_picked(self) -> None:
        scan, point = self.selected or (None, None)
        self._show_selected()
        if not self._is_picked_in_view:
            self.placing.stop()
        if point is not None and not self._is_picked_in_view:  # the view must not move under the mouse
            self._guide.reveal(scan, None if self.question and not self.question.tooth else point.label)
        self.single_out()

    def single_out(self) -> None:
        scan, point = self.selected or (None, None)
        for member, points in list(self._case.items()):
            label = point.label if point is not None and member is scan else None
            self._guide.single_out(points, label)
            if label is not None:
                self._guide.logic.display(points).SetActiveControlPoint(points.index(label))

    def go_on(self) -> None:
        """Select the next question or point that waits."""
        key = self.queue.after(self._table.selected)
        self._table.select(None)
        self._table.select(key)

    def _accept(self) -> None:
        """Accept the point and move on, or show the whole scan if it was the last that waited."""
        was_waiting = self._table.selected in self.queue.waiting
        self._edit(State.accepting)
        if self.queue.waiting:
            self.go_on()
        elif was_waiting:
            self.overview()

    def _edit(self, change: Callable[[State, str], State]) -> None:
        if self.selected is not None:
            scan, point = self.selected
            self._case[scan].write(change(self._case[scan].state, point.label))

    def _go(self, back: bool) -> None:
        """Selects what has changed, so that the user sees it."""
        self.placing.stop()
        before = self._points
        self._undo.go(set(self._case.values()), back)
        changed = [key for key, point in self._points.items() if before.get(key) != point]
        if len(changed) == 1:
            self._table.select(changed[0])

    def _place(self) -> None:
        if self.selected is not None:
            scan, point = self.selected
            self._guide.bring_forward([scan])
            self.placing.start(self._case[scan], point.label)

    def _add(self) -> None:
        label = plain_text(qt.QInputDialog.getText(self._ui.table, "Add a point", "Name it, then click where it goes:"))
        scan = next((scan for scan, known in self._points if known == label), self.scan)
        if any(label == point.label and point.position_lps for point in self._points.values()):
            self._say(f"There is a point named {label} already.")
        elif label and scan in self._case:
            self._guide.bring_forward([scan])
            self.placing.start(self._case[scan], label)

    def _show_labels(self, is_shown: bool) -> None:
        for points in list(self._case.values()):
            self._guide.logic.display(points).SetPointLabelsVisibility(is_shown)
