"""Writes the README's picture from a real Detect on the bundled sample: `python Testing/screenshot.py`."""

import sys
from pathlib import Path

from PIL import Image
from slicer_host import host
from slicer_host.pythonqt import unwrap

REPOSITORY = Path(__file__).resolve().parents[1]
PANEL_WIDTH, HEIGHT = 420, 720


def picture(panel):
    """The panel beside the 3D view."""
    widget = unwrap(panel.parent)
    widget.resize(PANEL_WIDTH, HEIGHT)
    host.view.node.SetBoxVisible(False)
    host.view.node.SetAxisLabelsVisible(False)
    host.view.node.SetBackgroundColor(0.2, 0.22, 0.27)  # a gradient would use up the palette
    host.view.node.SetBackgroundColor2(0.2, 0.22, 0.27)
    host.view.window.SetSize(860, HEIGHT)
    left, right = widget.grab().toImage(), host.view.picture()
    both = Image.new("RGB", (left.width() + right.width, HEIGHT))
    both.paste(Image.frombytes("RGB", left.size().toTuple(), bytes(left.constBits()), "raw", "BGRX"))
    both.paste(right, (left.width(), 0))
    return both.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)


def main():
    host.view.window.Render()
    panel = host.open_panel(host.load_module(REPOSITORY / "DentalLandmarks" / "DentalLandmarks.py"))
    runner = panel.logic.runner
    runner.command = [sys.executable, *runner.command[1:]]
    panel.ui.sampleButton.click()
    panel.ui.detectButton.click()
    host.wait_until(lambda: not runner.is_running, timeout_s=600)
    if panel.logic.points(panel.scan) is None:
        sys.exit(panel.ui.messageLabel.text or "Detect found nothing.")
    panel.teethCheckBox.click()
    path = REPOSITORY / "Resources" / "Screenshots" / "DentalLandmarks.png"
    path.parent.mkdir(exist_ok=True)
    picture(panel).save(path, optimize=True)
    print(f"Wrote {path.relative_to(REPOSITORY)}, {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
