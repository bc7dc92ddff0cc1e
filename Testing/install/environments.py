"""Processes and virtual environments that cannot see the checkout's package."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def run(*command, cwd, path=(), given=""):
    """What the command prints. `path` takes the place of any PYTHONPATH."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    done = subprocess.run(
        command, cwd=cwd, env=environment, input=given, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if path.suffix != ".pyc" and not path.name.startswith(".")}


class Environment:
    """Borrows this interpreter's libraries, but not its editable install: a folder in a .pth file is no site."""

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
        self.scripts, self.packages = Path(paths["scripts"]), Path(paths["purelib"])
        self.python = self.scripts / "python"
        (self.packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
