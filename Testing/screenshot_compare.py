"""Writes the Compare tab's picture from two scans of one head: `python Testing/screenshot_compare.py BEFORE AFTER`."""

import sys

import numpy as np
from screenshot import HEIGHT, PANEL_WIDTH, SCREENSHOTS, VIEWS_WIDTH, open_panel, plain_background, window
from slicer_host import host
from slicer_host.pythonqt import unwrap


def main(before, after):
    host.slice_view.resize(VIEWS_WIDTH * 2 // 3, HEIGHT)
    panel = open_panel("CephLandmarks")
    unwrap(panel.parent).resize(PANEL_WIDTH, HEIGHT)
    section, runners = panel.compare, (panel.logic.runner, panel.compare.runner)
    section.runner.command = [sys.executable, *section.runner.command[1:]]
    earlier, later = map(host.scene.load_volume, (before, after))
    panel.ui.scanSelector.setCurrentNodeID(later.GetID())
    section.ui.earlierSelector.setCurrentNodeID(earlier.GetID())
    for button in (panel.ui.detectButton, section.ui.compareButton):
        button.click()
        host.wait_until(lambda: not any(runner.is_running for runner in runners), timeout_s=600)
        panel.ui.tabs.currentIndex = 2
    if not section.picture.nodes:
        sys.exit(section.ui.compareLabel.text)
    points = panel.logic.points(later)
    middle = np.array(points.node.GetNthControlPointPositionWorld(points.index("PNS")))
    points.node.SetDisplayVisibility(False)
    host.slice_view.node.SetOrientation("Sagittal")
    host.slice_view.logic.FitSliceToBackground()
    host.slice_view.node.JumpSliceByCentering(*middle)
    host.view.window.SetSize(VIEWS_WIDTH * 2 // 3, HEIGHT)
    camera = host.view.renderer.GetActiveCamera()
    camera.SetFocalPoint(middle + np.array([0, -10, 10]))
    camera.SetPosition(middle + np.array([-370, 450, 0]))
    camera.SetViewUp(0, 0, 1)
    host.view.renderer.ResetCameraClippingRange()
    plain_background()
    views = np.hstack([host.slice_view.picture(), host.view.picture()])
    window(panel, views).quantize().save(SCREENSHOTS / "Compare.png", optimize=True)
    host.close_panel(panel)


if __name__ == "__main__":
    main(*sys.argv[1:])
