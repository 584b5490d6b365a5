"""What guards do: walk a round, look into things, fight, and go back to their post."""

from typing import Any, ClassVar

import attrs

from ai.agent import Agent
from ai.alert.conduct import conduct_of
from ai.alert.ladder import AlertSettings, Level
from ai.alert.lookout import Lookouts, standing_row
from ai.alert.wariness import Post, Suspicions, Wariness
from ai.places import gap_between, place_fields
from ai.task import Finish, Task, Tree, Wait
from ai.tasks.approach import Approach, PressOn, look_round
from ai.tasks.movement import MoveTo, Pace
from ai.tasks.subduing import subdue
from vw_runtime import Settings, System, compared, setting
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.entities.people import Activity, routine_of
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

_CLOSE_IN = 0.75  # The share of their reach to which fighters close.
_LEAST_RETRY_S = 5.0  # After a stop that could not be reached.


@attrs.frozen
class GuardSettings(Settings):
    registered_as = "guard"

    curious_within_m: float = setting(
        2.2, "How near the curious go to the last known place.", low=0.2
    )
    alert_within_m: float = setting(1.2, "How near the alert go.", low=0.2)
    alert_speed: float = setting(2.4, "How fast the alert go there, in m/s.", low=0.1, high=12)
    give_up_s: float = setting(30.0, "How long they investigate with no new evidence.", low=0.1)
    search_s: float = setting(4.0, "How long they take to look all round once there.", low=0.1)
    chase_speed: float = setting(4.2, "How fast the hostile run, in m/s.", low=0.1, high=12)
    reach_m: float = setting(1.6, "How far a blow reaches.", low=0.7)
    blow_every_s: float = setting(1.2, "The time that each blow takes.", low=0.1)


@attrs.define(eq=False)
class Round:
    id: int  # Of the body, since a name can be used again.
    stops: list[Position]
    pause_s: float
    speed: float | None
    next: int = 0


@attrs.define(eq=False)
class Rounds(System):
    """Kept apart from the task, so that a round outlasts a brain."""

    of: dict[str, Round] = attrs.Factory(dict)  # By name.

    def fingerprint(self) -> object:
        return len(self.of)


def _soon(agent: Agent) -> Wait:
    """Until just after the ladder next moves."""
    world = agent.world
    every = world.clock.frames_in(world.get(AlertSettings).look_every_s)
    return Wait(world.frame + every - (world.frame - 1) % every)


def _wariness(agent: Agent) -> Wariness | None:
    return agent.world.get(Suspicions).of.get(agent.name)


@attrs.define
class Patrol(Task):
    """Goes from stop to stop for ever. A stop that cannot be reached is left out for this lap."""

    activity: ClassVar[Activity] = Activity.PATROL
    resumes: ClassVar[bool] = True

    walking: bool = attrs.field(default=False, eq=False)
    leave_frame: int = attrs.field(default=0, eq=False)

    def start(self, agent: Agent) -> None:
        self.walking, self.leave_frame = False, 0

    def advance(self, agent: Agent) -> Wait:
        world, beat = agent.world, agent.world.get(Rounds).of.get(agent.name)
        if beat is None or beat.id != world.get(Bodies).cells.id[agent.row]:
            return Wait()
        if self.walking and (result := agent.delegated_result) is not None:
            if result.succeeded:
                stop = place_fields(beat.stops[beat.next])
                world.journal.story("walk.arrived", agent.name, None, agent.cause, **stop)
            else:
                world.journal.story(
                    "patrol.skipped",
                    agent.name,
                    result.reason,
                    agent.cause,
                    **place_fields(beat.stops[beat.next]),
                )
            beat.next, self.walking = (beat.next + 1) % len(beat.stops), False
            pause_s = beat.pause_s if result.succeeded else max(beat.pause_s, _LEAST_RETRY_S)
            self.leave_frame = world.frame + max(world.clock.frames_in(pause_s), 1)
        if not self.walking and world.frame >= self.leave_frame:
            self.walking = True
            agent.delegate(Tree.MOVEMENT, MoveTo(beat.stops[beat.next]))
            agent.delegate(Tree.MOTION, Pace(beat.speed or agent.walk_speed))
        return Wait() if self.walking else Wait(self.leave_frame)


@attrs.define
class Investigate(Approach):
    activity: ClassVar[Activity] = Activity.INVESTIGATE

    begun: int | None = attrs.field(default=None, eq=False)
    begun_frame: int = attrs.field(default=0, eq=False)
    there_frame: int | None = attrs.field(default=None, eq=False)

    def start(self, agent: Agent) -> None:
        super().start(agent)
        self.begun_frame, self.there_frame = agent.world.frame, None
        if (wary := _wariness(agent)) is not None and Level.IDLE < wary.level < Level.HOSTILE:
            wary.investigating, wary.duty_frame = True, FOR_EVER
            self.begun = agent.world.journal.story(
                "investigation.begun",
                agent.name,
                wary.cause,
                agent.cause,
                **place_fields(wary.place),
            )

    def advance(self, agent: Agent) -> Wait | Finish:
        world, wary, settings = agent.world, _wariness(agent), agent.world.get(GuardSettings)
        if wary is None or self.begun is None:
            return Finish()
        spent_s = (world.frame - max(wary.evidence_frame, self.begun_frame)) * world.dt
        if spent_s >= settings.give_up_s:
            return self._end(
                agent, "timed_out", **compared(spent_s, settings.give_up_s, "guard.give_up_s")
            )
        curious = wary.level is Level.CURIOUS
        within_m = settings.curious_within_m if curious else settings.alert_within_m
        speed = agent.walk_speed if curious else settings.alert_speed
        outcome = self.approach(agent, wary.place, within_m, speed)
        if outcome is None or wary.rate:
            self.there_frame = None
            if outcome is not None:
                agent.walking.face(agent.row, wary.place.x, wary.place.y)
            return _soon(agent)
        self.there_frame = self.there_frame or world.frame
        searched_s = (world.frame - self.there_frame) * world.dt
        if searched_s >= settings.search_s:
            reason = "nothing_found" if outcome == "arrived" else outcome
            return self._end(
                agent, reason, **compared(searched_s, settings.search_s, "guard.search_s")
            )
        look_round(agent, wary.place, searched_s / settings.search_s)
        return _soon(agent)

    def stop(self, agent: Agent) -> None:
        if self.begun is not None:
            self._end(agent, "interrupted")

    def _end(self, agent: Agent, reason: str, **numbers: Any) -> Finish:
        world = agent.world
        ended = world.journal.story(
            "investigation.ended", agent.name, reason, self.begun, **numbers
        )
        self.begun = None
        if (wary := _wariness(agent)) is not None:
            wary.investigating = False
            if reason != "interrupted":
                wary.searched, wary.duty_frame = ended, world.frame
        return Finish(reason)


@attrs.define
class Fight(Approach):
    """Runs to where the target was last known to be, and strikes only at whom it sees there."""

    activity: ClassVar[Activity] = Activity.FIGHT

    blow_frame: int = attrs.field(default=0, eq=False)  # The soonest for the next.

    def advance(self, agent: Agent) -> Wait | Finish:
        world, wary, settings = agent.world, _wariness(agent), agent.world.get(GuardSettings)
        if wary is None or wary.level is not Level.HOSTILE:
            return Finish()
        bodies, wary.duty_frame = world.get(Bodies), FOR_EVER
        if self.approach(agent, wary.place, settings.reach_m * _CLOSE_IN, settings.chase_speed):
            if wary.rate:
                agent.walking.face(agent.row, wary.place.x, wary.place.y)
            else:
                lost_s = (world.frame - wary.contact_frame) * world.dt
                look_round(agent, wary.place, lost_s / settings.search_s)
        foe = standing_row(bodies, wary.target)
        in_view = wary.target in world.get(Lookouts).seen.get(agent.name, {})
        if foe is None or not in_view or bodies.cells.riding[foe]:
            return _soon(agent)
        gap_m = gap_between(agent.position, bodies.position(foe))
        if gap_m <= settings.reach_m and world.frame >= self.blow_frame:
            self.blow_frame = world.frame + world.clock.frames_in(settings.blow_every_s)
            subdue(world, foe, conduct_of(world, agent.row).blow, agent.name, agent.cause)
        return _soon(agent)


@attrs.define
class ReturnToPost(Task):
    activity: ClassVar[Activity] = Activity.WALK_TO

    post: Post | None = attrs.field(default=None, eq=False)

    def start(self, agent: Agent) -> None:
        wary, stands = _wariness(agent), routine_of(agent.world, agent.row) is Activity.STAND
        if wary is not None and wary.post is not None and stands:
            self.post, wary.returning = wary.post, True
            agent.delegate(Tree.MOVEMENT, MoveTo(self.post.at))
            agent.delegate(Tree.MOTION, Pace(agent.walk_speed))

    def advance(self, agent: Agent) -> Wait | Finish:
        if self.post is None:
            return Finish()
        if (result := agent.delegated_result) is None:
            return Wait()
        if (wary := _wariness(agent)) is not None:
            wary.post = None
        if result.succeeded:
            at, (east, north) = agent.position, self.post.facing
            agent.walking.face(agent.row, at.x + east, at.y + north)
            agent.world.journal.story(
                "walk.arrived", agent.name, None, agent.cause, **place_fields(self.post.at)
            )
        return result

    def stop(self, agent: Agent) -> None:
        if (wary := _wariness(agent)) is not None:
            wary.returning = False


GUARDING_TASKS = (Patrol, Investigate, Fight, ReturnToPost, PressOn)
