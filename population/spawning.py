"""Gives bodies to identities, at places that no camera would see them appear."""

import attrs
import numpy as np

from population.census import Census
from population.crowd_source import CrowdSource
from population.settings import PopulationSettings
from population.spawn_places import PLACE, SpawnVerdict, draw_places, judge_places
from vw_runtime import StoryEvent, World
from vw_runtime.city.model import City
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import length
from vw_runtime.entities.people import Activity, create_person, start_routine
from vw_runtime.motion.bodies import Bodies, Kind
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.spots import spot_grid

SPAWN_REFUSED = StoryEvent(
    "spawn.refused",
    "A place was no good for a spawn.",
    ("x", "y"),
    reasons=tuple(v.name.lower() for v in SpawnVerdict if v is not SpawnVerdict.ALLOWED),
    trace_only=True,
)


@attrs.frozen
class Ring:
    """A band around one control point, and how many more people it needs."""

    name: str
    control_point: int
    inner_m: float
    outer_m: float
    shortfall: int


@attrs.define(eq=False)
class BlockedPlace:
    """A place that only another player's view ruled out, waiting for its retry."""

    ring: str
    place: Table
    retry_frame: int


@attrs.define(eq=False)
class Spawner:
    """Places are found in one cycle and used in the next, so each is judged afresh when used."""

    found: dict[str, Table] = attrs.Factory(dict)  # By ring.
    blocked: list[BlockedPlace] = attrs.Factory(list)

    def find_places(self, world: World, keyholes: Table, ring: Ring, attempts: int) -> None:
        city = world.get(City)
        self.found[ring.name] = draw_places(
            city.derived(spot_grid),
            city.graph.nodes,
            city.graph.links,
            keyholes[ring.control_point],
            ring.inner_m,
            ring.outer_m,
            world.get(PopulationSettings).keep_to_side,
            world.draws.stream(f"spawn places/{ring.name}/{world.frame}"),
            attempts,
        )

    def use_places(self, world: World, keyholes: Table, ring: Ring, most: int, reason: str) -> int:
        """Returns how many people it spawned."""
        places = self.found.pop(ring.name, None)
        if places is None:
            return 0
        settings = world.get(PopulationSettings)
        sight, rows = world.get(Ground).sight, world.get(Bodies).rows
        verdicts = judge_places(
            places, keyholes, ring.control_point, sight, rows, settings.personal_space_m, most
        ).tolist()
        for index, verdict in enumerate(verdicts):
            if verdict == SpawnVerdict.ALLOWED:
                _spawn(world, places[index], keyholes, reason)
                continue
            if verdict == SpawnVerdict.IN_ANOTHER_VIEW:
                self._block(world, ring, places[index : index + 1])
            if world.journal.tracing:
                x, y = (round(float(places[index][axis]), 2) for axis in "xy")
                world.journal.trace(
                    "spawn.refused", None, SpawnVerdict(verdict).name.lower(), x=x, y=y
                )
        return int(verdicts.count(SpawnVerdict.ALLOWED))

    def run_timers(self, world: World) -> None:
        """Blocked places whose wait is over go first in line, if their ring still wants anyone."""
        while self.blocked and self.blocked[0].retry_frame <= world.frame:
            due = self.blocked.pop(0)
            if due.ring in self.found:
                self.found[due.ring] = np.concatenate(
                    [due.place, self.found[due.ring]], dtype=PLACE
                )

    def _block(self, world: World, ring: Ring, place: Table) -> None:
        settings = world.get(PopulationSettings)
        if len(self.blocked) < settings.places_per_cycle:
            retry_frame = world.frame + world.clock.frames_in(settings.blocked_retry_s)
            self.blocked.append(BlockedPlace(ring.name, place.copy(), retry_frame))


def _spawn(world: World, place: np.void, keyholes: Table, reason: str) -> None:
    x, y, level, link, side = place.item()
    who = world.get(CrowdSource).next_identity(world)
    row, spawned = create_person(world, who, Kind.PED, Position(x, y, level), reason, None)
    cells = world.get(Bodies).cells
    distances_m = [length(x - each[0], y - each[1]) for each in keyholes.tolist()]
    cells.distance_m[row] = min(distances_m)
    cells.control_point[row] = distances_m.index(min(distances_m))
    world.get(Walking).place_on_link(row, link, side)
    start_routine(world, row, Activity.WANDER, "spawned", spawned)
    world.get(Census).spawned += 1
