"""Flow fields for a set of goals over one region, and the steering of those who follow them.

A `Flow` is derived: whoever keeps one builds it again after a restore or a change of the ground.
A body follows it while its mode is `FLOW` and its `goal` column is one of the flow's numbers.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.motion.bodies import Bodies, Mode
from vw_runtime.motion.flow_steering import REJOINING, STRANDED, steer_crowd, weigh_crowd
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.flow_field import WAY, solving_field
from vw_runtime.navigation.flow_lattice import Region, building_lattice, slowness_of
from vw_runtime.navigation.footing import can_step
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.navigator import Pathfinder
from vw_runtime.navigation.piecework import Piecework

NO_GOAL = 0
DELAY = np.dtype([("point", "i8"), ("delay", "f8")])  # Extra time, in times the free walk.
_DELAY_KEPT = 0.7
_LEAST_DELAY = 0.01


@attrs.frozen
class FlowSettings(Settings):
    registered_as = "flow"

    choose_every_s: float = setting(0.33, "How often followers pick a target.", low=0.03, high=0.5)
    surface_heed: float = setting(0.03, "A crowd's share of a lone walker's surface costs.", high=1)
    wall_cost: float = setting(0.25, "The extra cost of a metre beside a wall.", high=10)
    spread: float = setting(0.8, "How hard followers turn from denser ground.", high=10)
    sway: float = setting(0.25, "How far each drifts sideways in a metre, at most.", high=1)
    half_speed_density: float = setting(2.05, "People per m2 that halve the pace.", low=0.1)
    least_pace_share: float = setting(0.15, "The least share of its pace that one keeps.", high=1)
    jam_density: float = setting(2.6, "People per m2 that nobody pushes into.", low=1)
    reroute_every_s: float = setting(45.0, "How often fields take in the queues.", low=1)
    points_a_frame: int = setting(30_000, "Points of fields worked on in a frame.", low=1)
    most_delay: float = setting(5.0, "The most that a queue adds to the cost of a metre.")
    run_scale: float = setting(2.5, "An evacuee's speed, in walking speeds.", low=0.1, high=5)


def follow_field(world: World, row: int) -> None:
    """Set a body following the field of its goal, unless it already is."""
    cells = world.get(Bodies).cells
    if cells.mode[row] != Mode.FLOW:
        world.get(Walking).flow(world, row)
        cells.target_cell[row] = -1


def forget_targets(rows: Table) -> None:
    """The ground has changed, so a target may be behind a new wall."""
    rows["target_cell"] = -1
    following = rows["mode"] == Mode.FLOW
    for axis in "xy":
        rows[f"target_{axis}"][following] = rows[axis][following]


class Flow:
    """`posts` are `POINT`s that the caller asks about by position. Each of `goals` lists those of
    them that make one goal; the goals are numbered from `first_goal`. Finish `building` first."""

    def __init__(
        self, world: World, region: Region, posts: Table, goals: Sequence[Ints], first_goal: int
    ) -> None:
        self._mesh = world.get(Ground).mesh
        self._region, self._posts, self._goal_posts = region, posts, goals
        self._goals = first_goal, first_goal + len(goals)
        self._surface_costs = _surface_costs(world)
        self._wall_cost = world.get(FlowSettings).wall_cost

    def building(self, delays: Table) -> Piecework[None]:
        mesh, count = self._mesh, len(self._posts)
        self._lattice = lattice = yield from building_lattice(mesh, self._region, self._posts)
        self._first_post = first = int(lattice.first_point[-1])
        self._slowness = slowness_of(mesh, lattice, self._surface_costs, self._wall_cost)
        self._fields = np.zeros((len(self._goal_posts), len(lattice.points)), WAY)
        self.costs: Floats = self._fields["cost"][:, first : first + count]  # By goal and post.
        self._density = np.zeros(len(lattice.points))
        self._beside = np.fromiter(map(self._point_beside, range(first, first + count)), np.int64)
        slowness = self._delayed(delays)
        yield len(slowness) // 2
        for posts, field in zip(self._goal_posts, self._fields, strict=True):
            yield from solving_field(lattice, slowness, first + posts, field)

    def solving(self, delays: Table) -> Piecework[None]:
        """Each goal's field stays in use until its new one is whole."""
        slowness, spare = self._delayed(delays), np.zeros(len(self._slowness), WAY)
        for posts, field in zip(self._goal_posts, self._fields, strict=True):
            yield from solving_field(self._lattice, slowness, self._first_post + posts, spare)
            field[:] = spare

    def _delayed(self, delays: Table) -> Floats:
        slowness, first = self._slowness.copy(), self._first_post
        slowness[delays["point"]] *= 1.0 + delays["delay"]
        # A post is as slow as the ground around it, or it would be a way through any queue.
        ties, starts = self._lattice.ties, self._lattice.first_tie
        tied = first + np.flatnonzero(np.diff(starts[first:]))
        slowness[tied] = np.maximum(slowness[tied], slowness[ties[starts[tied]]])
        return slowness

    def delays(self, world: World, earlier: Table) -> Table:
        """The `DELAY`s that `steer` has just met, blended with earlier ones so routes settle."""
        settings = world.get(FlowSettings)
        crowding = np.square(self._density / settings.half_speed_density)
        delay = np.minimum(crowding * crowding, settings.most_delay) * (1.0 - _DELAY_KEPT)
        delay[earlier["point"]] += earlier["delay"] * _DELAY_KEPT
        points = np.flatnonzero(delay > _LEAST_DELAY)
        found = np.zeros(len(points), DELAY)
        found["point"], found["delay"] = points, delay[points]
        return found

    def steer(self, world: World) -> list[tuple[int, int]]:
        """Aim every follower. Returns the row and post of those at a goal or `STRANDED`."""
        rows, settings = world.get(Bodies).rows, world.get(FlowSettings)
        found = np.empty((len(rows), 3), np.int64)
        self._density.fill(0.0)
        count = weigh_crowd(rows, self._mesh, self._lattice, self._goals, self._density, found)
        count = steer_crowd(
            rows,
            self._mesh,
            self._lattice,
            self._fields,
            self._goals[0],
            self._density,
            found[:count],
            world.tuning.row(settings),
            world.draws.stream("sway"),
            world.frame // world.clock.frames_in(settings.choose_every_s),
        )
        longest_out = np.argsort(rows["id"][found[:count, 0]], kind="stable")
        return [
            (row, STRANDED if point < 0 else point - self._first_post)
            for row, point, _ in found[longest_out].tolist()
            if point != REJOINING or not self._let_rejoin(world, row)
        ]

    def _let_rejoin(self, world: World, row: int) -> bool:
        """Someone off the mesh walks straight back to it, or stays put if a wall is between."""
        bodies = world.get(Bodies)
        cells, at = bodies.cells, bodies.position(row)
        to = cells.target_cell[row], cells.target_x[row], cells.target_y[row]
        if can_step(world.get(City), world.get(Ground).sight, at, to, at.level):
            return True
        cells.target_x[row], cells.target_y[row], cells.target_cell[row] = at.x, at.y, -1
        return False

    def places(self) -> tuple[Floats, Floats]:
        """The x and the y of each point."""
        return self._lattice.points["x"], self._lattice.points["y"]

    def nearest_ways(self) -> tuple[Floats, Table, float]:
        """Each point's x and y, its `WAY` to the nearest goal, and the metres between points."""
        points, fields = self._lattice.points, self._fields
        ways = fields[fields["cost"].argmin(axis=0), np.arange(len(points))]
        return np.column_stack([points["x"], points["y"]]), ways, self._lattice.raster.step_m

    def densities(self) -> Floats:
        """People per square metre at each of the posts, as `steer` has just found them."""
        found: Floats = self._density[self._beside]
        return found

    def _point_beside(self, post: int) -> int:
        """The raster point at which someone standing on a post is counted."""
        lattice = self._lattice
        tied = lattice.ties[lattice.first_tie[post] : lattice.first_tie[post + 1]]
        return int(tied[0]) if len(tied) else post


def _surface_costs(world: World) -> Floats:
    """A crowd takes over the road, so it heeds surfaces far less than someone alone."""
    return 1.0 + world.get(FlowSettings).surface_heed * (world.get(Pathfinder).rates - 1.0)
