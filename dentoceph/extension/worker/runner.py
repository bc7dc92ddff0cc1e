"""Keeps a worker process beside Slicer's event loop, and gives it one request at a time."""

import json
import logging
import shutil
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import qt

from dentoceph.errors import DentoCephError
from dentoceph.extension import ROOT
from dentoceph.extension.worker.protocol import DONE, REFUSAL, REQUEST, RESULT, WANTED, Message, parse_progress
from dentoceph.progress import Progress

Outcome = Message | DentoCephError
_CRASH_REPORT = "exit abnormally"
"""PythonSlicer is a launcher: when its interpreter crashes, it prints this and ends normally."""


def worker_command(module: str, needs_torch: bool = True) -> list[str]:
    """Give a worker's command line. The runner starts it in `ROOT`, where `-m` finds this copy of the package."""
    launcher = ["dentoceph.extension.worker.launch"] if needs_torch else []
    return [shutil.which("PythonSlicer") or "PythonSlicer", "-m", *launcher, module]


def _saving(request: Message, folder: Path) -> Generator[None, None, None]:
    (folder / WANTED).touch()
    yield from request.saving(folder / REQUEST)


@dataclass
class _Run:
    folder: TemporaryDirectory[str]
    saving: Generator[None, None, None]
    on_progress: Progress
    on_outcome: Callable[[Outcome], None]

    def tidy(self) -> None:
        self.saving.close()
        self.folder.cleanup()


class WorkerRunner:
    """Runs one worker's requests. The process stays between them."""

    def __init__(self, command: Sequence[str]) -> None:
        self.command = command
        self._run: _Run | None = None
        self._alive: Sequence[str] | None = None
        """The command of the process, while there is one."""
        self._unfinished_line = b""
        self._process = qt.QProcess()
        self._process.setWorkingDirectory(str(ROOT))
        self._process.connect("readyReadStandardOutput()", self._read_output)
        self._process.connect("finished(int,QProcess::ExitStatus)", self._finished)
        self._process.connect("errorOccurred(QProcess::ProcessError)", self._failed)

    @property
    def is_running(self) -> bool:
        return self._run is not None

    def start(self, request: Message, on_progress: Progress, on_outcome: Callable[[Outcome], None]) -> None:
        """Send a request, and call `on_outcome` once unless the run is cancelled."""
        self.cancel()
        if self._alive != self.command:
            self.stop()
        try:
            folder = TemporaryDirectory(prefix="dentoceph-", ignore_cleanup_errors=True)
        except OSError as error:
            raise _no_room(error) from error
        self._run = run = _Run(folder, _saving(request, Path(folder.name)), on_progress, on_outcome)
        qt.QTimer.singleShot(0, lambda: self._save_some(run))

    def launch(self) -> None:
        """Start the worker unless it is there, so that it has loaded its libraries by the time of a request."""
        if self._alive is None:
            self._alive, self._unfinished_line = self.command, b""
            self._process.start(self.command[0], list(self.command[1:]))

    def cancel(self) -> None:
        """End a run. An idle worker stays."""
        if self._run is not None:
            self.stop()

    def stop(self) -> None:
        """End any run, and the worker too."""
        run, self._run = self._run, None
        alive, self._alive = self._alive, None
        if alive is not None:
            self._process.closeWriteChannel()
            self._process.kill()
            self._process.waitForFinished(5000)
        if run is not None:
            run.tidy()

    def _save_some(self, run: _Run) -> None:
        if run is self._run:
            self.launch()  # which ends the run if it fails
        if run is not self._run:
            return
        try:
            next(run.saving)
        except OSError as error:  # a volume can fill the disk
            self._end(_no_room(error))
        except StopIteration:
            self._process.write(json.dumps(run.folder.name).encode() + b"\n")
        else:
            qt.QTimer.singleShot(0, lambda: self._save_some(run))

    def _read_output(self) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + self._process.readAllStandardOutput().data()).split(
            b"\n"
        )
        for line in lines:
            if self._run is not None and (report := parse_progress(line)):
                self._run.on_progress(*report)
            elif DONE in line:
                self._conclude(has_crashed=False)

    def _failed(self, error: int) -> None:
        if error == qt.QProcess.FailedToStart:  # every other failure ends in `finished`
            self._alive = None
            self._end(DentoCephError(f"The detector could not be started with {self.command[0]}."))

    def _finished(self, _exit_code: int, exit_status: int) -> None:
        self._alive = None
        self._conclude(has_crashed=exit_status != qt.QProcess.NormalExit, has_ended=True)

    def _conclude(self, has_crashed: bool, has_ended: bool = False) -> None:
        if self._run is None:
            return
        folder = Path(self._run.folder.name)
        errors = self._process.readAllStandardError().data().decode(errors="replace").strip()
        if errors:
            logging.warning("The DentoCeph worker reported:\n%s", errors)
        if (folder / REFUSAL).exists():
            self._end(DentoCephError((folder / REFUSAL).read_text(encoding="utf-8")))
        elif not has_ended:
            self._end(Message.load(folder / RESULT))
        else:
            has_crashed = has_crashed or _CRASH_REPORT in errors
            cause = errors.splitlines()[-1].rstrip(".") if errors and not has_crashed else "memory may have run out"
            self._end(DentoCephError(f"The detector stopped unexpectedly ({cause})."))

    def _end(self, outcome: Outcome) -> None:
        run, self._run = self._run, None
        if run is not None:
            run.tidy()
            run.on_outcome(outcome)


def _no_room(error: OSError) -> DentoCephError:
    return DentoCephError(f"Cannot write to the temporary folder: {error.strerror}.")
