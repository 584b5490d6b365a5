"""Word on its way to a faction: late, blurred, and lost if its sender is silenced first."""

import math
from collections.abc import Callable
from typing import ClassVar

import attrs

from ai.knowledge.factions import Entry, Faction, Factions, Tip, fields_of
from vw_runtime import Record, System, World, compared, setting
from vw_runtime.core.maths import direction
from vw_runtime.entities.harm import Health
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position

_SILENCED_BY = {
    "person.knocked_out": "knocked_out",
    "person.died": "killed",
    "entity.removed": "removed",
}
_SILENT_WHEN = {Health.UNCONSCIOUS: "knocked_out", Health.DEAD: "killed"}


@attrs.frozen
class Channel:
    category: ClassVar[str] = "channel"

    name: str
    delay_s: float = setting(0.0, "How long word takes.")
    error_m: float = setting(0.0, "The most by which the place is wrong.")
    traits_lost: float = setting(0.0, "The share of a description that is lost.", high=1)
    confidence: float = setting(1.0, "Scales the sender's confidence.", high=1)


CHANNELS = (
    Channel("direct"),
    Channel("shout", 0.5, 3.0, 0.25, 0.85),
    Channel("radio", 2.0, 6.0, 0.35, 0.75),
    Channel("in_person", 8.0, 15.0, 0.55, 0.6),
)


@attrs.frozen
class Message:
    sender: str
    faction: str
    channel: str
    tip: Tip  # As it will arrive.
    sent_frame: int
    due_frame: int
    record: int  # Its `tip.sent`, which also serves as its id.
    cause: int | None  # What the sender gave as the cause.


@attrs.frozen
class Recipient:
    """Is told how every message ends. The number is the record that says so, and the text is why
    it was cancelled. If it holds word that is not yet on a channel, such as a call being made,
    `silenced` has `silence`'s arguments, stops that sender's, and returns how many it stopped."""

    category: ClassVar[str] = "recipient"

    name: str
    arrived: Callable[[World, Message, Entry, int], None]
    cancelled: Callable[[World, Message, str, int], None] | None = None
    silenced: Callable[[World, str, str, int | None], int] | None = None


@attrs.define(eq=False)
class Messages(System):
    in_flight: dict[int, Message] = attrs.Factory(dict)  # By record, oldest first.
    # By a message's record: why its sender fell silent since the last control phase, and the cause.
    doomed: dict[int, tuple[str, int]] = attrs.Factory(dict)

    def attach(self, world: World) -> None:
        world.journal.subscribe(self._hear)

    def fingerprint(self) -> object:
        return len(self.in_flight)  # Each is in the story already.

    def control(self, world: World) -> None:
        if not self.in_flight:
            return
        for message in list(self.in_flight.values()):
            if message.record in self.doomed:
                self.cancel(world, message, *self.doomed[message.record])
            elif world.frame >= message.due_frame:
                self.deliver(world, message)

    def deliver(self, world: World, message: Message) -> None:
        if self.in_flight.pop(message.record, None) is None:  # A recipient has silenced its sender.
            return
        entry, told = world.get(Factions).learn(
            world, message.faction, message.tip, message.sender, message.record, message.channel
        )
        for recipient in world.registry.all(Recipient.category).values():
            recipient.arrived(world, message, entry, told)

    def cancel(self, world: World, message: Message, reason: str, cause: int | None) -> None:
        if self.in_flight.pop(message.record, None) is None:
            return
        self.doomed.pop(message.record, None)
        waited_s = (world.frame - message.sent_frame) * world.dt
        delay_s = (message.due_frame - message.sent_frame) * world.dt
        told = world.journal.story(
            "tip.cancelled",
            message.sender,
            reason,
            cause,
            faction=message.faction,
            channel=message.channel,
            kind=message.tip.kind,
            **compared(waited_s, delay_s, f"channel.{message.channel}.delay_s"),
        )
        for recipient in world.registry.all(Recipient.category).values():
            if recipient.cancelled is not None:
                recipient.cancelled(world, message, reason, told)

    def _hear(self, record: Record) -> None:
        if self.in_flight and record.id is not None and (reason := why_silenced(record)):
            for message in self.in_flight.values():
                if message.sender == record.entity:
                    self.doomed.setdefault(message.record, (reason, record.id))


def why_silenced(record: Record) -> str | None:
    """If a record silences whom it is about. A cull does not, or the camera would decide it."""
    if record.event == "entity.removed" and record.reason != "command":
        return None
    return _SILENCED_BY.get(record.event)


def send(
    world: World, sender: str, faction: str, channel: str, tip: Tip, cause: int | None
) -> Message:
    """The sender need not be awake. With no delay, recipients are told before this returns."""
    world.registry.find(Faction.category, faction)
    world.registry.find(Channel.category, channel)
    way, messages = world.tuning.all(Channel)[channel], world.get(Messages)
    fields = {"faction": faction, "channel": channel, "delay_s": way.delay_s, **fields_of(tip)}
    told = world.journal.story("tip.sent", sender, None, cause, **fields)
    due_frame = world.frame + world.clock.frames_in(way.delay_s)
    garbled = _garbled(world, sender, way, tip)
    message = Message(sender, faction, channel, garbled, world.frame, due_frame, told, cause)
    messages.in_flight[told] = message
    bodies = world.get(Bodies)
    row = bodies.row_of.get(sender)
    if row is not None and bodies.cells.condition[row] in _SILENT_WHEN:
        messages.cancel(world, message, _SILENT_WHEN[bodies.cells.condition[row]], told)
    elif due_frame == world.frame:
        messages.deliver(world, message)
    return message


def silence(world: World, sender: str, reason: str, cause: int | None) -> int:
    """Cancel all that a sender has in flight. Returns how many messages that was."""
    messages = world.get(Messages)
    theirs = [message for message in messages.in_flight.values() if message.sender == sender]
    for message in theirs:
        messages.cancel(world, message, reason, cause)
    stopped = len(theirs)
    for recipient in world.registry.all(Recipient.category).values():
        if recipient.silenced is not None:
            stopped += recipient.silenced(world, sender, reason, cause)
    return stopped


def _garbled(world: World, sender: str, way: Channel, tip: Tip) -> Tip:
    draws, at = world.draws, tip.at
    error_m = way.error_m * math.sqrt(draws.unit("tip error", sender, world.frame))
    east, north = direction(draws.between(0.0, 360.0, "tip bearing", sender, world.frame))
    return attrs.evolve(
        tip,
        description=tip.description.after_losing(way.traits_lost),
        at=Position(at.x + error_m * east, at.y + error_m * north, at.level),
        confidence=tip.confidence * way.confidence,
        seen_frame=world.frame if tip.seen_frame is None else tip.seen_frame,
    )
