"""Times rivals side by side, and runs the processes that are timed."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

ROUNDS = 5
REPOSITORY = Path(__file__).resolve().parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
"""An installed package has its bytecode."""


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def side_by_side(*actions, rounds=ROUNDS, clock=seconds):
    """The median seconds of each, after one run to warm up. They take turns, so that a busy moment hits all alike."""
    return np.median([[clock(action) for action in actions] for _ in range(1 + rounds)][1:], axis=0)


def answer_of(module, *arguments):
    """What one of the benchmark's modules prints as JSON, when it runs in a process of its own."""
    command = [sys.executable, "-m", f"benchmark.{module}", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=ENVIRONMENT, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def show(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def show_heading(*cells):
    print()
    show(*cells)
    print("|---" * len(cells) + "|")


class Process:
    """Runs Python when called, and keeps its peak memory, which starts at that of this process."""

    def __init__(self, *arguments, environment=None):
        self.command, self.gigabytes = [sys.executable, *map(str, arguments)], 0.0
        self.environment = ENVIRONMENT | (environment or {})

    def __call__(self):
        process = subprocess.Popen(self.command, env=self.environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, self.command
        self.gigabytes = max(self.gigabytes, usage.ru_maxrss * 1024 / 1e9)
