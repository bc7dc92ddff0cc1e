import sys
import time
from pathlib import Path

import qt
import slicer
from slicer.ScriptedLoadableModule import ScriptedLoadableModule, ScriptedLoadableModuleTest

# In a clone the package lies one folder up. In an installed extension it lies beside this file, on the path.
_CLONE = Path(__file__).resolve().parents[1]
if (_CLONE / "dentoceph").is_dir() and str(_CLONE) not in sys.path:
    sys.path.insert(0, str(_CLONE))

from dentoceph.extension import ROOT  # noqa: E402
from dentoceph.extension.dental.logic import shared_logic  # noqa: E402
from dentoceph.extension.dental.panel import DentalPanel  # noqa: E402


class DentalLandmarks(ScriptedLoadableModule):
    def __init__(self, parent: qt.QObject) -> None:
        super().__init__(parent)
        parent.title = "Dental Landmarks"
        parent.categories = ["Orthodontics"]
        parent.dependencies = ["Markups", "Models"]
        parent.contributors = ["DentoCeph contributors"]
        parent.icon = qt.QIcon(str(ROOT / "Resources" / "Icons" / "DentalLandmarks.png"))
        parent.helpText = (
            "Finds cusp tips, incisal edges, fossae and contact points on an intraoral scan or a cast. "
            "Pick the model, click Detect, drag any wrong point to its place, and export a CSV."
        )
        parent.acknowledgementText = "The detector follows the DLLNet and MeshSegNet methods."
        slicer.app.connect("startupCompleted()", self._watch_scene)

    def _watch_scene(self) -> None:
        """Points of a reopened scene must follow their model even if this module's panel is never opened."""
        shared_logic()


class DentalLandmarksWidget(DentalPanel):
    pass


class DentalLandmarksTest(ScriptedLoadableModuleTest):
    def runTest(self) -> None:
        self.test_detect_on_the_sample()

    def test_detect_on_the_sample(self) -> None:
        logic = shared_logic()
        model, refusals = logic.load_sample(), list[Exception | None]()
        logic.detect(model, lambda _fraction, _message: None, refusals.append)
        while logic.runner.is_running:
            slicer.app.processEvents()
            time.sleep(0.02)
        self.assertEqual(refusals, [None])
        points = logic.points(model)
        assert points is not None
        self.assertEqual(logic.found_jaw(model), "upper")
        self.assertGreater(len(points.read().positions_lps()), 50)
        self.assertEqual(logic.concerns(model, points), [])
