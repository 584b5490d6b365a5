"""What tips and beliefs write in the journal, and how those records lead to one another."""

from vw_runtime import Link, StoryEvent
from vw_runtime.core.records import Named

_TIP = ("faction", "channel", "kind", "subject", "description", "confidence", "x", "y")
_ROUTE = {"faction": Named("faction"), "channel": Named("channel")}


def _command(name: str) -> Link:
    return Link("command.received", {"command": (name,)}, anyone=True)


KNOWLEDGE_EVENTS = (
    StoryEvent(
        "tip.sent",
        "Someone sent word to a faction. The fields are what they said.",
        (*_TIP, "delay_s"),
        reasons=(),
        choices=_ROUTE,
        says="{entity} sent word to the {faction} ({channel})",
    ),
    StoryEvent(
        "tip.arrived",
        "Word reached a faction, and made or refreshed an entry. The fields are what got through.",
        (*_TIP, "entry"),
        reasons=("new", "same_subject", "same_matter", "same_description"),
        choices=_ROUTE,
        says="word from {entity} reached the {faction}",
        follows=(Link("tip.sent", alike=True),),
    ),
    StoryEvent(
        "tip.cancelled",
        "A sender was silenced before their word arrived.",
        ("faction", "channel", "kind"),
        usual_reasons=("knocked_out", "killed", "removed", "arrested", "command"),
        choices=_ROUTE,
        says="word from {entity} never reached the {faction}",
        instead_of=(Link("tip.arrived"),),
    ),
    StoryEvent(
        "belief.dropped",
        "A faction forgot an entry. The entity is its subject, if they knew the name.",
        ("faction", "entry", "description"),
        usual_reasons=("faded", "asked"),
        choices={"faction": Named("faction")},
        says="the {faction} forgot entry {entry}",
        follows=(_command("forget"),),
    ),
    StoryEvent(
        "faction.alert_changed",
        "A faction's alert rose, was set, or decayed past a step.",
        ("faction", "to", "was"),
        reasons=("tip", "set", "decayed"),
        choices={"faction": Named("faction")},
        says="the alert of the {faction} went from {was} to {to}",
        follows=(Link("tip.arrived", anyone=True), _command("set_faction_alert")),
    ),
)
