"""What every town has: the river's banks, the square, the park, the stadium and the stations."""

import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.town.dice import Dice
from vw_runtime.city.town.draft import Draft
from vw_runtime.city.town.geometry import (
    Point,
    blend,
    curve,
    distance,
    grown,
    middle,
    moved,
    nearest,
    offset,
    oval,
    parts,
    rectangle,
    snap,
    tangent,
    towards,
)
from vw_runtime.city.town.plan import EDGE_M, ROUNDABOUT_M, STADIUM_M, Plan, Station
from vw_runtime.core.maths import direction

_PLAZA = {"highway": "pedestrian", "area": "yes"}
_PATH = {"highway": "footway", "width": "3"}
_BENCH = {"amenity": "bench"}
_HALF_RIVER_M = 19.0


def add_landmarks(draft: Draft, plan: Plan, dice: Dice) -> list[BaseGeometry]:
    """Returns the ground that they take from the blocks around them."""
    _river(draft, plan)
    _square(draft, plan)
    _park(draft, plan, dice.about("park"))
    _stadium(draft, plan)
    for station in plan.stations:
        _station(draft, station)
    reach_m = ROUNDABOUT_M + 10.0
    island = shapely.Polygon(oval(plan.roundabout, (1.0, 0.0), reach_m, reach_m, 24))
    return [island, *(station.site for station in plan.stations)]


def _river(draft: Draft, plan: Plan) -> None:
    course = plan.river.points
    (_, west_y), (_, east_y) = course[0], course[-1]
    longer = shapely.LineString([(-EDGE_M - 30, west_y), *course[1:-1], (EDGE_M + 30, east_y)])
    water = grown(longer, _HALF_RIVER_M) & shapely.box(-EDGE_M, -EDGE_M, EDGE_M, EDGE_M)
    draft.area(parts(water)[0], {"natural": "water", "water": "river", "name": plan.river.name})
    streets_at = plan.network.streets_at()
    for quay in plan.quays:
        for point in quay.points[3:-2:5]:
            if len(streets_at[point]) == 1:
                draft.node(moved(point, towards(point, plan.river.near(point)), 7.0), _BENCH)


def _square(draft: Draft, plan: Plan) -> None:
    """Paved all over, with a web of routes so that people cross it in every direction."""
    edge, origin = plan.square, (0.0, 0.0)
    draft.ring(edge, _PLAZA | {"place": "square", "name": "Market Square"})
    route = {"highway": "pedestrian", "width": "10"}
    aims = [moved(origin, direction(degrees), 75.0) for degrees in range(0, 360, 45)]
    ends = [edge[nearest(edge, aim)] for aim in aims]
    rings = [[snap(blend(origin, end, share)) for end in ends] for share in (0.3, 0.62)]
    for spoke in zip(*rings, ends, strict=True):
        draft.way([origin, *spoke], route)
    for ring in rings:
        draft.ring(ring, route)
    for here, beside in zip(ends, [*ends[1:], ends[0]], strict=True):
        draft.node(blend(origin, blend(here, beside, 0.5), 0.8), _BENCH)


def _park(draft: Draft, plan: Plan, dice: Dice) -> None:
    face = shapely.Polygon(plan.park)
    lawn = max(parts(grown(face, -11.0)), key=lambda part: part.area)
    draft.area(lawn, {"leisure": "park", "name": "Linden Park"})
    centre = middle(lawn)
    reach_m = round(lawn.exterior.distance(shapely.Point(centre)))
    draft.ring(_blob(centre, reach_m * 0.42, 0.2, dice), {"natural": "water", "water": "pond"})
    walk = _blob(centre, reach_m * 0.74, 0.08, dice)
    draft.ring(walk, _PATH)
    for point in walk[1::5]:
        draft.node(moved(point, towards(point, centre), 2.5), _BENCH)
    streets_at = plan.network.streets_at()
    gates = [point for point in plan.park if len(streets_at[point]) == 1]
    for gate in gates[3 :: len(gates) // 6]:
        end = walk[nearest(walk, gate)]
        sway_m = distance(gate, end) * dice.between(-0.2, 0.2)
        bend = moved(blend(gate, end, 0.5), towards(gate, end), 0.0, sway_m)
        draft.way(curve([gate, bend, end], 6.0), _PATH)


def _blob(centre: Point, radius_m: float, wobble: float, dice: Dice) -> list[Point]:
    two, three = dice.between(0, 360), dice.between(0, 360)
    points = []
    for degrees in range(0, 360, 9):
        swell = direction(two + 2 * degrees)[0] + 0.6 * direction(three + 3 * degrees)[0]
        points.append(moved(centre, direction(degrees), radius_m * (1 + wobble * swell)))
    return points


def _stadium(draft: Draft, plan: Plan) -> None:
    centre, axis = plan.stadium, plan.stadium_axis
    wall = oval(centre, axis, *STADIUM_M, len(plan.concourse))
    tags = {"building": "stadium", "leisure": "stadium", "name": "Town Stadium"}
    bowl = oval(centre, axis, 74.0, 52.0, 32)
    draft.multipolygon(wall, [bowl], tags | {"capacity": "52264", "building:levels": "8"})
    draft.ring(rectangle(centre, axis, 100.0, 64.0), {"leisure": "pitch", "sport": "soccer"})
    draft.multipolygon(plan.concourse, [wall], _PLAZA | {"name": "Stadium Concourse"})
    for gate, index in enumerate(range(0, len(wall), 4), start=1):
        draft.node(wall[index], {"entrance": "yes", "ref": str(gate), "width": "8"})
        draft.way([wall[index], plan.concourse[index]], {"highway": "pedestrian", "width": "8"})


def _station(draft: Draft, station: Station) -> None:
    """A hall behind a forecourt, with a path round each side to the platform."""
    track, forecourt = station.track, station.forecourt
    centre = track[len(track) // 2]
    axis = tangent(track, len(track) // 2)
    draft.node(centre, {"railway": "station", "public_transport": "station", "name": station.name})
    platform = offset(track, -3.0) + offset(track, -11.0)[::-1]
    draft.ring(platform, {"railway": "platform", "public_transport": "platform", "area": "yes"})
    hall = rectangle(moved(centre, axis, 0.0, -22.0), axis, 48.0, 14.0)
    door = snap(blend(hall[0], hall[1], 0.5))
    draft.ring([hall[0], door, *hall[1:]], {"building": "train_station", "building:levels": "2"})
    draft.node(door, {"entrance": "main"})
    draft.way([forecourt, door], {"highway": "pedestrian", "width": "8"})
    draft.ring(rectangle(moved(centre, axis, 0.0, -40.0), axis, 84.0, 21.0), _PLAZA)
    along = offset(track, -7.0)
    draft.way(along, _PATH)
    for index, ahead_m in ((2, -36.0), (-3, 36.0)):
        corner = moved(centre, axis, ahead_m, -38.0)
        draft.way([forecourt, corner, along[index]], {"highway": "pedestrian", "width": "10"})
        draft.node(offset(track, -9.5)[index + 1], _BENCH)
