"""Expectations about the world's state at one moment: a given time, or else the end."""

from typing import Any, cast

import attrs
import numpy as np

from vw.script.check import Check
from vw.slices.model import ActorPlace, HeadCount, PersonStanding, Place, Span
from vw.standing import standing_of
from vw.wording import show_fields
from vw_runtime import RefusalError, Where, World
from vw_runtime.core.maths import length
from vw_runtime.entities import places, views

_Wanted = ActorPlace | HeadCount | PersonStanding
_DECIMALS = 2  # As the journal gives them.


@attrs.define
class StateCheck(Check):
    passed: bool = False
    finding: str = ""  # Empty until the time has come.

    def after_frame(self, wanted: _Wanted, world: World) -> None:
        if wanted.time is not None and world.frame == world.clock.frames_in(wanted.time):
            self.passed, self.finding = _look(wanted, world)
            self.time = world.time

    def verdict(self, wanted: _Wanted, world: World) -> tuple[bool, str]:
        if wanted.time is None:
            return _look(wanted, world)
        return self.passed, self.finding or f"the run only reached {world.time:.2f} s"


def _look(wanted: _Wanted, world: World) -> tuple[bool, str]:
    if isinstance(wanted, PersonStanding):
        return _standing(wanted, world)
    try:
        if isinstance(wanted, HeadCount):
            count = _head_count(world, _locate(world, wanted.head_count), wanted)
            return wanted.allows(count), f"there were {count}"
        if not places.is_known(world, wanted.actor):
            return False, f"{wanted.actor} was not in the world at {world.time:.2f} s"
        actor, goal = _locate(world, wanted.actor), _locate(world, wanted.at)
    except RefusalError as refusal:
        return False, refusal.detail
    away_m = length(actor.x - goal.x, actor.y - goal.y)
    finding = f"{wanted.actor} was at [{actor.x:.2f}, {actor.y:.2f}], {away_m:.2f} m away"
    return away_m <= wanted.radius_m, finding


def _standing(wanted: PersonStanding, world: World) -> tuple[bool, str]:
    if not places.is_known(world, wanted.person):
        return False, f"{wanted.person} was not in the world at {world.time:.2f} s"
    has = attrs.asdict(standing_of(world, wanted.person))
    found = {key: has[key] if key == "band" else round(has[key], _DECIMALS) for key in wanted.asked}
    passed = all(_allows(asked, found[key]) for key, asked in wanted.asked.items())
    return passed, f"{wanted.person} had {show_fields(found)}"


def _allows(asked: Span | str, found: Any) -> bool:
    if isinstance(asked, tuple):
        return bool(asked[0] <= found <= asked[1])
    return bool(found == (asked if isinstance(asked, str) else round(asked, _DECIMALS)))


def _locate(world: World, place: Place) -> Any:
    return places.locate(world, cast(Where, place))


def _head_count(world: World, centre: Any, wanted: HeadCount) -> int:
    table, _ = views.raw_poses(world)
    east, north = table["x"] - centre.x, table["y"] - centre.y
    inside = east * east + north * north <= wanted.radius_m * wanted.radius_m
    return int(np.count_nonzero(inside & (table["kind"] == views.KINDS.index(wanted.kind))))
