"""Registers the fields and the weather."""

from vw_runtime.core.registry import Registry
from vw_runtime.entities.field_feeds import IMPRINTS, FeedSettings
from vw_runtime.entities.field_kinds import FIELD_KINDS, FieldSettings
from vw_runtime.entities.underfoot import WALKER_STOPPED, UnderfootSettings
from vw_runtime.fields.climate import CLIMATES
from vw_runtime.fields.weather import WEATHER_CHANGED, WeatherSettings


def register(registry: Registry) -> None:
    registry.add(*FIELD_KINDS, *CLIMATES, FieldSettings, WeatherSettings, WEATHER_CHANGED)
    registry.add(*IMPRINTS, FeedSettings, UnderfootSettings, WALKER_STOPPED)
