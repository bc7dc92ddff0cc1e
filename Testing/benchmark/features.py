"""Every feature once through each interface that has it. `python -m benchmark.features INTERFACE FOLDER` prints JSON.

The folder holds `scans/p1/T1` and `T2`. The command goes first, and leaves their points and two studies of points.
"""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmark.timing import Process, answer_of, seconds, show, show_heading

VISITS = {"small": 10, "large": 100}


class Inputs:
    def __init__(self, folder):
        self.folder, self.scans, self.points = folder, folder / "scans", folder / "points"
        self.output = folder / "output"
        self.output.mkdir(exist_ok=True)

    def scans_of(self, kind, visit="T1"):
        folder = self.scans / "p1" / visit
        return [folder / "upper.stl", folder / "lower.stl"] if kind == "jaw" else [*folder.glob("cbct*")]

    def points_of(self, kind, visit="T1"):
        return [self.points / "p1" / visit / f"{x}.csv" for x in (("upper", "lower") if kind == "jaw" else ("cbct",))]

    def pair(self, kind):
        """Both visits' first scan, and then their points."""
        return [files(kind, visit)[0] for files in (self.scans_of, self.points_of) for visit in ("T1", "T2")]


def commands(inputs):
    """Each feature's arguments, with its output last."""
    yield "batch of 4 jaws and 2 heads", ["detect", inputs.scans, inputs.points]
    for kind in ("jaw", "head"):
        scans, points, (before, after, earlier, later) = (
            inputs.scans_of(kind),
            inputs.points_of(kind),
            inputs.pair(kind),
        )
        yield f"detect, {kind}", ["detect", scans[0], "points.csv"]
        yield f"measure, {kind}", ["measure", *points, "measures.csv"]
        yield f"report, {kind}", ["measure", *points, *(f"--scan={scan}" for scan in scans), "report.html"]
        given = f"--moving-points={later}", f"--fixed-points={earlier}"
        yield f"align, {kind}", ["align", after, before, *given, "later.tfm"]
        given = f"--before-points={earlier}", f"--after-points={later}"
        yield f"compare, {kind}", ["compare", before, after, *given, "changes.html"]
    yield "spreadsheet", ["measure", inputs.folder / "study0", "study.csv"]
    yield "agreement", ["agreement", inputs.folder / "study0", inputs.folder / "study1", "agreement.csv"]


def write_studies(inputs):
    from studies import FILES, save, typical_points

    for examiner in range(2):
        for visit in range(VISITS[inputs.folder.name]):
            for part, name in FILES.items():
                path = inputs.folder / f"study{examiner}" / f"p{visit // 2}" / f"T{visit % 2 + 1}" / f"{name}.csv"
                save(typical_points(part, visit, 0.2 + 0.1 * examiner), path)
    return {}


def by_command(inputs):
    told = {}
    for name, (*arguments, output) in commands(inputs):
        process = Process("-m", "dentoceph", *arguments, "-o", inputs.output / output, "--overwrite")
        told[name] = f"{seconds(process):.1f} s, {process.gigabytes:.2f} GB"
    return told


def from_python(inputs):
    """Each call is the second of its kind, so that the imports are done."""
    import dentoceph

    def calls(kind):
        scans, points, (before, after, earlier, later) = (
            inputs.scans_of(kind),
            inputs.points_of(kind),
            inputs.pair(kind),
        )
        yield "detect", lambda: dentoceph.detect(scans[0])
        yield "measure", lambda: dentoceph.measure(points)
        yield "report", lambda: dentoceph.measure(points, scans=scans).save(inputs.output / "report.html", True)
        yield "align", lambda: dentoceph.align(after, before, moving_points=later, fixed_points=earlier)
        compare = partial(dentoceph.compare, before, after, before_points=earlier, after_points=later)
        yield "compare", lambda: compare().save(inputs.output / "changes.html", True)

    return {
        f"{name}, {kind}": f"{[seconds(call) for _ in range(2)][1]:.2f} s"
        for kind in ("jaw", "head")
        for name, call in calls(kind)
    }


def in_panel(kind, inputs):
    """The jaws' panel detects both, and runs the folder and its spreadsheet, which there comes with reports."""
    from benchmark.panel import Session, host

    session, output = Session(kind), inputs.output
    ui, compare, times = session.ui, session.panel.compare.ui, {}
    earlier = session.load(inputs.scans_of(kind))[0]
    session.look()
    times[f"detect, {kind}"] = session.click(ui.detectButton)
    session.look()
    times[f"measure, {kind}"] = session.click(ui.measuresButton, output / "measures.csv")
    times[f"report, {kind}"] = session.click(ui.reportButton, output / "report.html")
    ui.scanSelector.setCurrentNodeID(session.load(inputs.scans_of(kind, "T2"))[0].GetID())
    session.click(ui.detectButton)
    session.look()
    compare.earlierSelector.setCurrentNodeID(earlier.GetID())
    times[f"compare, {kind}"] = session.click(compare.compareButton)
    assert compare.changesTable.rowCount or not compare.compareLabel.styleSheet, compare.compareLabel.text
    host.scene.close()
    if kind == "jaw":
        shutil.rmtree(points := output / "points", ignore_errors=True)
        times["batch of 4 jaws and 2 heads"] = session.click(ui.folderButton, inputs.scans, points)
        times["spreadsheet and reports of 2 visits"] = session.click(ui.spreadsheetButton, output / "visits.csv")
    host.close_panel(session.panel)
    return {name: f"{time:.1f} s, stall {1000 * stall:.0f} ms" for name, (time, stall) in times.items()}


def survey(data, folder):
    """Print a table for small inputs, and one for large ones."""
    for size in VISITS:
        Process("-m", "benchmark.scans", data, folder / size, size)()
        _, command, python, jaws, head = (answer_of("features", step, folder / size) for step in STEPS)
        columns = command, python, jaws | head
        show_heading(f"{size.capitalize()} inputs", "Command", "Python", "Panel")
        for name in command | jaws:
            show(name, *(column.get(name, "") for column in columns))


STEPS = {
    "studies": write_studies,
    "command": by_command,
    "python": from_python,
    "jaw": partial(in_panel, "jaw"),
    "head": partial(in_panel, "head"),
}

if __name__ == "__main__":
    print(json.dumps(STEPS[sys.argv[1]](Inputs(Path(sys.argv[2])))))
