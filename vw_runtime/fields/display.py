"""How the fields show themselves: a circle for each patch, the map's fixtures, and a chart."""

from collections.abc import Iterator

import attrs
import numpy as np

from vw_runtime.core.display import Chart, Colour, Overlay, Shape
from vw_runtime.core.world import World
from vw_runtime.fields.kinds import POWER, WATER_DEPTH, Field
from vw_runtime.fields.system import Fields
from vw_runtime.fields.weather import Sky, weather_of

_STEPS = 10  # A patch that dies away is drawn again this many times.
_LAMP_POOL = 0.3  # The share of a lamp's reach that is drawn, or a town would be one blot.


def _power(world: World) -> Iterator[Shape]:
    for x, y, radius_m, *_ in world.get(Fields).field(world, POWER.name).patches.tolist():
        yield Shape("circle", "no power", [(x, y)], radius_m, label="no power")


def _water(world: World) -> Iterator[Shape]:
    patches = world.get(Fields).field(world, WATER_DEPTH.name).patches
    for x, y, radius_m, depth_m, *_ in patches.tolist():
        yield Shape("circle", "flood", [(x, y)], radius_m, label=f"{depth_m:g} m deep")


def _version(world: World) -> int:
    return world.get(Fields).version


@attrs.frozen
class _Picture:
    """Draws fields in the styles of their own names."""

    names: tuple[str, ...]

    def shapes(self, world: World) -> Iterator[Shape]:
        for name in self.names:
            field = world.get(Fields).field(world, name)
            yield from _fixtures(name, field)
            yield from _patches(name, field)

    def version(self, world: World) -> object:
        fields = [world.get(Fields).field(world, name) for name in self.names]
        return [(len(f.fixtures), f.outages.tobytes(), list(_patches("", f))) for f in fields]


def _patches(style: str, field: Field) -> Iterator[Shape]:
    for x, y, radius_m, value, until, _, _, wanes_over in field.patches.tolist():
        left = (until - field.frame) / wanes_over if wanes_over else 1.0
        strength = round(min(abs(value - field.usual) * left, 1.0) * _STEPS) / _STEPS
        if strength:
            yield Shape("circle", style, [(x, y)], radius_m, strength=strength)


def _fixtures(style: str, field: Field) -> Iterator[Shape]:
    discs: dict[float, list[tuple[float, float]]] = {}
    outages = field.outages[["x", "y", "radius_m"]].tolist()
    for x, y, to_x, to_y, radius_m, fades in np.unique(field.fixtures).tolist():
        if any((x - a) * (x - a) + (y - b) * (y - b) <= r * r for a, b, r in outages):
            continue
        if (x, y) == (to_x, to_y):
            discs.setdefault(radius_m * (_LAMP_POOL if fades else 1.0), []).append((x, y))
        else:
            yield Shape("line", style, [(x, y), (to_x, to_y)])
    for radius_m, points in discs.items():
        yield Shape("circle", style, points, radius_m)


def _weather(world: World) -> dict[str, float]:
    now, wetness = weather_of(world), world.get(Sky).wetness
    if world.get(Sky).cause is None and now.daylight == 1.0:
        return {}  # A fine day needs no chart.
    shares = {"daylight": now.daylight, "rain": now.rain, "fog": now.fog, "wetness": wetness}
    return {name: round(100.0 * share) for name, share in shares.items()}


def _overlay(name: str, about: str, **styles: Colour) -> Overlay:
    picture = _Picture(tuple(styles))
    return Overlay(name, about, styles, picture.shapes, version=picture.version)


DISPLAY = (
    Overlay("power", "Where the power is cut.", {"no power": "ink"}, _power, version=_version),
    Overlay("water", "Floods, and their depth.", {"flood": "blue"}, _water, version=_version),
    _overlay("light", "The lamps that are lit, and other changes to the light.", light="yellow"),
    _overlay("shelter", "Cover from the rain.", shelter="sky"),
    _overlay("heat", "Heat and smoke.", smoke="grey", heat="orange"),
    _overlay("fear", "Fear and attention, as they die away.", attention="purple", fear="red"),
    _overlay("turnout", "Places that draw more people than usual, or fewer.", population="green"),
    Chart("weather", "%", _weather),
)
