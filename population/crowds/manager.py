"""The owner of every crowd that is on the move. With none, it costs and compiles nothing."""

from collections.abc import Sequence

import attrs
import numpy as np

from population.crowds.crowd import Crowd
from population.crowds.gates import Gateway
from population.crowds.settings import CrowdSettings
from vw_runtime import RefusalError, System, World
from vw_runtime.entities.people import Activity, change_routine
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies, Owner
from vw_runtime.motion.flows import NO_GOAL, FlowSettings, forget_targets
from vw_runtime.navigation.ground import Ground


@attrs.define(eq=False)
class Crowds(System):
    active: list[Crowd] = attrs.Factory(list)
    last_number: int = 0
    last_goal: int = NO_GOAL
    ground_version: int = 0

    def fingerprint(self) -> object:
        return [crowd.inside for crowd in self.active]  # The rest is in the story and the bodies.

    def pre_physics(self, world: World) -> None:
        version = world.get(Ground).version
        changed, self.ground_version = version != self.ground_version, version
        if not self.active:
            return
        if changed:
            forget_targets(world.get(Bodies).rows)
            for crowd in self.active:
                crowd.forget_ground()
        for crowd in self.active:
            if not crowd.work(world):
                break
        every = world.clock.frames_in(world.get(FlowSettings).choose_every_s)
        if world.frame % every == 0:
            self.active = [crowd for crowd in self.active if _goes_on(world, crowd, every)]
        if world.frame % world.clock.frames_in(world.get(CrowdSettings).report_every_s) == 0:
            for crowd in self.active:
                crowd.tell(world, "crowd.progress", None, crowd.record)

    def release(
        self,
        world: World,
        gates: list[Gateway],
        count: int,
        to: list[list[Gateway]],
        cause: int | None,
    ) -> None:
        crowd = self._plan(world, count, gates, to, [])
        if not crowd.has_way_out(world):
            raise RefusalError("unreachable", f"no goal can be walked to from {gates[0].place}")
        self._begin(crowd)
        crowd.record = crowd.tell(world, "crowd.released", "release", cause)

    def empty(
        self,
        world: World,
        doors: list[Gateway],
        names: list[str],
        strangers: int,
        safety: list[Gateway],
        cause: int | None,
    ) -> None:
        """Everyone in a building runs to the nearest place of safety, and is let go there."""
        margin_m = world.get(CrowdSettings).muster_m / 2.0  # Its goals already lie all round it.
        crowd = self._plan(world, len(names) + strangers, doors, [safety], [], margin_m)
        crowd.names, crowd.escaping, crowd.is_preparing = names, True, True
        if not crowd.has_way_out(world):
            raise RefusalError("unreachable", f"nowhere safe can be reached from {doors[0].place}")
        self._begin(crowd)
        crowd.record = crowd.tell(world, "crowd.released", "evacuation", cause)

    def evacuate(
        self, world: World, rows: list[int], exits: list[Gateway], cause: int | None
    ) -> None:
        cells = world.get(Bodies).cells
        places = [(cells.x[row], cells.y[row]) for row in rows]
        crowd = self._plan(world, len(rows), [], [exits], places)
        self._begin(crowd)
        for row in rows:
            cells.goal[row] = crowd.first_goal
            if cells.owner[row] == Owner.AMBIENT:
                cells.owner[row] = Owner.EVENT
        crowd.record = crowd.tell(world, "crowd.released", "evacuation", cause)
        for row in rows:
            change_routine(world, row, Activity.EVACUATE, crowd.record, crowd.first_goal)

    def _plan(
        self,
        world: World,
        count: int,
        sources: list[Gateway],
        goals: list[list[Gateway]],
        outside: Sequence[tuple[float, float]],
        margin_m: float | None = None,
    ) -> Crowd:
        spots = [gate.spots for gates in (sources, *goals) for gate in gates]
        places = np.concatenate([*spots, np.reshape(outside, (-1, 2))])
        margin_m = margin_m or world.get(CrowdSettings).margin_m
        west, south = (places.min(axis=0) - margin_m).tolist()
        east, north = (places.max(axis=0) + margin_m).tolist()
        number, inside, region = (
            self.last_number + 1,
            count - len(outside),
            (west, south, east, north),
        )
        return Crowd(number, count, inside, sources, goals, self.last_goal + 1, region)

    def _begin(self, crowd: Crowd) -> None:
        self.active.append(crowd)
        self.last_number = crowd.number
        self.last_goal += len(crowd.goals)


def _goes_on(world: World, crowd: Crowd, frames: int) -> bool:
    if crowd.is_preparing:
        return True
    crowd.advance(world, frames * world.dt)
    if not crowd.inside and not crowd.walking(world):
        crowd.tell(world, "crowd.cleared", None, crowd.record)
        return False
    every_s = world.get(FlowSettings).reroute_every_s
    if len(world.get(Fields).field(world, "heat").patches):
        every_s = min(every_s, world.get(CrowdSettings).reroute_in_heat_s)
    if world.frame % world.clock.frames_in(every_s) < frames:
        crowd.reroute(world)
    return True
