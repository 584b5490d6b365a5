"""A person's life as a row, an entity and a brain. Callers decide when; this does it."""

import enum
from collections.abc import Mapping
from typing import Any, TypeVar

from vw_runtime.core.commands import RefusalError
from vw_runtime.core.draws import key_of
from vw_runtime.core.errors import WorldError, unknown_name
from vw_runtime.core.phases import Answer, Phase
from vw_runtime.core.records import Link, Named, StoryEvent
from vw_runtime.core.world import World
from vw_runtime.entities.identity import Archetype, Identity, Personality
from vw_runtime.entities.ped import NO_ROW, Brain, Ped, PedPool, release_body
from vw_runtime.motion.bodies import Bodies, Kind, Owner
from vw_runtime.motion.errands import Errands
from vw_runtime.motion.flows import NO_GOAL, FlowSettings, follow_field
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position

T = TypeVar("T")

_TREES = ("primary", "secondary", "movement", "motion")
TASK_EVENTS = (
    StoryEvent(
        "task.started",
        "A task began or resumed.",
        ("task", "tree", "priority"),
        choices={"task": Named("task"), "tree": _TREES},
        usual_reasons=(
            *("spawned", "resumed", "command", "routine", "crowd", "released", "rested"),
            *("arrived", "door_shut", "boarded", "alighted", "crashed", Named("stimulus")),
        ),
        says="{entity} started the task {task}",
        follows=(Link("command.received", alike=True),),
    ),
    StoryEvent(
        "task.ended",
        "A task completed, or was cut short.",
        ("task", "tree", "by"),
        choices={"task": Named("task"), "tree": _TREES, "by": Named("task")},
        usual_reasons=(
            *("completed", "arrived", "replaced", "pre_empted", "parent_ended", "downshifted"),
            *("removed", "seat_taken", "unreachable", "door_locked", "no_pavement_near"),
            *("start_not_walkable", "goal_not_walkable", "no_vehicle", "vehicle_moving"),
            *("vehicle_full", "in_service", "wrecked", "no_route", "no_lane_near", "not_driving"),
            "went_down",
        ),
        says="{entity} ended the task {task}",
        instead_of=(
            Link("walk.arrived", {"task": ("walk_to",)}),
            Link("seat.taken", {"task": ("sit",)}),
        ),
    ),
)
ROUTINE_PRIORITY = 10


class Activity(enum.IntEnum):
    """What a row's primary task looks like from outside."""

    NONE = 0
    STAND = 1
    WANDER = 2
    WALK_TO = 3
    FLEE = 4
    WATCH = 5
    SIT = 6
    OTHER = 7
    FOLLOW_CROWD = 8
    EVACUATE = 9
    REST = 10
    ERRAND = 11
    DRIVE = 12
    RIDE = 13
    PATROL = 14
    INVESTIGATE = 15
    FIGHT = 16
    QUEUE = 17
    BUY = 18
    SMOKE = 19
    SHELTER = 20
    KEEP_SHOP = 21
    FALLEN = 22
    UNCONSCIOUS = 23
    DEAD = 24


class Worth(enum.IntEnum):
    """A task's advice to the population, which alone deletes."""

    DELETABLE = -1
    ORDINARY = 0
    KEEP = 1  # Outlives the camera's interest.
    ENGAGED = 2  # The same, and needs its brain meanwhile.


def create_person(
    world: World, who: Identity, kind: Kind, at: Position, reason: str, cause: int | None
) -> tuple[int, int]:
    """Give an identity a body. Returns its row, and the id of the record that says so."""
    bodies = world.get(Bodies)
    row = bodies.claim(who.name, kind, at)
    bodies.cells.archetype[row] = key_of(who.archetype)
    bodies.cells.personality[row] = key_of(who.personality)
    bodies.cells.walk_speed[row] = who.walk_speed
    return row, _tell(world, "entity.spawned", row, reason, cause)


def archetype_of(world: World, row: int) -> Archetype:
    return with_key(world.tuning.all(Archetype), world.get(Bodies).cells.archetype[row])


def personality_of(world: World, row: int) -> Personality:
    return with_key(world.tuning.all(Personality), world.get(Bodies).cells.personality[row])


def with_key(definitions: Mapping[str, T], key: int) -> T:
    for name, definition in definitions.items():
        if key_of(name) == key:
            return definition
    raise WorldError("a personality, archetype or vehicle model is not registered in this world")


def start_routine(
    world: World, row: int, activity: Activity, reason: str, cause: int | None
) -> None:
    """Start a brainless row's routine: the task that it has when it has no other.

    A routine's activity is named as the task that a brain runs for it.
    """
    bodies, walking = world.get(Bodies), world.get(Walking)
    bodies.cells.routine[row] = activity
    if bodies.cells.condition[row]:  # It starts when they get up.
        return
    bodies.cells.activity[row] = activity
    bodies.cells.worth[row] = Worth.ORDINARY
    walking.set_pace(row, routine_pace(world, row))
    if activity is Activity.WANDER:
        walking.roam(world, row)
    elif activity is Activity.ERRAND:
        world.get(Errands).take_up(world, row)
    elif activity in (Activity.FOLLOW_CROWD, Activity.EVACUATE):
        follow_field(world, row)
    fields = {"task": activity.name.lower(), "tree": "primary", "priority": ROUTINE_PRIORITY}
    world.journal.story("task.started", bodies.names[row], reason, cause, **fields)


def routine_of(world: World, row: int) -> Activity:
    return Activity(world.get(Bodies).cells.routine[row])


def routine_pace(world: World, row: int) -> float:
    cells = world.get(Bodies).cells
    running = cells.routine[row] == Activity.EVACUATE
    return float(cells.walk_speed[row] * (world.get(FlowSettings).run_scale if running else 1.0))


def change_routine(
    world: World,
    row: int,
    activity: Activity,
    cause: int | None,
    goal: int = NO_GOAL,
    reason: str = "crowd",
) -> None:
    """Give anyone another routine. If they are reacting to something, it starts afterwards."""
    bodies, ped, was = world.get(Bodies), ped_of(world, row), routine_of(world, row)
    bodies.cells.routine[row], bodies.cells.goal[row] = activity, goal
    if ped is not None and ped.brain is not None:
        ped.brain.take_up_routine(world, ped, reason, cause)
    elif bodies.cells.activity[row] == was:
        fields = {"task": was.name.lower(), "tree": "primary", "by": activity.name.lower()}
        world.journal.story("task.ended", bodies.names[row], "replaced", cause, **fields)
        start_routine(world, row, activity, reason, cause)


def remove_person(world: World, row: int, reason: str, cause: int | None, **numbers: Any) -> None:
    """`numbers` are the fields that say what decided it, from `compared`."""
    ped = ped_of(world, row)
    if ped is not None:
        ped.detach(world)  # First, or a removal between frames would release the body itself.
    if ped is None or world.remove(ped.handle, reason=None) is not Answer.MARKED_FOR_REMOVAL:
        _tell(world, "entity.removed", row, reason, cause, **numbers)
    release_body(world, row, reason)


def ped_of(world: World, row: int) -> Ped | None:
    found = world.find(world.named(world.get(Bodies).names[row]))
    return found if isinstance(found, Ped) and found.row == row else None


def give_entity(world: World, row: int) -> Ped:
    ped = ped_of(world, row)
    if ped is None:
        ped = world.get(PedPool).draw()
        ped.row, ped.name = row, world.get(Bodies).names[row]
        world.add(ped, reason=None)
    return ped


def take_entity(world: World, ped: Ped) -> None:
    """The person lives on as a row."""
    if world.remove(ped.handle, reason=None) is Answer.ACCEPTED:
        ped.row = NO_ROW


def give_brain(world: World, ped: Ped) -> Brain:
    if ped.brain is None:
        *_, factory = world.registry.all(Brain.category).values()
        ped.brain, ped.wake_frame = factory.resume(world, ped), 0
        world.enable(ped.handle, Phase.CONTROL)
    return ped.brain


def take_brain(world: World, ped: Ped) -> None:
    if ped.brain is not None:
        ped.brain.suspend(world, ped)
        ped.brain = None
        world.disable(ped.handle, Phase.CONTROL)


def row_named(world: World, name: str) -> int:
    """For commands: refuses if nobody of that name is awake."""
    row_of = world.get(Bodies).row_of
    if name not in row_of:
        raise RefusalError("nobody_there", unknown_name("person", name, row_of))
    return row_of[name]


def take_over(world: World, row: int) -> Ped:
    """Make someone script-owned: they keep their entity and brain, and are never culled."""
    world.get(Bodies).cells.owner[row] = Owner.SCRIPT
    ped = give_entity(world, row)
    give_brain(world, ped)
    return ped


def _tell(world: World, event: str, row: int, reason: str, cause: int | None, **more: Any) -> int:
    bodies = world.get(Bodies)
    kind = Kind(bodies.cells.kind[row]).name.lower()
    place = bodies.placed(row)
    return world.journal.story(event, bodies.names[row], reason, cause, kind=kind, **place, **more)
