"""Runs detections in other processes, so that even a crash costs only its own case."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from dentoceph.errors import DentoCephError
from dentoceph.landmarks.landmark_set import LandmarkSet
from dentoceph.startup import tune_process

Key = TypeVar("Key")
Detect = Callable[[Path], LandmarkSet]
_THREADS = "OMP_NUM_THREADS"
CRASHED = "The detector stopped unexpectedly (memory may have run out)."


def detect_all(scans: Iterable[tuple[Key, Path]], detect: Detect, jobs: int) -> Iterator[tuple[Key, LandmarkSet | str]]:
    """Give each scan's points or the cause of its failure, as they finish. A process keeps its models meanwhile."""
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, Key]] = {}

    def finish_one() -> tuple[Key, LandmarkSet | str]:
        connection = wait(list(busy))[0]
        worker, key = busy[connection]
        try:
            outcome = worker.connection.recv()
            idle.append(worker)
        except (EOFError, OSError):
            worker.stop()
            outcome = CRASHED
        del busy[connection]
        return key, outcome

    try:
        for key, scan in scans:
            if len(busy) == jobs:
                yield finish_one()
            worker = idle.pop() if idle else _Worker(detect, jobs)
            busy[worker.connection] = worker, key
            with suppress(OSError):  # a dead worker shows when its answer is read
                worker.connection.send(scan)
        while busy:
            yield finish_one()
    finally:
        for worker in [*idle, *(worker for worker, _ in busy.values())]:
            worker.stop()


class _Worker:
    def __init__(self, detect: Detect, jobs: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, detect), daemon=True)
        with _deaf_to_ctrl_c(), sharing_cores(jobs):
            self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process inherits this. Otherwise Ctrl-C gives a traceback while it starts."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def cores() -> int:
    """Count the cores that this process may use, which a scheduler can limit."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def sharing_cores(jobs: int) -> Iterator[None]:
    """Give each process that starts meanwhile its share of the cores. With more threads, they wait on each other."""
    if jobs == 1 or _THREADS in os.environ:
        yield
        return
    os.environ[_THREADS] = str(max(1, cores() // jobs))
    try:
        yield
    finally:
        del os.environ[_THREADS]


def _serve(connection: Connection, detect: Detect) -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(_outcome(detect, connection.recv()))


def _outcome(detect: Detect, scan: Path) -> LandmarkSet | str:
    try:
        return detect(scan)
    except DentoCephError as refusal:
        return str(refusal)
    except Exception as error:  # its text could quote the scan's header
        return f"The detector stopped unexpectedly ({type(error).__name__})."


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)
