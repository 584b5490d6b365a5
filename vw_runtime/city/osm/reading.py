"""Puts a map into metres round its centre, and chooses how much of it is the city."""

import numpy as np

from vw_runtime.city.bake.tags import open_to_walkers, paved_sides, street_class, tidied
from vw_runtime.city.graph import distances
from vw_runtime.city.limits import WIDEST_CITY_M
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.model import Floats
from vw_runtime.city.osm.elements import UNITS_PER_DEGREE, Elements
from vw_runtime.city.osm.extent import built_up_box, heart_of, settled_positions
from vw_runtime.city.osm.formats import read_elements
from vw_runtime.city.projection import all_to_metres
from vw_runtime.core.errors import InputError
from vw_runtime.core.progress import Progress, silently

CREDIT = "© OpenStreetMap contributors"
_STAGE = "Reading the map"
_FARTHEST_CENTRE_M = 2000.0


def read_map(
    content: bytes,
    centre: tuple[float, float] | None = None,
    radius_m: float | None = None,
    progress: Progress = silently,
) -> MapData:
    """Raises InputError with the cause and the fix; the caller adds the file's name."""
    progress(_STAGE, 0, 2)
    elements = read_elements(content)
    progress(_STAGE, 1, 2)
    if not (elements.positions or elements.ways):
        raise InputError("the map has no nodes or ways; check the area that was exported")
    _refuse_if_only_motorways(elements)
    data = MapData(
        node_tags=elements.node_tags,
        ways=list(elements.ways.values()),
        relations=list(elements.relations.values()),
        credit=CREDIT,
        radius_m=radius_m,
    )
    settled = settled_positions(elements)
    if len(settled):
        data.origin = centre or heart_of(elements, settled)
        settled_xy = all_to_metres(data.origin, settled)
        _refuse_if_off_the_map(data.origin, settled_xy, elements, settled)
        lat_lon = np.array(list(elements.positions.values())) / UNITS_PER_DEGREE
        xy = all_to_metres(data.origin, lat_lon)
        data.box = built_up_box(settled_xy, xy)
        if radius_m is None:
            _refuse_if_too_wide(data.box)
        xs, ys = xy.T.tolist()
        data.points = dict(zip(elements.positions, zip(xs, ys, strict=True), strict=True))
    progress(_STAGE, 2, 2)
    return data


def _refuse_if_only_motorways(elements: Elements) -> None:
    """Such an export is usually too wide as well, but no crop of it would help."""
    barred = (
        street_class(tags) == "motorway" and not (open_to_walkers(tags) or any(paved_sides(tags)))
        for tags in (tidied(way.tags) for way in elements.ways.values())
    )
    if elements.ways and all(barred):
        raise InputError(
            "nothing to walk on: the map has only motorways; "
            'export it with its streets and paths too (in Overpass, `way["highway"]`)'
        )


def _refuse_if_too_wide(box: tuple[float, float, float, float]) -> None:
    west, south, east, north = box
    if max(east - west, north - south) > WIDEST_CITY_M:
        raise InputError(
            f"its streets span {(east - west) / 1000:.0f} km by {(north - south) / 1000:.0f} km, "
            f"and a city may span {WIDEST_CITY_M / 1000:.0f} km; "
            "crop it with radius_m in the slice, or with --radius in `vw bake`"
        )


def _refuse_if_off_the_map(
    centre: tuple[float, float], settled_xy: Floats, elements: Elements, settled: Floats
) -> None:
    away_m = distances(settled_xy, np.zeros(2)).min()
    if away_m > _FARTHEST_CENTRE_M:
        lat, lon = heart_of(elements, settled)
        raise InputError(
            f"the centre (lat {centre[0]}, lon {centre[1]}) is {away_m / 1000:.0f} km from the "
            f"nearest street on this map; the map's own centre is lat {lat:.5f}, lon {lon:.5f}"
        )
