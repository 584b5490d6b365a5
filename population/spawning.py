"""Gives bodies to identities, at places that no camera would see them appear."""

import attrs
import numpy as np

from population.budget import Budget
from population.census import Census
from population.control_point import ControlPoint
from population.crowd_source import CrowdSource
from population.requests import SpawnRequests, Ticket
from population.scenario_points import ScenarioPoints
from population.settings import PopulationSettings
from population.spawn_places import PLACE, SpawnVerdict, draw_places, judge_places
from population.survey import CORE, OUTER
from population.turnout import extra_attempts, thinned
from vw_runtime import StoryEvent, World
from vw_runtime.city.model import City
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import length
from vw_runtime.entities.people import Activity, create_person, start_routine, take_over
from vw_runtime.motion.bodies import Bodies, Kind
from vw_runtime.motion.driving.crossings import Crossings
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


@attrs.define(eq=False)
class BlockedPlace:
    """A place that only another player's view ruled out, waiting for its retry."""

    ring: str
    place: Table
    retry_frame: int


@attrs.define(eq=False)
class PlaceStock:
    """Places are found in one cycle and used in the next, so each is judged afresh when used."""

    found: dict[str, Table] = attrs.Factory(dict)  # By ring.
    blocked: list[BlockedPlace] = attrs.Factory(list)

    def run_timers(self, world: World) -> None:
        """Blocked places whose wait is over go first in line, if their ring still wants anyone."""
        while self.blocked and self.blocked[0].retry_frame <= world.frame:
            due = self.blocked.pop(0)
            if due.ring in self.found:
                places = [due.place, self.found[due.ring]]
                self.found[due.ring] = np.concatenate(places, dtype=PLACE)

    def block(self, world: World, ring: str, place: Table) -> None:
        settings = world.get(PopulationSettings)
        if len(self.blocked) < settings.places_per_cycle:
            retry_frame = world.frame + world.clock.frames_in(settings.blocked_retry_s)
            self.blocked.append(BlockedPlace(ring, place.copy(), retry_frame))


@attrs.define
class Spawn:
    """One cycle's spawning for one control point. `room` is hard; `allowance` can be overdrawn."""

    world: World
    keyholes: Table
    own: int
    budget: Budget
    stock: PlaceStock
    room: int
    allowance: int
    cause: int | None  # Of ambient spawns. A request has its own.
    short_in_core: int = 0  # Once `ambient` is done.

    def ambient(self, point: ControlPoint, heads: list[int], *, at_once: bool) -> None:
        """Sitters, the core's walkers, then those beyond it. `at_once` lifts the allowance from
        the core, if the camera is faded."""
        budget, settings = self.budget, self.world.get(PopulationSettings)
        core, outer, core_m = (
            f"{point.player}/core",
            f"{point.player}/outer",
            settings.core_radius_m,
        )
        short_in_core = budget.core - heads[CORE]
        short_in_all = budget.total - heads[CORE] - heads[OUTER]
        most = short_in_core if point.faded and at_once else min(short_in_core, self.allowance)
        resting = len(self.world.get(ScenarioPoints).resting)
        seats = min(most, budget.resting * len(self.keyholes) - resting)
        spawned = self._sitters(seats) if seats > 0 else 0
        attempts = settings.places_per_cycle * budget.spawns // max(settings.spawns_per_cycle, 1)
        if point.faded:
            self._find_places(core, 0.0, core_m, settings.fill_places)
        spawned += self._walkers(core, most - spawned, "instant_fill" if point.faded else "ambient")
        self.short_in_core = short_in_core - spawned
        if self.short_in_core > 0:
            self._find_places(core, 0.0, core_m, attempts)
        short_in_all -= max(spawned, short_in_core)
        if self._walkers(outer, min(short_in_all, self.allowance), "ambient") < short_in_all:
            far_m = float(self.keyholes["in_view_outer_m"][self.own])
            self._find_places(outer, core_m, far_m, attempts)

    def for_ticket(self, queue: str, ticket: Ticket) -> None:
        """A group arrives together, whatever is left of the allowance."""
        world, requests = self.world, self.world.get(SpawnRequests)
        settings, wanted = world.get(PopulationSettings), ticket.count - ticket.spawned
        if ticket.bodyguards and len(requests.bodyguards) + wanted > settings.most_bodyguards:
            requests.close(world, queue, ticket, "over_own_budget")
            return
        if queue == "scenario":
            places = world.get(ScenarioPoints).free_near(world, ticket.x, ticket.y, ticket.radius_m)
        else:
            attempts = settings.places_per_cycle + 2 * wanted
            places = self._draw("request", (ticket.x, ticket.y), 0.0, ticket.radius_m, attempts)
        for place in self._usable(places, wanted):
            row = self._create(place, "requested", ticket.cause, ticket.archetype)
            ticket.spawned += 1
            held = world.clock.frames_in(settings.requested_hold_s)
            world.get(Bodies).cells.kept_until[row] = world.frame + held
            if ticket.bodyguards:
                requests.bodyguards.append(take_over(world, row).name)
        if ticket.spawned == ticket.count:
            requests.close(world, queue, ticket, "met")

    def _sitters(self, most: int) -> int:
        """Like `_walkers`, it returns how many people it spawned."""
        keyhole, points = self.keyholes[self.own], self.world.get(ScenarioPoints)
        radius_m = self.world.get(PopulationSettings).core_radius_m
        benches = points.free_near(self.world, keyhole["x"], keyhole["y"], radius_m)
        return self._create_ambient(self._usable(benches, most), "scenario_point")

    def _find_places(self, ring: str, inner_m: float, outer_m: float, attempts: int) -> None:
        centre = self.keyholes[self.own]["x"], self.keyholes[self.own]["y"]
        drawn = self._draw(ring, centre, inner_m, outer_m, attempts * extra_attempts(self.world))
        self.stock.found[ring] = thinned(self.world, drawn, f"turnout/{ring}/{self.world.frame}")

    def _walkers(self, ring: str, most: int, reason: str) -> int:
        places = self.stock.found.pop(ring, None)
        if places is None:
            return 0
        return self._create_ambient(self._usable(places, most, ring), reason)

    def _draw(
        self, ring: str, centre: tuple[float, float], inner_m: float, outer_m: float, attempts: int
    ) -> Table:
        world, city, places = self.world, self.world.get(City), np.empty(attempts, PLACE)
        count = draw_places(
            city.derived(spot_grid),
            city.graph.nodes,
            world.get(Ground).links,
            self.keyholes[self.own],
            (float(centre[0]), float(centre[1]), inner_m, outer_m),
            world.get(PopulationSettings).keep_to_side,
            world.draws.stream(f"spawn places/{ring}/{world.frame}"),
            places,
        )
        return world.get(Crossings).clear_of(world, places[:count])

    def _usable(self, places: Table, most: int, ring: str | None = None) -> list[np.void]:
        world, most = self.world, min(most, self.room)
        if most <= 0 or not len(places):
            return []
        settings = world.get(PopulationSettings)
        space_m = min(self.budget.spacing_m * settings.spacing_share, settings.most_space_m)
        sight, rows = world.get(Ground).sight, world.get(Bodies).rows
        verdicts = judge_places(
            places, self.keyholes, self.own, sight, rows, space_m, most
        ).tolist()
        for index, verdict in enumerate(verdicts):
            if verdict == SpawnVerdict.IN_ANOTHER_VIEW and ring is not None:
                self.stock.block(world, ring, places[index : index + 1])
            if verdict != SpawnVerdict.ALLOWED and world.journal.tracing:
                x, y = (round(float(places[index][axis]), 2) for axis in "xy")
                reason = SpawnVerdict(verdict).name.lower()
                world.journal.trace("spawn.refused", None, reason, x=x, y=y)
        return [places[n] for n, verdict in enumerate(verdicts) if verdict == SpawnVerdict.ALLOWED]

    def _create_ambient(self, places: list[np.void], reason: str) -> int:
        for place in places:
            self._create(place, reason, self.cause)
        return len(places)

    def _create(
        self, place: np.void, reason: str, cause: int | None, archetype: str | None = None
    ) -> int:
        world, (x, y, level, link, side) = self.world, place.item()
        who = world.get(CrowdSource).next_identity(world, archetype, self.budget.police_share)
        row, spawned = create_person(world, who, Kind.PED, Position(x, y, level), reason, cause)
        note_distance(world, row, self.keyholes)
        if link < 0:
            start_routine(world, row, Activity.REST, "spawned", spawned)
            world.get(ScenarioPoints).seat(world, row, spawned)
        else:
            world.get(Walking).place_on_link(row, link, side)
            start_routine(world, row, Activity.WANDER, "spawned", spawned)
        world.get(Census).spawned += 1
        self.room, self.allowance = self.room - 1, self.allowance - 1
        return row


def note_distance(world: World, row: int, keyholes: Table) -> None:
    """A newcomer has missed this cycle's survey, and the LOD manager ranks by its results."""
    cells = world.get(Bodies).cells
    x, y = cells.x[row], cells.y[row]
    distances_m = [length(x - each[0], y - each[1]) for each in keyholes.tolist()]
    cells.distance_m[row] = min(distances_m)
    cells.control_point[row] = distances_m.index(min(distances_m))
