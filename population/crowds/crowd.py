"""One crowd: it comes out of its gates, follows its flow fields, and goes in at its goals.

Everyone in it is inside, walking, arrived, or diverted: removed or sent elsewhere by a command, or
left with no way to the goal.
"""

import attrs
import numpy as np

from population.crowds.gates import Gateway
from population.crowds.settings import CrowdSettings
from population.names import is_taken
from vw_runtime import StoryEvent, World, derived
from vw_runtime.core.jit import Floats, Ints, Table
from vw_runtime.core.maths import exp
from vw_runtime.entities import people
from vw_runtime.entities.fires_heat import heat_at
from vw_runtime.entities.identity import identity_of
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import Bodies, Kind, Owner
from vw_runtime.motion.flow_steering import STRANDED
from vw_runtime.motion.flows import DELAY, Flow, FlowSettings
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.flow_field import NO_WAY
from vw_runtime.navigation.flow_lattice import Region
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.piecework import Piecework, finish, work_on

_WayOut = tuple[Gateway, list[int]]
_COUNTS = ("crowd", "count", "inside", "walking", "arrived", "diverted")
CROWD_EVENTS = (
    StoryEvent("crowd.released", "A crowd set off, or an evacuation began.", _COUNTS),
    StoryEvent("crowd.progress", "Where a crowd's people are now.", _COUNTS),
    StoryEvent("crowd.cleared", "Nobody in a crowd is still inside or on the way.", _COUNTS),
    StoryEvent("crowd.stranded", "Someone in a crowd has no way to its goal.", ("crowd",)),
)


@attrs.frozen(eq=False)
class _Layout:
    """The crowd's gates on the ground as it is now."""

    flow: Flow
    posts: Table
    gate_of: list[Gateway]  # By post.
    ways_out: list[_WayOut]  # With their posts from which a goal can be reached.


@attrs.define(eq=False)
class Crowd:
    number: int
    count: int
    inside: int
    sources: list[Gateway]
    goals: list[list[Gateway]]
    first_goal: int
    region: Region
    arrived: int = 0
    delays: Table = attrs.Factory(lambda: np.zeros(0, DELAY))  # Those that its fields know of.
    record: int | None = None  # Its `crowd.released`.
    names: list[str] = attrs.Factory(list)  # Of those inside who are someone already.
    escaping: bool = False  # They run, and at the goal they stay in the street.
    is_preparing: bool = False  # Nobody comes out until `work` has built its fields.
    next_delays: Table | None = None  # Those that `work` is solving the fields for.
    frames_worked: int = 0  # On either.

    _layout: _Layout | None = derived()
    _job: Piecework[None] | None = derived()

    @property
    def flow(self) -> Flow | None:
        """None until its next turn, after a restore or a change of the ground."""
        return self._layout.flow if self._layout else None

    def forget_ground(self) -> None:
        # Once begun it is not begun again, or ground that kept changing would keep them in.
        self.is_preparing = self.is_preparing and not self.frames_worked
        self._layout, self.delays = None, np.zeros(0, DELAY)
        self._drop_job()

    def reroute(self, world: World) -> None:
        """Set about solving the fields again, around heat and the queues that `advance` met."""
        if self.next_delays is None:
            flow = self._laid_out(world).flow
            self.next_delays = _with_heat(world, flow, flow.delays(world, self.delays))

    def work(self, world: World) -> bool:
        """Give a frame's work to its fields, if they need it. Returns whether they are done."""
        budget = world.get(FlowSettings).points_a_frame
        while self.is_preparing or self.next_delays is not None:
            job = self._job_in_hand(world)
            self.frames_worked += 1
            if not work_on(job, budget):
                return False
            if self.next_delays is not None:
                self.delays = self.next_delays
            self._drop_job()
            if self.is_preparing:
                self.is_preparing = False
                self.reroute(world)
        return True

    def _job_in_hand(self, world: World) -> Piecework[None]:
        """After a restore, it is brought as far as it had got."""
        if self._job is None:
            if self.next_delays is None:
                self._job = self._laying_out(world)
            else:
                self._job = self._laid_out(world).flow.solving(self.next_delays)
            for _ in range(self.frames_worked):
                work_on(self._job, world.get(FlowSettings).points_a_frame)
        return self._job

    def _drop_job(self) -> None:
        self._job, self.next_delays, self.frames_worked = None, None, 0

    def has_way_out(self, world: World) -> bool:
        piece = world.get(Ground).mesh.cells["piece"]
        sources, goals = (
            np.concatenate([piece[gate.posts(world)["cell"]] for gate in gates])
            for gates in (self.sources, [gate for gates in self.goals for gate in gates])
        )
        return bool(np.isin(sources, goals).any())

    def walking(self, world: World) -> int:
        goal = world.get(Bodies).rows["goal"] - self.first_goal
        return int(np.count_nonzero((goal >= 0) & (goal < len(self.goals))))

    def tell(self, world: World, event: str, reason: str | None, cause: int | None) -> int:
        walking = self.walking(world)
        diverted = self.count - self.inside - walking - self.arrived
        counts = self.number, self.count, self.inside, walking, self.arrived, diverted
        fields = dict(zip(_COUNTS, counts, strict=True))
        return world.journal.story(event, None, reason, cause, **fields)

    def advance(self, world: World, seconds: float) -> None:
        layout = self._laid_out(world)
        if self.frames_worked:
            self._job_in_hand(world)  # It may have replaced some fields already.
        for gates in (self.sources, *self.goals):
            for gate in gates:
                gate.open_for(seconds)
        for row, post in layout.flow.steer(world):
            if post == STRANDED:
                self._give_up(world, row)
            elif layout.gate_of[post].allowance >= 1.0:
                self._let_in(world, row, layout.gate_of[post])
        if self.inside:
            self._let_out(world, layout, layout.flow.densities())

    def _laid_out(self, world: World) -> _Layout:
        if self._layout is None:
            finish(self._laying_out(world))
        assert self._layout is not None
        return self._layout

    def _laying_out(self, world: World) -> Piecework[None]:
        groups = [self.sources, *self.goals]
        placed = [(n, gate, gate.posts(world)) for n, g in enumerate(groups) for gate in g]
        posts = np.concatenate([own for _, _, own in placed])
        group_of: Ints = np.array([n for n, _, own in placed for _ in own], np.int64)
        goals = [np.flatnonzero(group_of == n) for n in range(1, len(groups))]
        flow = Flow(world, self.region, posts, goals, self.first_goal)
        yield from flow.building(self.delays)
        gate_of = [gate for _, gate, own in placed for _ in own]
        served = np.flatnonzero(flow.costs.min(axis=0) < NO_WAY).tolist()
        ways = [(gate, [p for p in served if gate_of[p] is gate]) for gate in self.sources]
        self._layout = _Layout(flow, posts, gate_of, [way for way in ways if way[1]])

    def _let_out(self, world: World, layout: _Layout, densities: Floats) -> None:
        room_density, crowding = world.get(CrowdSettings).room_density, densities.tolist()
        for gate, posts in _coolest(world, layout.ways_out) if self.escaping else layout.ways_out:
            for post in sorted(posts, key=crowding.__getitem__):
                if not self.inside or gate.allowance < 1.0 or crowding[post] >= room_density:
                    break
                self._come_out(world, layout, post)

    def _come_out(self, world: World, layout: _Layout, post: int) -> None:
        self.inside -= 1
        name = self.names.pop() if self.names else f"crowd{self.number}-{self.count - self.inside}"
        while is_taken(world, name):
            name = f"other-{name}"
        at, who = Position(*layout.posts[post].item()[:3]), identity_of(world, name, "civilian")
        row, _ = people.create_person(world, who, Kind.PED, at, "door", self.record)
        used = self._use(world, row, layout.gate_of[post], "out")
        cells, costs = world.get(Bodies).cells, layout.flow.costs[:, post].tolist()
        detour_m = world.get(CrowdSettings).detour_m
        appeal = [exp((min(costs) - cost) / detour_m) * (cost < NO_WAY) for cost in costs]
        cells.goal[row] = self.first_goal + (world.draws.weighted(appeal, "goal", name) or 0)
        cells.owner[row] = Owner.EVENT
        routine = Activity.EVACUATE if self.escaping else Activity.FOLLOW_CROWD
        people.start_routine(world, row, routine, "spawned", used)

    def _let_in(self, world: World, row: int, gate: Gateway) -> None:
        self.arrived += 1
        if self.escaping:
            _let_go(world, row, self.record)
        else:
            people.remove_person(world, row, "door", self._use(world, row, gate, "in"))

    def _use(self, world: World, row: int, gate: Gateway, way: str) -> int:
        gate.allowance -= 1.0
        bodies = world.get(Bodies)
        name, x, y = bodies.names[row], round(bodies.cells.x[row], 2), round(bodies.cells.y[row], 2)
        fields = {"place": gate.place, "door": gate.door, "x": x, "y": y, "crowd": self.number}
        return world.journal.story("door.used", name, way, self.record, **fields)

    def _give_up(self, world: World, row: int) -> None:
        bodies = world.get(Bodies)
        told = world.journal.story(
            "crowd.stranded", bodies.names[row], "unreachable", self.record, crowd=self.number
        )
        _let_go(world, row, told)


def _with_heat(world: World, flow: Flow, delays: Table) -> Table:
    """Heat is kept as a delay, so that a restored world solves the same fields."""
    heats = heat_at(world, *flow.places())
    points = np.flatnonzero(heats)
    hot = np.zeros(len(points), DELAY)
    hot["point"], hot["delay"] = points, heats[points] * world.get(CrowdSettings).heat_delay
    return np.concatenate([delays[~np.isin(delays["point"], points)], hot])


def _coolest(world: World, ways: list[_WayOut]) -> list[_WayOut]:
    """Those that are not hot, or else the least hot."""
    heats = [float(heat_at(world, *gate.spots.T).max()) for gate, _ in ways]
    bearable = max(min(heats, default=0.0), world.get(CrowdSettings).alarm_heat)
    return [way for way, heat in zip(ways, heats, strict=True) if heat <= bearable]


def _let_go(world: World, row: int, cause: int | None) -> None:
    cells = world.get(Bodies).cells
    if cells.owner[row] == Owner.SCRIPT:
        people.change_routine(world, row, Activity.STAND, cause)
    else:
        cells.owner[row] = Owner.AMBIENT
        people.change_routine(world, row, Activity.WANDER, cause)
