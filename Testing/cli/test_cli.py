import subprocess
import sys

import pytest
from PIL import Image
from studies import save, typical_points

import dentoceph
from dentoceph.cli.main import main
from dentoceph.landmarks.files import read_landmarks
from dentoceph.models.description import BUNDLED
from dentoceph.samples import DENTAL_SAMPLE


def test_detect_writes_what_python_returns(tmp_path):
    command = [sys.executable, "-m", "dentoceph", "detect", DENTAL_SAMPLE, "-o", tmp_path / "points.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Upper jaw:")
    assert done.stderr == ""
    written, returned = read_landmarks(tmp_path / "points.csv"), dentoceph.detect(DENTAL_SAMPLE)
    assert written.model_version == returned.model_version != ""
    for label, position in returned.positions_lps().items():
        assert written[label].position_lps == pytest.approx(position, abs=0.01)


def test_a_large_volume_that_is_refused_while_torch_loads_gives_one_line(tmp_path):
    (path := tmp_path / "head.nii").write_bytes(bytes(2**21))
    command = [sys.executable, "-m", "dentoceph", "detect", path, "-o", tmp_path / "points.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "head.nii" in done.stderr


def test_the_demo_writes_tables_and_pictures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    folder = tmp_path / "dentoceph-demo"
    assert len(read_landmarks(folder / "dental.csv").positions_lps()) == 130
    assert len(read_landmarks(folder / "ceph.csv").positions_lps()) > 30
    for name, fewest_colours in (("dental.png", 500), ("ceph.png", 100)):
        with Image.open(folder / name) as picture:
            assert len(picture.getcolors(1_000_000)) > fewest_colours


@pytest.mark.parametrize(
    ("scan", "output", "cause"),
    [("none.stl", "a.csv", "none.stl"), (DENTAL_SAMPLE, "a.xlsx", ".csv"), (DENTAL_SAMPLE, "none/a.csv", "folder")],
)
def test_a_failure_is_one_line_and_no_file(tmp_path, capsys, scan, output, cause):
    assert main(["detect", str(tmp_path / scan), "-o", str(tmp_path / output)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert list(tmp_path.iterdir()) == []


def test_a_model_of_the_other_kind_is_refused(tmp_path, capsys):
    assert main(["detect", str(DENTAL_SAMPLE), "-o", str(tmp_path / "a.csv"), "--model", str(BUNDLED["head"])]) == 1
    assert "is no dental model" in capsys.readouterr().err


def test_an_output_is_replaced_only_on_request(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("corrected")
    assert main(["detect", str(DENTAL_SAMPLE), "-o", str(path)]) == 1
    assert (path.read_text(), "--overwrite" in capsys.readouterr().err) == ("corrected", True)
    assert main(["detect", str(DENTAL_SAMPLE), "-o", str(path), "--overwrite"]) == 0
    assert len(read_landmarks(path)) == 130


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"dentoceph {dentoceph.__version__}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_cannot_be_written_is_a_failure(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    points = save(typical_points("upper"), tmp_path / "points.csv")
    command = [sys.executable, "-m", "dentoceph", "measure", points, "-o", tmp_path / "measures.csv"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "No space left" in line
