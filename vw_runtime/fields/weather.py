"""This world's weather: the climate's, less what a slice has set; and how wet it has left the
ground."""

import datetime

import attrs

from vw_runtime.city.model import City
from vw_runtime.core.clock import Calendar
from vw_runtime.core.codec import derived
from vw_runtime.core.entity import System
from vw_runtime.core.maths import clamp
from vw_runtime.core.records import Link, StoryEvent
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.fields.climate import Climate, Weather, weather_at

WEATHER_CHANGED = StoryEvent(
    "weather.changed",
    "A command changed the weather, or the climate's rain, fog or frost began or ended.",
    ("rain", "temperature_c", "fog", "daylight"),
    reasons=("command", "climate"),
    says="the weather became rain {rain}, fog {fog}, {temperature_c} C, daylight {daylight}",
    follows=(Link("command.received", {"command": ("set_weather", "reset_weather")}, anyone=True),),
)
_EARLIER_S = range(-7200, 0, 120)  # The weather that has wetted the ground before a run starts.


@attrs.frozen
class WeatherSettings(Settings):
    registered_as = "weather"

    climate: str = setting("fair", "Which climate gives the weather. `fair` is dry and mild.")
    latitude: float = setting(55.0, "Of a city that is not from a map.", low=-90, high=90)
    noon_h: float = setting(12.5, "The local time at which the sun is highest.", high=24)
    soaks_s: float = setting(30.0, "How long a downpour takes to soak the ground.", low=0.1)
    dries_s: float = setting(1200.0, "How long soaked ground takes to dry.", low=0.1)


@attrs.define(eq=False)
class Sky(System):
    """The weather moves on once a second."""

    fixed: dict[str, float] = attrs.Factory(dict)  # What commands have set, by `Weather`'s names.
    wetness: float = 0.0  # Of open ground.
    cause: int | None = None  # The latest `weather.changed`.
    changes: int = 0
    spell: list[bool] = attrs.Factory(lambda: [False] * 3)  # Rain, fog and frost, as last told.

    _now: Weather = derived()
    _now_for: tuple[int, int] = derived(tuple)

    def attach(self, world: World) -> None:
        world.registry.find(Climate.category, world.get(WeatherSettings).climate)

    def fingerprint(self) -> object:
        return self.changes, self.wetness

    def now(self, world: World) -> Weather:
        moment = (world.frame // world.clock.hz, self.changes)
        if moment != self._now_for:
            self._now = attrs.evolve(_natural(world, moment[0]), **self.fixed)
            self._now_for = moment
        return self._now

    def control(self, world: World) -> None:
        if world.frame == 1 and _climate(world).showery and "rain" not in self.fixed:
            for second in _EARLIER_S:
                self._wet(world, _natural(world, second), _EARLIER_S.step)
        if world.frame == 1 or world.frame % world.clock.hz == 0:
            now = self.now(world)
            if world.frame > 1:
                self._wet(world, now, 1.0)
            if _spell_of(now) != self.spell:
                self._tell(world, "climate", None)

    def fix(
        self, world: World, fixed: dict[str, float], wetness: float | None, cause: int | None
    ) -> None:
        """Hold these parts of the weather, and leave the rest to the climate."""
        self.fixed, self.changes = fixed, self.changes + 1
        self.wetness = self.wetness if wetness is None else wetness
        self._tell(world, "command", cause)

    def _wet(self, world: World, weather: Weather, seconds: float) -> None:
        settings = world.get(WeatherSettings)
        if weather.rain:
            gain = weather.rain * seconds / settings.soaks_s
        else:
            gain = -seconds / settings.dries_s if weather.temperature_c > 0.0 else 0.0
        if (wetness := clamp(self.wetness + gain, 0.0, 1.0)) != self.wetness:
            self.wetness, self.changes = wetness, self.changes + 1

    def _tell(self, world: World, reason: str, cause: int | None) -> None:
        now = self.now(world)
        told = {name: round(getattr(now, name), 2) for name in WEATHER_CHANGED.fields}
        self.cause = world.journal.story(WEATHER_CHANGED.name, None, reason, cause, **told)
        self.spell = _spell_of(now)


def weather_of(world: World) -> Weather:
    return world.get(Sky).now(world)


def _climate(world: World) -> Climate:
    return world.tuning.all(Climate)[world.get(WeatherSettings).climate]


def _natural(world: World, second: int) -> Weather:
    settings, origin = world.get(WeatherSettings), world.get(City).origin
    try:
        when = world.get(Calendar).start + datetime.timedelta(seconds=second)
    except OverflowError:  # Off either end of the calendar, the weather stands still.
        when = world.get(Calendar).start
    latitude = origin[0] if origin else settings.latitude
    return weather_at(_climate(world), world.draws, when, latitude, settings.noon_h)


def _spell_of(weather: Weather) -> list[bool]:
    return [weather.rain > 0.0, weather.fog > 0.0, weather.temperature_c <= 0.0]
