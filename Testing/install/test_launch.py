"""The start of a worker: which torch it gets, and what it says about one that is no use."""

import json

import pytest
from environments import REPOSITORY, Environment, run

from dentoceph.extension.worker.launch import PRIVATE_PACKAGES
from dentoceph.extension.worker.protocol import REFUSAL

WORKING = "__version__ = '2.10.0+cpu'\nfrom_numpy = len"
WORKER = "import json, numpy, torch\nif __name__ == '__main__': print(numpy.__file__, json.loads(input()), sep='\\n')"


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path / "slicer")


def launch(environment, folder):
    (folder / "worker.py").write_text(WORKER)
    command = [environment.python, "-m", "dentoceph.extension.worker.launch", "worker"]
    return run(*command, cwd=REPOSITORY, path=[folder], given=json.dumps(str(folder))).splitlines()


def test_the_private_numpy_comes_before_slicers(environment, tmp_path):
    private = environment.packages / PRIVATE_PACKAGES.name
    private.mkdir()
    (private / "torch.py").write_text(WORKING)
    (private / "numpy.py").write_text("zeros = range")
    assert launch(environment, tmp_path) == [str(private / "numpy.py"), str(tmp_path)]
    assert str(private) not in run(environment.python, "-c", "import numpy; print(numpy.__file__)", cwd=tmp_path)


@pytest.mark.parametrize(
    ("torch", "fault"),
    [
        ("__version__ = '2.0.1+cu118'", "PyTorch 2.0.1+cu118 is too old, as detection needs 2.1.2 or later"),
        (
            "raise OSError('Error loading c10.dll.\\nMore lines')",
            "PyTorch is installed but does not work (OSError: Error loading c10.dll)",
        ),
        (
            "__version__ = '2.2.2'\ndef from_numpy(array): raise RuntimeError('Numpy is not available')",
            "PyTorch is installed but does not work (RuntimeError: Numpy is not available)",
        ),
    ],
    ids=["old", "missing library", "built for numpy 1"],
)
def test_a_useless_torch_is_refused_in_one_sentence(environment, tmp_path, torch, fault):
    (environment.packages / "torch.py").write_text(torch)
    assert launch(environment, tmp_path) == []
    remedy = "uninstall it in PyTorch Utils, restart Slicer and click Detect again."
    assert (tmp_path / REFUSAL).read_text(encoding="utf-8") == f"{fault}: {remedy}"


def test_a_damaged_private_folder_is_named(environment, tmp_path):
    private = environment.packages / PRIVATE_PACKAGES.name
    private.mkdir()
    (private / "torch.py").touch()
    assert launch(environment, tmp_path) == []
    assert f"delete the folder {private}," in (tmp_path / REFUSAL).read_text(encoding="utf-8")
