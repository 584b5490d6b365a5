"""The kinds of venue, their tuning, and which of a city's places are venues."""

from typing import ClassVar, NamedTuple

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.jit import Floats, Ints
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.entities.venues_hours import Hours, joined_over_sunday_night, usual_hours


@attrs.frozen
class VenueKind:
    category: ClassVar[str] = "venue"

    name: str
    trade: tuple[float, ...]  # At 00:00, 02:00 and so on, as a share of its busiest.
    capacity: int = setting(20, "How many customers it holds.")
    busiest: float = setting(0.6, "How full a usual one is at its busiest.", high=10)
    stay_s: float = setting(600.0, "How long someone who goes in, or comes out, is counted for.")
    price: float = setting(10.0, "What a purchase there costs, before any discount.")

    def trade_at(self, hour: float) -> float:
        step, share = int(hour // 2), hour % 2 / 2
        before, after = self.trade[step % 12], self.trade[(step + 1) % 12]
        return self.busiest * (before + (after - before) * share)


VENUE_KINDS = (
    VenueKind("shop", (0.1, 0.05, 0.05, 0.1, 0.3, 0.6, 1.0, 0.8, 1.0, 0.8, 0.4, 0.2), 20, 0.5),
    VenueKind(
        "cafe", (0.1, 0.05, 0.05, 0.3, 0.8, 0.7, 1.0, 0.9, 0.7, 0.4, 0.3, 0.2), 30, 0.7, 1800.0, 5.0
    ),
    VenueKind(
        "restaurant",
        (0.2, 0.1, 0.05, 0.05, 0.1, 0.2, 0.9, 0.5, 0.3, 0.8, 1.0, 0.5),
        50,
        0.8,
        3600.0,
        20.0,
    ),
    VenueKind(
        "pub", (0.8, 0.4, 0.1, 0.05, 0.05, 0.1, 0.2, 0.2, 0.3, 0.6, 0.9, 1.0), 60, 0.85, 5400.0, 6.0
    ),
)


@attrs.frozen
class VenueSettings(Settings):
    registered_as = "venues"

    cycle_s: float = setting(0.5, "How often venues sample the power.", low=0.001)
    switched_a_frame: int = setting(150, "Venues that lose or regain power in a frame.", low=1)
    least_power: float = setting(0.5, "With less power than this, a venue locks its door.")
    fill_s: float = setting(900.0, "How long a venue takes to fill, and to empty.", low=1)
    popularity_spread: float = setting(0.4, "How far one's trade is from the usual.", high=1)
    robbed_trade: float = setting(0.5, "The share of its trade that a robbed one keeps.", high=1)
    evacuated_s: float = setting(1800.0, "How long one that was emptied stays shut.")
    reach_m: float = setting(
        10.0, "How near its door a robber, a buyer or a position that means it is."
    )
    stall_price: float = setting(3.0, "What a purchase costs at a counter with no venue.")


class Sites(NamedTuple):
    """Get it by `city.derived(sites_of)`. A venue is known by its index in the city's places."""

    hours: dict[int, Hours]  # By venue.
    places: Ints
    xs: Floats
    ys: Floats
    buildings: Ints

    def near(self, x: float, y: float, within_m: float) -> list[int]:
        """Nearest first."""
        east, north = self.xs - x, self.ys - y
        squares = east * east + north * north
        found = (squares <= within_m * within_m).nonzero()[0]
        nearest: list[int] = self.places[found[squares[found].argsort(kind="stable")]].tolist()
        return nearest


def sites_of(city: City) -> Sites:
    usual = {kind.name: usual_hours(kind.name) for kind in VENUE_KINDS}
    found = {n: each for n, each in enumerate(city.places) if each.door >= 0 and each.kind in usual}
    return Sites(
        {
            n: joined_over_sunday_night(usual[p.kind] if p.hours is None else p.hours)
            for n, p in found.items()
        },
        np.array(list(found), np.int64),
        np.array([place.x for place in found.values()], np.float64),
        np.array([place.y for place in found.values()], np.float64),
        city.doors["building"][[place.door for place in found.values()]],
    )
