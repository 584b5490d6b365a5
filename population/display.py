"""How the population shows itself: the cone, the keyhole, comings and goings, and zones."""

from collections.abc import Iterator

from population.control_point import control_points
from population.keyhole import Keyhole, keyhole_for
from population.manager import Population
from population.ranges import ranges_for
from population.settings import PopulationSettings
from population.zones import Zones
from vw_runtime import Overlay, Shape, World
from vw_runtime.core.display import Mark
from vw_runtime.entities.cameras import Cameras, Rig

_PEOPLE = {"kind": ("ped",)}


def _keyholes(world: World) -> Iterator[tuple[Rig, Keyhole]]:
    settings, direction = world.get(PopulationSettings), world.get(Population).direction
    for point in control_points(world, direction.conversion_centre, settings.opening_s):
        if rig := world.get(Cameras).of(point.player):
            ranges = ranges_for(point, direction, settings)
            yield rig, keyhole_for(point, ranges, settings, world.dt)


def _sector(style: str, rig: Rig, inner_m: float, outer_m: float, *, behind: bool = False) -> Shape:
    """In whole metres, so that a change of pace is seldom a new shape."""
    return Shape(
        "sector",
        style,
        [(0, 0)],
        round(outer_m),
        inner_m=round(inner_m),
        facing=180.0 if behind else 0.0,
        spread=360.0 - rig.fov if behind else rig.fov,
        follows=rig.name,
    )


def _cones(world: World) -> Iterator[Shape]:
    for rig, keyhole in _keyholes(world):
        if not world.frame or not rig.is_faded(world.frame):  # Every run begins faded.
            yield _sector("in view", rig, 0.0, keyhole.in_view_inner_m)


def _spawn_bands(world: World) -> Iterator[Shape]:
    for rig, hole in _keyholes(world):
        nearest_m = hole.out_of_view_inner_m
        yield _sector("far ahead", rig, hole.in_view_inner_m, hole.in_view_outer_m)
        yield _sector("only if hidden", rig, nearest_m, hole.in_view_inner_m)
        yield _sector("out of view", rig, nearest_m, hole.out_of_view_outer_m, behind=True)


def _zones(world: World) -> Iterator[Shape]:
    for name, zone in world.get(Zones).by_name.items():
        style = "no culling" if zone.no_delete else "own density"
        yield Shape("circle", style, [(zone.x, zone.y)], zone.radius_m, label=name)


DISPLAY = (
    Overlay(
        "camera",
        "Each camera's cone, as far as someone appearing in it would be noticed.",
        {"in view": "yellow"},
        _cones,
        every_s=0.5,
        shown=True,
    ),
    Overlay(
        "keyholes",
        "Where people may be spawned around each camera.",
        {"far ahead": "green", "out of view": "sky", "only if hidden": "grey"},
        _spawn_bands,
        every_s=0.5,
    ),
    Overlay(
        "spawns",
        "Where people appeared and were removed, and why.",
        {"spawned": "green", "came out": "sky", "culled": "red", "went in": "blue", "left": "grey"},
        marks=(
            Mark(
                "entity.spawned",
                "dot",
                "spawned",
                by_reason={"door": "came out"},
                where=_PEOPLE,
                label="{reason}",
            ),
            Mark(
                "entity.removed",
                "cross",
                "culled",
                by_reason={"door": "went in"}
                | dict.fromkeys(("left", "command", "requested"), "left"),
                where=_PEOPLE,
                label="{reason}",
            ),
        ),
    ),
    Overlay(
        "zones",
        "Where a script has changed the population's rules.",
        {"own density": "purple", "no culling": "blue"},
        _zones,
        shown=True,
    ),
)
