"""Reads the case that the user will probably open next, while they review this one."""

from concurrent.futures import Future, wait

from dentoceph.extension.background import in_background
from dentoceph.extension.logic import LandmarkLogic
from dentoceph.extension.read_case import ReadCase
from dentoceph.study.visits import Study, Visit


class ReadAhead:
    """Holds at most one case that is not in the scene."""

    def __init__(self, logic: LandmarkLogic) -> None:
        self._logic = logic
        self._reading: tuple[Visit, Future[ReadCase]] | None = None

    def start(self, study: Study, visit: Visit) -> None:
        """Start to read a visit, unless it has been read or another is still being read."""
        if self._reading is None or (self._reading[0] is not visit and self._reading[1].done()):
            logic, analysis = self._logic, self._logic.analysis_file.get()
            self._reading = (
                visit,
                in_background(lambda: ReadCase(logic, study.folder, study.refreshed(visit), analysis)),
            )

    def take(self, study: Study, visit: Visit) -> ReadCase:
        """Give a visit's case as its files are now, or raise the reason why it cannot be read."""
        reading, self._reading, current = self._reading, None, study.refreshed(visit)
        is_read = reading is not None and reading[0] is visit and reading[1].exception() is None
        if reading is not None and is_read and (case := reading[1].result()).is_current(current):
            return case
        return ReadCase(self._logic, study.folder, current, self._logic.analysis_file.get())

    def forget(self) -> None:
        """Let go of the case, once no thread is reading it."""
        if self._reading is not None:
            wait([self._reading[1]])
        self._reading = None
