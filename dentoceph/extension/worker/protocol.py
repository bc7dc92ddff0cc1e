"""What Slicer and a worker process say to each other. Workers import this, so it imports neither slicer nor qt.

Slicer writes each request into a private folder, and names that in a line of the worker's standard input. So a worker
can start before its first request, and imports torch only once. It prints its progress, writes a result or a refusal
into the folder, and prints `DONE`. It ends when its input does, or when `WANTED` is taken away.
"""

import json
import math
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status
from dentoceph.landmarks.source import Source
from dentoceph.progress import Progress

WANTED, REQUEST, RESULT, REFUSAL = "wanted", "request", "result", "refusal.txt"
DONE, _PROGRESS_MARK = b"dentoceph-done", b"dentoceph-progress "
_STEP_BYTES = 8 << 20


@dataclass(frozen=True, eq=False)
class Message:
    fields: dict[str, Any]
    """Anything that JSON can hold."""
    arrays: dict[str, np.ndarray]

    @property
    def model(self) -> Path | None:
        """The model folder that a request names, if any."""
        return Path(self.fields["model"]) if self.fields.get("model") else None

    def saving(self, path: Path) -> Iterator[None]:
        """Write the message in short steps, between which Slicer can answer the user."""
        layout = {name: (array.dtype.str, array.shape) for name, array in self.arrays.items()}
        with path.open("wb") as file:
            file.write(json.dumps([self.fields, layout]).encode() + b"\n")
            for array in self.arrays.values():
                content = array.ravel().view(np.uint8)
                for start in range(0, len(content), _STEP_BYTES):
                    file.write(content[start : start + _STEP_BYTES].data)
                    if start:
                        yield

    def save(self, path: Path) -> None:
        list(self.saving(path))

    @classmethod
    def load(cls, path: Path) -> "Message":
        with path.open("rb") as file:
            fields, layout = json.loads(file.readline())
            arrays = {
                x: np.fromfile(file, kind, math.prod(shape)).reshape(shape) for x, (kind, shape) in layout.items()
            }
        return cls(fields, arrays)


def landmarks_to_json(landmark_set: LandmarkSet) -> str:
    points = [vars(point) | {"source": point.source and vars(point.source)} for point in landmark_set]
    stated = {name: getattr(landmark_set, name) for name in LandmarkSet.__dataclass_fields__}
    return json.dumps(stated | {"landmarks": points}, default=float)


def landmarks_from_json(text: str) -> LandmarkSet:
    fields = json.loads(text)
    for point in fields["landmarks"]:
        point.update(status=Status(point["status"]), position_lps=point["position_lps"] and (*point["position_lps"],))
        if source := point.get("source"):
            point["source"] = Source(source.pop("scan"), **{name: tuple(x) for name, x in source.items()})
    return LandmarkSet(**fields | {"landmarks": tuple(Landmark(**point) for point in fields["landmarks"])})


def parse_progress(line: bytes) -> tuple[float, str] | None:
    """Read a line of progress, or give None for whatever else a worker's libraries print."""
    _, mark, report = line.partition(_PROGRESS_MARK)
    if not mark:
        return None
    fraction, message = json.loads(report)
    return fraction, message


def requested_folders() -> Iterator[Path]:
    """Wait for each request's folder."""
    return (Path(json.loads(line)) for line in sys.stdin)


def serve(work: Callable[[Message, Progress], Message]) -> None:
    """Answer requests until the input ends. If Slicer has gone without tidying up, the worker does it."""
    folder = None
    with suppress(BrokenPipeError):
        for folder in requested_folders():
            with _ending_once_cancelled(folder):
                _answer(work, folder)
            print(DONE.decode(), flush=True)
    if folder is not None:
        for name in (WANTED, REQUEST, RESULT, REFUSAL):
            (folder / name).unlink(missing_ok=True)


def _answer(work: Callable[[Message, Progress], Message], folder: Path) -> None:
    request = Message.load(folder / REQUEST)
    (folder / REQUEST).unlink()
    try:
        work(request, _print_progress).save(folder / RESULT)
    except DentoCephError as error:
        (folder / REFUSAL).write_text(str(error), encoding="utf-8", errors="replace")


def _print_progress(fraction: float, message: str) -> None:
    print(_PROGRESS_MARK.decode() + json.dumps([float(fraction), message]), flush=True)


@contextmanager
def _ending_once_cancelled(folder: Path) -> Iterator[None]:
    """PythonSlicer is a launcher: killing it leaves the interpreter that it started running."""

    def watch() -> None:
        while not is_over.wait(0.2):
            if not (folder / WANTED).exists():
                os._exit(1)

    is_over, watcher = threading.Event(), threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()
