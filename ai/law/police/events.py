"""What the police tell the journal."""

from vw_runtime import StoryEvent
from vw_runtime.core.records import Link

_NEWS = (
    Link("wanted.changed", {"reason": ("charged", "command")}),
    Link("crime.reported", {"reason": ("disturbance", "body")}, anyone=True),
)
_DISPATCH = (Link("police.dispatched", anyone=True),)
_SENT = ("manhunt", "stars", "units", "x", "y")
_CHECKED = ("by", "fit", "seen")

POLICE_EVENTS = (
    StoryEvent(
        "police.dispatched",
        "The first units of a manhunt were sent. It is about the true culprit, if there is one.",
        _SENT,
        reasons=("suspect", "disturbance"),
        says="the police sent {units} to [{x}, {y}]",
        follows=_NEWS,
        leads_to=(Link("unit.called", anyone=True),),
    ),
    StoryEvent(
        "police.not_sent",
        "A manhunt has nobody to send, or not yet.",
        ("manhunt",),
        reasons=("switched_off", "no_force", "all_busy"),
        says="the police sent nobody",
        instead_of=(Link("police.dispatched"),),
    ),
    StoryEvent(
        "police.reinforced",
        "More units were sent, for more stars or to replace those lost.",
        _SENT,
        reasons=("stars", "replacement"),
        says="the police sent {units} as well",
        follows=_DISPATCH,
    ),
    StoryEvent(
        "police.redirected",
        "News moved the place that a manhunt's units make for.",
        ("manhunt", "x", "y"),
        reasons=(),
        says="the police now made for [{x}, {y}]",
        follows=_DISPATCH,
    ),
    StoryEvent(
        "police.joined",
        "An officer who was there anyway saw someone who fits, and joined a manhunt.",
        ("manhunt",),
        reasons=(),
        says="{entity} joined the manhunt",
        follows=("observer.sighted",),
    ),
    StoryEvent(
        "police.arrived",
        "An officer first came to the place, or to someone who fits, on the way.",
        ("manhunt", "x", "y"),
        reasons=("at_the_place", "as_near_as_possible", "at_someone"),
        says="{entity} arrived at [{x}, {y}]",
        follows=(Link("unit.delivered", anyone=True), "police.joined"),
    ),
    StoryEvent(
        "police.posted",
        "An officer took up a post on a way out.",
        ("manhunt", "x", "y"),
        reasons=(),
        says="{entity} covered the way out at [{x}, {y}]",
        follows=_DISPATCH,
    ),
    StoryEvent(
        "pursuit.begun",
        "An officer went after someone who fits the description.",
        ("manhunt", "fit", "seen", "x", "y"),
        reasons=("fits",),
        says="{entity} went after someone at [{x}, {y}] ({seen})",
        follows=("observer.sighted",),
    ),
    StoryEvent(
        "pursuit.ended",
        "An officer stopped going after someone.",
        ("manhunt",),
        reasons=("arrested", "let_go", "lost_sight", "likelier_suspect", "interrupted"),
        says="the pursuit by {entity} ended",
        follows=("pursuit.begun",),
    ),
    StoryEvent(
        "police.stood_down",
        "A manhunt ended, and its units were sent home.",
        ("manhunt",),
        reasons=("called_off", "gave_up", "nothing_found", "gone_cold"),
        says="the police stood down",
        follows=_DISPATCH,
    ),
    StoryEvent(
        "checkpoint.stopped",
        "A checkpoint stopped someone who fits a description. It is about the one who was stopped.",
        _CHECKED,
        reasons=("fits",),
        says="{by} stopped {entity} at the checkpoint ({seen})",
    ),
    StoryEvent(
        "checkpoint.passed",
        "A checkpoint waved someone through. It is about the one who passed.",
        _CHECKED,
        reasons=("no_fit", "nobody_sought", "ruled_out"),
        says="{by} waved {entity} through the checkpoint ({seen})",
        instead_of=(Link("checkpoint.stopped"),),
    ),
)
