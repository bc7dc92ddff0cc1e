"""What a user does with a module's panel and the views."""

import os
import stat
import sys
from pathlib import Path

import beads
import numpy as np
import slicer
import slicer_host
import vtk
from slicer_host import host

from dentoceph.extension.dental.logic import WORKER_MODULE
from dentoceph.extension.worker.runner import worker_command
from dentoceph.landmarks.files import read_landmarks

REPOSITORY = Path(__file__).resolve().parents[2]
LAUNCHER = [sys.executable, "-I", "-S", str(Path(slicer_host.__file__).with_name("launcher.py"))]
CENTRE_LPS, RADIUS_MM = np.array([12.0, -25.0, -70.0]), 80.0
"""The scan is a cap of this sphere, so that any point's distance from the surface is known."""


def real_worker(module=WORKER_MODULE, needs_torch=True):
    """The product's command, with this interpreter in the place of PythonSlicer."""
    return [sys.executable, *worker_command(module, needs_torch)[1:]]


def scripted_worker(behaviour, kind="dental"):
    return [sys.executable, str(Path(__file__).with_name("scripted_worker.py")), behaviour, kind]


def is_private(folder):
    """Windows has no such mode, and gives each user a temporary folder of their own."""
    return os.name != "posix" or stat.S_IMODE(folder.stat().st_mode) == 0o700


def height_mm(position_lps):
    return np.linalg.norm(position_lps - CENTRE_LPS) - RADIUS_MM


class User:
    def __init__(self, panel, folder):
        self.panel, self.ui, self.folder = panel, panel.ui, folder

    def load_stl(self, name="Müller upper", resolution=90):
        cap = vtk.vtkSphereSource(center=CENTRE_LPS, radius=RADIUS_MM, end_phi=25)
        cap.SetThetaResolution(resolution)
        cap.SetPhiResolution(16)
        writer = vtk.vtkSTLWriter(file_name=str(self.folder / f"{name}.stl"), file_type=vtk.VTK_BINARY)
        writer.SetInputData(cap())
        writer.Write()
        model = host.scene.load_model(self.folder / f"{name}.stl")
        self.ui.scanSelector.setCurrentNodeID(model.GetID())
        return model

    def load_volume(self, name="Müller head"):
        volume = host.scene.load_volume(beads.write(self.folder / f"{name}.nrrd"))
        self.ui.scanSelector.setCurrentNodeID(volume.GetID())
        return volume

    def start_detect(self, behaviour="plain", launcher=()):
        kind = self.panel.logic.moduleName.removesuffix("Landmarks").lower()
        self.panel.logic.runner.command = [*launcher, *scripted_worker(behaviour, kind)]
        assert self.ui.detectButton.enabled
        self.ui.detectButton.click()

    def wait(self, timeout_s=60):
        host.wait_until(lambda: not self.ui.progressRow.visible, timeout_s)
        slicer.app.processEvents()

    def detect(self, behaviour="plain", launcher=()):
        self.start_detect(behaviour, launcher)
        self.wait()

    @property
    def message(self):
        return self.ui.messageLabel.text if self.ui.messageLabel.visible else ""

    @property
    def points(self):
        return self.panel.logic.points(self.panel.scan)

    def rows(self):
        table = self.ui.table
        return {table.item(row, 0).text(): table.item(row, 1).text() for row in range(table.rowCount)}

    def select(self, label):
        self.ui.table.setCurrentCell(list(self.rows()).index(label), 0)

    def click(self, button):
        assert button.enabled
        button.click()
        host.wait_until(lambda: not self.panel.exports.is_writing)

    def measures(self):
        """The table's values, by name."""
        self.ui.tabs.currentIndex, table = 1, self.ui.measuresTable
        return {row.key: table.item(index, 1).text() for index, row in enumerate(self.panel.measurements.table.rows)}

    def select_measure(self, name):
        self.ui.measuresTable.setCurrentCell(list(self.measures()).index(name), 0)

    def world_ras(self, label):
        (points,) = (x for x in self.panel.logic.case_points(self.panel.scan).values() if x.index(label) >= 0)
        return np.array(points.node.GetNthControlPointPositionWorld(points.index(label)))

    def drag(self, label, offset_ras=(2, 3, 0)):
        self.select(label)
        host.view.drag(self.world_ras(label), self.world_ras(label) + offset_ras)
        slicer.app.processEvents()

    def delete(self, label):
        self.select(label)
        host.view.hover(self.world_ras(label))
        host.view.press("Delete")
        slicer.app.processEvents()

    def save(self, button, name):
        path = self.folder / name
        path.unlink(missing_ok=True)
        host.answers.append(path)
        self.click(button)
        return path

    def export(self, name="points.csv"):
        return read_landmarks(self.save(self.ui.exportButton, name))

    def import_file(self, path, *answers):
        host.answers += [path, *answers]
        self.click(self.ui.importButton)
        assert host.answers == []

    def open_study(self, scans, points):
        host.answers += [scans, points]
        self.click(self.ui.studyButton)

    def add_transform(self, vtk_transform):
        node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode", "Bite")
        node.SetMatrixTransformToParent(vtk_transform.GetMatrix())
        return node

    def reopen_scene(self):
        host.scene.save(self.folder / "case.mrb")
        host.scene.close()
        assert self.rows() == {}
        host.scene.load(self.folder / "case.mrb")
        slicer.app.processEvents()
