"""`python -m benchmark.panel KIND FOLDER` prints, as JSON, what a user of that panel waits for. Views are not drawn."""

import json
import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import slicer
from slicer_host import host

from benchmark.timing import REPOSITORY, ROUNDS, seconds
from dentoceph.io.scans import read_scan

MODULES = {"jaw": "DentalLandmarks", "head": "CephLandmarks"}
DRAGGED = {"jaw": "LR1O", "head": "ROr"}
"""Points that the planes rest on, so that they move the most measures."""
LOOKING_S = 3.0
"""How long the user looks at a scan before the next click."""


def scans_of(kind, visit):
    return [visit / "upper.stl", visit / "lower.stl"] if kind == "jaw" else [*visit.glob("cbct*")]


class Session:
    """An open panel, whose workers run on this interpreter."""

    def __init__(self, kind):
        host.view.window.Render()
        host.slice_view.window.Render()
        shutil.which = lambda _name: sys.executable  # in the place of PythonSlicer
        module = host.load_module(REPOSITORY / MODULES[kind] / f"{MODULES[kind]}.py")
        self.kind, self.panel = kind, host.open_panel(module)
        self.ui = self.panel.ui

    def load(self, paths):
        """Load files as Slicer does. The host lacks its DICOM module, for which our reader stands in."""
        load, logic = host.scene.load_model if self.kind == "jaw" else host.scene.load_volume, self.panel.logic
        nodes = [logic.prepare_scan(read_scan(path))(path.name) if path.is_dir() else load(path) for path in paths]
        assert all(nodes)
        return nodes

    def wait(self, is_busy):
        """The longest that the event loop is held while something goes on."""
        moments, was_busy = [time.perf_counter()], True
        while was_busy:
            was_busy = is_busy()
            slicer.app.processEvents()
            time.sleep(0.001 * was_busy)
            moments.append(time.perf_counter())
        return np.diff(moments).max()

    def look(self):
        """Let the background work end while the user looks, and give the longest stall."""
        end, surfaces = time.monotonic() + LOOKING_S, getattr(self.panel, "surfaces", self.panel.logic)
        return self.wait(lambda: time.monotonic() < end or surfaces.runner.is_running)

    def click(self, button, *answers):
        """The seconds from a click to its result, and the longest stall in between."""
        host.answers[:], panel = answers, self.panel
        runners = [part.runner for part in (panel.logic, panel.folders, panel.compare)]
        assert button.enabled
        start = time.perf_counter()
        stall = max(
            seconds(button.click), self.wait(lambda: panel.exports.is_writing or any(x.is_running for x in runners))
        )
        assert not self.ui.messageLabel.styleSheet, self.ui.messageLabel.text
        return time.perf_counter() - start, stall

    def drag(self):
        """The median seconds from a dragged point's move to the redrawn table of every measure, and the drop's."""
        self.ui.tabs.currentIndex, label = 1, DRAGGED[self.kind]
        (points,) = (x for x in self.panel.logic.case_points(self.panel.scan).values() if x.index(label) >= 0)
        node, index = points.node, points.index(label)
        host.choose(self.ui.groupComboBox, "Every point and measure")

        def move():
            node.SetNthControlPointPosition(index, np.add(node.GetNthControlPointPosition(index), 0.02))
            slicer.app.processEvents()

        node.InvokeEvent(node.PointStartInteractionEvent)
        steps = [seconds(move) for _ in range(40)]
        drop = max(seconds(lambda: node.InvokeEvent(node.PointEndInteractionEvent)), self.wait(lambda: False))
        host.choose(self.ui.groupComboBox, "All analyses")
        return float(np.median(steps)), drop

    def next_cases(self, paths, folder):
        """The median seconds until a study's next case can be reviewed, and the longest stall while it is read."""
        points = [self.panel.logic.in_world(scan) for scan in self.panel.logic.case(self.panel.scan)]
        for number in range(2 + ROUNDS):
            for name in ("scans", "points"):
                (folder / name / f"p{number}").mkdir(parents=True)
            for path, found in zip(paths, points, strict=True):
                os.link(path, folder / "scans" / f"p{number}" / path.name)
                found.save(folder / "points" / f"p{number}" / f"{path.stem}.csv")
        host.scene.close()
        self.click(self.ui.studyButton, folder / "scans", folder / "points")
        ours, stalls = [], []
        for _ in range(1 + ROUNDS):
            stalls.append(self.look())
            ours.append(self.click(self.ui.nextCaseButton)[0])
            assert len(self.panel.logic.case_points(self.panel.scan)) == len(paths)
        return float(np.median(ours[1:])), max(stalls)


def loading(session, paths):
    """The median seconds that Slicer takes for these files, into an empty scene without our panel."""
    host.close_panel(session.panel)
    times = []
    for _ in range(ROUNDS):
        host.scene.close()
        times.append(seconds(lambda: (session.load(paths), slicer.app.processEvents())))
    return float(np.median(times))


def main(kind, folder):
    session, paths = Session(kind), scans_of(kind, Path(folder, "scans", "p1", "T1"))
    session.load(paths)
    session.look()
    (first, first_stall), idle_stall = session.click(session.ui.detectButton), session.look()
    (second, second_stall), (drag, drop_stall) = session.click(session.ui.detectButton), session.drag()
    with TemporaryDirectory(dir=folder) as study:
        next_case, study_stall = session.next_cases(paths, Path(study))
    stalls = {"first Detect": first_stall, "after it": idle_stall, "second": second_stall, "drop": drop_stall}
    stalls |= {"reading ahead": study_stall}
    times = {"first": first, "second": second, "stalls": stalls, "drag": drag, "next": next_case}
    print(json.dumps(times | {"load": loading(session, paths)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
