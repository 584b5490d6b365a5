"""The recent story, with where each record happened and which players it concerns.

It listens to the journal once for all clients, and holds a bounded number of records.
"""

import itertools
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import orjson

from ai.barks.system import catalogue_of
from vw.explain.answer import decided_by, sentence
from vw.explain.terms import Terms, declarations
from vw.story import place_of, to_json
from vw_runtime import Record, World
from vw_runtime.core.records import DroppedRecordsWarning
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.props import Props
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet

KEPT_RECORDS = 8192
_BARK = "bark.spoken"
_KEPT_CAUSES = 4
_LOOKS_BACK_S = 60.0  # On attaching to a run that is under way.

Point = tuple[float, float]


@attrs.define(eq=False)
class Entry:
    id: int
    record: Record
    place: Point | None  # Its own x and y, or else where its entity was.
    players: frozenset[str]  # Those whom it names, and those of its cause.
    causes: tuple[Record, ...]  # The nearest first.
    json: orjson.Fragment | None = None  # Made when a client first wants it.

    @property
    def is_city_wide(self) -> bool:
        return self.place is None and self.record.entity is None


class Chronicle:
    """`listener` hears each entry as it is made."""

    def __init__(self, world: World, listener: Callable[[Entry], None]) -> None:
        self.terms = Terms(declarations(world.registry))
        self.tuning = dict(world.tuning)
        self.last_id = 0
        self._world, self._listener = world, listener
        self._entries: deque[Entry] = deque(maxlen=KEPT_RECORDS)
        with warnings.catch_warnings(action="ignore", category=DroppedRecordsWarning):
            for record in world.journal.find(from_time=max(0.0, world.time - _LOOKS_BACK_S)):
                self._hear(record)
        self.last_id = world.journal.last_id
        world.journal.subscribe(self._hear)

    def close(self) -> None:
        self._world.journal.unsubscribe(self._hear)

    def since(self, id: int) -> list[Entry]:
        """Those after `id` that are still kept, oldest first."""
        return list(itertools.islice(reversed(self._entries), self.last_id - id))[::-1]

    def as_json(self, entry: Entry) -> orjson.Fragment:
        if entry.json is None:
            entry.json = orjson.Fragment(to_json(self.worded(entry.record)))
        return entry.json

    def worded(self, record: Record) -> dict[str, Any]:
        """A record as clients get it."""
        told = attrs.asdict(record, recurse=False)
        told["time"], told["says"] = round(record.time, 3), sentence(self.terms, record)
        told["decided_by"] = decided_by(record, self.tuning)
        lines = catalogue_of(self._world).by_id if record.event == _BARK else {}
        if lines and (line := lines.get(record.fields["line"])):
            told["fields"] = {**record.fields, "text": line.text}
        return told

    def _hear(self, record: Record) -> None:
        if record.id is None:
            return
        back = self.last_id - (record.cause or 0) + 1  # Ids count up by one.
        cause = self._entries[-back] if 0 < back <= len(self._entries) else None
        players = cause.players if cause else frozenset()
        if named := list(self._players_named_in(record)):
            players = players.union(named)
        causes = (cause.record, *cause.causes)[:_KEPT_CAUSES] if cause else ()
        entry = Entry(record.id, record, self._place_of(record), players, causes)
        self._entries.append(entry)
        self.last_id = record.id
        self._listener(entry)

    def _players_named_in(self, record: Record) -> Iterator[str]:
        words = [value for value in record.fields.values() if isinstance(value, str)]
        for rig in self._world.get(Cameras).rigs:
            if rig.name == record.entity or rig.name in words:
                yield rig.name

    def _place_of(self, record: Record) -> Point | None:
        if (place := place_of(record)) or record.entity is None:
            return place
        return whereabouts(self._world, record.entity)


def whereabouts(world: World, name: str) -> Point | None:
    """Where a person, a vehicle or a prop is, if it is in the world."""
    for table in (world.get(Bodies), world.get(Fleet)):
        if (row := table.row_of.get(name)) is not None:
            return table.cells.x[row], table.cells.y[row]
    if (site := world.get(Props).site_named(name)) is not None:
        at = world.get(Props).position(site)
        return at.x, at.y
    return None
