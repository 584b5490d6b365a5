"""Weather and daylight, as pure functions of seed, place and time."""

import datetime
import math
from typing import ClassVar

import attrs

from vw_runtime.core.draws import Draws
from vw_runtime.core.maths import clamp, direction
from vw_runtime.core.tuning import setting

_TILT_DEGREES = 23.44
_YEAR_DAYS = 365.25
_SOLSTICE_DAY, _WARMEST_DAY = 172, 202  # In the north.
_WARMEST_H = 15.0
_DUSK, _FULL_DAY = -0.105, 0.07  # Sines of the sun's height: 6 degrees below, and 4 above.
_SPELL_H = 72.0  # How long a warm or cold spell lasts, or a wind.


@attrs.frozen
class Weather:
    rain: float  # From 0 to 1, a downpour.
    temperature_c: float
    wind_from: float  # Degrees anticlockwise from east.
    fog: float  # From 0 to 1.
    daylight: float  # From 0 to 1.


@attrs.frozen
class Climate:
    """The weather that a place has when nobody sets it."""

    category: ClassVar[str] = "climate"

    name: str
    mean_c: float = setting(15.0, "The year's mean temperature.", low=-60, high=60)
    season_c: float = setting(0.0, "How far summer and winter depart from it.", high=40)
    day_c: float = setting(0.0, "How far afternoon and dawn depart from that.", high=20)
    spell_c: float = setting(0.0, "The most that a warm or cold spell adds.", high=20)
    showery: float = setting(0.0, "How prone it is to rain: 0 never, 1 always.", high=1)
    foggy: float = setting(0.0, "How prone it is to fog: 0 never, 1 always.", high=1)
    front_h: float = setting(2.0, "Hours between turns in the rain and the fog.", low=0.01)


CLIMATES = (
    Climate("fair"),
    Climate("temperate", 9.5, 6.0, 3.5, 6.0, showery=0.25, foggy=0.08),
    Climate("nordic", 6.0, 11.5, 3.0, 7.0, showery=0.22, foggy=0.08),
    Climate("hot", 22.0, 7.0, 6.0, 4.0, showery=0.06),
)


def daylight_at(when: datetime.datetime, latitude: float, noon_h: float) -> float:
    """1 with the sun well up, falling through twilight to 0."""
    season = direction((_day_of(when) - _SOLSTICE_DAY) * 360.0 / _YEAR_DAYS)[0]
    sun_cos, sun_sin = direction(_TILT_DEGREES * season)
    here_cos, here_sin = direction(latitude)
    height = here_sin * sun_sin + here_cos * sun_cos * direction((_hour_of(when) - noon_h) * 15)[0]
    return clamp((height - _DUSK) / (_FULL_DAY - _DUSK), 0.0, 1.0)


def weather_at(
    climate: Climate, draws: Draws, when: datetime.datetime, latitude: float, noon_h: float
) -> Weather:
    hours = when.toordinal() * 24.0 + _hour_of(when)
    summer = direction((_day_of(when) - _WARMEST_DAY) * 360.0 / _YEAR_DAYS)[0]
    degrees = climate.mean_c + climate.season_c * (summer if latitude >= 0.0 else -summer)
    degrees += climate.day_c * direction((_hour_of(when) - _WARMEST_H) * 15.0)[0]
    degrees += climate.spell_c * (2.0 * _drift(draws, "warmth", hours / _SPELL_H) - 1.0)
    return Weather(
        rain=_peaks(draws, "rain", hours / climate.front_h, climate.showery),
        temperature_c=degrees,
        wind_from=(720.0 * _drift(draws, "wind", hours / _SPELL_H)) % 360.0,
        fog=_peaks(draws, "fog", hours / climate.front_h, climate.foggy),
        daylight=daylight_at(when, latitude, noon_h),
    )


def _day_of(when: datetime.datetime) -> int:
    return when.timetuple().tm_yday


def _hour_of(when: datetime.datetime) -> float:
    return when.hour + when.minute / 60.0 + when.second / 3600.0


def _drift(draws: Draws, what: str, turns: float) -> float:
    """Moves smoothly from one draw in [0, 1) to the next."""
    turn = math.floor(turns)
    before, after = (draws.unit("weather", what, turn + step) for step in (0, 1))
    part = turns - turn
    return before + (after - before) * part * part * (3.0 - 2.0 * part)


def _peaks(draws: Draws, what: str, turns: float, prone: float) -> float:
    return max(1.0 - (1.0 - _drift(draws, what, turns)) / prone, 0.0) if prone else 0.0
