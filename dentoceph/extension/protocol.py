"""What Slicer and a worker process say to each other. Workers import this, so it imports neither slicer nor qt.

Slicer writes a request into a private folder and passes that folder as the worker's last argument. The worker
prints its progress, then writes a result or a refusal there. Removing the folder tells the worker to stop.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.landmark_set import Landmark, LandmarkSet, Status
from dentoceph.progress import Progress

REQUEST, RESULT, REFUSAL = "request.npz", "result.npz", "refusal.txt"
_PROGRESS_MARK = b"dentoceph-progress "


@dataclass(frozen=True, eq=False)
class Message:
    fields: dict[str, Any]
    """Anything that JSON can hold."""
    arrays: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        contents: dict[str, Any] = {**self.arrays, "fields": np.frombuffer(json.dumps(self.fields).encode(), np.uint8)}
        np.savez(path, **contents)

    @classmethod
    def load(cls, path: Path) -> "Message":
        with np.load(path) as file:
            arrays = dict(file)
        return cls(json.loads(arrays.pop("fields").tobytes()), arrays)


def landmarks_to_json(landmark_set: LandmarkSet) -> str:
    return json.dumps(asdict(landmark_set), default=float)


def landmarks_from_json(text: str) -> LandmarkSet:
    fields = json.loads(text)
    for point in fields["landmarks"]:
        point.update(status=Status(point["status"]), position_lps=point["position_lps"] and (*point["position_lps"],))
    return LandmarkSet(tuple(Landmark(**point) for point in fields["landmarks"]), fields["model_version"])


def parse_progress(line: bytes) -> tuple[float, str] | None:
    """None for whatever else a worker's libraries print."""
    _, mark, report = line.partition(_PROGRESS_MARK)
    if not mark:
        return None
    fraction, message = json.loads(report)
    return fraction, message


def serve(work: Callable[[Message, Progress], Message]) -> None:
    """A worker's whole life."""
    folder = Path(sys.argv[-1])
    threading.Thread(target=_exit_once_cancelled, args=[folder], daemon=True).start()
    try:
        work(Message.load(folder / REQUEST), _print_progress).save(folder / RESULT)
    except DentoCephError as error:
        (folder / REFUSAL).write_text(str(error), encoding="utf-8")


def _print_progress(fraction: float, message: str) -> None:
    print(_PROGRESS_MARK.decode() + json.dumps([float(fraction), message]), flush=True)


def _exit_once_cancelled(folder: Path) -> None:
    # PythonSlicer is a launcher: killing it leaves the interpreter that it started running.
    while (folder / REQUEST).exists():
        time.sleep(0.2)
    os._exit(1)
