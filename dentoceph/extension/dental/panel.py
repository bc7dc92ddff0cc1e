"""What the dental panel adds to the shared one: the choice of jaw and the tooth colours."""

import qt

from dentoceph.extension.dental.logic import DentalLandmarksLogic, shared_logic
from dentoceph.extension.dental.overlay import TOOTH_RGB
from dentoceph.extension.panel import LandmarkPanel
from dentoceph.extension.table import Rgb
from dentoceph.landmarks.dental import BY_LABEL, JAWS

_JAW_CHOICES = (None, *JAWS)


class DentalPanel(LandmarkPanel):
    logic: DentalLandmarksLogic
    scan_class = "vtkMRMLModelNode"

    def setup(self) -> None:
        self.logic = shared_logic()
        super().setup()

    def setup_options(self) -> None:
        self.jawComboBox = qt.QComboBox()
        self.jawComboBox.addItems([(jaw or "automatic").capitalize() for jaw in _JAW_CHOICES])
        self.jawComboBox.toolTip = "Automatic tells the jaw from its shape."
        self.ui.inputs.layout().addRow("Jaw:", self.jawComboBox)
        self.jawComboBox.connect("activated(int)", self._choose_jaw)
        self.teethCheckBox = qt.QCheckBox("Tooth colours")
        self.teethCheckBox.toolTip = "Colours each tooth by its number, as beside the names in the table."
        self.teethCheckBox.connect("clicked(bool)", self._show_teeth)
        self.ui.displayRow.layout().addWidget(self.teethCheckBox)

    def swatch(self, label: str) -> Rgb | None:
        return TOOTH_RGB[BY_LABEL[label].fdi % 10 - 1] if label in BY_LABEL else None

    def refresh(self) -> None:
        super().refresh()
        model, overlay = self.scan, self.logic.overlay(self.scan)
        chosen, found = (None, None) if model is None else (self.logic.chosen_jaw(model), self.logic.found_jaw(model))
        self.jawComboBox.enabled = model is not None
        self.jawComboBox.currentIndex = _JAW_CHOICES.index(chosen)
        self.ui.results.title = "Landmarks" if found is None else f"Landmarks of the {found} jaw"
        self.teethCheckBox.enabled = overlay is not None
        self.teethCheckBox.checked = overlay is not None and overlay.GetDisplayVisibility() == 1

    def _choose_jaw(self, index: int) -> None:
        self.logic.choose_jaw(self.scan, _JAW_CHOICES[index])

    def _show_teeth(self, is_shown: bool) -> None:
        if (overlay := self.logic.overlay(self.scan)) is not None:
            overlay.SetDisplayVisibility(is_shown)
