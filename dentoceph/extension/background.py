"""Runs work in a thread, so that Slicer stays usable. The work must touch neither the scene nor a widget."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

import qt

Result = TypeVar("Result")
_THREADS = ThreadPoolExecutor(2, "dentoceph")
_TURN_S = 0.01


def in_background(
    work: Callable[[], Result], on_done: Callable[[Future[Result]], None] = lambda _: None
) -> Future[Result]:
    """Start the work, and call `on_done` from the event loop once it has ended."""

    def give_turn() -> None:
        """Wait a moment: Slicer may hold the interpreter's lock while it is idle, which would stop the thread."""
        if wait([future], _TURN_S).done:
            on_done(future)
        else:
            qt.QTimer.singleShot(0, give_turn)

    future = _THREADS.submit(work)
    qt.QTimer.singleShot(0, give_turn)
    return future
