"""What the ladder writes in the journal, and how those records lead to one another."""

from ai.alert.ladder import CAUSES, Level
from vw_runtime import Link, StoryEvent

_LEVELS = tuple(level.word for level in Level)
_DUTIES = ("investigate", "fight", "return_to_post")
_STIRRING = (*CAUSES, "quiet", "target_down", "went_down")
_SIGHTS = ("suspect", "trespasser", "foe", "body", "attack")
_EVIDENCE = (
    Link("event.perceived"),
    Link("person.sighted"),
    Link("person.hurt"),
    Link("person.attacked"),
    Link("word.received"),
)


def _command(name: str) -> Link:
    return Link("command.received", {"command": (name,)}, anyone=True)


ALERT_EVENTS = (
    StoryEvent(
        "alert.changed",
        "Someone moved up or down the alert ladder. `faction_alert` is given if it sped a climb.",
        ("to", "was", "target", "faction_alert", "x", "y"),
        reasons=(*_STIRRING, "calmed"),
        choices={"to": _LEVELS},
        says="{entity} went from {was} to {to}",
        follows=_EVIDENCE,
        leads_to=(Link("task.started", {"reason": _STIRRING}, only=_DUTIES),),
    ),
    StoryEvent(
        "alert.kept",
        "Something added to someone's suspicion, and they stayed on their rung.",
        ("level", "added"),
        reasons=("below_threshold", "no_target", "already_hostile", "is_down"),
        says="{entity} stayed {level}",
        instead_of=(Link("alert.changed"),),
    ),
    StoryEvent(
        "person.sighted",
        "A guard caught sight of someone who matters.",
        ("who", "strength"),
        reasons=_SIGHTS,
        says="{entity} caught sight of {who}",
    ),
    StoryEvent(
        "person.unseen",
        "A guard did not see someone who matters.",
        ("who", "task"),
        choices={"task": _DUTIES},
        trace_only=True,
        says="{entity} did not see {who}",
        instead_of=(
            *(Link(event) for event in ("person.sighted", "alert.changed", "combat.entered")),
            Link("investigation.begun"),
            Link("task.started", alike=True),
        ),
    ),
    StoryEvent(
        "person.attacked",
        "Someone was the victim of a hostile act.",
        ("by",),
        reasons=(),
        says="{by} attacked {entity}",
        follows=(_command("attack"),),
    ),
    StoryEvent(
        "patrol.skipped",
        "A guard could not reach a stop of their round.",
        ("x", "y"),
        says="{entity} left out the stop at [{x}, {y}]",
    ),
    StoryEvent(
        "investigation.begun",
        "A guard set off for the last known place.",
        ("x", "y"),
        reasons=CAUSES,
        says="{entity} went to look at [{x}, {y}]",
        follows=(Link("task.started", {"task": ("investigate",)}),),
    ),
    StoryEvent(
        "investigation.ended",
        "A guard stopped looking.",
        reasons=("nothing_found", "timed_out", "unreachable", "interrupted"),
        says="{entity} stopped looking",
        follows=(Link("investigation.begun"),),
    ),
    StoryEvent(
        "combat.entered",
        "Someone became hostile.",
        ("target",),
        reasons=CAUSES,
        says="{entity} entered combat with {target}",
        follows=(Link("alert.changed", {"to": ("hostile",)}),),
    ),
    StoryEvent(
        "combat.left",
        "Someone stopped being hostile.",
        ("target",),
        reasons=("quiet", "target_down", "went_down"),
        says="{entity} left combat with {target}",
    ),
    StoryEvent(
        "reinforcements.called",
        "Someone who entered combat called their allies.",
        ("target", "x", "y"),
        reasons=(),
        says="{entity} called for help against {target}",
        follows=(Link("combat.entered"),),
    ),
    StoryEvent(
        "reinforcements.withheld",
        "Someone entered combat and called nobody.",
        reasons=("cooling_down", "may_not_call"),
        says="{entity} did not call for help",
        instead_of=(Link("reinforcements.called"),),
    ),
    StoryEvent(
        "warning.shouted",
        "Someone shouted a warning.",
        ("urgency", "x", "y"),
        reasons=(),
        says="{entity} shouted a warning",
        follows=(_command("shout"),),
    ),
    StoryEvent(
        "word.received",
        "Someone took in a call for allies, a warning or a report.",
        ("by",),
        reasons=("call", "warning", "report"),
        says="{entity} had word from {by}",
        follows=(
            Link("reinforcements.called", anyone=True),
            Link("warning.shouted", anyone=True),
            Link("command.received", {"command": ("tip_off",)}),
        ),
    ),
    StoryEvent(
        "word.missed",
        "A call or a warning did not reach someone, or was no news to them.",
        ("by",),
        trace_only=True,
        says="word from {by} did not move {entity}",
        instead_of=(Link("word.received"),),
    ),
)
