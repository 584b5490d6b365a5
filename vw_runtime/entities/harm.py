"""Damage, falls, knock-outs and deaths, for anyone in any tier.

Whoever is down has a `condition` other than 0, and perceives, decides and walks nothing. It is
safe to harm someone from inside a task: their own tasks are ended at the start of the next frame.
"""

import enum
from typing import Any

import attrs

from vw_runtime.core.clock import FOR_EVER
from vw_runtime.core.commands import RefusalError
from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.records import Link, StoryEvent
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.people import Activity, Worth, routine_of
from vw_runtime.entities.stimuli import StimulusKind, raise_stimulus
from vw_runtime.motion.bodies import AMBIENT, EVENT, HELD_DOWN, Bodies
from vw_runtime.motion.errands import Errands
from vw_runtime.motion.flows import NO_GOAL
from vw_runtime.motion.walking import Walking

_HEAL_EVERY_S = 1.0


class Health(enum.IntEnum):
    """Each is worse than the one before."""

    UP = 0
    FALLEN = 1
    UNCONSCIOUS = 2
    DEAD = 3


@attrs.frozen
class HarmSettings(Settings):
    registered_as = "harm"

    fall_from: float = setting(0.3, "The damage of one blow that knocks someone over.")
    unconscious_from: float = setting(0.7, "The total damage that knocks someone out. 1 kills.")
    fallen_s: float = setting(3.0, "How long the fallen lie, on average.", low=0.1)
    unconscious_s: float = setting(60.0, "How long the unconscious lie, on average.", low=0.1)
    time_spread: float = setting(0.25, "The share by which both times vary.", high=0.9)
    heal_s: float = setting(600.0, "How long the living take to heal a damage of 1.", low=1)
    deadly_speed: float = setting(14.0, "The speed in m/s at which a vehicle does 1.", low=0.1)
    blast_radius_m: float = setting(4.0, "An explosion's damage falls to nothing at this distance.")
    blast_damage: float = setting(1.4, "The damage at the centre of an explosion.")
    player_blast_share: float = setting(0.2, "The share of that which a player takes.", high=1)
    rider_blast_share: float = setting(0.5, "The share for someone in a vehicle.", high=1)
    noticed_within_m: float = setting(12.0, "How near a passer-by must be to notice a body.")
    look_every_s: float = setting(0.5, "How often those near a body may notice it.", low=0.01)
    most_corpses: int = setting(16, "Beyond this many, the oldest that nobody sees are culled.")


INJURY = StimulusKind("injury", radius_factor=0.3, lingers_s=1.0, priority=65)

_HURT = Link("person.hurt")
_PLACED = ("by", "x", "y")
HARM_EVENTS = (
    StoryEvent(
        "person.hurt",
        "Someone took damage.",
        ("damage", "total", *_PLACED),
        usual_reasons=("command", "blow", "vehicle", "blast"),
        says="{entity} took {damage} damage",
        follows=(
            Link("command.received", {"command": ("hurt",)}),
            Link("vehicle.hit_person", anyone=True),
            Link("stimulus.raised", {"stimulus": ("explosion",)}, anyone=True),
        ),
    ),
    StoryEvent(
        "person.spared",
        "An explosion left someone near it unhurt.",
        reasons=("too_far", "behind_wall", "its_source"),
        trace_only=True,
        says="{entity} was not hurt by the explosion",
        instead_of=(_HURT,),
    ),
    StoryEvent(
        "person.withstood",
        "Someone was hurt too little for it to be worse.",
        reasons=("light_blow", "still_conscious", "survived"),
        trace_only=True,
        says="{entity} withstood the damage",
        instead_of=(
            Link("person.fell", {"reason": ("light_blow",)}),
            Link("person.knocked_out", {"reason": ("still_conscious",)}),
            Link("person.died", {"reason": ("survived",)}),
        ),
    ),
    StoryEvent(
        "person.fell",
        "Someone fell over, and will get up.",
        ("seconds", *_PLACED),
        usual_reasons=("damage", "slipped"),
        says="{entity} fell over",
        follows=(_HURT,),
    ),
    StoryEvent(
        "person.knocked_out",
        "Someone lost consciousness, and will wake.",
        ("seconds", *_PLACED),
        usual_reasons=("damage", "command", "blow"),
        says="{entity} was knocked out",
        follows=(_HURT, Link("command.received", {"command": ("knock_out",)})),
    ),
    StoryEvent(
        "person.died",
        "Someone died. The body stays until it is culled or removed.",
        _PLACED,
        usual_reasons=("damage", "command", "blow"),
        says="{entity} died",
        follows=(_HURT, Link("command.received", {"command": ("kill",)})),
    ),
    StoryEvent(
        "person.got_up",
        "Someone who was down is on their feet again.",
        reasons=("recovered", "woke"),
        says="{entity} got back up",
        follows=(Link("person.fell"), Link("person.knocked_out")),
    ),
)
_EVENT_OF = {
    Health.FALLEN: "person.fell",
    Health.UNCONSCIOUS: "person.knocked_out",
    Health.DEAD: "person.died",
}


@attrs.frozen
class Casualty:
    """One spell on the ground, or, in `Harm.changes`, the end of one."""

    name: str
    id: int  # Of the body, since a name can be used again.
    condition: Health
    record: int  # What put them in this condition.
    since_frame: int
    until_frame: int = FOR_EVER
    by: str | None = None
    interrupted: str | None = None  # Their routine, unless they were down already.

    def row_in(self, bodies: Bodies) -> int | None:
        row = bodies.row_of.get(self.name)
        return row if row is not None and bodies.cells.id[row] == self.id else None


@attrs.frozen
class Blow:
    name: str  # Of whoever was hurt.
    by: str | None
    record: int  # Later blows have larger ones.
    frame: int


@attrs.define(eq=False)
class Harm(System):
    down: dict[str, Casualty] = attrs.Factory(dict)  # By name, oldest first. See `casualties`.
    wounded: dict[str, None] = attrs.Factory(dict)  # The living who have damage.
    changes: list[Casualty] = attrs.Factory(list)  # For the AI to collect.
    blows: list[Blow] = attrs.Factory(list)  # Of this frame and the last, for anyone to read.
    next_up_frame: int = FOR_EVER

    def fingerprint(self) -> object:
        return len(self.down), len(self.wounded)  # The rest is in the story.

    def control(self, world: World) -> None:
        if not (self.down or self.wounded or self.blows):
            return
        self.blows = [blow for blow in self.blows if blow.frame >= world.frame - 1]
        is_round = world.frame % world.clock.frames_in(_HEAL_EVERY_S) == 0
        if is_round or world.frame >= self.next_up_frame:
            self._get_people_up(world)
        if is_round:
            self._heal(world)

    def _get_people_up(self, world: World) -> None:
        bodies = world.get(Bodies)
        for casualty in list(self.down.values()):
            row = casualty.row_in(bodies)
            if row is None or world.frame >= casualty.until_frame:
                del self.down[casualty.name]
                if row is not None:
                    self.changes.append(_get_up(world, row, casualty))
        self.next_up_frame = min(
            (each.until_frame for each in self.down.values()), default=FOR_EVER
        )

    def _heal(self, world: World) -> None:
        bodies, healed = world.get(Bodies), _HEAL_EVERY_S / world.get(HarmSettings).heal_s
        for name in list(self.wounded):
            row = bodies.row_of.get(name)
            if row is None or not bodies.cells.damage[row] or is_dead(world, row):
                del self.wounded[name]
            else:
                bodies.cells.damage[row] = max(bodies.cells.damage[row] - healed, 0.0)


def condition_of(world: World, row: int) -> Health:
    return Health(world.get(Bodies).cells.condition[row])


def is_dead(world: World, row: int) -> bool:
    return condition_of(world, row) is Health.DEAD


def casualties(world: World, least: Health = Health.FALLEN) -> list[tuple[int, Casualty]]:
    """The rows of those who are down, at least that badly, and why. The oldest come first."""
    bodies, down = world.get(Bodies), world.get(Harm).down.values()
    found = ((each.row_in(bodies), each) for each in down if each.condition >= least)
    return [(row, each) for row, each in found if row is not None]


def check_up(world: World, row: int) -> None:
    """For commands: refuses if the person is down."""
    if condition := condition_of(world, row):
        state = "has fallen over" if condition is Health.FALLEN else f"is {_word(condition)}"
        raise RefusalError(_word(condition), f"{world.get(Bodies).names[row]} {state}")


def hurt(
    world: World,
    row: int,
    damage: float,
    by: str | None = None,
    cause: int | None = None,
    reason: str = "blow",
    **numbers: Any,
) -> int | None:
    """Add damage, of which 1 in all kills. Returns the record, or None for the dead."""
    if is_dead(world, row) or damage <= 0.0:
        return None
    bodies, settings = world.get(Bodies), world.get(HarmSettings)
    name = bodies.names[row]
    # Rounded, so that ten blows of 0.1 make 1.
    total = bodies.cells.damage[row] = min(round(bodies.cells.damage[row] + damage, 9), 1.0)
    world.get(Harm).wounded[name] = None
    fields = {"damage": round(damage, 2), "total": round(total, 2), **_placed(world, row, by)}
    told = world.journal.story("person.hurt", name, reason, cause, **fields, **numbers)
    world.get(Harm).blows.append(Blow(name, by, told, world.frame))
    for condition, withstood, value, limit, key in (
        (Health.DEAD, "survived", total, 1.0, ""),
        (
            Health.UNCONSCIOUS,
            "still_conscious",
            total,
            settings.unconscious_from,
            "harm.unconscious_from",
        ),
        (Health.FALLEN, "light_blow", damage, settings.fall_from, "harm.fall_from"),
    ):
        decided = compared(value, limit, key)
        if value >= limit:
            _put_down(world, row, condition, None, by, "damage", told, **decided)
            break
        world.journal.trace("person.withstood", name, withstood, told, **decided)
    if reason != "blast" and reason != "vehicle":  # Those are stimuli in themselves.
        _cry_out(world, row, by, told)
    return told


def fall(
    world: World,
    row: int,
    seconds: float | None = None,
    cause: int | None = None,
    reason: str = "slipped",
    **numbers: Any,
) -> int | None:
    """Returns the record, or None for someone who is in a vehicle or worse off already."""
    return _put_down(world, row, Health.FALLEN, seconds, None, reason, cause, **numbers)


def knock_out(
    world: World,
    row: int,
    seconds: float | None = None,
    by: str | None = None,
    cause: int | None = None,
    reason: str = "blow",
) -> int | None:
    """Returns the record, or None for the dead."""
    told = _put_down(world, row, Health.UNCONSCIOUS, seconds, by, reason, cause)
    if told is not None:
        _cry_out(world, row, by, told)
    return told


def kill(
    world: World, row: int, by: str | None = None, cause: int | None = None, reason: str = "blow"
) -> int | None:
    """Returns the record, or None for the dead."""
    told = _put_down(world, row, Health.DEAD, None, by, reason, cause)
    if told is not None:
        _cry_out(world, row, by, told)
    return told


def show_condition(world: World, row: int) -> None:
    """Write over what the last task of someone who is down left in their row."""
    cells, condition = world.get(Bodies).cells, condition_of(world, row)
    cells.activity[row] = Activity[condition.name]
    cells.worth[row] = Worth.ORDINARY if condition is Health.DEAD else Worth.KEEP
    cells.held[row] |= HELD_DOWN
    if not cells.riding[row]:
        world.get(Walking).stop(row)


def _cry_out(world: World, row: int, by: str | None, cause: int) -> None:
    raise_stimulus(world, INJURY.name, world.get(Bodies).position(row), source=by, cause=cause)


def _put_down(
    world: World,
    row: int,
    condition: Health,
    seconds: float | None,
    by: str | None,
    reason: str,
    cause: int | None,
    **numbers: Any,
) -> int | None:
    bodies, harm, was = world.get(Bodies), world.get(Harm), condition_of(world, row)
    name, is_seated = bodies.names[row], condition is Health.FALLEN and bodies.cells.riding[row]
    if was is Health.DEAD or was > condition or is_seated:
        return None
    fields, until_frame = _placed(world, row, by), FOR_EVER
    if condition is not Health.DEAD:
        seconds = seconds or _usual_seconds(world, name, condition)
        fields["seconds"] = round(seconds, 2)
        until_frame = world.frame + world.clock.frames_in(seconds)
    told = world.journal.story(_EVENT_OF[condition], name, reason, cause, **fields, **numbers)
    body, routine = bodies.cells.id[row], None if was else routine_of(world, row).name.lower()
    casualty = Casualty(name, body, condition, told, world.frame, until_frame, by, routine)
    harm.down.pop(name, None)
    harm.down[name] = casualty
    harm.changes.append(casualty)
    harm.next_up_frame = min(harm.next_up_frame, until_frame)
    bodies.cells.condition[row] = condition
    show_condition(world, row)
    if condition is Health.DEAD:
        _give_up_everything(world, row)
    return told


def _usual_seconds(world: World, name: str, condition: Health) -> float:
    settings = world.get(HarmSettings)
    mean_s = settings.fallen_s if condition is Health.FALLEN else settings.unconscious_s
    spread = settings.time_spread
    return mean_s * world.draws.between(1.0 - spread, 1.0 + spread, "time down", name, world.frame)


def _give_up_everything(world: World, row: int) -> None:
    """The dead have no errand, crowd or wheel."""
    cells, cabins = world.get(Bodies).cells, world.get(Cabins)
    world.get(Errands).close(world, row, "killed")
    cells.damage[row], cells.goal[row] = 1.0, NO_GOAL
    vehicle = cabins.vehicle_of.get(row)
    cells.routine[row] = Activity.STAND if vehicle is None else Activity.RIDE
    if cells.owner[row] == EVENT:
        cells.owner[row] = AMBIENT
    if vehicle is not None:
        cabin, name = cabins.by_row[vehicle], world.get(Bodies).names[row]
        if name in cabin.own:  # Or they would become pretend, and later come back alive.
            cabin.own.remove(name)
        if cabin.driver == name:
            cabin.driver = None
            cabins.attend(world, vehicle, attended=False)


def _get_up(world: World, row: int, casualty: Casualty) -> Casualty:
    cells = world.get(Bodies).cells
    reason = "recovered" if casualty.condition is Health.FALLEN else "woke"
    told = world.journal.story("person.got_up", casualty.name, reason, casualty.record)
    cells.condition[row], cells.activity[row] = Health.UP, cells.routine[row]
    cells.worth[row] = Worth.ORDINARY
    cells.held[row] &= ~HELD_DOWN
    return Casualty(casualty.name, casualty.id, Health.UP, told, world.frame)


def _placed(world: World, row: int, by: str | None) -> dict[str, Any]:
    place = world.get(Bodies).placed(row)
    return place if by is None else {"by": by, **place}


def _word(condition: Health) -> str:
    return condition.name.lower()
