"""The extension as CMake installs it, and as a clone dropped on Slicer."""

import os
import subprocess
import sys

import pytest
from user import REPOSITORY

POINTS = {"CephLandmarks": 34, "DentalLandmarks": 60}
FIRST_USE = """
import sys
from pathlib import Path
from slicer_host import host

entry, root = map(Path, sys.argv[1:])
sys.path.insert(0, str(entry.parent))
module = host.load_module(entry)
from dentoceph.extension import ROOT

assert ROOT == root and not module.instance.parent.icon.isNull()
from user import User

user = User(host.open_panel(module), Path.cwd())
user.load_stl() if entry.stem == "DentalLandmarks" else user.load_volume()
user.detect()
assert "torch" not in sys.modules
print(len(user.export()))
"""


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def first_use(entry, root, folder):
    paths = os.pathsep.join(str(REPOSITORY / name) for name in ("Testing", "Testing/extension"))
    command = [sys.executable, "-c", FIRST_USE, entry, root]
    run = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return int(run.stdout)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    slicer_package = f"-DSlicer_DIR={REPOSITORY / 'Testing' / 'slicer_host'}"
    subprocess.run(["cmake", "-S", REPOSITORY, "-B", folder / "build", slicer_package], check=True)
    subprocess.run(["cmake", "--install", folder / "build", "--prefix", folder], check=True)
    return folder / "qt-scripted-modules"


def test_the_whole_package_is_shipped_and_only_the_modules_lie_at_the_top(installed):
    assert files_in(installed / "dentoceph") == files_in(REPOSITORY / "dentoceph")
    assert {path.stem for path in installed.glob("*.py")} == set(POINTS)


@pytest.mark.parametrize("name", POINTS)
def test_the_installed_module_detects_and_exports(installed, tmp_path, name):
    assert first_use(installed / f"{name}.py", installed, tmp_path) == POINTS[name]


@pytest.mark.parametrize("name", POINTS)
def test_a_clone_finds_its_own_package(tmp_path, name):
    assert first_use(REPOSITORY / name / f"{name}.py", REPOSITORY, tmp_path) == POINTS[name]
