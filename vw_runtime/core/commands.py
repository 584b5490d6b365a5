"""Commands: the one entrance for everything from outside, in live play and in replay alike."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import attrs

from vw_runtime.core.records import Link, Named, StoryEvent
from vw_runtime.core.registry import registered_name

if TYPE_CHECKING:
    from vw_runtime.core.world import World

Who = Annotated[str, "who"]
"""A command field that names someone. Slices check it against their actors."""

Where = Annotated[tuple[float, float] | str, "where"]
"""A command field that is a place: x and y, someone's name, or a name on the map."""


COMMAND_EVENTS = (
    StoryEvent(
        "command.received",
        "A command entered the world.",
        ("command", "arguments"),
        reasons=(),
        choices={"command": Named("command")},
        says="the command {command} was given",
    ),
    StoryEvent(
        "command.refused",
        "A command could not be carried out.",
        ("command", "detail"),
        choices={"command": Named("command")},
        usual_reasons=(
            *("nobody_there", "name_taken", "not_a_player", "is_a_player", "foreign_brain"),
            *("unknown_place", "off_the_map", "not_walkable", "unreachable", "no_door"),
            *("already_locked", "already_unlocked", "not_a_prop", "no_representation"),
            *("nothing_named", "unknown_sphere", "nothing_to_demolish"),
        ),
        says="the command {command} was refused: {detail}",
        instead_of=(Link("command.received"),),
    ),
)


class RefusalError(Exception):
    """Raised by a command that cannot act now. It is journalled, and the frame goes on."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


@attrs.frozen
class Command:
    """Subclass with `@attrs.frozen`. Fields are numbers, text, booleans, `Who` and `Where`."""

    category: ClassVar[str] = "command"
    is_streamed: ClassVar[bool] = False  # Given frame after frame, so received in the trace only.

    def apply(self, world: "World", cause: int | None) -> None:
        """Act, at the start of the control phase. Pass `cause` on to the records that follow."""
        raise NotImplementedError


@attrs.frozen
class Order:
    """A command for the next frame, with the story record that prompted it, if any."""

    command: Command
    cause: int | None = None


def arguments_of(command: Command) -> dict[str, Any]:
    """The fields that are set, as JSON would give them back."""
    fields = attrs.asdict(command, recurse=False).items()
    return {k: list(v) if isinstance(v, tuple) else v for k, v in fields if v is not None}


def carry_out(order: Order, world: "World") -> None:
    name, arguments = registered_name(type(order.command)), arguments_of(order.command)
    target = arguments.get("target")
    tell = world.journal.trace if order.command.is_streamed else world.journal.story
    told = tell("command.received", target, cause=order.cause, command=name, arguments=arguments)
    received = told or order.cause
    try:
        order.command.apply(world, received)
    except RefusalError as refusal:
        world.journal.story(
            "command.refused", target, refusal.reason, received, command=name, detail=refusal.detail
        )
