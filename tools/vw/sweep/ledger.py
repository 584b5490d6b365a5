"""A sweep's folder: the ledger that it resumes from, and what is kept of each failure.

A run's files are in place before its row is committed, so a kill at any moment loses no run that
had been counted.
"""

import contextlib
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

import attrs
import orjson

from vw.sweep.model import Delivery, Result, Run
from vw_runtime import InputError
from vw_runtime.core.files import replacing

FORMAT_VERSION = 1
LEDGER, RUNS, RATES, FAILURES = "ledger.sqlite", "runs.csv", "rates.csv", "failures"
_APPLICATION_ID = int.from_bytes(b"vwsw")
_CREATE = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE identity (part TEXT PRIMARY KEY, digest TEXT NOT NULL);
CREATE TABLE runs (name TEXT PRIMARY KEY, result TEXT NOT NULL);
COMMIT;
"""


class Ledger:
    """Holds its file locked until it is closed.

    `restart` discards its runs only as the first new one comes in, so a false start costs nothing.
    """

    def __init__(self, folder: Path, identity: Mapping[str, str], *, restart: bool) -> None:
        self.folder, self._identity = folder, identity
        self._require_free_folder()
        folder.mkdir(parents=True, exist_ok=True)
        with self._explaining():
            self._database = sqlite3.connect(folder / LEDGER, timeout=0)
        try:
            with self._explaining():
                self._open()
                self._is_fresh = restart or not self._run_names()
                if not self._is_fresh:
                    self._require_same_identity()
        except BaseException:
            self.close()
            raise

    def _require_free_folder(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder}: this is a file; give -o a folder")
        taken = [name for name in (RUNS, RATES, FAILURES) if (self.folder / name).exists()]
        if taken and not (self.folder / LEDGER).exists():
            raise InputError(
                f"{self.folder}: it has {taken[0]} but no {LEDGER}, so it is not a sweep's to "
                "write over; give -o another folder"
            )

    def _open(self) -> None:
        self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        ((tables, application, version),) = self._database.execute(
            "SELECT (SELECT count(*) FROM sqlite_master), *"
            " FROM pragma_application_id, pragma_user_version"
        )
        if not tables:
            self._database.executescript(_CREATE)
        elif application != _APPLICATION_ID:
            raise InputError(
                f"{self.folder / LEDGER}: not a sweep's ledger; give -o another folder"
            )
        elif version != FORMAT_VERSION:
            raise InputError(
                f"{self.folder / LEDGER}: its format is version {version}, and this vw reads "
                f"{FORMAT_VERSION}; upgrade vw-runtime, or give -o another folder"
            )

    def _run_names(self) -> set[str]:
        return {name for (name,) in self._database.execute("SELECT name FROM runs")}

    def _require_same_identity(self) -> None:
        stored = dict(self._database.execute("SELECT part, digest FROM identity"))
        if changed := [part for part in self._identity if stored.get(part) != self._identity[part]]:
            raise InputError(
                f"{self.folder}: its runs differ from this sweep's in the "
                f"{' and the '.join(changed)}; give -o another folder, or --restart to discard them"
            )

    def _begin_afresh(self) -> None:
        with self._explaining(), self._database:
            discarded = self._run_names()
            self._database.execute("DELETE FROM runs")
            self._database.executemany(
                "REPLACE INTO identity VALUES (?, ?)", self._identity.items()
            )
        self._is_fresh = False
        for table in (RUNS, RATES):
            (self.folder / table).unlink(missing_ok=True)
        for path in (self.folder / FAILURES).glob("seed-*"):
            if path.stem in discarded and path.suffix in (".vwr", ".txt"):
                path.unlink()

    def results(self) -> dict[str, Result]:
        """By the name of the run."""
        if self._is_fresh:
            return {}
        with self._explaining():
            rows = self._database.execute("SELECT name, result FROM runs")
            return {name: Result(**orjson.loads(result)) for name, result in rows}

    def add(self, delivery: Delivery, report: str | None) -> None:
        """`report` is a failure's, for people to read."""
        if self._is_fresh:
            self._begin_afresh()
        text = None if report is None else report.encode(errors="surrogateescape")
        for suffix, content in ((".vwr", delivery.recording), (".txt", text)):
            path = self.file_of(delivery.run, suffix)
            if content is None:
                path.unlink(missing_ok=True)  # An earlier try may have left one.
                continue
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        row = (delivery.run.name, orjson.dumps(attrs.asdict(delivery.result)).decode())
        with self._explaining(), self._database:
            self._database.execute("REPLACE INTO runs VALUES (?, ?)", row)

    def file_of(self, run: Run, suffix: str) -> Path:
        return self.folder / FAILURES / f"{run.name}{suffix}"

    def recording_of(self, run: Run) -> Path | None:
        path = self.file_of(run, ".vwr")
        return path if path.exists() else None

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, TypeError) as error:
            if isinstance(error, InputError):
                raise
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                problem = "another sweep is using it; wait for that"
            elif isinstance(error, sqlite3.OperationalError):
                problem = f"cannot use it ({error}); check its permissions and the free space"
            else:
                problem = f"it is damaged ({error}); move the folder away"
            raise InputError(
                f"{self.folder / LEDGER}: {problem}, or give -o another folder"
            ) from None
