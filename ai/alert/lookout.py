"""Whom guards look for: known suspects, trespassers, their own foes, and bodies."""

from collections.abc import Iterator
from typing import Any

import attrs

from ai.alert.ladder import Level, SuspicionSettings, sight_rate
from ai.alert.wariness import Evidence, Suspicions
from ai.allegiance import are_allies, is_guard, rows_of_the_cast
from ai.perception.nearby import gap_m
from ai.perception.senses import Faculties, rows_of, senses_of
from ai.perception.sight import Eyes, look
from ai.places import gap_between
from vw_runtime import System, World
from vw_runtime.entities.harm import Casualty, Health, casualties
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position


@attrs.frozen
class RestrictedArea:
    at: Position
    radius_m: float
    record: int | None

    def holds(self, at: Position) -> bool:
        return at.level == self.at.level and gap_between(at, self.at) <= self.radius_m


@attrs.frozen
class Sighting:
    who: str
    rate: float  # Of suspicion, per second.
    place: Position
    record: int  # The `person.sighted` with which it began.


@attrs.define(eq=False)
class Lookouts(System):
    suspects: dict[str, int | None] = attrs.Factory(dict)  # By name: the record that marked them.
    areas: list[RestrictedArea] = attrs.Factory(list)
    seen: dict[str, dict[str, Sighting]] = attrs.Factory(dict)  # By guard, then by whom they see.
    found: dict[int, list[str]] = attrs.Factory(dict)  # By a casualty's record: who has seen it.

    def fingerprint(self) -> object:
        return len(self.suspects), len(self.areas), len(self.seen), len(self.found)

    def look_for_bodies(self, world: World) -> None:
        """Each guard is shocked by each body once, unless their own side left it there."""
        bodies, down = world.get(Bodies), casualties(world, Health.UNCONSCIOUS)
        self.found = {each.record: self.found.get(each.record, []) for _, each in down}
        pairs = [
            (row, body, casualty)
            for row in (guards_on_duty(world) if down else ())
            for body, casualty in down
            if bodies.names[row] not in self.found[casualty.record]
            and _in_range(world, row, body)
            and not are_allies(world, row, bodies.row_of.get(casualty.by or ""))
        ]
        for row, body, casualty in world.get(Eyes).turns(world, pairs, "guards' bodies"):
            self._look_at_body(world, row, body, casualty)

    def _look_at_body(self, world: World, row: int, body: int, casualty: Casualty) -> None:
        if (sighting := _sight(world, row, body, ("body", casualty.record), None)) is not None:
            bodies, amount = world.get(Bodies), world.get(SuspicionSettings).body
            self.found[casualty.record].append(bodies.names[row])
            evidence = Evidence(amount, "sight", sighting.place, sighting.record)
            world.get(Suspicions).add(bodies, row, evidence, world.frame + 1)

    def look_round(self, world: World) -> None:
        """Bring `seen` up to date. A pair that waits for its ray keeps what it last saw."""
        names, earlier, self.seen = world.get(Bodies).names, self.seen, {}
        pairs = {pair: why for pair, why in self._pairs(world) if _in_range(world, *pair)}
        turns = dict.fromkeys(world.get(Eyes).turns(world, list(pairs), "guards"))
        for (row, other), why in pairs.items():
            sighting = earlier.get(names[row], {}).get(names[other])
            if (row, other) in turns:
                sighting = _sight(world, row, other, why, sighting)
            if sighting is not None:
                self.seen.setdefault(names[row], {})[names[other]] = sighting

    def _pairs(self, world: World) -> Iterator[tuple[tuple[int, int], tuple[str, int | None]]]:
        bodies, wary = world.get(Bodies), world.get(Suspicions).of
        wanted = self._wanted(world)
        for row in guards_on_duty(world) if wanted else ():
            yield from (((row, other), why) for other, why in wanted.items() if other != row)
        for name, wariness in wary.items():
            if wariness.target is None:
                continue
            own, foe = bodies.row_of.get(name), standing_row(bodies, wariness.target)
            if own is not None and foe is not None and not bodies.cells.condition[own]:
                yield (own, foe), wanted.get(foe, ("foe", wariness.record))

    def _wanted(self, world: World) -> dict[int, tuple[str, int | None]]:
        """Passers-by know nothing of a restricted area, so only players and actors trespass."""
        bodies, wanted = world.get(Bodies), {}
        if self.areas:
            for row in rows_of_the_cast(world):
                at = bodies.position(row)
                area = next((area for area in self.areas if area.holds(at)), None)
                if area is not None and not is_guard(world, row):
                    wanted[row] = "trespasser", area.record
        for name, record in self.suspects.items():
            if name in bodies.row_of:
                wanted[bodies.row_of[name]] = "suspect", record
        condition = bodies.cells.condition
        return {row: why for row, why in wanted.items() if condition[row] < Health.UNCONSCIOUS}


def standing_row(bodies: Bodies, name: str | None) -> int | None:
    """The row of someone who is in the world and conscious."""
    row = bodies.row_of.get(name or "")
    return row if row is not None and bodies.cells.condition[row] < Health.UNCONSCIOUS else None


def guards_on_duty(world: World) -> list[int]:
    """The rows of the armed who are on their feet, in any tier."""
    cells, armed = world.get(Bodies).cells, rows_of(world, world.get(Faculties).armed)
    return [row for row in armed if not (cells.condition[row] or cells.riding[row])]


def _in_range(world: World, row: int, other: int) -> bool:
    """Those who are out of range take no ray from the budget."""
    if gap_m(world, row, other) <= senses_of(world, row).sight_m:
        return True
    if world.journal.tracing:
        sight = look(world, row, other)
        _trace_miss(world, row, other, sight.reason, sight.numbers)
    return False


def _sight(
    world: World, row: int, other: int, why: tuple[str, int | None], before: Sighting | None
) -> Sighting | None:
    bodies, sight, (reason, cause) = world.get(Bodies), look(world, row, other), why
    if not sight.strength:
        if world.journal.tracing:
            _trace_miss(world, row, other, sight.reason, sight.numbers)
        return None
    who = bodies.names[other]
    if before is None:
        fields = {"who": who, "strength": round(sight.strength, 2), **sight.numbers}
        record = world.journal.story("person.sighted", bodies.names[row], reason, cause, **fields)
    else:
        record = before.record
    rate = sight_rate(sight.strength, world.get(SuspicionSettings), known=reason != "trespasser")
    return Sighting(who, rate, bodies.position(other), record)


def _trace_miss(world: World, row: int, other: int, reason: str, numbers: dict[str, Any]) -> None:
    bodies = world.get(Bodies)
    if world.journal.watched in (None, bodies.names[row]):
        for task in ("investigate", "fight")[bodies.cells.alert[row] > Level.IDLE :]:
            fields = {"who": bodies.names[other], "task": task, **numbers}
            world.journal.trace("person.unseen", bodies.names[row], reason, **fields)
