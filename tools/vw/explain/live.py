"""Asking a running simulation. It keeps its commands, so a twin can run again with the trace on."""

import warnings
from collections.abc import Mapping, Sequence

import attrs

from vw import assembly
from vw.explain import breaks
from vw.explain.answer import Explanation
from vw.explain.evidence import Evidence, NoTraceError
from vw.explain.terms import Goal, Terms, declarations
from vw.slices.model import Pattern, Slice
from vw_runtime import HookError, Order, Record, World
from vw_runtime.city.model import City
from vw_runtime.core.records import DroppedRecordsWarning, MemoryStore, Query

_MOST_UNASKED_S = 120  # A failure's message is not worth a longer second run.
_CHANGED = "its world was changed other than by commands; run it with trace=True"


class History:
    """`origin` is the snapshot that the world came from, unless it came from the slice."""

    def __init__(self, scene: Slice, world: World, origin: bytes | None) -> None:
        self._scene, self._world, self._origin = scene, world, origin
        self._began_s = world.time
        self._orders: dict[int, Sequence[Order]] = {}
        self._keeps_orders = True

    @property
    def orders_from_start(self) -> Mapping[int, Sequence[Order]] | None:
        """Each frame's commands, if they are all known."""
        return self._orders if self._origin is None and self._keeps_orders else None

    def keep_no_orders(self) -> None:
        self._orders, self._keeps_orders = {}, False

    def note_orders(self, frame: int, orders: Sequence[Order]) -> None:
        if self._keeps_orders:
            self._orders[frame] = orders

    def evidence(self) -> Evidence:
        world = self._world
        dropped = getattr(world.journal.store, "dropped", 0)
        terms = Terms(declarations(world.registry))
        return Evidence(terms, dict(world.tuning), world.time, self._story, self._trace, dropped)

    def broken_link(self, pattern: Pattern | None) -> Explanation | None:
        """Why nothing matches `pattern`, if the journal can tell."""
        if pattern is None or pattern.event is None:
            return None
        values, evidence = dict(pattern.values), self.evidence()
        if self._world.time - self._began_s > _MOST_UNASKED_S:
            evidence = attrs.evolve(evidence, trace=self._kept_trace)
        entity = values.pop("entity", None)
        goal = Goal(pattern.event, values, str(Pattern(pattern.event, values)))
        found = breaks.why_not(evidence, entity, goal, self._world.time)
        return None if found.verdict == breaks.HAPPENED or not found.chain else found

    def _find(self, query: Query) -> list[Record]:
        with warnings.catch_warnings(action="ignore", category=DroppedRecordsWarning):
            return list(self._world.journal.store.find(query))

    def _story(self, query: Query) -> list[Record]:
        return [record for record in self._find(query) if record.id is not None]

    def _kept_trace(self, entity: str, from_time: float, to_time: float) -> list[Record]:
        query = Query(entity=entity, from_time=from_time, to_time=to_time)
        return [record for record in self._find(query) if record.id is None]

    def _trace(self, entity: str, from_time: float, to_time: float) -> list[Record]:
        try:
            return self._run_again(entity, from_time, to_time)
        except NoTraceError:
            if kept := self._kept_trace(entity, from_time, to_time):
                return kept
            raise

    def _run_again(self, entity: str, from_time: float, to_time: float) -> list[Record]:
        if not self._keeps_orders:
            raise NoTraceError("a live run does not keep its commands; ask its recording")
        if self._origin is not None and min(from_time + 1.0, to_time) <= self._began_s:
            raise NoTraceError("that was before its fork or restore; run with trace=True")
        found: list[Record] = []
        with self._twin() as twin:
            journal, last = twin.journal, min(self._world.frame, int(to_time * twin.clock.hz))
            journal.store = MemoryStore(1)
            story: list[Record] = []

            def hear(record: Record) -> None:
                if record.id is not None:
                    story[:] = [record]
                elif record.entity == entity:
                    found.append(record)

            journal.subscribe(hear)
            try:
                while twin.frame < last:
                    if twin.frame + 1 >= round(from_time * twin.clock.hz):
                        journal.tracing, journal.watched = True, entity
                    twin.step(self._orders.get(twin.frame + 1, ()))
            except HookError:
                raise NoTraceError(_CHANGED) from None
        since = story[0].time if story else self._began_s
        ours = self._story(Query(from_time=since, to_time=twin.time))[-1:]
        if story and ours and _heading(story[0]) != _heading(ours[0]):
            raise NoTraceError(_CHANGED)
        return found

    def _twin(self) -> World:
        city = self._world.get(City)
        if self._origin is not None:
            return assembly.restore_world(self._origin, self._scene, city)
        twin = assembly.empty_world(self._scene, city)
        assembly.add_cast(self._scene, twin)
        return twin


def _heading(record: Record) -> tuple[object, ...]:
    return record.id, record.frame, record.event, record.entity, record.reason
