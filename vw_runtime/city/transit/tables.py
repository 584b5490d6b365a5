"""The files of a GTFS feed, in a zip or a folder, read a row at a time."""

import contextlib
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO

import xxhash

from vw_runtime.core.errors import InputError
from vw_runtime.core.spreadsheets import Sheet, encoding_of

_OPTIONAL = ("calendar", "calendar_dates", "frequencies")
_TABLES = ("stops", "routes", "trips", "stop_times", *_OPTIONAL)
_UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_CHUNK_BYTES = 1 << 20


class Tables:
    """While a row is in hand, `error` places a problem on its line."""

    def __init__(self, path: Path, files: dict[str, Callable[[], IO[bytes]]]) -> None:
        self.path = path
        self._files = files
        self._sheet: Sheet | None = None

    def error(self, problem: str) -> InputError:
        return self._sheet.error(problem) if self._sheet else InputError(f"{self.path}: {problem}")

    def digest(self) -> str:
        digest = xxhash.xxh3_128()
        for table in sorted(self._files):
            digest.update(table.encode())
            with self._opened(table) as file:
                while chunk := file.read(_CHUNK_BYTES):
                    digest.update(chunk)
        return digest.hexdigest()

    def rows(
        self, table: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[list[str]]:
        """The cells of those columns, trimmed. An optional column that is absent is blank."""
        if table not in self._files:
            if table in _OPTIONAL:
                return
            raise InputError(f"{self.path}: {table}.txt is missing; every GTFS feed needs one")
        with self._opened(table) as file:
            encoding = encoding_of(file)
        with self._opened(table) as file:
            self._sheet = Sheet(f"{self.path}: {table}.txt", file, encoding)
            yield from self._sheet.rows(required, optional)

    @contextlib.contextmanager
    def _opened(self, table: str) -> Iterator[IO[bytes]]:
        try:
            with self._files[table]() as file:
                yield file
        except _UNREADABLE as error:
            raise InputError(
                f"{self.path}: {table}.txt cannot be read ({error}); download the feed again"
            ) from None


@contextlib.contextmanager
def open_tables(path: Path) -> Iterator[Tables]:
    if path.is_dir():
        found = _feed_in(path, [each.relative_to(path).as_posix() for each in files_of(path)])
        yield Tables(path, {t: _opener(_open_file, str(path / n)) for t, n in found.items()})
        return
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise InputError(
            f"{path}: this is not a zip file, or it is cut short; "
            "give a GTFS feed's zip, or the folder that holds its .txt files"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    with archive:
        found = _feed_in(path, archive.namelist())
        yield Tables(path, {table: _opener(archive.open, name) for table, name in found.items()})


def files_of(path: Path) -> list[Path]:
    """The files that a feed may be read from."""
    if not path.is_dir():
        return [path]
    nearby = [each for pattern in ("*", "*/*", "*/*/*") for each in sorted(path.glob(pattern))]
    return [each for each in nearby if _table_of(each.name)]


def _table_of(name: str) -> str | None:
    stem, _, suffix = name.lower().rpartition(".")
    return stem if stem in _TABLES and suffix in ("txt", "csv") else None


def _open_file(name: str) -> IO[bytes]:
    return Path(name).open("rb")


def _opener(open_named: Callable[[str], IO[bytes]], name: str) -> Callable[[], IO[bytes]]:
    return lambda: open_named(name)


def _feed_in(path: Path, names: Sequence[str]) -> dict[str, str]:
    """Each table's file, from the outermost folder that has any."""
    folders: dict[PurePosixPath, dict[str, str]] = {}
    for name in sorted(names):
        file = PurePosixPath(name.replace("\\", "/"))
        if table := _table_of(file.name):
            folders.setdefault(file.parent, {})[table] = name
    if not folders:
        raise InputError(f"{path}: there is no stops.txt in it; is this a GTFS feed?")
    depth = min(len(folder.parts) for folder in folders)
    outermost = [folder for folder in folders if len(folder.parts) == depth]
    if len(outermost) > 1:
        listed = ", ".join(map(str, outermost))
        raise InputError(f"{path}: this holds several feeds ({listed}); give the folder of one")
    return folders[outermost[0]]
