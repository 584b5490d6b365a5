"""What the journal says of heat, manhunts and arrests."""

from vw_runtime import StoryEvent
from vw_runtime.core.records import Link

CLEARINGS = ("lay_low", "safehouse", "paid", "arrested")
_CHANGED = Link("wanted.changed")
_COOLED = Link("wanted.changed", only=("lay_low", "safehouse"))

WANTED_EVENTS = (
    StoryEvent(
        "wanted.changed",
        "Someone's heat, stars or bounty changed. Heat that climbs is told at each new star.",
        ("heat", "stars", "bounty", "stars_before", "crime", "factor"),
        reasons=("charged", "contact", "vehicle", "command", *CLEARINGS),
        says="{entity} is at wanted level {stars}, with {heat} heat and a bounty of {bounty}",
        follows=(Link("crime.reported", anyone=True),),
    ),
    StoryEvent(
        "wanted.cooling",
        "Someone wanted is unseen, unheard and away from the last known place.",
        reasons=("away",),
        says="{entity} began to lie low",
        follows=(_CHANGED,),
    ),
    StoryEvent(
        "wanted.still_hot",
        "Someone wanted has yet to begin lying low. It is told once a second.",
        reasons=("seen", "too_near"),
        trace_only=True,
        says="{entity} could not lie low",
        instead_of=(Link("wanted.cooling"), _COOLED),
    ),
    StoryEvent(
        "wanted.cooling_stopped",
        "The time that someone has lain low starts again from nothing.",
        ("after_s",),
        reasons=("too_near", "heard", "seen", "charged"),
        says="{entity} stopped lying low after {after_s} s",
        instead_of=(_COOLED,),
    ),
    StoryEvent(
        "fine.paid",
        "Someone paid to clear their heat and bounty.",
        ("cost", "stars", "bounty"),
        reasons=(),
        says="{entity} paid a fine of {cost}",
        follows=(Link("command.received", {"command": ("pay_off",)}),),
    ),
    StoryEvent(
        "person.questioned",
        "An officer found out, at arm's length, whether someone is wanted.",
        ("by", "manhunt"),
        reasons=("innocent", "no_longer_wanted", "wanted"),
        says="{entity} was questioned by {by}",
        instead_of=(Link("person.arrested", {"reason": ("innocent", "no_longer_wanted")}),),
    ),
    StoryEvent(
        "body.identified",
        "An officer found out, at arm's length, whether someone dead who fits is the suspect.",
        ("by", "manhunt"),
        reasons=("innocent", "suspect"),
        says="{by} identified the body of {entity}",
        instead_of=(Link("person.arrested"),),
    ),
    StoryEvent(
        "person.arrested",
        "Someone was taken into custody, which settles their heat and bounty.",
        ("by", "manhunt", "stars", "bounty", "x", "y"),
        reasons=(),
        says="{entity} was arrested by {by}",
        follows=(Link("person.questioned"),),
    ),
    StoryEvent(
        "manhunt.called_off",
        "The police learned that there is nobody left to look for.",
        ("manhunt",),
        reasons=("arrested", "paid", "no_longer_wanted", "dead", "command"),
        says="manhunt {manhunt} was called off",
    ),
)
