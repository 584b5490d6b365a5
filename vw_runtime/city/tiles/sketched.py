"""A sketch's standing room: exact, but with a channel through each gap that is just too narrow."""

import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.model import City, Surface
from vw_runtime.city.tiles.changes import Changes
from vw_runtime.city.tiles.format import Profile
from vw_runtime.city.tiles.layers import Layer, geometries_of, merged, polygons_in

# In radii: the clearance that a channel keeps, half the narrowest gap that gets one, and the
# clearance that counts as open ground. The second row widens gaps that would leave a mere thread.
_SQUEEZES = ((0.667, 0.733, 1.0), (0.833, 0.9, 1.2))
_MOUTH_RADII = 2.0
_HAIR_M = 0.005
_SEAM_M = 1e-6


def sketched_layer(city: City, profile: Profile, changes: Changes) -> Layer:
    ground = merged(geometries_of(city.areas, closed=True))
    if changes.demolished:
        footprints = geometries_of(city.buildings, closed=True)
        plots = merged(footprints[list(changes.demolished)]).buffer(_SEAM_M, join_style="mitre")
        standing = [each for i, each in enumerate(footprints) if i not in changes.demolished]
        ground = ground.union(plots).difference(merged(standing))
    radius_m = profile.radius_m
    room = [_eroded(ground, radius_m)]
    for radii in _SQUEEZES if profile.squeezes else ():
        room += _channels(ground, radius_m * _MOUTH_RADII, *(radius_m * each for each in radii))
    return Layer(0, merged(room), [], Surface.FOOTWAY)


def _eroded(ground: BaseGeometry, by_m: float) -> BaseGeometry:
    return ground.buffer(-by_m, quad_segs=4)


def _channels(
    ground: BaseGeometry, mouth_m: float, clearance_m: float, least_m: float, open_m: float
) -> list[BaseGeometry]:
    """A neck is a narrow stretch with open ground at two ends or more, unlike a corner."""
    ample = _eroded(ground, open_m)
    reached = ample.buffer(open_m - least_m + 2 * _HAIR_M, quad_segs=4)
    necks = polygons_in(_eroded(ground, least_m).difference(reached))
    shapely.prepare(reached)
    zones = []
    for neck in necks[shapely.intersects(reached, shapely.buffer(necks, _HAIR_M))]:
        near = shapely.clip_by_rect(reached, *neck.buffer(mouth_m).bounds)
        mouths = polygons_in(neck.buffer(_HAIR_M).intersection(shapely.make_valid(near)))
        if len(mouths) > 1:
            zones.append(neck.buffer(2 * (least_m - clearance_m)))
            zones += [_funnel(mouth, ample, mouth_m, least_m - clearance_m) for mouth in mouths]
    return [merged(zones).intersection(_eroded(ground, clearance_m))] if zones else []


def _funnel(mouth: BaseGeometry, ample: BaseGeometry, size_m: float, lip_m: float) -> BaseGeometry:
    """Tapers from the open ground to the channel, so that there is no ledge to be caught on."""
    sides = polygons_in(ample.intersection(mouth.buffer(size_m, quad_segs=3)))
    own = sorted(sides, key=mouth.distance)[:1]
    return shapely.GeometryCollection([mouth.buffer(2 * lip_m, quad_segs=2), *own]).convex_hull
