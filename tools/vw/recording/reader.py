"""Reading a recording. It runs nothing that the file holds, and needs no simulation code.

Long reads go a page at a time, so memory does not grow with the file, and a run that is still
writing it is never locked out for long. Whatever needs numpy is imported when asked
for, so that reading the story starts quickly.
"""

import contextlib
import itertools
import math
import os
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson
import zstandard

from vw.recording.schema import APPLICATION_ID, FORMAT_VERSION, TABLES, check_meta, unsealed
from vw.story import from_row, to_json
from vw_runtime import InputError, Record
from vw_runtime.core.errors import MISSHAPEN, unknown_name
from vw_runtime.core.records import Query

if TYPE_CHECKING:
    from vw.recording.track import Block
    from vw_runtime.city.model import City
    from vw_runtime.city.transit.timetable import Timetable

AnyOf = tuple[str, Sequence[object]]  # An SQL test with one `?`, and values of which one must pass.

_SQLITE_MAGIC = b"SQLite format 3\0"
_SMALLEST_PAGE_BYTES = 512
_PAGE_ROWS = 2000
_NO_ID = 1 << 62  # Above every record's.
_MOST_DIGEST_BYTES = 1 << 30
_CODED = ("kind", "tier", "representation", "activity", "overlay")
_STORED_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
_TEXT = (str, type(None))
_SIGNS_OF_DAMAGE = (sqlite3.Error, zstandard.ZstdError, MemoryError, *MISSHAPEN)


class Recording:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        _require_sqlite(self.path)
        # A run killed during a commit leaves a rollback journal, which only a writer can apply.
        real = self.path.resolve()
        mode = "rw" if real.with_name(f"{real.name}-journal").exists() else "ro"
        with self._sound():
            if mode == "ro" and real.stat().st_size % _SMALLEST_PAGE_BYTES:
                raise ValueError("it ends part-way through a page")  # SQLite would read zeros.
            self._connection = sqlite3.connect(f"{real.as_uri()}?mode={mode}", uri=True, timeout=30)
        try:
            self._read_header()
        except BaseException:
            self.close()
            raise

    def _read_header(self) -> None:
        with self._sound():
            self._rows("PRAGMA trusted_schema = OFF")
            if self._rows("PRAGMA application_id") != [(APPLICATION_ID,)]:
                raise InputError(f"{self.path}: this is an SQLite file, but not a recording")
            if (version := self._rows("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
                raise InputError(
                    f"{self.path}: this recording has format {version}, and this vw-runtime "
                    f"reads up to {FORMAT_VERSION}; upgrade vw-runtime"
                )
            # A view in a table's place could run for ever.
            tables = {name for (name,) in self._rows(_STORED_TABLES)}
            if missing := [name for name in TABLES if name not in tables]:
                raise ValueError(f"it has no table {missing[0]}")
            rows = map(unsealed, self._rows("SELECT * FROM meta"))
            meta = {key: orjson.loads(value) for key, value in rows}
            check_meta(meta)
            self.meta: dict[str, Any] = meta
            self.simulation_version: int = meta["simulation"]
            self.name: str = meta["name"]
            self.document: dict[str, Any] = meta["slice"]
            self.tuning: dict[str, Any] = meta["tuning"]
            self.plugins: list[str] = meta["plugins"]
            self.hz: int = meta["hz"]
            self.subsystems: list[str] = meta["subsystems"]
            self.events: dict[str, list[str]] = meta["events"]
            self.trace_only: list[str] = meta["trace_only"]
            self.reasons: dict[str, list[str]] = meta["reasons"]  # Where they are closed.
            self.name_stems: list[str] = meta["name_stems"]
            self.codes: dict[str, list[str]] = {name: meta["codes"][name] for name in _CODED}
            self.outcomes: list[dict[str, Any]] | None = meta.get("outcomes")  # If it finished.
            (last,) = self._rows("SELECT * FROM digests ORDER BY first_frame DESC LIMIT 1")
            self._unpacked_digests(*last)  # A damaged length would have readers run on and on.
            self.frames = int(last[1])
            if max(self.keyframe_digests()) > self.frames:
                raise ValueError("its last frames are missing")
            self.seconds = self.frames / self.hz
            if self.hz < 1 or self.frames < 0:
                raise ValueError("its header makes no sense")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def check_integrity(self) -> None:
        """Read everything that re-simulating would not."""
        with self._sound():
            if (found := self._rows("PRAGMA integrity_check(1)")[0][0]) != "ok":
                raise ValueError(" ".join(found.split()))
        for _ in itertools.chain(self.track(0, self.frames), self.story(Query())):
            pass

    def city(self) -> "City":
        from vw_runtime.city.storage import city_from_bytes
        from vw_runtime.city.tiles.store import known_tiles

        with self._sound():
            bake = self._rows("SELECT bake FROM city")[0][0]
            city = city_from_bytes(bake, f"{self.path}: its city")
            city.derived(known_tiles).update(self._rows("SELECT recipe, tiles FROM tiles"))
            return city

    def timetable(self) -> "Timetable":
        from vw_runtime.city.transit.timetable import timetable_from_bytes

        with self._sound():
            stored = self._rows("SELECT trips FROM timetable")[0][0]
            return timetable_from_bytes(stored, f"{self.path}: its timetable")

    def commands(self, frame: int, last_frame: int) -> list[tuple[int, str, Any, int | None]]:
        """Frame, command, arguments and cause, in the order in which they were carried out."""
        sql = "SELECT * FROM commands WHERE frame BETWEEN ? AND ? ORDER BY frame, position"
        with self._sound():
            rows = map(unsealed, self._rows(sql, frame, last_frame))
            found = [(at, name, orjson.loads(given), cause) for at, _, name, given, cause in rows]
            for at, name, given, cause in found:
                if not all(map(isinstance, (name, given, cause), (str, dict, int | None))):
                    raise ValueError(f"a command of frame {at} is malformed")
            return found

    def digests(self, frame: int) -> Iterator[tuple[int, list[list[int]]]]:
        """From `frame` on, in blocks: a first frame, and a row of digests for it and each after."""
        sql = "SELECT * FROM digests WHERE first_frame <= ? ORDER BY first_frame DESC LIMIT 1"
        with self._sound():
            while frame <= self.frames:
                ((first, last, block),) = self._rows(sql, frame)
                if last < frame:
                    raise ValueError(f"frame {frame} is missing")
                table = self._unpacked_digests(first, last, block)
                rows = struct.iter_unpack(f"<{len(self.subsystems)}Q", table)
                yield frame, list(map(list, rows))[frame - first :]
                frame = last + 1

    def _unpacked_digests(self, first: int, last: int, block: bytes) -> bytes:
        size = 8 * (last - first + 1) * len(self.subsystems)
        if not zstandard.frame_content_size(block) == size <= _MOST_DIGEST_BYTES:
            raise ValueError(f"the digests from frame {first} have the wrong size")
        return zstandard.decompress(block)

    def costs(self, frame: int, last_frame: int) -> dict[int, dict[str, float]]:
        """By frame: the seconds that each phase took in the simulated second that ends there."""
        sql = "SELECT * FROM costs WHERE frame BETWEEN ? AND ? ORDER BY frame"
        with self._sound():
            return {
                at: {phase: float(seconds) for phase, seconds in orjson.loads(phases).items()}
                for at, phases in self._rows(sql, frame, last_frame)
            }

    def keyframe_digests(self) -> dict[int, str]:
        return dict(self._rows("SELECT frame, digest FROM keyframes ORDER BY frame"))

    def keyframe(self, frame: int) -> bytes:
        with self._sound():
            return bytes(self._rows("SELECT world FROM keyframes WHERE frame = ?", frame)[0][0])

    def track(self, frame: int, last_frame: int) -> Iterator["Block"]:
        """The blocks that hold any of these frames."""
        from vw.recording.track import decode_block

        sql = "SELECT first_frame FROM track WHERE last_frame >= ? AND first_frame <= ? ORDER BY 1"
        with self._sound():
            for (first,) in self._rows(sql, frame, last_frame):
                ((block,),) = self._rows("SELECT block FROM track WHERE first_frame = ?", first)
                decoded = decode_block(block, f"{self.path}: its track")
                for column, words in self.codes.items():
                    if decoded.rows[column].max(initial=0) >= len(words):
                        raise ValueError(f"the track has a {column} without a name")
                yield decoded

    def last_tracked_frame(self) -> int:
        with self._sound():
            return int(self._rows("SELECT max(last_frame) FROM track")[0][0])

    def mentions(self, entity: str) -> bool:
        sql = "SELECT 1 FROM story WHERE entity = ? LIMIT 1"
        return bool(self._rows(sql, entity.encode(errors="replace").decode()))

    def entities(self) -> list[str]:
        sql = "SELECT DISTINCT entity FROM story WHERE entity IS NOT NULL"
        return [str(name) for (name,) in self._rows(sql)]

    def story(
        self, query: Query, after_id: int = 0, also: Sequence[AnyOf] = ()
    ) -> Iterator[Record]:
        """The matching story records, oldest first."""
        exact = {"id": query.id, "cause": query.cause, "entity": query.entity}
        exact |= {"event": query.event, "reason": query.reason}
        exact = {column: value for column, value in exact.items() if value is not None}
        # A leading + keeps SQLite to the index of the first column, the most selective.
        tests = "".join(f" AND {'+' if i else ''}{column} = ?" for i, column in enumerate(exact))
        tests += "".join(f" AND ({' OR '.join([test] * len(any_of))})" for test, any_of in also)
        values = [*exact.values(), *(value for _, any_of in also for value in any_of)]
        sql = f"SELECT * FROM story WHERE id > ? AND id < ?{tests} ORDER BY id LIMIT {_PAGE_ROWS}"
        as_stored = Query(
            from_time=query.from_time,
            to_time=query.to_time,
            fields=orjson.loads(to_json(query.fields)),
        )
        with self._sound():
            if query.from_time is not None:
                after_id = max(after_id, self._first_id_at(query.from_time - 1 / self.hz) - 1)
            to_time = math.inf if query.to_time is None else query.to_time
            before_id = self._first_id_at(to_time + 1 / self.hz)
            while rows := self._rows(sql, after_id, before_id, *values):
                if rows[-1][0] <= after_id:
                    raise ValueError("its story is out of order")
                yield from filter(as_stored.matches, map(self._record, rows))
                after_id = rows[-1][0]

    def _record(self, row: tuple[Any, ...]) -> Record:
        record = from_row(unsealed(row), self.hz)
        if not (
            isinstance(record.event, str)
            and isinstance(record.entity, _TEXT)
            and isinstance(record.reason, _TEXT)
            and isinstance(record.cause, int | None)
            and isinstance(record.fields, dict)
        ):
            raise ValueError(f"record {record.id} is malformed")
        return record

    def _first_id_at(self, time: float) -> int:
        sql = "SELECT id FROM story WHERE frame >= ? ORDER BY frame, id LIMIT 1"
        rows = self._rows(sql, time * self.hz)
        return int(rows[0][0]) if rows else _NO_ID

    def _rows(self, sql: str, *parameters: object) -> Sequence[Any]:
        with self._sound():
            return self._connection.execute(sql, parameters).fetchall()

    @contextlib.contextmanager
    def _sound(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            raise InputError(
                f"{self.path}: this recording is damaged or cut short ({error}); record it again"
            ) from None


def _require_sqlite(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except FileNotFoundError:
        nearby = [file.name for file in path.parent.glob("*.vwr")]
        raise InputError(
            f"{path}: no such file: {unknown_name('recording', path.name, nearby)}"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot read this recording: {error.strerror}") from None
    if not start.startswith(_SQLITE_MAGIC):
        from vw_runtime.core.packing import kind_of

        kind = kind_of(start)
        what = f"a {kind}, not" if kind else "not" if start else "empty, not"
        raise InputError(
            f"{path}: this is {what} a recording; make one with `vw run SLICE --record FILE`"
        )
