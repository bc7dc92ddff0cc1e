"""A real MRML scene with Slicer's application logic and module logics."""

import tempfile
from pathlib import Path

import slicer
import vtk


class Scene:
    def __init__(self):
        self.mrml = slicer.vtkMRMLScene()
        crosshair = slicer.vtkMRMLCrosshairNode()
        crosshair.SetCrosshairName("default")
        self.mrml.AddNode(crosshair)
        self.application_logic = slicer.vtkSlicerApplicationLogic()
        self.application_logic.SetMRMLScene(self.mrml)
        self.application_logic.SetSliceLogics(vtk.vtkCollection())
        self.application_logic.SetViewLogics(vtk.vtkCollection())
        self._colours = slicer.vtkMRMLColorLogic()
        self._colours.SetMRMLScene(self.mrml)
        self._colours.AddDefaultColorNodes()
        self.application_logic.SetColorLogic(self._colours)
        self.application_logic.SetModuleLogic("Colors", self._colours)
        self._remote_io, self._data_io = slicer.vtkMRMLRemoteIOLogic(), slicer.vtkDataIOManagerLogic()
        self._remote_io.SetMRMLScene(self.mrml)
        self._data_io.SetMRMLApplicationLogic(self.application_logic)
        self._data_io.SetAndObserveDataIOManager(self._remote_io.GetDataIOManager())
        self._remote_io.AddDataIOToScene()
        slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self.mrml)
        self.logics = {name: getattr(slicer, f"vtkSlicer{name}Logic")() for name in ("Models", "Markups", "Volumes")}
        for name, logic in self.logics.items():
            logic.SetMRMLApplicationLogic(self.application_logic)
            logic.SetMRMLScene(self.mrml)
            self.application_logic.SetModuleLogic(name, logic)

    def load_model(self, path):
        return self.logics["Models"].AddModel(str(path))

    def load_volume(self, path):
        return self.logics["Volumes"].AddArchetypeVolume(str(path), Path(path).stem, 0)

    def save(self, path):
        assert self.mrml.WriteToMRB(str(path))

    def load(self, path):
        """Adds a saved scene to this one."""
        with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:
            self._remote_io.GetCacheManager().SetRemoteCacheDirectory(folder)
            assert self.mrml.ReadFromMRB(str(path), False)

    def close(self):
        self.mrml.Clear(False)
