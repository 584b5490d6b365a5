"""The `vw` command. Results go to standard output; progress and problems to standard error."""

import io
import sys
from collections.abc import Sequence

from vw.cli.app import app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="vw")
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
