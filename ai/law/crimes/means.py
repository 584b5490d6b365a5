"""How a witness reaches the law, and how long that takes."""

import attrs
import numpy as np

from ai.allegiance import is_officer
from ai.law.crimes.settings import ReportSettings
from ai.places import gap_between
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.maths import clamp
from vw_runtime.entities.backdrop import backdrop_of
from vw_runtime.motion.bodies import PED, Bodies, Owner
from vw_runtime.navigation.answers import Position

_ERAS_WITH_PHONES = ("modern", "future")
_CHANNELS = {"phone": "radio", "on_foot": "in_person", "direct": "direct"}


@attrs.frozen
class Way:
    means: str
    seconds: float  # Before the channel's own delay.
    authority: Position | None = None  # These three are for a report on foot.
    authority_m: float = 0.0
    panic: bool = False

    @property
    def channel(self) -> str:
        return _CHANNELS[self.means]


AT_ONCE = Way("direct", 0.0)


def has_phones(world: World) -> bool:
    return backdrop_of(world).era in _ERAS_WITH_PHONES


def has_authority(world: World) -> bool:
    return world.get(ReportSettings).authority and backdrop_of(world).era is not None


def seconds_on_foot(settings: ReportSettings, authority_m: float, band: str, panic: bool) -> float:
    seconds = settings.foot_s + settings.foot_s_per_m * authority_m
    if band != "neutral":
        seconds *= settings.low_honor_factor if "low" in band else settings.high_honor_factor
    seconds *= settings.panic_factor if panic else 1.0
    return clamp(seconds, settings.least_s, settings.most_s)


def way_for(world: World, row: int, key: int, band: str = "neutral", panic: bool = False) -> Way:
    settings, bodies = world.get(ReportSettings), world.get(Bodies)
    if settings.means == "phone" or (settings.means == "by_era" and has_phones(world)):
        spread, name = settings.call_spread, bodies.names[row]
        share = world.draws.between(1.0 - spread, 1.0 + spread, "call time", name, key)
        return Way("phone", settings.call_s * share)
    here = bodies.position(row)
    nearest = min(_authorities(world), key=lambda at: gap_between(here, at), default=None)
    away_m = settings.unmapped_m if nearest is None else gap_between(here, nearest)
    return Way("on_foot", seconds_on_foot(settings, away_m, band, panic), nearest, away_m, panic)


def _authorities(world: World) -> list[Position]:
    """Ambient officers do not count, since the camera decides which of them exist."""
    bodies = world.get(Bodies)
    rows = bodies.rows
    kept = (rows["kind"] == PED) & (rows["owner"] == Owner.SCRIPT) & (rows["condition"] == 0)
    officers = [row for row in np.flatnonzero(kept).tolist() if is_officer(world, row)]
    on_foot = [bodies.position(row) for row in officers if not bodies.cells.riding[row]]
    return [*world.get(City).derived(_stations), *on_foot]


def _stations(city: City) -> tuple[Position, ...]:
    return tuple(Position(p.x, p.y, p.level) for p in city.places if p.kind == "police")
