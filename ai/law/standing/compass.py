"""The moral compass, and the experience that it multiplies."""

import math
from typing import ClassVar

import attrs

from ai.law.standing.honor import MOST_HONOR, Standings
from vw_runtime import Link, Settings, StoryEvent, World, setting

COMPASS_EVENTS = (
    StoryEvent(
        "compass.changed",
        "One of someone's scores was set. Honor moves the compass too, in its own record.",
        ("score", "to", "compass"),
        reasons=(),
        says="{entity}'s {score} went to {to}, and their compass to {compass}",
        follows=(Link("command.received", {"command": ("set_compass",)}, anyone=True),),
    ),
    StoryEvent(
        "experience.gained",
        "Someone gained experience. `points` has been multiplied.",
        ("points", "multiplier", "compass", "total"),
        reasons=(),
        says="{entity} gained {points} experience, at {multiplier} times",
        follows=(Link("command.received", {"command": ("award_experience",)}, anyone=True),),
    ),
)


@attrs.frozen
class Axis:
    """Its sides are scores from 0 to 1. With no `dark` score, the dark is what the light lacks."""

    category: ClassVar[str] = "axis"

    name: str
    light: str
    dark: str | None = None
    weight: float = setting(1.0, "Its weight in the moral compass.")

    def lean(self, scores: dict[str, float]) -> float:
        if self.dark is None:
            return 2.0 * scores.get(self.light, 0.5) - 1.0
        return scores.get(self.light, 0.0) - scores.get(self.dark, 0.0)


AXES = (
    Axis("allegiance", "cop", "triad"),
    Axis("belonging", "family", "outsider"),
    Axis("case_rating", "case_rating"),
    Axis("honor", "honor"),
    Axis("humanity", "humanity"),
    Axis("conduct", "paragon", "renegade"),
)


@attrs.frozen
class Score:
    """One that a command may set. Honor is not: it has a scale and commands of its own."""

    category: ClassVar[str] = "score"

    name: str


SCORES = tuple(
    Score(side) for axis in AXES for side in (axis.light, axis.dark) if side and side != "honor"
)


@attrs.frozen
class CompassSettings(Settings):
    registered_as = "compass"

    leaning_from: float = setting(0.4, "The magnitude from which someone is leaning.", high=1)
    leaning_multiplier: float = setting(1.25, "Scales the experience of those who are.")
    committed_from: float = setting(0.7, "The magnitude from which they are committed.", high=1)
    committed_multiplier: float = setting(1.5, "Scales the experience of those who are.")

    def multiplier(self, compass: float) -> float:
        if abs(compass) >= self.committed_from:
            return self.committed_multiplier
        return self.leaning_multiplier if abs(compass) >= self.leaning_from else 1.0


def compass_of(world: World, name: str) -> float:
    """From -1, all dark, to 1, all light."""
    standing, axes = world.get(Standings).of(name), world.tuning.all(Axis).values()
    scores = standing.scores | {"honor": (standing.honor / MOST_HONOR + 1.0) / 2.0}
    weight = math.fsum(axis.weight for axis in axes)
    leaning = math.fsum(axis.weight * axis.lean(scores) for axis in axes)
    return round(leaning / weight, 9) if weight else 0.0  # Rounded, so that 0.7 reaches 0.7.


def set_score(world: World, name: str, score: str, value: float, cause: int | None) -> None:
    world.get(Standings).enter(name).scores[score] = value
    compass = round(compass_of(world, name), 3)
    world.journal.story(
        "compass.changed", name, None, cause, score=score, to=value, compass=compass
    )


def experience_of(world: World, name: str) -> float:
    return world.get(Standings).of(name).experience


def award_experience(world: World, name: str, points: float, cause: int | None) -> None:
    standing, compass = world.get(Standings).enter(name), compass_of(world, name)
    multiplier = world.get(CompassSettings).multiplier(compass)
    standing.experience += points * multiplier
    world.journal.story(
        "experience.gained",
        name,
        None,
        cause,
        points=round(points * multiplier, 3),
        multiplier=multiplier,
        compass=round(compass, 3),
        total=round(standing.experience, 3),
    )
