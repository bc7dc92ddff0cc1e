"""The row in which the user confirms or changes a tooth's number, or the jaw."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dentoceph.errors import DentoCephError
from dentoceph.extension.dental.nodes import Model
from dentoceph.extension.dental.renumbering import NO_NUMBER, Renumbering
from dentoceph.extension.logic import Edit
from dentoceph.extension.widgets.panel import load_ui
from dentoceph.landmarks.dental import JAWS, Jaw, arch_order, primary_teeth, tooth_name
from dentoceph.landmarks.table import JAW, jaw_of

if TYPE_CHECKING:
    from dentoceph.extension.dental.panel import DentalPanel

Name = Jaw | int
"""A jaw, or a tooth's FDI number."""


class AnswerRow:
    """An answer runs the detector again, which alone knows the points' other doubts."""

    def __init__(self, panel: "DentalPanel") -> None:
        self._panel, self._review, self._logic = panel, panel.review, panel.logic
        self._shown: Name | None = None
        self._choices: list[Name] = []
        self.ui = load_ui("RenumberRow", panel.ui.optionsRow.layout())
        self.ui.renumberButton.connect("clicked()", lambda: self._answer(self.ui.numberComboBox.currentIndex))
        self._review.listeners.append(self._show)
        self._review.confirm = lambda: self._answer(self._choices.index(self._subject()))

    def _subject(self) -> Name:
        """Give the jaw or the tooth that the selected row is about, or `NO_NUMBER`."""
        if (question := self._review.question) is not None:
            return question.tooth or question.jaw
        scan, point = self._review.selected or (None, None)
        jaw = self._logic.found_jaw(scan)
        is_tooth = point is not None and point.position_lps is not None and jaw and jaw_of(point.label) == jaw
        return JAW[point.label].fdi if point is not None and is_tooth else NO_NUMBER

    def _show(self) -> None:
        """Keep the user's choice for as long as the same tooth is selected."""
        ui, subject = self.ui, self._subject()
        ui.numberComboBox.enabled = ui.renumberButton.enabled = bool(subject) and not self._logic.runner.is_running
        if subject == self._shown:
            return
        self._shown, jaw = subject, self._logic.found_jaw(self._review.scan)
        numbers = [*arch_order(jaw), *primary_teeth(jaw), NO_NUMBER] if jaw and subject else []
        self._choices = [*(JAWS if subject in JAWS else numbers)]
        ui.numberComboBox.clear()
        ui.numberComboBox.addItems([_text(choice) for choice in self._choices])
        ui.numberComboBox.currentIndex = self._choices.index(subject) if subject else -1
        texts = ("This jaw is:", "Set jaw") if subject in JAWS else ("This tooth is:", "Renumber")
        ui.toothLabel.text, ui.renumberButton.text = texts

    def _answer(self, index: int) -> None:
        if self._review.selected is None or self._logic.runner.is_running:
            return
        (scan, point), choice = self._review.selected, self._choices[index]
        if isinstance(choice, str):
            self._detect(scan, lambda state: replace(state, jaw=choice), f"This is the {choice} jaw.")
        else:
            renumbering = Renumbering.plan(self._logic.state(scan), point.label, choice)
            self._detect(scan, renumbering, f"{renumbering}.")

    def _detect(self, scan: Model, edit: Edit, outcome: str) -> None:
        was_question = self._review.question is not None

        def finish(refusal: DentoCephError | None) -> None:
            self._shown = None
            self._panel.say(str(refusal or outcome), is_refusal=refusal is not None)
            if was_question and refusal is None:
                self._review.go_on()

        with self._panel.showing_refusals():
            self._logic.detect(scan, self._panel.detection.show_progress, finish, edit)
            self._panel.detection.show_progress(0, "Starting the detector")


def _text(name: Name) -> str:
    return name if isinstance(name, str) else tooth_name(name) if name else "extra tooth"
