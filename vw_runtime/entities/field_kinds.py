"""The built-in fields, and how each follows the weather, the map and the others."""

import attrs
import numpy as np

from vw_runtime.city.model import FURNITURE_KINDS, City
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import clamp
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.prop_sites import Furnishing
from vw_runtime.entities.props import PropSettings
from vw_runtime.fields.fixtures import Fixtures, cover, indexed, pleasant_places
from vw_runtime.fields.kinds import FIXTURE, POWER, WATER_DEPTH, Field, FieldKind
from vw_runtime.fields.system import Fields
from vw_runtime.fields.weather import Sky, weather_of


@attrs.frozen
class FieldSettings(Settings):
    registered_as = "fields"

    night_light: float = setting(0.05, "Light at night, away from any lamp.", high=1)
    lamp_light: float = setting(0.8, "Light at the foot of a lamp.", high=1)
    lamp_reach_m: float = setting(22.0, "Where a lamp's light ends.", low=1, high=100)
    rain_dims: float = setting(0.3, "The share of daylight that a downpour takes.", high=1)
    rain_veils: float = setting(0.35, "The share of visibility that a downpour takes.", high=1)
    fog_veils: float = setting(0.85, "The same for the thickest fog.", high=1)
    heat_fear_reach: float = setting(2.0, "How many times farther than heat its fear goes.", low=1)
    rain_thins: float = setting(0.6, "The share of people that a downpour keeps in.", high=1)
    frost_thins: float = setting(0.2, "The same for frost.", high=1)
    night_thins: float = setting(0.15, "The same for darkness, over the hour's effect.", high=1)
    unlit_thins: float = setting(0.7, "The same for a street with no power at night.", high=1)
    mild_c: float = setting(18.0, "Above this, parks and quays begin to fill.", high=60)
    warm_span_c: float = setting(7.0, "How much warmer it is when they are full.", low=0.1)
    warm_fills: float = setting(3.0, "How many times as many they then hold.", low=1, high=10)


@attrs.frozen
class _Lamps:
    spacing_m: float
    reach_m: float

    def __call__(self, city: City) -> Fixtures:
        sites = city.derived(Furnishing(self.spacing_m)).grid.spots
        sites = sites[sites["archetype"] == FURNITURE_KINDS.index("lamp")]
        lamps = np.zeros(len(sites), FIXTURE)
        for axis in "xy":
            lamps[axis] = lamps[f"to_{axis}"] = sites[axis]
        lamps["radius_m"], lamps["fades"] = self.reach_m, True
        return indexed(lamps)


def lamps_of(world: World) -> Fixtures:
    spacing_m, reach_m = world.get(PropSettings).spacing_m, world.get(FieldSettings).lamp_reach_m
    return world.get(City).derived(_Lamps(spacing_m, reach_m))


def _power_cuts(world: World) -> Table:
    patches = world.get(Fields).field(world, POWER.name).patches
    return patches[patches["value"] < POWER.usual] if len(patches) else patches


def _with(field: Field, patches: Table, value: float | Table, reach: float = 1.0) -> Field:
    """The field, and another's patches at a new value."""
    patches = patches.copy()
    patches["value"], patches["radius_m"] = value, patches["radius_m"] * reach
    return field._replace(patches=np.concatenate([field.patches, patches]))


def _in_the_open(world: World, field: Field, value: float) -> Field:
    """A field that has this value except under cover."""
    if not value:
        return field
    roofs = world.get(Fields).field(world, "shelter").patches
    field = world.get(City).derived(cover).on(field._replace(usual=value), 0.0)
    return _with(field, roofs, value * (1.0 - roofs["value"])) if len(roofs) else field


def _light(world: World, field: Field) -> Field:
    settings, weather = world.get(FieldSettings), weather_of(world)
    sky = max(weather.daylight * (1.0 - settings.rain_dims * weather.rain), settings.night_light)
    if weather.daylight == 1.0 or sky >= settings.lamp_light:
        return field._replace(usual=sky)
    field = field._replace(usual=sky, outages=_power_cuts(world))
    return lamps_of(world).on(field, settings.lamp_light)


def _visibility(world: World, field: Field) -> Field:
    settings, weather = world.get(FieldSettings), weather_of(world)
    clear = (1.0 - settings.rain_veils * weather.rain) * (1.0 - settings.fog_veils * weather.fog)
    return field._replace(usual=clear)


def _rain(world: World, field: Field) -> Field:
    return field._replace(usual=weather_of(world).rain)


def _wetness(world: World, field: Field) -> Field:
    return _in_the_open(world, field, world.get(Sky).wetness)


def _ice(world: World, field: Field) -> Field:
    frozen = weather_of(world).temperature_c <= 0.0
    return _in_the_open(world, field, world.get(Sky).wetness * frozen)


def _temperature(world: World, field: Field) -> Field:
    return field._replace(usual=weather_of(world).temperature_c)


def _shelter(world: World, field: Field) -> Field:
    return world.get(City).derived(cover).on(field, 1.0)


def _fear(world: World, field: Field) -> Field:
    heat = world.get(Fields).field(world, "heat").patches
    reach = world.get(FieldSettings).heat_fear_reach
    return _with(field, heat, heat["value"], reach) if len(heat) else field


def warmth_of(world: World) -> float:
    """From 0 on a mild, wet or dark day to 1 on a fine warm one."""
    settings, weather = world.get(FieldSettings), weather_of(world)
    warm = clamp((weather.temperature_c - settings.mild_c) / settings.warm_span_c, 0.0, 1.0)
    return 0.0 if weather.rain else warm * weather.daylight


def _population(world: World, field: Field) -> Field:
    settings, weather = world.get(FieldSettings), weather_of(world)
    dark = 1.0 - weather.daylight
    out = (1.0 - settings.rain_thins * weather.rain) * (1.0 - settings.night_thins * dark)
    out *= 1.0 - settings.frost_thins * (weather.temperature_c <= 0.0)
    field = field._replace(usual=out)
    if warmth := warmth_of(world):
        full = out * (1.0 + (settings.warm_fills - 1.0) * warmth)
        field = world.get(City).derived(pleasant_places).on(field, full)
    if dark and len(cuts := _power_cuts(world)):
        field = _with(field, cuts, out * (1.0 - settings.unlit_thins * dark))
    return field


FIELD_KINDS = (
    POWER,
    WATER_DEPTH,
    FieldKind("light", 1.0, follows=_light, low=0.0, high=1.0),
    FieldKind("visibility", 1.0, follows=_visibility, low=0.0, high=1.0),
    FieldKind("rain", 0.0, follows=_rain, low=0.0, high=1.0),
    FieldKind("wetness", 0.0, follows=_wetness, low=0.0, high=1.0),
    FieldKind("ice", 0.0, follows=_ice, low=0.0, high=1.0),
    FieldKind("temperature", 15.0, follows=_temperature, low=-100.0, high=100.0),
    FieldKind("heat", 0.0, low=0.0, high=1.0),
    FieldKind("smoke", 0.0, low=0.0, high=1.0),
    FieldKind("shelter", 0.0, follows=_shelter, low=0.0, high=1.0),
    FieldKind("fear", 0.0, follows=_fear, low=0.0, high=1.0),
    FieldKind("attention", 0.0, low=0.0, high=1.0),
    FieldKind("population", 1.0, follows=_population, low=0.0, high=10.0),
)
