"""Fixtures: a match draws people from kick-off, and at full time its spectators leave."""

import attrs
from attrs import validators

from population.crowds.commands import MOST_GOALS, ReleaseCrowd
from population.crowds.gates import gates_at
from population.crowds.settings import CrowdSettings
from vw_runtime import Command, RefusalError, StoryEvent, System, Where, World
from vw_runtime.core.records import Link
from vw_runtime.entities.commands import up_to
from vw_runtime.entities.places import locate
from vw_runtime.fields.system import Fields

FIXTURE_EVENTS = (
    StoryEvent(
        "fixture.kick_off",
        "A match began.",
        ("place", "x", "y"),
        reasons=(),
        says="the match at {place} kicked off",
        follows=(Link("command.received", {"command": ("fixture",)}, anyone=True),),
    ),
    StoryEvent(
        "fixture.full_time",
        "A match ended.",
        ("place", "x", "y"),
        reasons=(),
        says="the match at {place} ended",
        follows=("fixture.kick_off",),
    ),
)


@attrs.frozen
class Fixture(Command):
    """Kick off a match. After `seconds` it is full time, and `count` spectators leave for `to`."""

    at: Where
    seconds: float = attrs.field(default=6600.0, validator=up_to(1e6))
    count: int = attrs.field(default=0, validator=validators.ge(0))
    to: tuple[Where, ...] = attrs.field(default=(), validator=validators.max_len(MOST_GOALS))
    per_second: float | None = attrs.field(default=None, validator=up_to(1e6))

    def __attrs_post_init__(self) -> None:
        if bool(self.count) != bool(self.to):
            raise ValueError("give both `count` and `to`, or neither")

    def apply(self, world: World, cause: int | None) -> None:
        at = locate(world, self.at)
        for place in (self.at, *self.to) if self.count else ():
            gates_at(world, place)  # Refuse now, and not two hours on.
        name = self.at if isinstance(self.at, str) else f"[{at.x:g}, {at.y:g}]"
        told = {"place": name, "x": round(at.x, 2), "y": round(at.y, 2)}
        record = world.journal.story("fixture.kick_off", None, None, cause, **told)
        _draw_people(world, at.x, at.y, self.seconds, record)
        ends = world.frame + world.clock.frames_in(self.seconds)
        world.get(Fixtures).playing.append(Match(self, told, ends, record))


@attrs.frozen
class Match:
    fixture: Fixture
    told: dict[str, object]
    ends_frame: int
    record: int  # Its `fixture.kick_off`.


@attrs.define(eq=False)
class Fixtures(System):
    playing: list[Match] = attrs.Factory(list)

    def fingerprint(self) -> object:
        return len(self.playing)  # Each is in the story already.

    def control(self, world: World) -> None:
        if self.playing:
            for match in [each for each in self.playing if each.ends_frame <= world.frame]:
                self.playing.remove(match)
                _blow_whistle(world, match)


def _draw_people(world: World, x: float, y: float, seconds: float, cause: int) -> None:
    fields, settings = world.get(Fields), world.get(CrowdSettings)
    turnout = fields.field(world, "population").usual * settings.fixture_draw
    fields.lay(world, "population", turnout, (x, y, settings.fixture_radius_m), seconds, cause)


def _blow_whistle(world: World, match: Match) -> None:
    fixture = match.fixture
    told = world.journal.story("fixture.full_time", None, None, match.record, **match.told)
    if not fixture.count:
        return
    try:
        ReleaseCrowd(fixture.at, fixture.count, fixture.to, fixture.per_second).apply(world, told)
    except RefusalError as refusal:
        world.journal.story(
            "command.refused", None, refusal.reason, told, command="fixture", detail=refusal.detail
        )
