"""An encounter from start to end: strangers come from out of view to beg, beat or arrest someone.

They are a director's cast and not the police, so they are told where that person is.
"""

import math
from typing import Any, ClassVar

import attrs

from ai.agent import Agent
from ai.intelligence import Mind
from ai.law.standing.compass import award_experience
from ai.law.standing.encounter_kinds import (
    AMBUSH,
    BOUNTY_HUNTER,
    PLEA,
    EncounterKind,
    EncounterSettings,
)
from ai.law.wanted.custody import arrest
from ai.law.wanted.ledger import wanted_of
from ai.places import gap_between
from ai.slots import Slot, Source
from ai.task import Finish, Tree, Wait
from ai.tasks.approach import Approach
from ai.tasks.subduing import subdue
from vw_runtime import World, compared
from vw_runtime.entities.call_outs import call_out, redirect, release, unit_of, unit_with
from vw_runtime.entities.harm import Health, condition_of
from vw_runtime.entities.people import Activity, Worth, take_over
from vw_runtime.motion.bodies import Bodies

_CLOSE_IN = 0.6  # The share of their reach to which they close.


@attrs.define
class Accost(Approach):
    """Keeps close to someone, and faces them, until their unit is sent home."""

    activity: ClassVar[Activity] = Activity.WALK_TO
    worth: ClassVar[Worth] = Worth.ENGAGED

    target: str = ""
    kind: str = PLEA

    def advance(self, agent: Agent) -> Wait | Finish:
        world, bodies = agent.world, agent.world.get(Bodies)
        row, unit = bodies.row_of.get(self.target), unit_with(world, agent.name)
        if row is None or unit is None or unit.state != "arrived":
            return Finish()
        kind, at = world.tuning.all(EncounterKind)[self.kind], bodies.position(row)
        if self.approach(agent, at, min(kind.reach_m, kind.meet_m) * _CLOSE_IN, kind.speed):
            agent.walking.face(agent.row, at.x, at.y)
        return Wait(world.frame + world.clock.frames_in(world.get(EncounterSettings).cycle_s))


@attrs.define(eq=False)
class Encounter:
    kind: str
    target: str
    unit: int
    record: int  # Its latest.
    since_frame: int  # Of that.
    met_by: str | None = None
    blow_frame: int = 0  # The soonest for the next.
    is_over: bool = False

    @classmethod
    def begin(cls, world: World, kind: str, target: str, record: int) -> "Encounter":
        bodies, unit = world.get(Bodies), world.tuning.all(EncounterKind)[kind].unit
        called = call_out(world, unit, bodies.position(bodies.row_of[target]), record)
        return cls(kind, target, called, record, world.frame)

    def advance(self, world: World) -> None:
        bodies, unit = world.get(Bodies), unit_of(world, self.unit)
        row = bodies.row_of.get(self.target)
        if row is None or not _is_conscious(world, row):
            self._end(world, "cut_short")
        elif self.kind == BOUNTY_HUNTER and not wanted_of(world, self.target).bounty:
            self._end(world, "no_bounty")
        elif unit is None or unit.state in ("failed", "released"):
            self._lose_cast(world)
        elif not self._runs_out_of_time(world):
            if unit.state == "arrived":
                self._play(world, row, unit.members, unit.record)
            else:
                redirect(world, self.unit, bodies.position(row))

    def answer_plea(self, world: World, cause: int | None) -> None:
        """Take a good deed as the help that was begged, if the beggar is at hand."""
        row_of, kind = world.get(Bodies).row_of, world.tuning.all(EncounterKind)[self.kind]
        if self.is_over or self.kind != PLEA or (beggar := row_of.get(self.met_by or "")) is None:
            return
        if _gap_on_level(world, beggar, row_of[self.target]) <= kind.reach_m:
            self.record = world.journal.story(
                "plea.answered", self.met_by, None, cause, by=self.target
            )
            award_experience(world, self.target, kind.experience, self._end(world, "helped"))

    def _runs_out_of_time(self, world: World) -> bool:
        if self.met_by is None:
            reason, key = "never_met", "encounters.find_s"
        else:
            reason = "ignored" if self.kind == PLEA else "got_away"
            key = f"encounter.{self.kind}.stay_s"
        spent_s, most_s = (world.frame - self.since_frame) * world.dt, float(world.tuning[key])
        if spent_s >= most_s:
            self._end(world, reason, **compared(spent_s, most_s, key))
        return self.is_over

    def _play(self, world: World, row: int, members: list[str], cause: int) -> None:
        bodies, kind = world.get(Bodies), world.tuning.all(EncounterKind)[self.kind]
        present = [bodies.row_of[name] for name in members if name in bodies.row_of]
        if not any(_is_conscious(world, each) for each in present):
            self._lose_cast(world)
            return
        standing = [each for each in present if not bodies.cells.condition[each]]
        for each in standing:
            self._brief(world, each, kind.priority, cause)
        gaps = ((_gap_on_level(world, each, row), bodies.names[each]) for each in standing)
        gap_m, nearest = min(gaps, default=(math.inf, ""))
        if self.met_by is None and gap_m <= kind.meet_m:
            self.met_by, self.since_frame = nearest, world.frame
            self.record = world.journal.story(
                "encounter.met", nearest, None, cause, kind=self.kind, target=self.target
            )
        elif self.met_by is not None and gap_m <= kind.reach_m and not bodies.cells.riding[row]:
            if self.kind == AMBUSH:
                self._strike(world, row, nearest)
            elif self.kind == BOUNTY_HUNTER:
                taken = arrest(world, None, nearest, int(bodies.cells.id[row]), self.record)
                self._end(world, "arrested", taken)

    def _brief(self, world: World, row: int, priority: int, cause: int) -> None:
        """Again after a fall, which makes them drop their tasks."""
        ped = take_over(world, row)
        if isinstance(ped.brain, Mind) and ped.brain.trees.at(Tree.PRIMARY, priority) is None:
            task = Accost(target=self.target, kind=self.kind)
            slot = Slot(Tree.PRIMARY, priority, task, Source("encounter", tag=cause))
            ped.brain.trees.put(Agent(world, ped, ped.brain), slot)
            ped.wake_frame = 0

    def _strike(self, world: World, row: int, by: str) -> None:
        settings = world.get(EncounterSettings)
        if world.frame < self.blow_frame:
            return
        self.blow_frame = world.frame + world.clock.frames_in(settings.blow_every_s)
        subdue(world, row, settings.blow, by, self.record)
        if not _is_conscious(world, row):
            self._end(world, "beaten")

    def _lose_cast(self, world: World) -> None:
        if self.met_by is None:
            self._end(world, "nobody_came")
        elif self.kind == PLEA:
            self._end(world, "cut_short")
        else:
            points = world.tuning.all(EncounterKind)[self.kind].experience
            award_experience(world, self.target, points, self._end(world, "fought_off"))

    def _end(self, world: World, reason: str, cause: int | None = None, **numbers: Any) -> int:
        self.record = world.journal.story(
            "encounter.ended", self.target, reason, cause or self.record, kind=self.kind, **numbers
        )
        self.is_over, self.since_frame = True, world.frame
        release(world, self.unit, self.record)
        return self.record


def _is_conscious(world: World, row: int) -> bool:
    return condition_of(world, row) < Health.UNCONSCIOUS


def _gap_on_level(world: World, row: int, other: int) -> float:
    here, there = world.get(Bodies).position(row), world.get(Bodies).position(other)
    return gap_between(here, there) if here.level == there.level else math.inf
