"""Doors: the mapped entrances, and one for each building and shop that has none nearby."""

from collections import defaultdict

import attrs
import numpy as np

from vw_runtime.city.bake import tags as meaning
from vw_runtime.city.bake.geometry import Segments, between, flags, inside, left_of, walls_of
from vw_runtime.city.bake.ground import polygons_of
from vw_runtime.city.bake.net import Net, facts_of
from vw_runtime.city.bake.site import Site
from vw_runtime.city.bake.tally import Tally
from vw_runtime.city.graph import distances
from vw_runtime.city.mapdata import MapData, Tags
from vw_runtime.city.model import DOOR, Floats, Ints, Surface, Table, on_grid

_DOORSTEP_M = 0.8
_SNAP_M = 3.0
_REACH_M = 60.0
_SPACING_M = 12.0
_SHORTEST_WALL_M = 1.5
_ON_THE_STREET_M = 1.0  # A doorstep this near to a link is put on the link.
_FENCE_COST_M = 15.0
_ISLAND_COST_M = 200.0
_SERVING_PIECE_M = 500.0
_OUTBUILDINGS = ("garage", "garages", "shed", "greenhouse", "silo", "storage_tank", "ruins")


@attrs.frozen(eq=False)
class _Options:
    """Spots on walls that could be doors, each with its way to the net."""

    building: Ints
    door: Floats
    step: Floats
    edge: Ints
    share: Floats
    cost_m: Floats
    mapped: Ints  # Which entrance this is, or -1.


def add_doors(net: Net, site: Site, data: MapData, shops: dict[int, Floats], tally: Tally) -> Table:
    """`shops` holds, by building, the spots inside it that should have a door near them."""
    a, b, building = walls_of(polygons_of(site.ground.buildings))
    walls = Segments(a, b, np.zeros(len(a), np.int64))
    entrances = np.array(
        [data.points[n] for n, tags in data.node_tags.items() if _is_entrance(tags)]
    ).reshape(-1, 2)
    options = _options(net, site, walls, building, entrances)
    chosen = _choose(options, site, shops)

    mapped = int((options.mapped[chosen] >= 0).sum())
    tally.found["doors mapped"] += mapped
    tally.found["doors generated"] += len(chosen) - mapped
    on_walls = len(walls.nearest(entrances, _SNAP_M).query)
    tally.skipped["entrances that are doubled or have no way to the street"] += on_walls - mapped
    doorless = len(site.ground.buildings) - len(np.unique(options.building[chosen]))
    tally.skipped["doors of outbuildings and of buildings with no way to the street"] += doorless

    doors = np.zeros(len(chosen), DOOR)
    doors["x"], doors["y"] = options.door[chosen].T
    doors["building"] = options.building[chosen]
    doors["node"] = _link(net, options.step[chosen], options.edge[chosen], options.share[chosen])
    return doors


def _is_entrance(tags: Tags) -> bool:
    kind = tags.get("entrance", "yes" if tags.get("building") == "entrance" else "no")
    at_ground = min(map(abs, meaning.numbers(tags, "level")), default=0.0) <= 1
    return at_ground and kind not in ("no", "emergency", "garage")


def _options(net: Net, site: Site, walls: Segments, building: Ints, entrances: Floats) -> _Options:
    lengths_m = distances(walls.a, walls.b)
    counts = np.where(lengths_m < _SHORTEST_WALL_M, 0, np.ceil(lengths_m / _SPACING_M))
    counts = counts.astype(np.int64)
    wall = np.repeat(np.arange(len(counts)), counts)
    share = (np.arange(len(wall)) - (np.cumsum(counts) - counts)[wall] + 0.5) / counts[wall]
    snaps = walls.near(entrances, None, _SNAP_M)
    snaps = snaps.where(np.argsort(snaps.distance_m, kind="stable"))
    mapped = np.concatenate([snaps.query, np.full(len(wall), -1)])
    wall, share = np.concatenate([snaps.segment, wall]), np.concatenate([snaps.share, share])
    door = on_grid(between(walls.a[wall], walls.b[wall], share))
    step = on_grid(door - left_of(walls.direction[wall]) * _DOORSTEP_M)

    usable = np.flatnonzero(~inside(step, site.ground.solids))
    reached, edge, share, cost_m = _ways_out(net, site, step[usable])
    usable = usable[reached]
    return _Options(
        building[wall[usable]], door[usable], step[usable], edge, share, cost_m, mapped[usable]
    )


def _ways_out(net: Net, site: Site, steps: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """The doorsteps with a straight way to the net, and the edge, share and cost of each."""
    piece = net.components()[net.edges[:, 0]]
    serving = (piece == 0) | (np.bincount(piece, net.lengths_m())[piece] > _SERVING_PIECE_M)
    serving &= (net.facts["level"] == 0) & (net.facts["surface"] != Surface.CROSSING)
    edges = np.flatnonzero(serving)
    found = net.segments(edges).nearest(steps, _REACH_M)
    share, foot = net.footing(edges[found.segment], found.share)
    start, level = steps[found.query], np.zeros(len(foot), np.int64)
    barred = site.ground.blocks(start, foot, level) | site.crosses_street(start, foot, level)
    barred |= flags(len(foot), site.hazards.crossed(start, foot, level).query)
    fences = np.bincount(site.fences.crossed(start, foot, level).query, minlength=len(foot))
    cost_m = distances(start, foot) + _FENCE_COST_M * fences
    cost_m += _ISLAND_COST_M * (piece[edges[found.segment]] > 0)
    return found.query[~barred], edges[found.segment[~barred]], share[~barred], cost_m[~barred]


def _choose(options: _Options, site: Site, shops: dict[int, Floats]) -> Ints:
    by_building = defaultdict(list)
    for index, building in enumerate(options.building.tolist()):
        by_building[building].append(index)
    mapped, cost_m = options.mapped.tolist(), options.cost_m.tolist()
    chosen: list[int] = []
    used = set()
    for building, own in sorted(by_building.items()):
        doors: list[int] = []
        for index in own:
            if mapped[index] >= 0 and mapped[index] not in used:
                used.add(mapped[index])
                doors += [] if _has_door_near(options, doors, index, 1.5) else [index]
        for shop in shops.get(building, ()):
            walk_m = distances(options.door[own], shop) + options.cost_m[own]
            best = own[int(np.argmin(walk_m))]
            doors += [] if _has_door_near(options, doors, best, _SPACING_M / 2) else [best]
        if not doors and site.ground.buildings[building].tags["building"] not in _OUTBUILDINGS:
            doors.append(min(own, key=cost_m.__getitem__))
        chosen += doors
    return np.array(chosen, np.int64)


def _has_door_near(options: _Options, doors: list[int], index: int, reach_m: float) -> bool:
    return bool((distances(options.door[doors], options.door[index]) < reach_m).any())


def _link(net: Net, steps: Floats, edge: Ints, share: Floats) -> Ints:
    width_m = np.minimum(net.facts["width_m"][edge], 4.0)
    nodes = net.split(edge, share)
    apart = distances(steps, net.points[nodes]) > _ON_THE_STREET_M
    made = net.add_points(steps[apart])
    level = np.zeros(len(made), np.int64)
    net.add_edges(nodes[apart], made, facts_of(Surface.FOOTWAY, level, width_m[apart]))
    nodes[apart] = made
    return nodes
