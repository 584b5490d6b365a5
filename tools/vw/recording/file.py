"""Writing a recording's file, so that a kill at any moment loses neither it nor an older one."""

import contextlib
import itertools
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from vw.recording.schema import CREATE, SEALED_TABLES, sealed
from vw_runtime.core.files import replacing

Rows = Mapping[str, Sequence[Sequence[Any]]]
"""Rows to insert, by table. Writing the same ones twice is harmless."""

_WAIT_FOR_READERS_S = 30.0


class RecordingError(OSError):
    """A recording could not be written."""


class RecordingFile:
    """It is at `wanted` if that is free. Otherwise it waits beside it until `finish`."""

    def __init__(self, wanted: Path, first_rows: Rows) -> None:
        self.wanted = self.path = wanted
        with self._explaining():
            for self.path in _places_for(wanted):
                if not self.path.exists():
                    break
            with replacing(self.path) as scratch:
                with contextlib.closing(_connect(scratch)) as first:
                    first.execute("PRAGMA journal_mode = OFF")  # A failure discards this file.
                    first.executescript(CREATE)
                    _insert(first, first_rows)
                _forget_rollback(self.path)
            self._connection = _connect(self.path)

    def write(self, rows: Rows) -> None:
        with self._explaining():
            _insert(self._connection, rows)

    def close(self) -> None:
        self._connection.close()

    def finish(self) -> None:
        self.close()
        with self._explaining():
            with self.path.open("r+b") as file:
                os.fsync(file.fileno())
            if self.path != self.wanted:
                _forget_rollback(self.wanted)
                self.path = self.path.replace(self.wanted)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise RecordingError(
                f"{self.path}: cannot write the recording ({error}); "
                "free some space, or record somewhere else"
            ) from error


def _places_for(wanted: Path) -> Iterator[Path]:
    yield wanted
    yield wanted.with_stem(f"{wanted.stem}.partial")
    for number in itertools.count(2):
        yield wanted.with_stem(f"{wanted.stem}.partial-{number}")


def _forget_rollback(path: Path) -> None:
    """SQLite would apply a journal left by a killed run to whichever file has that name."""
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


def _connect(path: Path) -> sqlite3.Connection:
    # A write-ahead log would leave the newest frames in a second file after a kill.
    connection = sqlite3.connect(path, timeout=_WAIT_FOR_READERS_S, check_same_thread=False)
    connection.execute("PRAGMA synchronous = OFF")
    return connection


def _insert(connection: sqlite3.Connection, rows: Rows) -> None:
    with connection:
        for table, given in rows.items():
            if new_rows := list(map(sealed, given)) if table in SEALED_TABLES else given:
                slots = ", ".join("?" * len(new_rows[0]))
                connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({slots})", new_rows)
