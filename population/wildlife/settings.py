"""The tuning of wildlife."""

import attrs

from vw_runtime import Settings, setting
from vw_runtime.entities.animals import FIRST_WILD_ID

_MOST_OF_A_KIND = 1000
FIRST_COW_ID, FIRST_KITTIWAKE_ID, FIRST_PIGEON_ID, FIRST_GULL_ID = (
    FIRST_WILD_ID + kind * _MOST_OF_A_KIND for kind in range(4)
)


@attrs.frozen
class WildlifeSettings(Settings):
    registered_as = "wildlife"

    gulls: int = setting(6, "The most gulls that are about at once.", high=_MOST_OF_A_KIND)
    kittiwakes: int = setting(0, "The size of the colony.", high=_MOST_OF_A_KIND)
    cows: int = setting(0, "The size of the herd.", high=_MOST_OF_A_KIND)
    pigeons: int = setting(0, "The size of the flock.", high=_MOST_OF_A_KIND)
    flight_speed: float = setting(11.0, "Of gulls and kittiwakes, in m/s.", low=1, high=50)
    gull_range_m: float = setting(150.0, "How far from any camera gulls come and go.", high=2000)
    gull_wary_m: float = setting(2.0, "No gull takes food this near to someone.", high=50)
    food_lasts_s: float = setting(120.0, "How long dropped food is worth taking.", low=1)
    nest_from_day: int = setting(70, "The day of the year when kittiwakes come.", low=1, high=366)
    nest_to_day: int = setting(232, "The day when the last have gone.", low=1, high=366)
    nest_s: float = setting(2400.0, "How long a kittiwake sits between flights.", low=1)
    graze_s: float = setting(60.0, "How long a cow grazes one spot.", low=20)
    cow_spread_degrees: float = setting(20.0, "How far a cow stands off the wind.", high=180)
    pigeon_shy_m: float = setting(2.5, "Pigeons edge away from anyone this near.", low=0.1, high=9)
