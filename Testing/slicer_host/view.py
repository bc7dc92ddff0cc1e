"""Slicer's real 3D view, offscreen, and a mouse for it."""

import numpy as np
import slicer
import vtk
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy

_MANAGERS = ("Camera", "View", "Model", "Markups")


class ThreeDView:
    def __init__(self, scene):
        self._logic = slicer.vtkMRMLViewLogic()
        self._logic.SetMRMLApplicationLogic(scene.application_logic)
        self._logic.SetMRMLScene(scene.mrml)
        self.node = self._logic.AddViewNode("1")
        self.node.SetMappedInLayout(True)
        scene.application_logic.GetViewLogics().AddItem(self._logic)
        self.renderer = vtk.vtkRenderer()
        self.window = vtk.vtkRenderWindow(off_screen_rendering=True, multi_samples=0, size=(500, 500))
        self.window.AddRenderer(self.renderer)
        self._interactor = vtk.vtkGenericRenderWindowInteractor()
        self._interactor.SetRenderWindow(self.window)
        self._interactor.SetInteractorStyle(vtk.vtkInteractorStyleUser())
        factory = slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance()
        factory.SetMRMLApplicationLogic(scene.application_logic)
        for name in _MANAGERS:
            factory.RegisterDisplayableManager(f"vtkMRML{name}DisplayableManager")
        self._managers = slicer.vtkMRMLDisplayableManagerGroup()
        self._managers.Initialize(factory, self.renderer)
        self._managers.SetMRMLDisplayableNode(self.node)
        self._style = slicer.vtkMRMLThreeDViewInteractorStyle()
        self._style.SetDisplayableManagers(self._managers)
        self._style.SetInteractor(self._interactor)
        self._interactor.Initialize()

    def reset(self):
        self.renderer.ResetCamera()

    def pixel(self, world_ras):
        self.window.Render()
        self.renderer.SetWorldPoint(*world_ras, 1)
        self.renderer.WorldToDisplay()
        return np.round(self.renderer.GetDisplayPoint()[:2]).astype(int)

    def hover(self, world_ras):
        self._mouse("MouseMoveEvent", self.pixel(world_ras))

    def click(self, world_ras):
        self.drag(world_ras, world_ras, steps=0)

    def drag(self, start_ras, end_ras, steps=3):
        start, end = self.pixel(start_ras), self.pixel(end_ras)
        self._mouse("MouseMoveEvent", start)
        self._mouse("LeftButtonPressEvent", start)
        for pixel in np.linspace(start, end, steps + 1)[1:]:
            self._mouse("MouseMoveEvent", pixel)
        self._mouse("LeftButtonReleaseEvent", end)

    def press(self, key):
        self._interactor.SetKeySym(key)
        self._interactor.InvokeEvent("KeyPressEvent")

    def picture(self):
        self.window.Render()
        capture = vtk.vtkWindowToImageFilter(input=self.window, read_front_buffer=False)
        capture.Update()
        width, height = self.window.GetSize()
        pixels = vtk_to_numpy(capture.GetOutput().GetPointData().GetScalars())
        return Image.fromarray(pixels.reshape(height, width, 3)[::-1])

    def _mouse(self, event, pixel):
        self._interactor.SetEventPosition(*map(int, pixel))
        self._interactor.InvokeEvent(event)
        self.window.Render()
