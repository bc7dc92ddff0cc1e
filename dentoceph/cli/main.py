"""The `dentoceph` command."""

import argparse
import io
import sys

from dentoceph import __version__
from dentoceph.cli import agreement, align, compare, demo, detect, evaluate, measure, train
from dentoceph.errors import DentoCephError


def main(arguments: list[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    about = "Finds and measures landmarks on dental scans and in head CTs. Research software, not a medical device."
    parser = argparse.ArgumentParser(prog="dentoceph", description=about)
    parser.add_argument("--version", action="version", version=f"dentoceph {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (detect, measure, align, compare, agreement, evaluate, train, demo):
        command.add_to(commands)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows' code pages lack letters that file names have
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options.run(options)
        print(end="", flush=True)  # a full disk may show only now
    except (DentoCephError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    return 0
