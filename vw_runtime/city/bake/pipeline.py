"""The stages of a bake, in order. The same map data gives the same city, in whatever order."""

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake import crossings, joins, tidy
from vw_runtime.city.bake.doors import add_doors
from vw_runtime.city.bake.drawing import line_shapes, patch_shapes
from vw_runtime.city.bake.furniture import find_furniture
from vw_runtime.city.bake.ground import area_surface, find_ground, with_passages
from vw_runtime.city.bake.lanes import with_roads
from vw_runtime.city.bake.net import Net
from vw_runtime.city.bake.outlines import Outline, find_outlines
from vw_runtime.city.bake.paths import add_paths, add_squares
from vw_runtime.city.bake.pavements import add_pavements
from vw_runtime.city.bake.places import add_places, find_spots, kind_of, spots_by_building
from vw_runtime.city.bake.room import room_m
from vw_runtime.city.bake.runs import find_runs, with_layers_settled, with_stacks_parted
from vw_runtime.city.bake.sea import find_sea
from vw_runtime.city.bake.site import Site
from vw_runtime.city.bake.tags import tidied
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import distances, make_graph
from vw_runtime.city.mapdata import MapData, Relation, Tags, Way
from vw_runtime.city.model import (
    City,
    PavementGraph,
    Place,
    Surface,
    Table,
    on_grid,
    read_only,
)
from vw_runtime.core.errors import InputError
from vw_runtime.core.maths import direction
from vw_runtime.core.progress import Progress, silently

_STAGE = "Baking the city"
_STEPS = 7


def bake(data: MapData, progress: Progress = silently) -> City:
    """Raises InputError if the map holds nothing to walk on."""
    tally = Tally()
    progress(_STAGE, 0, _STEPS)
    data = _canonical(data)
    region = _region(data)
    outlines = find_outlines(data, region, _is_wanted, tally)
    progress(_STAGE, 1, _STEPS)
    site = _survey(data, outlines, region, tally)
    progress(_STAGE, 2, _STEPS)
    net = _lay_out(site, tally)
    progress(_STAGE, 3, _STEPS)
    _connect(net, site, data, tally)
    if not len(net.edges):
        raise InputError(_nothing_to_walk_on(data, site, tally))
    progress(_STAGE, 4, _STEPS)
    spots = find_spots(data, outlines, site.runs, site.ground, region)
    doors = add_doors(net, site, data, spots_by_building(spots), tally)
    places = add_places(net, spots, doors, tally)
    progress(_STAGE, 5, _STEPS)
    city = _assemble(data, site, net, doors, places, tally)
    city = attrs.evolve(city, furniture=find_furniture(data, site.ground, region))
    progress(_STAGE, 6, _STEPS)
    city = with_roads(city, data, site.runs, region)
    progress(_STAGE, _STEPS, _STEPS)
    return city


def _canonical(data: MapData) -> MapData:
    xs, ys = on_grid(list(data.points.values())).reshape(-1, 2).T.tolist()
    ways = sorted(data.ways, key=lambda way: way.id)
    relations = sorted(data.relations, key=lambda relation: relation.id)
    return attrs.evolve(
        data,
        points=dict(zip(data.points, zip(xs, ys, strict=True), strict=True)),
        node_tags={
            n: tidied(tags) for n, tags in sorted(data.node_tags.items()) if n in data.points
        },
        ways=[Way(way.id, way.nodes, tidied(way.tags)) for way in ways],
        relations=[Relation(each.id, each.members, tidied(each.tags)) for each in relations],
    )


def _region(data: MapData) -> shapely.Polygon:
    if data.radius_m is not None:
        rim = np.array([direction(5.0 * step) for step in range(72)]) * data.radius_m
        region = shapely.Polygon(on_grid(rim))
    elif data.box is not None:
        region = shapely.box(*on_grid(data.box))
    else:
        xy = np.array([*data.points.values()] or [(0.0, 0.0)])
        region = shapely.box(*(xy.min(axis=0) - 1.0), *(xy.max(axis=0) + 1.0))
    shapely.prepare(region)
    return region


def _is_wanted(tags: Tags) -> bool:
    return area_surface(tags) is not None or kind_of(tags) is not None


def _survey(data: MapData, outlines: list[Outline], region: shapely.Polygon, tally: Tally) -> Site:
    runs = find_runs(data, region, tally)
    ground = find_ground(outlines, find_sea(data, region), runs, region, tally)
    runs = with_stacks_parted(with_layers_settled(runs, ground.solids))
    return Site(runs, with_passages(ground, runs, tally))


def _lay_out(site: Site, tally: Tally) -> Net:
    net = Net()
    add_paths(net, site, tally)
    add_squares(net, site)
    add_pavements(net, site)
    net.weld()
    tidy.straighten(net)
    return net


def _connect(net: Net, site: Site, data: MapData, tally: Tally) -> None:
    joins.join_levels(net, site)
    joins.join_decks(net, site)
    tidy.drop_stubs(net, site)
    joins.join_loose_ends(net, site)
    crossings.mark_crossings(net, site)
    marked = [data.points[n] for n, tags in data.node_tags.items() if _is_crossing(tags)]
    crossings.add_crossings(net, site, np.array(marked).reshape(-1, 2), tally)
    joins.join_islands(net, site)
    net.weld()
    tidy.drop_stubs(net, site)
    tidy.straighten(net)
    tidy.shrink_tiny_links(net, site)
    tidy.drop_blocked(net, site)
    tidy.drop_scraps(net, tally)
    crossings.narrow_crowded_crossings(net)


def _is_crossing(tags: Tags) -> bool:
    return tags.get("crossing", "yes" if tags.get("highway") == "crossing" else "no") != "no"


def _nothing_to_walk_on(data: MapData, site: Site, tally: Tally) -> str:
    if data.radius_m is not None and tally.skipped["ways outside the crop"]:
        return (
            f"nothing to walk on within {data.radius_m:g} m of the centre; "
            "check the centre, or raise radius_m"
        )
    if tally.skipped["ways whose nodes are not in the file"] and not site.runs:
        return (
            "nothing to walk on: the file has ways, but not their nodes; "
            "export it with them (in Overpass, `out geom;` or `(._;>;); out;`)"
        )
    if any(run.surface == Surface.ROAD for run in site.runs):
        return (
            "nothing to walk on: the map has only motorways or other roads closed to walkers; "
            'export it with its streets and paths too (in Overpass, `way["highway"]`)'
        )
    return (
        "nothing to walk on: the map has no street or path that is outdoors and open to walkers; "
        "export an area that includes its highway=* ways"
    )


def _assemble(
    data: MapData, site: Site, net: Net, doors: Table, places: list[Place], tally: Tally
) -> City:
    used, edges = np.unique(net.edges, return_inverse=True)
    net = Net(net.points[used], edges.reshape(-1, 2), net.facts)
    doors["node"] = np.searchsorted(used, doors["node"])
    places = [attrs.evolve(p, node=int(np.searchsorted(used, p.node))) for p in places]
    room = room_m(net, site.ground)
    graph = make_graph(net.points, room, net.edges, net.facts["surface"], net.facts["level"])
    buildings, areas = patch_shapes(site.ground.buildings), patch_shapes(site.ground.areas)
    lines = line_shapes(net, site)
    tally.found.update(buildings=len(buildings), places=len(places))
    tally.count_areas(areas)
    tally.count_links(net)
    everything = np.concatenate([net.points, buildings.points, areas.points, lines.points])
    (west, south), (east, north) = everything.min(axis=0).tolist(), everything.max(axis=0).tolist()
    return City(
        origin=data.origin,
        credit=data.credit,
        bounds=(west, south, east, north),
        start=_start(graph, doors),
        sketched=False,
        graph=graph,
        buildings=buildings,
        areas=areas,
        lines=lines,
        doors=read_only(doors),
        places=tuple(places),
        report=tally.report(graph, doors, places),
    )


def _start(graph: PavementGraph, doors: Table) -> tuple[float, float]:
    """The node of the main piece that is nearest to the origin, and out of the traffic."""
    nodes, links = graph.nodes, graph.links
    xy = np.column_stack([nodes["x"], nodes["y"]])
    every = np.arange(len(nodes))
    safe = np.isin(every, links["start"][links["surface"] != Surface.CROSSING])
    doorstep = np.isin(every, doors["node"]) & (nodes["link_count"] == 1)
    far_m = distances(xy, np.zeros(2))
    best = np.lexsort((far_m, doorstep, ~safe, nodes["level"] != 0, nodes["component"]))[0]
    return float(xy[best, 0]), float(xy[best, 1])
