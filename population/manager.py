"""The one owner of ambient lifetime.

Its frame: gate, control points, ranges, cull, spawn, upkeep. All but the first and last make
up a cycle, which runs several times a second, and at once when a camera fades or a script asks.
"""

import enum

import attrs
import numpy as np

from population.census import Census
from population.control_point import ControlPoint, control_points
from population.culling import Cull
from population.keyhole import as_table, keyhole_for
from population.lod.settings import LodSettings
from population.ranges import Direction, Ranges, ranges_for
from population.settings import PopulationSettings
from population.spawn_places import count_spots
from population.spawning import Ring, Spawner
from population.survey import CORE, OUTER, survey
from vw_runtime import StoryEvent, System, World, derived
from vw_runtime.city.model import City
from vw_runtime.core.jit import Ints, Table
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import AMBIENT, EVENT, Bodies, Owner, Tier
from vw_runtime.navigation.spots import SPACING_M, spot_grid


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
    spawner: Spawner = attrs.Factory(Spawner)

    # This frame's, for the systems that follow. Between cycles there are no points.
    points: list[ControlPoint] = derived(list)
    keyholes: Table = derived()
    counts: Ints = derived()  # Pedestrians by owner and tier, before this cycle's changes.

    def fingerprint(self) -> object:
        return list(self.spawner.found.values())

    def control(self, world: World) -> None:
        settings, row_of = world.get(PopulationSettings), world.get(Bodies).row_of
        rigs = [rig for rig in world.get(Cameras).rigs if rig.name in row_of]
        faded = [rig.is_faded(world.frame) for rig in rigs]
        gate = self._pass_gate(world, settings, has_focus=bool(rigs))
        due = world.frame % world.clock.frames_in(settings.cycle_s) == 0
        self.points = []
        if rigs and (due or any(faded) or self.direction is not self.direction.lasting()):
            self._cycle(world, settings, gate)
        self._upkeep(world, faded)

    def _cycle(self, world: World, settings: PopulationSettings, gate: Gate) -> None:
        self.points = control_points(world, self.direction.conversion_centre, settings.opening_s)
        ranges = [ranges_for(point, self.direction, settings) for point in self.points]
        pairs = zip(self.points, ranges, strict=True)
        self.keyholes = as_table([keyhole_for(*pair, settings, world.dt) for pair in pairs])
        # Even behind a closed gate, the LOD manager needs everyone's distance.
        heads, doubtful = self._survey(world, settings)
        if gate is Gate.OPEN:
            targets = [self._targets(world, settings, index) for index in range(len(ranges))]
            self._cull(world, settings, ranges, doubtful, targets)
            self._spawn(world, settings, ranges, heads, targets)

    def _pass_gate(self, world: World, settings: PopulationSettings, *, has_focus: bool) -> Gate:
        gate = self.requested_gate if settings.ambient else Gate.DISABLED
        gate = gate if has_focus else Gate.NO_FOCUS
        if gate is not self.gate:
            world.journal.story("population.gated", reason=gate.value)
            self.gate = gate
        return gate

    def _survey(self, world: World, settings: PopulationSettings) -> tuple[Ints, Ints]:
        rows = world.get(Bodies).rows
        heads, doubtful = np.zeros((len(self.points), 2), np.int64), np.empty(len(rows), np.int64)
        self.counts = np.zeros((len(Owner), len(Tier)), np.int64)
        tuning = world.tuning.row(settings)
        count = survey(rows, self.keyholes, tuning, heads, self.counts, doubtful)
        return heads, doubtful[:count]

    def _targets(self, world: World, settings: PopulationSettings, index: int) -> tuple[int, int]:
        """The head counts wanted in the core and beyond it, as far as the pavement allows."""
        grid, (x, y) = world.get(City).derived(spot_grid), self.points[index].centre
        far_m = float(self.keyholes["out_of_view_outer_m"][index])
        core_m = count_spots(grid, x, y, min(settings.core_radius_m, far_m)) * SPACING_M
        outer_m = count_spots(grid, x, y, far_m) * SPACING_M - core_m
        return (
            min(settings.core_people, int(core_m * settings.core_most_per_m)),
            min(settings.outer_people, int(outer_m * settings.outer_most_per_m)),
        )

    def _cull(
        self,
        world: World,
        settings: PopulationSettings,
        ranges: list[Ranges],
        doubtful: Ints,
        targets: list[tuple[int, int]],
    ) -> None:
        allowance = int(settings.culls_per_cycle * max(each.cull_rate_scale for each in ranges))
        if any(point.faded for point in self.points):
            allowance += settings.fill_places
        cull = Cull(world, self.keyholes, allowance)
        if len(doubtful):
            cull.the_distant(doubtful)
        most = settings.surplus_people
        for core, outer in targets:
            most += core + outer
        ambient = self._owned_by(AMBIENT) - (allowance - cull.allowance)
        world.get(Census).over_cap = ambient > most
        if ambient > most and cull.allowance > 0:
            cull.the_surplus(ambient, most - settings.culls_per_cycle)

    def _spawn(
        self,
        world: World,
        settings: PopulationSettings,
        ranges: list[Ranges],
        heads: Ints,
        targets: list[tuple[int, int]],
    ) -> None:
        budgeted = len(world.get(Bodies).row_of) - len(self.points) - self._owned_by(EVENT)
        room = world.get(LodSettings).all_tiers * len(self.points) - budgeted
        for index, point in enumerate(self.points):
            allowance = int(settings.spawns_per_cycle * ranges[index].spawn_rate_scale)
            attempts = int(settings.places_per_cycle * ranges[index].spawn_rate_scale)
            for ring in self._rings(settings, index, heads[index].tolist(), targets[index]):
                if point.faded and ring.inner_m == 0.0:
                    # Nobody can see, so the whole core is filled before the camera fades in.
                    self.spawner.find_places(world, self.keyholes, ring, settings.fill_places)
                    most, reason = min(ring.shortfall, room), "instant_fill"
                else:
                    most, reason = min(ring.shortfall, room, allowance), "ambient"
                spawned = self.spawner.use_places(world, self.keyholes, ring, most, reason)
                room, allowance = room - spawned, allowance - spawned
                if spawned < ring.shortfall:
                    self.spawner.find_places(world, self.keyholes, ring, attempts)

    def _rings(
        self, settings: PopulationSettings, index: int, heads: list[int], targets: tuple[int, int]
    ) -> list[Ring]:
        player, core_m = self.points[index].player, settings.core_radius_m
        far_m = float(self.keyholes["in_view_outer_m"][index])
        wanted = targets[CORE] + targets[OUTER]  # A crowded core counts against the outer ring.
        rings = [
            Ring(f"{player}/core", index, 0.0, core_m, targets[CORE] - heads[CORE]),
            Ring(f"{player}/outer", index, core_m, far_m, wanted - heads[CORE] - heads[OUTER]),
        ]
        return [ring for ring in rings if ring.shortfall > 0]

    def _owned_by(self, owner: int) -> int:
        return int(self.counts[owner].sum())  # portable: integers

    def _upkeep(self, world: World, faded: list[bool]) -> None:
        census = world.get(Census)
        census.people = len(world.get(Bodies).row_of) - len(faded)
        census.faded_frames = census.faded_frames + 1 if faded and all(faded) else 0
        self.spawner.run_timers(world)
        self.direction = self.direction.lasting()
