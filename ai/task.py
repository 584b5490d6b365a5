"""Tasks: small state machines, with all their state in fields."""

import enum
from typing import TYPE_CHECKING, ClassVar, Self

import attrs

from ai.events import Event
from vw_runtime import World
from vw_runtime.core.clock import FOR_EVER
from vw_runtime.entities.people import Activity, Worth

if TYPE_CHECKING:
    from ai.agent import Agent


class Tree(enum.Enum):
    """The four things that an NPC does side by side, in the order they run."""

    PRIMARY = "primary"  # What it is doing.
    SECONDARY = "secondary"  # What its hands and head are doing meanwhile.
    MOVEMENT = "movement"  # Where it is going.
    MOTION = "motion"  # How fast.


@attrs.frozen
class Wait:
    """Nothing to do until this frame, or until a move intent or a delegated task ends."""

    until_frame: int = FOR_EVER


@attrs.frozen
class Finish:
    reason: str = "completed"
    succeeded: bool = True
    then: "Task | None" = None  # Takes the finished task's place at once.


@attrs.define
class Task:
    """Subclass with `@attrs.define`. Give fields that are progress, not parameters, `eq=False`:
    two tasks that compare equal are the same task."""

    category: ClassVar[str] = "task"
    activity: ClassVar[Activity] = Activity.OTHER
    worth: ClassVar[Worth] = Worth.ORDINARY  # Advice on culling.
    resumes: ClassVar[bool] = False  # After being pre-empted; otherwise it is aborted.

    @classmethod
    def from_event(cls, world: World, name: str, event: Event) -> Self:
        """The task with which the NPC called `name` would respond to the event."""
        return cls()

    def looks_like(self) -> Activity:
        """What others see it doing now, if that changes as it goes."""
        return self.activity

    def start(self, agent: "Agent") -> None:
        """Called on starting, and again on each resuming."""

    def advance(self, agent: "Agent") -> Wait | Finish | None:
        """`None` asks to be advanced again in the next frame."""
        return Wait()

    def stop(self, agent: "Agent") -> None:
        """Free what `start` took. Called on finishing, and on being pre-empted or aborted."""


@attrs.define
class TimedTask(Task):
    seconds: float = 1.0
    until_frame: int = attrs.field(default=0, eq=False, kw_only=True)

    def start_timer(self, world: World) -> None:
        self.until_frame = self.until_frame or world.frame + world.clock.frames_in(self.seconds)

    def start(self, agent: "Agent") -> None:
        self.start_timer(agent.world)

    def advance(self, agent: "Agent") -> Wait | Finish | None:
        return Finish() if agent.world.frame >= self.until_frame else Wait(self.until_frame)


@attrs.define
class Reflex(TimedTask):
    """A task simple enough for someone with no brain: it sets their row going, for a while."""

    worth: ClassVar[Worth] = Worth.KEEP

    def act_alone(self, world: World, row: int) -> None:
        raise NotImplementedError
