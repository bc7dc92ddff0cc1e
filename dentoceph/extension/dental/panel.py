"""What the dental panel adds to the shared one: the other jaw, answers to questions, and tooth colours."""

import math
from collections.abc import Callable

import qt
import slicer

from dentoceph.extension.dental.answers import AnswerRow
from dentoceph.extension.dental.guide import DentalGuide
from dentoceph.extension.dental.logic import DentalLandmarksLogic
from dentoceph.extension.dental.nodes import Model
from dentoceph.extension.dental.pairing import in_bite_with, namesake, users_models
from dentoceph.extension.widgets.panel import LandmarkPanel
from dentoceph.landmarks.dental import JAWS

_JAW_CHOICES = (None, *JAWS)
_MOVED_MM = 3.0


class DentalPanel(LandmarkPanel):
    logic: DentalLandmarksLogic
    guide: DentalGuide

    def setup(self) -> None:
        self.logic = DentalLandmarksLogic()
        self.guide = DentalGuide(self.logic)
        self._partners: list[tuple[Model | None, str]] = []
        super().setup()
        self.addObserver(slicer.mrmlScene, slicer.mrmlScene.NodeAddedEvent, self._node_added)

    def setup_options(self) -> None:
        self.jawComboBox, self.partnerComboBox = qt.QComboBox(), qt.QComboBox()
        self.jawComboBox.addItems([(jaw or "automatic").capitalize() for jaw in _JAW_CHOICES])
        self.jawComboBox.toolTip = "Automatic tells the jaw from its shape."
        self.partnerComboBox.toolTip = "The same patient's other jaw: both are then reviewed and exported as one case."
        self.ui.inputs.layout().addRow("Jaw:", self.jawComboBox)
        self.ui.inputs.layout().addRow("Other jaw:", self.partnerComboBox)
        self.jawComboBox.connect("activated(int)", lambda index: self.logic.choose_jaw(self.scan, _JAW_CHOICES[index]))
        self.partnerComboBox.connect("activated(int)", self._pair)
        self.teethCheckBox, self.bothCheckBox = qt.QCheckBox("Tooth colours"), qt.QCheckBox("Both jaws")
        self.teethCheckBox.toolTip = "Colours each tooth by its number, as beside the names in the table."
        self.teethCheckBox.connect("clicked(bool)", lambda on: self.guide.show_teeth(self.logic.case(self.scan), on))
        self.bothCheckBox.connect("clicked(bool)", self._show_both)
        for box in (self.teethCheckBox, self.bothCheckBox):
            self.ui.displayRow.layout().addWidget(box)
        self.answers = AnswerRow(self)

    def refresh_sections(self) -> None:
        super().refresh_sections()
        model, case = self.scan, self.logic.case(self.scan)
        self.jawComboBox.enabled = self.partnerComboBox.enabled = model in case
        self.jawComboBox.currentIndex = _JAW_CHOICES.index(None if model is None else self.logic.chosen_jaw(model))
        self._list_partners()
        jaws = [jaw for jaw in JAWS if jaw in map(self.logic.found_jaw, case)]
        subject = "both jaws" if len(jaws) > 1 else f"the {jaws[0]} jaw" if jaws else ""
        self.ui.results.title = f"Landmarks of {subject}" if subject else "Landmarks"
        self.teethCheckBox.enabled = any(map(self.logic.points, case))
        self.teethCheckBox.checked = self.guide.shows_teeth(case)
        self.bothCheckBox.enabled = len(case) > 1
        self.bothCheckBox.checked = len(case) > 1 and all(member.GetDisplayVisibility() for member in case)

    def _node_added(self, *_: object) -> None:
        if not slicer.mrmlScene.IsBatchProcessing():
            self._list_partners()
            qt.QTimer.singleShot(0, self._pair_namesakes)  # a model gets its file's name after it is added

    def _scan_picked(self) -> None:
        self._pair_namesakes()
        super()._scan_picked()

    def _pair_namesakes(self) -> None:
        if not self.scan_choice.is_loading and not self.is_closed and not self.logic.runner.is_running:
            self._pair_with(namesake)

    def _pair_with(self, find: Callable[[DentalLandmarksLogic, Model], Model | None]) -> None:
        if self.scan is not None and (partner := find(self.logic, self.scan)) is not None:
            self.logic.pair(self.scan, partner)
            self.refresh()

    def detected(self, is_new: bool) -> None:
        self._pair_with(in_bite_with)
        super().detected(is_new)

    def _import(self) -> None:
        """Colour the teeth anew if the file has put a point elsewhere, as it may number them differently."""
        before = {model: self.logic.state(model).placed for model in self.logic.case(self.scan)}
        super()._import()
        for model, placed in before.items():
            now = self.logic.state(model).placed
            if self.logic.overlay(model) and any(math.dist(at, placed.get(x, at)) > _MOVED_MM for x, at in now.items()):
                self.logic.paint_from_points(model)
        self._pair_with(in_bite_with)

    def _list_partners(self) -> None:
        others = [(model, model.GetName()) for model in users_models(self.logic) if model is not self.scan]
        if (partners := [(None, "None"), *others]) != self._partners:
            self._partners = partners
            self.partnerComboBox.clear()
            self.partnerComboBox.addItems([name for _, name in partners])
        models, partner = [model for model, _ in partners], self.logic.partner(self.scan)
        self.partnerComboBox.currentIndex = models.index(partner) if partner in models else 0

    def _pair(self, index: int) -> None:
        self.logic.pair(self.scan, self._partners[index][0])
        self.guide.bring_forward(self.logic.case(self.scan))
        self.say("")

    def _show_both(self, is_shown: bool) -> None:
        if is_shown:
            self.guide.show_bite(self.review.scan)
        else:
            self.review.overview()
        self.refresh()
