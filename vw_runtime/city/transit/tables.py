"""The files of a GTFS feed, in a zip or a folder, read a row at a time."""

import contextlib
import functools
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import IO

import xxhash

from vw_runtime.city import limits
from vw_runtime.core.errors import InputError
from vw_runtime.core.spreadsheets import Sheet, encoding_of

_OPTIONAL = ("calendar", "calendar_dates", "frequencies")
_TABLES = ("stops", "routes", "trips", "stop_times", *_OPTIONAL)
_UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
# Windows hides extensions, so a table that is saved again often gains a second one.
_FILE_NAME = re.compile(rf"({'|'.join(_TABLES)})(\.(txt|csv|tsv|xlsx?|ods))+")
_WORKBOOKS = (".xls", ".xlsx", ".ods")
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
        files = {each.relative_to(path).as_posix(): each for each in files_of(path)}
        found = _feed_in(path, {name: file.stat().st_size for name, file in files.items()})
        yield Tables(path, {t: functools.partial(_open, files[n]) for t, n in found.items()})
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(
            f"{path}: this is not a zip file, or it is cut short; "
            "give a GTFS feed's zip, or the folder that holds its .txt files"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    with archive:
        found = _feed_in(path, {each.filename: each.file_size for each in archive.infolist()})
        yield Tables(path, {t: functools.partial(archive.open, n) for t, n in found.items()})


def files_of(path: Path) -> list[Path]:
    """The files that a feed may be read from."""
    if not path.is_dir():
        return [path]
    nearby = [each for pattern in ("*", "*/*", "*/*/*") for each in sorted(path.glob(pattern))]
    return [each for each in nearby if _table_of(each.name) and each.is_file()]


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _table_of(name: str) -> str | None:
    found = _FILE_NAME.fullmatch(name.lower())
    return found[1] if found else None


def _feed_in(path: Path, sizes: Mapping[str, int]) -> dict[str, str]:
    """Each table's file, from the outermost folder that has any."""
    folders: dict[PurePosixPath, dict[str, list[str]]] = {}
    for name in sorted(sizes):
        file = PurePosixPath(name.replace("\\", "/"))
        if table := _table_of(file.name):
            folders.setdefault(file.parent, {}).setdefault(table, []).append(name)
    if not folders:
        raise InputError(f"{path}: there is no stops.txt in it; is this a GTFS feed?")
    depth = min(len(folder.parts) for folder in folders)
    outermost = [folder for folder in folders if len(folder.parts) == depth]
    if len(outermost) > 1:
        listed = ", ".join(map(str, outermost))
        raise InputError(f"{path}: this holds several feeds ({listed}); give the folder of one")
    return {table: _only(path, names, sizes) for table, names in folders[outermost[0]].items()}


def _only(path: Path, names: Sequence[str], sizes: Mapping[str, int]) -> str:
    texts = [name for name in names if not name.lower().endswith(_WORKBOOKS)]
    if not texts:
        raise InputError(f"{path}: {names[0]} is a workbook; save its sheet as CSV")
    name, *others = texts
    if others:
        raise InputError(f"{path}: {name} and {others[0]} are the same table; remove one")
    if sizes[name] > limits.MOST_TABLE_BYTES:
        raise InputError(
            f"{path}: {name} takes {sizes[name] >> 20:,} MiB, and a table may take "
            f"{limits.MOST_TABLE_BYTES >> 20:,}; use a feed of a smaller region"
        )
    return name
