"""The host must refuse what PythonQt refuses, or the other tests prove nothing about desktop Slicer."""

import pytest
import slicer
from slicer_host import host  # noqa: F401

# isort: split
import qt


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda: qt.QLabel("a").text(), TypeError),
        (lambda: qt.QPushButton(text="a"), ValueError),
        (lambda: setattr(qt.QLabel(), "note", 1), AttributeError),
        (lambda: qt.QComboBox().setPlaceholderText("a"), AttributeError),
        (lambda: qt.QPushButton().connect("clicked(int)", print), ValueError),
        (lambda: qt.Qt.DecorationRole.value, AttributeError),
        (lambda: bytes(qt.QByteArray(b"a")), TypeError),
        (lambda: qt.QThread, AttributeError),
        (lambda: slicer.arrayFromVolume, AttributeError),
    ],
)
def test_what_works_only_outside_desktop_slicer_is_refused(mistake, error):
    with pytest.raises(error):
        mistake()


def test_a_slot_gets_as_many_values_as_it_has_parameters():
    box, calls = qt.QCheckBox(), []
    box.connect("clicked(bool)", lambda: calls.append("none"))
    box.connect("clicked(bool)", lambda is_checked="default": calls.append(is_checked))
    box.click()
    assert calls == ["none", True]
