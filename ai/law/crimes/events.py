"""What crimes and reports write in the journal, and how those records lead to one another."""

from vw_runtime import Link, StoryEvent
from vw_runtime.core.records import Named

CHOICES = ("report", "intervene", "flee", "film", "ignore")
MEANS = ("phone", "on_foot", "direct")
_MATTERS = ("eyewitness", "police", "disturbance", "body")
_MISSES = ("too_far", "outside_cone", "too_dark", "obscured", "occluded", "is_down")
_CRIME = {"crime": Named("crime")}

CRIME_EVENTS = (
    StoryEvent(
        "crime.committed",
        "Someone broke the law, seen or not.",
        ("crime", "number", "victim", "x", "y"),
        reasons=(),
        choices=_CRIME,
        says="{entity} committed {crime} at [{x}, {y}]",
        follows=(Link("command.received", {"command": ("crime",)}, anyone=True),),
    ),
    StoryEvent(
        "crime.excused",
        "A blow or a robbery was not taken for a crime.",
        reasons=("switched_off", "is_the_law", "a_feud", "same_crime"),
        trace_only=True,
        says="what {entity} did was no new crime",
        instead_of=(Link("crime.committed"),),
    ),
    StoryEvent(
        "crime.witnessed",
        "Someone saw a crime or suffered it, and chose what to do.",
        ("crime", "number", "choice", "confidence", "description", "distance_m"),
        reasons=("saw", "victim", "woke"),
        choices={**_CRIME, "choice": CHOICES},
        says="{entity} witnessed the {crime}, and chose to {choice}",
        follows=(Link("crime.committed", anyone=True),),
        leads_to=(Link("task.started", only=("flee", "film", "intervene")),),
    ),
    StoryEvent(
        "crime.missed",
        "Someone did not witness a crime.",
        ("crime",),
        reasons=(*_MISSES, "crowded_out", "is_player", "its_culprit"),
        trace_only=True,
        says="{entity} did not see the {crime}",
        instead_of=(Link("crime.witnessed"),),
    ),
    StoryEvent(
        "crime.unwitnessed",
        "Nobody witnessed a crime. The reason is why the nearest person did not.",
        ("crime", "number", "nearest"),
        reasons=("nobody_about", *_MISSES, "crowded_out"),
        says="nobody witnessed the {crime}",
        instead_of=(Link("crime.witnessed"),),
    ),
    StoryEvent(
        "witness.intervened",
        "A witness ran up to where the culprit had stood.",
        ("culprit",),
        reasons=("shoved", "too_late"),
        says="{entity} went for {culprit}",
        follows=(Link("task.started", {"task": ("intervene",)}),),
    ),
    StoryEvent(
        "report.declined",
        "A witness will not report.",
        ("crime", "choice"),
        reasons=("by_choice", "is_guard", "is_ally"),
        says="{entity} did not report the {crime}",
        instead_of=(Link("report.started"),),
    ),
    StoryEvent(
        "report.refused",
        "Someone would have reported, and could not.",
        ("crime",),
        reasons=("no_witness", "no_authority", "no_line_of_sight", "no_bounty", "too_far"),
        says="{entity} could not report the {crime}",
        instead_of=(Link("report.started"),),
    ),
    StoryEvent(
        "report.started",
        "Someone began to tell the law. `seconds` is until it lands, with the channel's delay.",
        ("crime", "number", "means", "seconds", "authority_m", "panic"),
        reasons=_MATTERS,
        choices={"means": MEANS},
        says="{entity} began to report the {crime} ({means}, {seconds} s)",
        follows=(Link("crime.witnessed"),),
    ),
    StoryEvent(
        "report.cancelled",
        "Someone was stopped before their report landed.",
        ("crime", "number", "means", "left_s"),
        usual_reasons=("knocked_out", "killed", "removed", "arrested", "command"),
        says="{entity} was stopped {left_s} s short of reporting the {crime}",
        instead_of=(Link("crime.reported"), Link("report.started")),
    ),
    StoryEvent(
        "crime.reported",
        "A report reached the law. The fields are what got through.",
        ("crime", "number", "means", "description", "confidence", "entry", "x", "y"),
        reasons=_MATTERS,
        says="{entity} reported the {crime} at [{x}, {y}]",
        follows=(Link("report.started"),),
    ),
)
