"""Writes the tutorial's pictures, by going through it with the bundled samples: `python Testing/screenshot.py`.

Nothing is arranged but the window: the views are as the panel leaves them, in Slicer's Four-Up layout for a head.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from PySide6 import QtTest
from slicer_host import host
from slicer_host.pythonqt import unwrap

from dentoceph.samples import CEPH_SAMPLE, DENTAL_SAMPLE

REPOSITORY = Path(__file__).resolve().parents[1]
SCREENSHOTS = REPOSITORY / "Resources" / "Screenshots"
PANEL_WIDTH, VIEWS_WIDTH, HEIGHT = 500, 840, 960
VISITS = "patient,visit,date,age,sex\np1,T1,2024-03-05,24,F\np2,T1,2024-04-16,31,M\n"


def open_panel(name):
    panel = host.open_panel(host.load_module(REPOSITORY / name / f"{name}.py"))
    unwrap(panel.parent).resize(PANEL_WIDTH, HEIGHT)
    for part in (panel.logic, panel.folders, getattr(panel, "surfaces", panel.logic)):
        part.runner.command = [sys.executable, *part.runner.command[1:]]
    return panel


def click(panel, button, *answers):
    host.answers += answers
    button.click()
    runners = panel.folders.runner, getattr(panel, "surfaces", panel.logic).runner
    host.wait_until(lambda: not any(runner.is_running for runner in runners), timeout_s=1200)


def select(table, row):
    QtTest.QTest.qWait(50)  # a table scrolls only once it is laid out
    table.setCurrentCell(row, 0)


def three_d(width, height):
    host.view.window.SetSize(width, height)
    return np.array(host.view.picture())


def four_up():
    """The host has one slice view, which stands for all three."""
    view, pictures = host.slice_view, {}
    for orientation in ("Coronal", "Sagittal", "Axial"):
        view.node.SetOrientation(orientation)
        pictures[orientation] = np.array(view.picture())
    top = np.hstack([pictures["Axial"], three_d(VIEWS_WIDTH // 2, HEIGHT // 2)])
    return np.vstack([top, np.hstack([pictures["Coronal"], pictures["Sagittal"]])])


def window(panel, views=None):
    """The panel beside the views, or beside a picture of others."""
    QtTest.QTest.qWait(200)
    grabbed = unwrap(panel.parent).grab().toImage()
    left = Image.frombytes("RGB", grabbed.size().toTuple(), bytes(grabbed.constBits()), "raw", "BGRX")
    if views is None:
        views = four_up() if panel.logic.kind == "head" else three_d(VIEWS_WIDTH, HEIGHT)
    return Image.fromarray(np.hstack([left.crop((0, 0, left.width, HEIGHT)), views]))


def report_picture(page):
    """Needs Chromium."""
    with TemporaryDirectory() as folder:
        shot = Path(folder, "page.png")
        flags = "headless disable-gpu no-first-run disable-background-networking disable-component-update disable-sync"
        flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
        options = (
            *flags.split(),
            "hide-scrollbars",
            "window-size=760,1005",
            f"user-data-dir={folder}",
            f"screenshot={shot}",
        )
        subprocess.run(["chromium", *(f"--{option}" for option in options), page], check=True, capture_output=True)
        return Image.open(shot).convert("RGB")


def tutorial(folder):
    """Gives each picture with its name."""
    for visit, samples in (
        ("p1/T1", {"upper": DENTAL_SAMPLE, "cbct": CEPH_SAMPLE}),
        ("p2/T1", {"upper": DENTAL_SAMPLE}),
    ):
        (folder / "scans" / visit).mkdir(parents=True)
        for name, sample in samples.items():
            shutil.copy(sample, folder / "scans" / visit / f"{name}{sample.suffix}")
    (folder / "scans/visits.csv").write_text(VISITS)
    casts, head = open_panel("DentalLandmarks"), open_panel("CephLandmarks")
    click(casts, casts.ui.folderButton, folder / "scans", folder / "points")
    click(casts, casts.ui.nextCaseButton)
    if casts.study.case is None:
        sys.exit(casts.ui.messageLabel.text)
    click(casts, casts.ui.overviewButton)
    click(casts, casts.teethCheckBox)
    yield "DentalLandmarks", window(casts)
    table = casts.ui.table
    select(table, [table.item(row, 0).text() for row in range(table.rowCount)].index("UR6MB"))
    yield "DentalReview", window(casts)

    click(head, casts.ui.handoverButton)
    if head.review.selected is None:
        select(head.ui.table, 0)
    yield "CephLandmarks", window(head)
    while head.ui.nextButton.enabled:
        click(head, head.ui.acceptButton if head.review.selected else head.ui.nextButton)
    head.ui.tabs.currentIndex = 1
    click(head, head.ui.occlusionCheckBox)
    host.choose(head.ui.groupComboBox, "Steiner")
    select(head.ui.measuresTable, [row.key for row in head.measurements.table.rows].index("SNA"))
    yield "CephMeasurements", window(head)

    click(head, head.ui.spreadsheetButton, folder / "study.csv")
    yield "Report", report_picture(folder / "study_reports/p1_T1.html")
    for panel in (casts, head):
        host.close_panel(panel)


def plain_background():
    host.view.node.SetBoxVisible(False)
    host.view.node.SetAxisLabelsVisible(False)
    for set_colour in (host.view.node.SetBackgroundColor, host.view.node.SetBackgroundColor2):
        set_colour(0.6, 0.62, 0.83)  # the middle of Slicer's gradient, which would use up the palette


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-o", "--output", type=Path, default=SCREENSHOTS)
    output = parser.parse_args().output
    host.slice_view.resize(VIEWS_WIDTH // 2, HEIGHT // 2)
    host.slice_view.window.Render()
    host.view.window.Render()
    plain_background()
    with TemporaryDirectory() as folder:
        for name, picture in tutorial(Path(folder)):
            paletted = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
            paletted.save(path := output / f"{name}.png", optimize=True)
            print(f"Wrote {path}, {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
