"""The numbers of heat, and the stars and the fine that follow from them."""

import bisect

import attrs

from vw_runtime import InputError, Settings, setting

MOST_STARS = 5


@attrs.frozen
class WantedSettings(Settings):
    registered_as = "wanted"

    star_1: float = setting(10.0, "The heat for one star.", low=0.01)
    star_2: float = setting(25.0, "The heat for two stars.")
    star_3: float = setting(45.0, "The heat for three stars.")
    star_4: float = setting(70.0, "The heat for four stars.")
    star_5: float = setting(100.0, "The heat for five stars.")
    violent_factor: float = setting(1.35, "Scales the heat of a violent crime.")
    vehicle_heat: float = setting(6.0, "Added, once, when someone wanted gets away in a vehicle.")
    vehicle_speed: float = setting(2.0, "The speed in m/s from which a ride is a getaway.")
    contact_heat: float = setting(0.2, "Heat a second while the police hold contact.")
    contact_heat_per_star: float = setting(0.1, "More heat a second, for each star.")
    contact_s: float = setting(1.0, "How long one sighting holds contact.", low=0.1)
    clear_s: float = setting(90.0, "How long unseen, unheard and away clears heat.", low=0.1)
    clear_beyond_m: float = setting(35.0, "How far from the last known place is away.")
    safehouse_factor: float = setting(3.0, "How much faster heat clears in a safehouse.", low=1)
    fine_base: float = setting(50.0, "A fine is this, times stars squared, plus the bounty.")
    pay_cooldown_s: float = setting(900.0, "How long after paying nobody can pay again.")
    regional_factor: float = setting(1.0, "Scales the bounty of a crime outside every region.")
    same_trouble_m: float = setting(40.0, "A disturbance this near a manhunt is part of it.")
    custody_s: float = setting(600.0, "How long an arrest holds anyone but a player.", low=0.1)
    player_custody_s: float = setting(5.0, "How long an arrest holds a player.", low=0.1)
    custody_priority: int = setting(95, "The priority of the task of being held.", low=11)

    def __attrs_post_init__(self) -> None:
        if list(self.thresholds) != sorted(set(self.thresholds)):
            raise InputError("wanted.star_1 to wanted.star_5 must each be above the one before")

    @property
    def thresholds(self) -> tuple[float, ...]:
        return self.star_1, self.star_2, self.star_3, self.star_4, self.star_5

    def stars_at(self, heat: float) -> int:
        return bisect.bisect_right(self.thresholds, heat)

    def fine(self, stars: int, bounty: float) -> float:
        return self.fine_base * stars * stars + bounty
