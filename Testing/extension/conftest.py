import sys
import tempfile

import pytest
import vtk
from slicer_host import host
from user import REPOSITORY, User


@pytest.fixture(scope="session")
def module():
    host.view.window.Render()
    return host.load_module(REPOSITORY / "DentalLandmarks" / "DentalLandmarks.py")


@pytest.fixture
def temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


@pytest.fixture
def user(module, tmp_path, temporary_folder, monkeypatch):
    """Also fails a test for what Slicer would only log: a VTK error, or an exception in a slot or an observer."""
    exceptions, vtk_messages, vtk_window = [], vtk.vtkStringOutputWindow(), vtk.vtkOutputWindow.GetInstance()
    monkeypatch.setattr(sys, "excepthook", lambda _type, exception, _traceback: exceptions.append(exception))
    vtk.vtkOutputWindow.SetInstance(vtk_messages)
    host.answers.clear()
    host.questions.clear()
    panel = host.open_panel(module)
    yield User(panel, tmp_path)
    host.scene.close()
    host.close_panel(panel)
    vtk.vtkOutputWindow.SetInstance(vtk_window)
    if exceptions:
        raise exceptions[0]
    assert "ERROR" not in vtk_messages.GetOutput()
    assert list(temporary_folder.iterdir()) == []


@pytest.fixture
def model(user):
    """An STL that has been loaded and has had its Detect."""
    model = user.load_stl()
    user.detect()
    assert user.message == ""
    return model
