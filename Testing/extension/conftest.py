import sys
import tempfile

import pytest
import vtk
from slicer_host import host
from user import REPOSITORY, User


@pytest.fixture(scope="session")
def modules():
    """Both run side by side in every test, as they do in Slicer."""
    host.view.window.Render()
    host.slice_view.window.Render()
    return {name: host.load_module(REPOSITORY / name / f"{name}.py") for name in ("DentalLandmarks", "CephLandmarks")}


@pytest.fixture
def module(modules, request):
    """The one whose panel the user has open: a test file names it in `MODULE`."""
    return modules[getattr(request.module, "MODULE", "DentalLandmarks")]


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
    user = User(host.open_panel(module), tmp_path)
    command = user.panel.logic.runner.command
    yield user
    user.panel.logic.runner.command = command  # or the next test's scan would start this test's worker
    host.scene.close()
    host.close_panel(user.panel)
    vtk.vtkOutputWindow.SetInstance(vtk_window)
    if exceptions:
        raise exceptions[0]
    assert "ERROR" not in vtk_messages.GetOutput()
    assert list(temporary_folder.iterdir()) == []


def detected(user, scan):
    user.detect()
    assert user.message == ""
    return scan


@pytest.fixture
def model(user):
    return detected(user, user.load_stl())


@pytest.fixture
def volume(user):
    return detected(user, user.load_volume())
