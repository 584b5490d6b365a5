"""Registers observers' types and data, and declares what they write in the journal."""

from ai.knowledge.channels import Message, Recipient
from ai.knowledge.observing.commands import Observe, ReportSighting
from ai.knowledge.observing.contact import HALT, HALT_RESPONSES, ContactSettings, StandHalted
from ai.knowledge.observing.sightings import Observer, ObserverSettings, Sighting, Track
from ai.knowledge.observing.system import Observers
from ai.perception.sight import VERDICTS
from vw_runtime import Link, Reason, Registry, StoryEvent, World

_SEEN = ("description", "entry", "x", "y")
_EVENTS = (
    StoryEvent(
        "observer.sighted",
        "An observer caught sight of their subject, or of someone who fits an entry. `who` is the "
        "truth, which the observer is not told.",
        ("who", "quality", *_SEEN),
        reasons=("fits", "subject"),
        says="{entity} caught sight of {who}",
        follows=(
            Link("tip.arrived", anyone=True),
            Link("command.received", {"command": ("observe",)}, anyone=True),
        ),
    ),
    StoryEvent(
        "observer.missed",
        "An observer looked round, and did not pick out a player or an actor.",
        ("who",),
        reasons=(*VERDICTS[1:], "no_fit", "passed_over"),
        trace_only=True,
        says="{entity} did not pick out {who}",
        instead_of=(Link("observer.sighted"),),
    ),
    StoryEvent(
        "observer.lost",
        "An observer stopped following someone. The fields are what they last saw.",
        _SEEN,
        reasons=("out_of_sight", "no_fit", "ruled_out", "distracted", "is_down"),
        says="{entity} stopped following someone at [{x}, {y}]",
        follows=(Link("observer.sighted"),),
    ),
    StoryEvent(
        "observer.withheld",
        "An observer had someone in sight, and did not report them.",
        reasons=("unsure", "too_vague", "implausible", "someone_else"),
        trace_only=True,
        says="{entity} kept a sighting to themselves",
        instead_of=(Link("tip.sent"),),
    ),
    StoryEvent(
        "evidence.found",
        "An observer came upon a body.",
        ("who", "x", "y"),
        reasons=("unconscious", "dead"),
        says="{entity} found {who}",
        follows=(Link("person.died", anyone=True), Link("person.knocked_out", anyone=True)),
    ),
    StoryEvent(
        "person.halted",
        "An officer made someone stand still.",
        ("by",),
        reasons=("called", "held"),
        says="{entity} was halted by {by}",
        follows=(Link("observer.sighted", anyone=True),),
    ),
    StoryEvent(
        "halt.ignored",
        "An officer called on someone to stop, and they did not have to.",
        ("by",),
        reasons=("is_player", "in_vehicle", "running"),
        trace_only=True,
        says="{entity} did not stop for {by}",
        instead_of=(Link("person.halted"),),
    ),
)


def _unfile(world: World, message: Message, reason: str, record: int) -> None:
    """Evidence whose finder was silenced is still there for the next to file."""
    filed = world.get(Observers).filed.get(message.faction, [])
    if message.tip.about in filed:
        filed.remove(message.tip.about)


_FILING = Recipient("evidence", lambda world, message, entry, record: None, _unfile)


def register(registry: Registry) -> None:
    registry.add(Sighting, Track, Observer, ObserverSettings, ContactSettings, _FILING)
    registry.add(HALT, StandHalted, *HALT_RESPONSES, Observe, ReportSighting)
    registry.add(*_EVENTS, Reason("not_seen"), Reason("withdrawn"))
