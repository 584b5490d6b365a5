"""People run from heat, and come to look at smoke. Neither asks whether there is a fire."""

from typing import ClassVar, Self

import attrs

from ai.agent import Agent
from ai.events import Event
from ai.perception.hazards import Hazard
from ai.reflexes import Reflexes
from ai.responses import Response
from ai.task import Finish, Reflex, Tree, Wait
from ai.tasks.movement import MoveTo
from ai.tasks.reactions import varied_seconds
from vw_runtime import Registry, Settings, System, World, setting
from vw_runtime.city.model import Surface
from vw_runtime.city.sight import is_clear
from vw_runtime.core.maths import direction, heading, length
from vw_runtime.entities.fires_heat import HEAT
from vw_runtime.entities.people import Activity
from vw_runtime.entities.stimuli import StimulusKind
from vw_runtime.fields.discs import discs_above
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap

_TRIES = 8
_SNAP_M = 2.0
_CARRIAGEWAY = (Surface.ROAD, Surface.CROSSING, Surface.RAIL)


@attrs.frozen
class OnlookerSettings(Settings):
    registered_as = "onlooker"

    stays_s: float = setting(60.0, "How long someone looks on, with the walk there.", low=0.1)
    nearest_m: float = setting(18.0, "The nearest they come to the middle of the smoke.")
    clear_m: float = setting(3.0, "How far they keep from any heat.")
    depth_m: float = setting(5.0, "How deep the ring is.")
    arc_degrees: float = setting(30.0, "How far round it they go for a place.", high=60)


@attrs.define(kw_only=True)
class LookOn(Reflex):
    """Walk to the edge of what is safe, and watch from there."""

    activity: ClassVar[Activity] = Activity.WATCH

    sight: Position
    spot: Position

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        seconds = varied_seconds(world, world.get(OnlookerSettings).stays_s, name, event)
        return cls(seconds=seconds, sight=event.at, spot=_place_in_ring(world, name, event.at))

    def start(self, agent: Agent) -> None:
        super().start(agent)
        agent.delegate(Tree.MOVEMENT, MoveTo(self.spot, leaving=True))

    def advance(self, agent: Agent) -> Wait | Finish | None:
        if agent.delegated_result is not None:
            agent.walking.face(agent.row, self.sight.x, self.sight.y)
        return super().advance(agent)

    def act_alone(self, world: World, row: int) -> None:
        world.get(Walking).set_pace(row, world.get(Bodies).cells.walk_speed[row])
        world.get(Walking).go_to(world, row, self.spot, leaving=True)


@attrs.define(eq=False)
class Onlookers(System):
    """Turns those with no brain toward the sight as they arrive."""

    def post_physics(self, world: World) -> None:
        running = world.get(Reflexes).running
        for row in world.get(Walking).finished if running else ():
            slot = running.get(world.get(Bodies).names[row])
            if slot is not None and isinstance(slot.task, LookOn):
                world.get(Walking).face(row, slot.task.sight.x, slot.task.sight.y)


def _place_in_ring(world: World, name: str, sight: Position) -> Position:
    """Off the road and a straight walk away. Failing that, where they are."""
    settings, ground, bodies = world.get(OnlookerSettings), world.get(Ground), world.get(Bodies)
    at, safe_m = bodies.position(bodies.row_of[name]), settings.nearest_m
    for (x, y, radius_m), _, _ in discs_above(world, HEAT, 0.0):
        if (apart_m := length(x - sight.x, y - sight.y)) <= radius_m:
            safe_m = max(safe_m, apart_m + radius_m + settings.clear_m)
    bearing = heading(at.x - sight.x, at.y - sight.y)
    for attempt in range(_TRIES):
        round_by = world.draws.between(-1.0, 1.0, "ring bearing", name, attempt)
        back_m = settings.depth_m * (world.draws.unit("ring depth", name, attempt) + attempt // 3)
        east, north = direction(bearing + round_by * settings.arc_degrees)
        out_m = safe_m + back_m
        cell, x, y = snap(ground.mesh, sight.x + east * out_m, sight.y + north * out_m, 0, _SNAP_M)
        if (
            cell >= 0
            and ground.mesh.cells["surface"][cell] not in _CARRIAGEWAY
            and not world.get(Fields).at(world, HEAT, x, y)
            and is_clear(ground.sight, at.x, at.y, x, y)
        ):
            return Position(x, y)
    return at


def register(registry: Registry) -> None:
    registry.add(LookOn, OnlookerSettings)
    registry.add(
        StimulusKind("fire", priority=85, compelling=True),
        Hazard("fire", HEAT, 0.15, again_s=2.0),
        Response("fire", "flee", priority=90, drive="fear"),
    )
    registry.add(
        StimulusKind("smoke", priority=30),
        Hazard("smoke", "smoke", 0.05, again_s=15.0, ambient_only=True),
        Response("smoke", "look_on", priority=45, weight=3.0),
    )
