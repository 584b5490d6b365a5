"""The one owner of ambient lifetime.

Its frame: gate, control points, ranges, cull, spawn, upkeep. All but the first and last make
up a cycle, which runs several times a second, and at once when a camera fades or a script asks.
The opening after a start or a teleport is spread over every frame, so that none of them stalls.
"""

import enum

import attrs

from population.budget import Budget, budget_for
from population.census import Census
from population.control_point import ControlPoint, control_points
from population.culling import Cull
from population.demand import demand_at
from population.density import DensityProfile
from population.keyhole import as_table, keyhole_for
from population.lod.settings import LodSettings
from population.ranges import Direction, Ranges, ranges_for
from population.requests import SpawnRequests
from population.residents.waking import wake_residents
from population.scenario_points import ScenarioPoints
from population.settings import PopulationSettings
from population.spawning import PlaceStock, Spawn
from population.survey import Survey, take_survey
from vw_runtime import StoryEvent, System, World, derived
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import length
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.moves import MoveSettings, latest_move
from vw_runtime.entities.ped import PedPool
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet


class Gate(enum.Enum):
    OPEN = "open"
    NO_FOCUS = "no_focus"
    PAUSED = "paused"
    DISABLED = "disabled"
    PLAYBACK = "playback"


GATE_CHANGED = StoryEvent(
    "population.gated",
    "The population stopped, or started again.",
    reasons=tuple(gate.value for gate in Gate),
)


@attrs.define(eq=False)
class Population(System):
    requested_gate: Gate = Gate.OPEN
    gate: Gate = Gate.OPEN
    direction: Direction = attrs.Factory(Direction)
    memory_scale: float = 1.0
    stock: PlaceStock = attrs.Factory(PlaceStock)
    overdrawn: int = 0  # Creations beyond the last cycle's allowance, to be taken from the next.
    players: int = 0
    directed_by: int | None = None  # The latest command that changed ranges or head counts.
    directed_until: int = 0
    gated_by: int | None = None

    # This frame's, for the systems that follow. Between cycles there are no points.
    points: list[ControlPoint] = derived(list)
    keyholes: Table = derived()
    abrupt: bool = derived(bool)  # A camera is faded or a player has gone: no time for batches.
    filling: bool = derived(bool)  # A fade has been held for another frame.
    _refilling: bool = derived(bool)  # In the opening that follows a start or a teleport.
    _every: int = derived(int)  # Frames between cycles.

    def attach(self, world: World) -> None:
        self._every = world.clock.frames_in(world.get(PopulationSettings).cycle_s)
        world.registry.find(DensityProfile.category, world.get(PopulationSettings).profile)

    def fingerprint(self) -> object:
        return [self.overdrawn, *self.stock.found.values()]

    def control(self, world: World) -> None:
        settings, bodies, frame = world.get(PopulationSettings), world.get(Bodies), world.frame
        players = faded = riding = cut_frame = 0
        for rig in world.get(Cameras).rigs:
            if (row := bodies.row_of.get(rig.name)) is not None:
                players, faded = players + 1, faded + rig.is_faded(frame)
                riding += bodies.cells.riding[row] != 0
                cut_frame = max(cut_frame, rig.cut_frame)
        gate = self._pass_gate(world, settings, has_focus=players > 0)
        self.points, self.abrupt = [], faded > 0 or players < self.players
        self.players, self.filling, lasting = players, False, self.direction.lasting()
        is_opening = (frame - cut_frame) * world.dt < settings.opening_s
        self._refilling = is_opening and gate is Gate.OPEN
        is_due = frame % self._every == 0 or self.direction is not lasting
        if players and (is_due or self.abrupt or self._refilling):
            self._cycle(world, settings, gate)
        self.direction = lasting
        self._upkeep(world, players - riding, all_faded=0 < faded == players)

    def note_direction(self, world: World, cause: int | None) -> None:
        after = world.clock.frames_in(world.get(MoveSettings).cause_for_s)
        self.directed_by, self.directed_until = cause, world.frame + after

    def cause_for(self, world: World, row: int) -> int | None:
        """In a cycle: the newest command to move someone or their player, or to direct them all."""
        bodies = world.get(Bodies)
        player = self.points[bodies.cells.control_point[row]].player
        return self.newest_command(world, bodies.names[row], player)

    def newest_command(self, world: World, *names: str) -> int | None:
        moved = latest_move(world, names)
        directed = self.directed_by if world.frame <= self.directed_until else None
        return max(moved or 0, directed or 0) or None

    def _pass_gate(self, world: World, settings: PopulationSettings, *, has_focus: bool) -> Gate:
        gate = self.requested_gate if settings.ambient else Gate.DISABLED
        gate = gate if has_focus else Gate.NO_FOCUS
        if gate is not self.gate:
            world.journal.story("population.gated", reason=gate.value, cause=self.gated_by)
            self.gate = gate
        self.gated_by = None
        return gate

    def _cycle(self, world: World, settings: PopulationSettings, gate: Gate) -> None:
        self.points = control_points(world, self.direction.conversion_centre, settings.opening_s)
        ranges = [ranges_for(point, self.direction, settings) for point in self.points]
        pairs = zip(self.points, ranges, strict=True)
        self.keyholes = as_table([keyhole_for(*pair, settings, world.dt) for pair in pairs])
        # Even behind a closed gate, the LOD manager needs everyone's distance.
        survey = take_survey(world.get(Bodies).rows, self.keyholes, world.tuning.row(settings))
        world.get(ScenarioPoints).get_people_up(world)
        if gate is Gate.PLAYBACK:
            world.get(PedPool).destroy_queued(settings.deletions_per_cycle)
        if gate is not Gate.OPEN:
            if world.journal.watched in world.get(Bodies).row_of:
                world.journal.trace("cull.refused", world.journal.watched, "gate_closed")
            return
        far_budget = world.get(LodSettings).far_budget * len(ranges)
        budgets = self._budgets(world, survey, ranges)
        world.get(Census).target = budgets[0].core
        at_once = self.abrupt and not self._refilling
        allowance = max(budget.culls for budget in budgets) + settings.fill_places * at_once
        cull = Cull(world, self.keyholes, allowance, self.cause_for)
        cull.run(survey, budgets, far_budget)
        if not cull.culled:
            world.get(PedPool).destroy_queued(settings.deletions_per_cycle)
        if cull.culled and self.abrupt:
            survey = take_survey(world.get(Bodies).rows, self.keyholes, world.tuning.row(settings))
        room = far_budget - survey.far
        causes = [self.newest_command(world, point.player) for point in self.points]
        most = min(room, budgets[0].spawns * len(budgets)) if self._refilling else room
        woken = wake_residents(world, self.keyholes, ranges, budgets, survey.heads, most, causes)
        room, self.overdrawn = room - woken, self.overdrawn + woken * self._refilling
        spawns = self._spawn(world, survey, budgets, room, causes)
        if self._refilling:
            self._hold_fades(world, spawns, culls_spent=cull.culled >= allowance)

    def _budgets(self, world: World, survey: Survey, ranges: list[Ranges]) -> list[Budget]:
        nearer = (survey.budgeted - survey.far) // len(self.points)
        capacity, budgets = world.get(LodSettings).far_budget + nearer, []
        for point, each in zip(self.points, ranges, strict=True):
            demand = demand_at(world, point, each, self.memory_scale, capacity)
            budget = budget_for(demand, each, world.get(PopulationSettings))
            budgets.append(budget.spread_over(self._every) if self._refilling else budget)
        return budgets

    def _hold_fades(self, world: World, spawns: list[Spawn], *, culls_spent: bool) -> None:
        """An opening's fade lasts for as long as only the allowances keep the core short."""
        for point, spawn in zip(self.points, spawns, strict=True):
            rig = world.get(Cameras).of(point.player)
            is_unfinished = spawn.short_in_core > 0 and (culls_spent or spawn.allowance <= 0)
            if rig is not None and is_unfinished and world.frame < rig.faded_until:
                rig.faded_until = max(rig.faded_until, world.frame + 2)
                self.filling = True

    def _spawn(
        self,
        world: World,
        survey: Survey,
        budgets: list[Budget],
        room: int,
        causes: list[int | None],
    ) -> list[Spawn]:
        """Scenario points and walkers for each player, then one pass over the queued requests."""
        spawns, owed = [], self.overdrawn
        for index, budget in enumerate(budgets):
            repaid = min(owed, budget.spawns)
            allowance, cause = budget.spawns - repaid, causes[index]
            spawn = Spawn(world, self.keyholes, index, budget, self.stock, room, allowance, cause)
            spawn.ambient(self.points[index], survey.heads[index], at_once=not self._refilling)
            room, owed = spawn.room, owed - repaid
            spawns.append(spawn)
        for queue, ticket in world.get(SpawnRequests).next_of_each():
            gaps_m = [
                length(ticket.x - each.centre[0], ticket.y - each.centre[1]) for each in self.points
            ]
            spawn = spawns[gaps_m.index(min(gaps_m))]
            left, spawn.room = spawn.allowance, room
            spawn.for_ticket(queue, ticket)
            room, owed = spawn.room, owed + max(left - spawn.allowance - max(left, 0), 0)
        self.overdrawn = owed
        return spawns

    def _upkeep(self, world: World, players_on_foot: int, *, all_faded: bool) -> None:
        census, requests = world.get(Census), world.get(SpawnRequests)
        requests.upkeep(world)
        on_foot = len(world.get(Bodies).row_of) - len(world.get(Cabins).vehicle_of)
        census.people = on_foot - players_on_foot
        census.bodyguards, census.vehicles = len(requests.bodyguards), len(world.get(Fleet).row_of)
        census.faded_frames = census.faded_frames + 1 if all_faded else 0
        if self.stock.blocked:
            self.stock.run_timers(world)
