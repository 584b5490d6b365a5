"""The seven sorts of day, as data. Times are hours from the day's midnight, and may pass 24."""

from typing import NamedTuple

import numpy as np

from vw_runtime.city.model import read_only
from vw_runtime.entities.venues_hours import DAILY, SATURDAY, SUNDAY, USUAL_HOURS, WEEKDAYS, WEEKEND

TEAMS = 3
KINDS = tuple(USUAL_HOURS)


class Outing(NamedTuple):
    """One slot of a day."""

    kinds: str  # The first of these with a place that is open and in reach.
    go_h: float
    until_h: float
    spread_h: float  # Both times vary by up to this much.
    days: int = DAILY
    chance: float = 1.0
    regular: bool = False  # The same place every time.
    team: int = -1  # If given, only for that one of the `TEAMS`.


_WORK, _SHIFT = "office shop", "hospital hotel police"
_WEEKEND_SHOPPING = Outing("shop cafe", 12.0, 13.2, 2.5, WEEKEND, 0.7)

# For each archetype, its share of the residents and its outings in order.
DAYS: dict[str, tuple[float, *tuple[Outing, ...]]] = {
    "student": (
        0.14,
        Outing("school venue", 8.4, 15.2, 0.8, WEEKDAYS, regular=True),
        Outing("cafe shop", 15.4, 16.5, 0.8, DAILY, 0.5),
        Outing("pub venue", 20.0, 23.0, 1.5, DAILY, 0.35),
    ),
    "office_worker": (
        0.22,
        Outing(_WORK, 8.2, 12.2, 0.9, WEEKDAYS, regular=True),
        Outing("cafe restaurant", 12.2, 12.9, 0.9, WEEKDAYS, 0.6),
        Outing(_WORK, 12.9, 17.2, 0.9, WEEKDAYS, regular=True),
        _WEEKEND_SHOPPING,
        Outing("restaurant pub shop", 18.2, 19.8, 1.2, DAILY, 0.4),
    ),
    "retiree": (
        0.18,
        Outing("worship", 9.6, 11.3, 0.4, SUNDAY, 0.4, regular=True),
        Outing("shop", 10.3, 11.0, 1.5, DAILY, 0.8),
        Outing("cafe venue", 14.5, 15.8, 1.8, DAILY, 0.6),
    ),
    "shift_worker": (
        0.08,
        Outing(_SHIFT, 5.6, 14.0, 0.4, WEEKDAYS | SATURDAY, regular=True, team=0),
        Outing(_SHIFT, 13.5, 22.0, 0.4, WEEKDAYS | SATURDAY, regular=True, team=1),
        Outing("shop", 16.0, 16.7, 1.0, DAILY, 0.5),
        Outing(_SHIFT, 21.5, 30.0, 0.4, WEEKDAYS | SATURDAY, regular=True, team=2),
    ),
    "pub_regular": (
        0.1,
        Outing("shop", 13.0, 13.6, 2.5, DAILY, 0.6),
        Outing("pub", 19.5, 23.4, 1.6, DAILY, 0.9, regular=True),
    ),
    "match_goer": (
        0.08,
        Outing(_WORK, 8.6, 17.0, 0.9, WEEKDAYS, regular=True),
        Outing("pub", 12.4, 14.1, 0.5, SATURDAY, 0.6, regular=True),
        Outing("stadium pub", 14.1, 16.9, 0.2, SATURDAY),
        Outing("pub", 19.0, 22.0, 1.3, DAILY, 0.4, regular=True),
    ),
    "commuter": (
        0.2,
        Outing("station office", 7.85, 17.9, 0.8, WEEKDAYS, regular=True),
        _WEEKEND_SHOPPING,
        Outing("shop restaurant", 18.2, 19.0, 0.8, DAILY, 0.3),
    ),
}
ARCHETYPES = tuple(DAYS)
DAY_STARTS_H, DAY_ENDS_H = 5.0, 33.0  # Every walk of a day lies between these.

MOST_KINDS = 3
_OUTING = np.dtype(
    [
        ("archetype", "i8"),
        ("kinds", "i8", (MOST_KINDS,)),  # Padded with -1.
        *((name, "f8") for name in ("go_h", "until_h", "spread_h")),
        ("days", "i8"),
        ("chance", "f8"),
        ("regular", "i8"),
        ("team", "i8"),
    ]
)


def _row(archetype: int, outing: Outing) -> tuple[object, ...]:
    kinds = [KINDS.index(kind) for kind in outing.kinds.split()]
    return archetype, kinds + [-1] * (MOST_KINDS - len(kinds)), *outing[1:]


OUTINGS = read_only(
    np.array(
        [_row(index, outing) for index, day in enumerate(DAYS.values()) for outing in day[1:]],
        _OUTING,
    )
)
SHARES_UP_TO = read_only(np.cumsum([day[0] for day in DAYS.values()]))
