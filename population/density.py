"""How many people a place should have: its profile, and the population field that scales it."""

import datetime
from typing import ClassVar

import attrs

from vw_runtime import setting
from vw_runtime.core.maths import clamp

_DAY_H = 24.0


@attrs.frozen
class DensityProfile:
    """A kind of place. Hours are local, and run on past 24 into the next morning."""

    category: ClassVar[str] = "profile"

    name: str
    people: int = setting(250, "People wanted within population.core_radius_m, at the peak.")
    outer_ratio: float = setting(8.0, "How many times as many are wanted beyond it.")
    resting_share: float = setting(0.04, "The share of the core wanted at scenario points.", high=1)
    police_share: float = setting(0.005, "The share of visitors who are police, by day.", high=1)
    wakes_h: float = setting(5.0, "When the streets begin to fill.", high=24)
    full_h: float = setting(8.0, "When they are full.", high=24)
    ebbs_h: float = setting(19.0, "When they begin to empty.", high=48)
    sleeps_h: float = setting(26.5, "When they are empty.", high=48)
    night_share: float = setting(0.004, "What is left at dead of night.", high=1)


PROFILES = (
    DensityProfile("urban"),
    DensityProfile("downtown", people=350, outer_ratio=5.5, sleeps_h=27.5),
    DensityProfile("suburb", people=60, outer_ratio=7.0, sleeps_h=24.0),
    DensityProfile("village", people=25, outer_ratio=4.0, ebbs_h=17.0, sleeps_h=23.5),
    DensityProfile("frontier", people=12, outer_ratio=3.0, ebbs_h=17.0, sleeps_h=23.0),
    DensityProfile("station", people=400, outer_ratio=4.5, wakes_h=4.5, full_h=7.0),
    DensityProfile("park", people=80, resting_share=0.25, full_h=11.0, ebbs_h=17.0, sleeps_h=23.0),
    DensityProfile("match_day", people=600, outer_ratio=2.8, police_share=0.02),
    DensityProfile("rush_hour", people=300, outer_ratio=7.0, full_h=7.0),
)


def hour_of(start: datetime.datetime, seconds: float) -> float:
    return (start.hour + start.minute / 60.0 + (start.second + seconds) / 3600.0) % _DAY_H


def population_field(zone: DensityProfile, hour: float, archetype: str) -> float:
    """The share of the zone's peak head count that is of this archetype, and out at this hour."""
    if archetype == "police":
        return zone.police_share  # They work nights.
    if archetype != "civilian":
        return 0.0
    hour += _DAY_H if hour < zone.wakes_h else 0.0
    risen = (hour - zone.wakes_h) / max(zone.full_h - zone.wakes_h, 1e-9)
    left = (zone.sleeps_h - hour) / max(zone.sleeps_h - zone.ebbs_h, 1e-9)
    return (1.0 - zone.police_share) * clamp(min(risen, left), zone.night_share, 1.0)
