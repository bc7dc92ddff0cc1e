"""Progress, Cancel and every way in which a run can fail."""

import json
import os
import signal
import subprocess
import time
from subprocess import PIPE

import pytest
import slicer
from slicer_host import host
from slicer_host.pythonqt import unwrap
from user import LAUNCHER, REPOSITORY, User, is_private, scripted_worker

from dentoceph.extension.scene.state import State
from dentoceph.extension.worker.protocol import REQUEST, WANTED


def start_hanging(user):
    user.start_detect("hang")
    host.wait_until(lambda: user.message == "Numbering the teeth")


def test_progress_shows_and_cancel_loses_nothing(user, model, temporary_folder):
    user.drag("UR1O")
    before = user.export()
    start_hanging(user)
    assert (user.ui.progressBar.value, user.ui.detectButton.enabled) == (50, False)
    (folder,) = temporary_folder.iterdir()
    assert is_private(folder)
    user.ui.cancelButton.click()
    assert (user.message, folder.exists()) == ("Detection was cancelled.", False)
    assert user.export() == before
    user.detect("shifted")
    assert user.export().model_version == "shifted"


@pytest.mark.parametrize(
    ("behaviour", "sentence"),
    [
        ("refuse", "This mesh is no jaw \N{EN DASH} it has no teeth."),
        ("raise", "The detector stopped unexpectedly (MemoryError: cannot allocate 9 GB)."),
        ("die", "The detector stopped unexpectedly (memory may have run out)."),
    ],
)
def test_a_failed_run_gives_one_sentence_and_loses_nothing(user, model, behaviour, sentence):
    user.drag("UR1O")
    before = user.export()
    user.detect(behaviour)
    assert user.message == sentence
    assert user.export() == before


def test_a_worker_behind_a_launcher_gets_later_requests_and_its_crash_is_explained(user):
    user.load_stl()
    user.detect("pid", LAUNCHER)
    first = user.points.record.model_version
    user.detect("pid", LAUNCHER)
    assert (user.message, user.points.record.model_version) == ("", first)
    user.detect("die", LAUNCHER)
    assert user.message == "The detector stopped unexpectedly (memory may have run out)."


def test_the_worker_starts_when_a_scan_without_points_is_chosen(user, monkeypatch):
    runner, started = user.panel.logic.runner, []
    runner.command = scripted_worker("pid")
    user.load_stl()
    slicer.app.processEvents()
    process = unwrap(runner._process).processId()
    assert process and not user.ui.progressRow.visible
    user.detect("pid")
    assert int(user.points.record.model_version) == process
    monkeypatch.setattr(runner, "launch", lambda: started.append(True))
    user.panel.enter()
    assert not started


def test_a_worker_that_dies_while_idle_is_replaced(user):
    user.load_stl()
    user.detect("pid")
    first = user.points.record.model_version
    os.kill(int(first), signal.SIGTERM)
    deadline = time.monotonic() + 0.5
    host.wait_until(lambda: time.monotonic() > deadline)
    user.detect("pid")
    assert (user.message, user.points.record.model_version != first) == ("", True)


def test_a_worker_that_cannot_start_is_reported(user):
    user.load_stl()
    user.panel.logic.runner.command = [str(user.folder / "PythonSlicer")]
    user.ui.detectButton.click()
    user.wait()
    assert user.message.startswith("The detector could not be started")
    assert user.ui.detectButton.enabled


def test_a_worker_that_outlives_its_launcher_stops_when_its_run_is_cancelled(user, tmp_path):
    request = tmp_path / REQUEST
    (tmp_path / WANTED).touch()
    user.panel.logic.make_request(user.load_stl(), State()).save(request)
    with subprocess.Popen(scripted_worker("hang"), cwd=REPOSITORY, stdin=PIPE, stdout=PIPE) as worker:
        worker.stdin.write(json.dumps(str(tmp_path)).encode())
        worker.stdin.close()
        assert b"Numbering" in worker.stdout.readline()
        (tmp_path / WANTED).unlink()
        assert worker.wait(10) == 1


def test_a_worker_tidies_up_when_slicer_has_gone(user, tmp_path):
    (folder := tmp_path / "run").mkdir()
    (folder / WANTED).touch()
    user.panel.logic.make_request(user.load_stl(), State()).save(folder / REQUEST)
    subprocess.run(
        scripted_worker("plain"), cwd=REPOSITORY, input=json.dumps(str(folder)), text=True, timeout=60, check=True
    )
    assert list(folder.iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="Only POSIX can ask after a process with signal 0")
def test_one_worker_serves_every_detect_and_ends_with_the_module(user, module):
    other = User(host.open_panel(module), user.folder)
    other.load_stl()
    processes = set()
    for _ in range(2):
        other.detect("pid")
        processes.add(int(other.points.record.model_version))
    host.close_panel(other.panel)
    (process,) = processes
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_the_model_may_be_deleted_during_a_run(user):
    model, other = user.load_stl(), user.load_stl("other")
    user.start_detect()
    slicer.mrmlScene.RemoveNode(other)
    user.wait()
    assert (user.panel.scan, user.points) == (model, None)
    assert user.message == "other was removed while the detector ran."


def test_closing_the_scene_cancels_a_run(user):
    user.load_stl()
    start_hanging(user)
    host.scene.close()
    assert not user.ui.progressRow.visible
    assert not user.ui.detectButton.enabled


def test_an_empty_model_is_refused(user):
    slicer.mrmlScene.AddNewNodeByClass("vtkMRMLModelNode", "Empty")
    user.detect()
    assert user.message == "Empty has no surface."
