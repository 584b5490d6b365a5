"""Places: what people visit or name, each served by a graph node and, if indoors, by a door."""

from collections import defaultdict

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake import tags as meaning
from vw_runtime.city.bake.geometry import meeting, points_of
from vw_runtime.city.bake.ground import Ground, polygons_of
from vw_runtime.city.bake.hours import weekly_hours
from vw_runtime.city.bake.net import Net
from vw_runtime.city.bake.outlines import Outline
from vw_runtime.city.bake.runs import Run
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import distances
from vw_runtime.city.mapdata import MapData, Tags
from vw_runtime.city.model import Floats, Ints, Place, Surface, Table, on_grid

_REACH_M = 150.0
_ON_THE_WALL_M = 1.0
_SAME_PLACE_M = 100.0
_ANY = ()
_KINDS = (  # The first match decides.
    ("station", "railway", ("station", "halt", "subway_entrance")),
    ("station", "building", ("train_station",)),
    ("station", "amenity", ("bus_station", "ferry_terminal")),
    ("stadium", "leisure", ("stadium",)),
    ("stadium", "building", ("stadium",)),
    ("bus_stop", "highway", ("bus_stop",)),
    ("tram_stop", "railway", ("tram_stop",)),
    ("pub", "amenity", ("pub", "bar", "biergarten", "nightclub")),
    ("cafe", "amenity", ("cafe", "ice_cream")),
    ("restaurant", "amenity", ("restaurant", "fast_food", "food_court")),
    ("school", "amenity", ("school", "college", "university", "kindergarten")),
    ("worship", "amenity", ("place_of_worship",)),
    ("police", "amenity", ("police",)),
    ("hospital", "amenity", ("hospital", "clinic", "doctors")),
    ("venue", "amenity", ("theatre", "cinema", "library", "arts_centre", "community_centre")),
    ("venue", "tourism", ("museum", "gallery")),
    ("hotel", "tourism", ("hotel", "hostel", "guest_house")),
    ("shop", "amenity", ("pharmacy", "bank", "post_office")),
    ("shop", "shop", _ANY),
    ("office", "amenity", ("townhall",)),
    ("office", "office", _ANY),
    ("bench", "amenity", ("bench",)),
    ("shelter", "amenity", ("shelter",)),
    ("park", "leisure", ("park", "playground", "common")),
    ("square", "place", ("square",)),
    ("square", "amenity", ("marketplace",)),
    ("landmark", "amenity", ("fountain",)),
    ("landmark", "tourism", ("attraction", "viewpoint")),
    ("landmark", "historic", ("monument", "memorial", "castle")),
)
_KEYS = frozenset(key for _, key, _ in _KINDS)
_OUTDOORS = ("bus_stop", "tram_stop", "bench", "shelter", "park", "square", "street")


@attrs.frozen
class Spot:
    """A place as it is mapped, before it is tied to the graph."""

    name: str
    kind: str
    x: float
    y: float
    building: int = -1
    opening_hours: str = ""


def kind_of(tags: Tags) -> str | None:
    if _KEYS.isdisjoint(tags):
        return None
    for kind, key, values in _KINDS:
        if key in tags and (tags[key] in values or (values is _ANY and tags[key] != "no")):
            return kind
    is_square = tags.get("highway") == "pedestrian" and meaning.is_set(tags, "area")
    return "square" if is_square and "name" in tags else None


def find_spots(
    data: MapData, outlines: list[Outline], runs: list[Run], ground: Ground, region: shapely.Polygon
) -> list[Spot]:
    spots = [
        _spot(tags, kind, *data.points[node])
        for node, tags in data.node_tags.items()
        if (kind := kind_of(tags))
    ]
    for outline in outlines:
        if kind := kind_of(outline.tags):
            shape = outline.shape.intersection(region)
            x, y = on_grid(shapely.get_coordinates(shape.point_on_surface())[0]).tolist()
            spots.append(_spot(outline.tags, kind, x, y))
    spots = [spot for spot in spots if shapely.intersects_xy(region, spot.x, spot.y)]
    return _housed(_without_doubles(spots), ground) + _streets(runs)


def _spot(tags: Tags, kind: str, x: float, y: float) -> Spot:
    return Spot(tags.get("name", ""), kind, x, y, opening_hours=tags.get("opening_hours", ""))


def _positions(spots: list[Spot]) -> Floats:
    return np.array([(spot.x, spot.y) for spot in spots]).reshape(-1, 2)


def _without_doubles(spots: list[Spot]) -> list[Spot]:
    """Maps often give a station or a square both a node and an outline."""
    seen: defaultdict[tuple[str, str], list[Spot]] = defaultdict(list)
    kept = []
    for spot in spots:
        if spot.name and spot.kind in ("station", "stadium", "square", "park"):
            namesakes = seen[spot.kind, spot.name]
            if (distances(_positions(namesakes), _positions([spot])) < _SAME_PLACE_M).any():
                continue
            namesakes.append(spot)
        kept.append(spot)
    return kept


def _housed(spots: list[Spot], ground: Ground) -> list[Spot]:
    footprints, points = polygons_of(ground.buildings), points_of(_positions(spots))
    home: dict[int, int] = {}
    for reach_m in (_ON_THE_WALL_M, 0.0):
        spot, building = meeting(points, footprints, reach_m)
        home.update(zip(spot.tolist(), building.tolist(), strict=True))
    return [
        spot if spot.kind in _OUTDOORS else attrs.evolve(spot, building=home.get(index, -1))
        for index, spot in enumerate(spots)
    ]


def _streets(runs: list[Run]) -> list[Spot]:
    """One spot for each street name: the middle of its longest way, at ground level if any is."""
    named = [run for run in runs if run.tags.get("name") and "highway" in run.tags]
    named = [run for run in named if run.tags["highway"] not in ("motorway", "platform")]
    longest = {
        run.tags["name"]: run
        for run in sorted(named, key=lambda run: (run.level == 0, run.line.length))
    }
    return [
        Spot(name, "street", *on_grid(run.line.interpolate(0.5, normalized=True).coords[0]))
        for name, run in sorted(longest.items())
    ]


def spots_by_building(spots: list[Spot]) -> dict[int, Floats]:
    housed = defaultdict(list)
    for spot in spots:
        housed[spot.building].append(spot)
    return {building: _positions(own) for building, own in housed.items() if building >= 0}


def add_places(net: Net, spots: list[Spot], doors: Table, tally: Tally) -> list[Place]:
    """Each place stands at its door's doorstep, or at the nearest point of the net."""
    doors_of = defaultdict(list)
    for index, building in enumerate(doors["building"].tolist()):
        doors_of[building].append(index)
    door_xy = np.column_stack([doors["x"], doors["y"]])
    served = []
    for spot in spots:
        if own := doors_of[spot.building]:
            door = own[int(np.argmin(distances(door_xy[own], _positions([spot]))))]
            served.append((spot, int(doors["node"][door]), door))
    open_air = [spot for spot in spots if not doors_of[spot.building]]
    reached, nodes = _nodes_near(net, _positions(open_air))
    served += [(open_air[i], node, -1) for i, node in zip(reached, nodes.tolist(), strict=True)]
    tally.skipped["places far from any path"] += len(open_air) - len(reached)
    xs, ys = net.points.T.tolist()
    places = [
        Place(
            spot.name,
            spot.kind,
            xs[node],
            ys[node],
            0,
            node,
            door,
            weekly_hours(spot.opening_hours),
        )
        for spot, node, door in served
    ]
    return sorted(places, key=lambda place: (place.kind, place.name, place.x, place.y))


def _nodes_near(net: Net, xy: Floats) -> tuple[Ints, Ints]:
    """Which points can be served, and a node for each: on the main piece, if that is in reach."""
    standing = (net.facts["level"] == 0) & (net.facts["surface"] != Surface.CROSSING)
    main = net.components()[net.edges[:, 0]] == 0
    edge, share = np.full(len(xy), -1), np.zeros(len(xy))
    for usable in (standing & main, standing & ~main):
        edges, waiting = np.flatnonzero(usable), np.flatnonzero(edge < 0)
        segments = net.segments(edges)
        found = segments.nearest(xy[waiting], _REACH_M)
        edge[waiting[found.query]], share[waiting[found.query]] = edges[found.segment], found.share
    reached = np.flatnonzero(edge >= 0)
    return reached, net.split(edge[reached], net.footing(edge[reached], share[reached])[0])
