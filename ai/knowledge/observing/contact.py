"""Hands on: what an officer can do to someone in sight, and learn of them at arm's length."""

from typing import Any, Self

import attrs
import numpy as np

from ai.events import Event
from ai.knowledge.observing.looking import glimpse
from ai.knowledge.observing.sightings import Sighting
from ai.knowledge.observing.system import Observers
from ai.knowledge.observing.view import sees
from ai.knowledge.signature import signature_of
from ai.perception.nearby import gap_m, near
from ai.perception.senses import senses_of
from ai.perception.system import deliver
from ai.responses import Response
from ai.tasks.reactions import Watch
from vw_runtime import Settings, World, compared, setting
from vw_runtime.entities.people import Activity
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.motion.bodies import PLAYER, SCRIPT, Bodies

_ROWS_KEPT = 64
_FRAMES_TO_LET_GO = 2  # The last order must have run out before the next can take its slot.

HALT = StimulusKind("halt", radius_factor=0.24, lingers_s=0.0, priority=85)
HALT_RESPONSES = (
    Response(HALT.name, "stand_halted", priority=85, drive="duty"),
    Response(HALT.name, "pull_up", priority=85, drive="duty", at_wheel=True),
)


@attrs.frozen
class ContactSettings(Settings):
    registered_as = "contact"

    reach_m: float = setting(2.0, "An arm's length, and a step.")
    vehicle_reach_m: float = setting(4.0, "The same, from the middle of a vehicle that stands.")
    standing_below: float = setting(1.0, "The speed in m/s below which a vehicle stands.")
    call_m: float = setting(12.0, "How far off an officer can call on someone to stop.")
    defiant_from: float = setting(2.5, "Whoever runs this fast, in m/s, ignores the call.")
    halt_s: float = setting(4.0, "How long someone stands when told to.", low=0.1)


@attrs.define(kw_only=True)
class StandHalted(Watch):
    """Stand and face the officer."""

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        return cls(seconds=world.get(ContactSettings).halt_s, sight=event.at)


def true_row(world: World, person: int) -> int | None:
    """Who a sighting is really of. This is the truth, and not for the police."""
    bodies, known = world.get(Bodies), world.get(Observers).last_rows
    row = known.get(person % _ROWS_KEPT)
    if row is None or bodies.cells.id[row] != person:
        rows = np.flatnonzero(bodies.rows["id"] == person)
        if not len(rows):
            return None
        row = known[person % _ROWS_KEPT] = int(rows[0])
    return row


def within_reach(world: World, officer: str, sighting: Sighting) -> bool:
    """Whether an officer on foot can lay a hand on them now."""
    pair = _within_call(world, officer, sighting)
    return pair is not None and _can_touch(world, *pair) and sees(world, *pair, turning=True)


def faces_near(
    world: World, officer: str, within_m: float, only: int | None = None
) -> list[Sighting]:
    """A look at each stranger on their feet whom an officer sees by turning round, or at one."""
    bodies = world.get(Bodies)
    row, cells = bodies.row_of[officer], bodies.cells
    return [
        glimpse(world, row, other, signature_of(world, other))
        for other in near(world, row, within_m)
        if only in (None, cells.id[other])
        and not (cells.condition[other] or senses_of(world, other).armed)
        and sees(world, row, other, turning=True)
    ]


def tell_of(
    world: World, sighting: Sighting, event: str, reason: str, cause: int | None, **fields: Any
) -> int:
    """Write a record about whoever was seen, without learning their name."""
    row = true_row(world, sighting.person)
    name = None if row is None else world.get(Bodies).names[row]
    return world.journal.story(event, name, reason, cause, **fields)


def halt(world: World, officer: str, sighting: Sighting, cause: int | None = None) -> bool:
    """Call on someone to stop, and say whether they do. Calling again keeps them standing.

    Whoever runs, or is driven by a script, stops only for a hand. A player is never made to.
    """
    pair = _within_call(world, officer, sighting)
    if pair is None or not sees(world, *pair, turning=True):
        return False
    (row, other), bodies, settings = pair, world.get(Bodies), world.get(ContactSettings)
    observers, cause = world.get(Observers), cause or sighting.record
    if bodies.cells.condition[other] or world.frame < observers.halted.get(sighting.person, 0):
        return True
    name, by_hand = bodies.names[other], _can_touch(world, row, other)
    if (defiance := _defiance(world, other, by_hand)) is not None:
        world.journal.trace("halt.ignored", name, defiance, cause, by=officer)
        return False
    key = "contact.reach_m" if by_hand else "contact.call_m"
    numbers = compared(
        gap_m(world, row, other), _reach_m(world, other) if by_hand else settings.call_m, key
    )
    reason = "held" if by_hand else "called"
    told = world.journal.story("person.halted", name, reason, cause, by=officer, **numbers)
    until = world.frame + world.clock.frames_in(settings.halt_s) + _FRAMES_TO_LET_GO
    observers.halted = {each: end for each, end in observers.halted.items() if end > world.frame}
    observers.halted[sighting.person] = until
    order = Event(HALT.name, bodies.position(row), HALT.priority, until, 1.0, told, told, officer)
    deliver(world, other, order)
    return True


def _defiance(world: World, row: int, by_hand: bool) -> str | None:
    cells = world.get(Bodies).cells
    if cells.kind[row] == PLAYER:
        return "is_player"
    if by_hand:
        return None
    if cells.riding[row]:
        drives = cells.routine[row] == Activity.DRIVE and cells.owner[row] != SCRIPT
        return None if drives else "in_vehicle"
    return "running" if cells.speed[row] >= world.get(ContactSettings).defiant_from else None


def _within_call(world: World, officer: str, sighting: Sighting) -> tuple[int, int] | None:
    """Both rows, if that person is on the officer's level and within call."""
    bodies = world.get(Bodies)
    row, other = bodies.row_of.get(officer), true_row(world, sighting.person)
    if row is None or other is None or bodies.cells.level[row] != bodies.cells.level[other]:
        return None
    if gap_m(world, row, other) > max(world.get(ContactSettings).call_m, _reach_m(world, other)):
        return None
    return row, other


def _reach_m(world: World, row: int) -> float:
    settings = world.get(ContactSettings)
    return settings.vehicle_reach_m if world.get(Bodies).cells.riding[row] else settings.reach_m


def _can_touch(world: World, row: int, other: int) -> bool:
    cells = world.get(Bodies).cells
    is_moving = abs(cells.speed[other]) >= world.get(ContactSettings).standing_below
    if cells.riding[row] or (cells.riding[other] and is_moving):
        return False
    return gap_m(world, row, other) <= _reach_m(world, other)
