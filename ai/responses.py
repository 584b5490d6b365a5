"""The response table: which events call for which task, in which tree and at what priority."""

from collections.abc import Iterator
from typing import ClassVar

import attrs

from ai.task import Task, Tree
from vw_runtime import InputError, World, setting
from vw_runtime.entities.stimuli import StimulusKind

_FLEE_FROM_INTENSITY = 0.25


@attrs.frozen
class Response:
    """One row. The decision maker chooses among the rows that fit an event, and doing nothing."""

    category: ClassVar[str] = "response"

    event: str  # The name of a `StimulusKind`.
    task: str
    tree: Tree = Tree.PRIMARY
    priority: int = setting(50, "A higher one pre-empts a lower one in its tree.", low=11)
    drive: str = setting(
        "curiosity",
        "The drive that it answers. A duty is never shirked.",
        choices=("fear", "curiosity", "duty"),
    )
    weight: float = setting(1.0, "Scales that drive.")
    from_intensity: float = setting(0.0, "The least intensity that calls for it.")
    below_intensity: float = setting(2.0, "The intensity at which it stops applying.")
    at_wheel: bool = False  # For drivers, who have no others; otherwise for people on foot.
    armed: bool | None = None  # Only for those whose senses are armed, or are not; or for all.

    @property
    def name(self) -> str:
        return f"{self.event}.{self.task}"


def check_responses(world: World) -> None:
    """Refuse a table that would fail, or stay silent, in the middle of a run."""
    for response in world.tuning.all(Response).values():
        try:
            world.registry.find(StimulusKind.category, response.event)
            task = world.registry.find(Task.category, response.task)
        except InputError as error:
            raise InputError(f"response {response.name}: {error}") from None
        needed = [field.name for field in attrs.fields(task) if field.default is attrs.NOTHING]
        if needed and task.from_event.__func__ is vars(Task)["from_event"].__func__:
            raise InputError(
                f"response {response.name}: {task.__name__} needs {needed[0]!r}; "
                "give it a default, or a `from_event` that supplies it"
            )


def _to_danger(event: str, priority: int = 80) -> Iterator[Response]:
    strong = _FLEE_FROM_INTENSITY
    yield Response(event, "flee", Tree.PRIMARY, priority, "fear", 1.0, strong, armed=False)
    yield Response(event, "watch", priority=50, from_intensity=strong)
    yield Response(event, "startle", Tree.MOTION, 60, "fear", 3.0, 0.0, strong, armed=False)


def _at_wheel(event: str, task: str, drive: str) -> Response:
    priority = 80 if drive == "fear" else 50
    return Response(
        event, task, Tree.PRIMARY, priority, drive, 1.0, _FLEE_FROM_INTENSITY, at_wheel=True
    )


RESPONSES = (
    *(response for event in ("gunshot", "crash", "alarm") for response in _to_danger(event)),
    *_to_danger("panic", 75),
    Response("water", "flee", priority=70, drive="fear", from_intensity=0.6),
    Response("water", "startle", Tree.MOTION, 60, "fear", below_intensity=0.6),
    Response("blackout", "startle", Tree.MOTION, 60, "fear"),
    *(Response(event, "flee", priority=90, drive="fear") for event in ("explosion", "monster")),
    *(_at_wheel(event, "speed_away", "fear") for event in ("gunshot", "explosion", "monster")),
    _at_wheel("gunshot", "pull_up", "curiosity"),
    _at_wheel("crash", "pull_up", "fear"),
)
