"""The `dentoceph` command as a process."""

import atexit
import os
import sys
from contextlib import suppress
from typing import NoReturn

from dentoceph.startup import tune_process


def run() -> NoReturn:
    """Run the command, and end without taking torch apart, which would cost a third of a second."""
    tune_process()
    from dentoceph.cli.main import main  # with numpy

    status = main()
    atexit._run_exitfuncs()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # the status already tells of a failure
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    run()
