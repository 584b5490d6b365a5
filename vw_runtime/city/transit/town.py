"""The generated town's two lines between its stations: a train, and a bus by its centre."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from vw_runtime.city.model import City
from vw_runtime.city.transit.feed import DAY_S, Journey, Mode, Stop, Visit
from vw_runtime.city.transit.laying import unwound
from vw_runtime.city.transit.network import Network, cheapest, road_network
from vw_runtime.core.maths import length

_FIRST_S, _LAST_S = 6 * 3600, 23 * 3600
_BUS_EVERY_S, _TRAIN_EVERY_S = 900, 1800
_BUS_MPS, _TRAIN_MPS = 5.5, 12.0
_BUS_CALL_S, _TRAIN_CALL_S = 20, 40
_BETWEEN_STOPS_M = 130.0
_SHORTEST_ROAD_M = 40.0
_CORNER_M = 15.0  # From a station's stop to the corner by the station.
_KERB_M = 3.0
_CENTRE = "Town Centre"


def town_journeys(city: City, days: int) -> Iterator[Journey]:
    """A town cropped so small that it lacks a station has neither line."""
    named = {p.name: Stop(p.name, p.x, p.y) for p in city.places if p.kind == "station" and p.name}
    if len(named) < 2:
        return
    north, *_, south = sorted(named.values(), key=lambda stop: -stop.y)
    network = city.derived(road_network)
    for back, (start, end) in enumerate(((north, south), (south, north))):
        # The track is single, so the two directions take turns.
        first_s = _FIRST_S + back * _TRAIN_EVERY_S // 2
        run_s = _whole(length(end.x - start.x, end.y - start.y) / _TRAIN_MPS)
        visits = Visit(start, -_TRAIN_CALL_S, 0), Visit(end, run_s, run_s + _TRAIN_CALL_S)
        yield Journey("R", Mode.TRAIN, end.name, visits, _starts(first_s, _TRAIN_EVERY_S, days))
        if calls := tuple(_bus_visits(city, network, start, end)):
            starts_s = _starts(_FIRST_S, _BUS_EVERY_S, days)
            yield Journey("1", Mode.BUS, calls[-1].stop.name, calls, starts_s)


def _starts(first_s: int, every_s: int, days: int) -> tuple[int, ...]:
    daily = range(first_s, _LAST_S + 1, every_s)
    return tuple(day * DAY_S + at_s for day in range(days) for at_s in daily)


def _whole(seconds: float) -> int:
    return 10 * math.ceil(seconds / 10)


def _bus_visits(city: City, network: Network, start: Stop, end: Stop) -> Iterator[Visit]:
    """Stops are halfway along roads and named after them, but for the stations' and the centre."""
    waypoints = [_kerbs_near(city, network, x, y) for x, y in (start[1:], city.start, end[1:])]
    if not (chains := [*filter(None, map(network.through, itertools.product(*waypoints)))]):
        return
    links = unwound(cheapest(chains))
    ways = [links[0].berth.way, *(way for link in links for way in link.ways)]
    lengths_m = [network.lengths_m[way] for way in ways]
    sites = [
        (way, end_m - own_m)
        for way, own_m, end_m in zip(ways, lengths_m, itertools.accumulate(lengths_m), strict=True)
        if own_m >= _SHORTEST_ROAD_M and not network.line(way)["level"].any()
    ]
    if len(sites) < 2:
        return
    own_ms = [network.lengths_m[way] / 2 for way, _ in sites]
    own_ms[0], own_ms[-1] = _CORNER_M, network.lengths_m[sites[-1][0]] - _CORNER_M
    way_at, kerbs = {}, {}
    for (way, from_m), own_m in zip(sites, own_ms, strict=True):
        way_at[from_m + own_m], kerbs[from_m + own_m] = way, _at_kerb(city, network, way, own_m)
    x, y = city.start
    central_m = min(kerbs, key=lambda at_m: length(kerbs[at_m][0] - x, kerbs[at_m][1] - y))
    names = {min(kerbs): start.name, max(kerbs): end.name, central_m: _CENTRE}
    for along_m, way in way_at.items():
        street = int(city.roads.roads["name"][way])
        is_spaced = min(abs(along_m - other_m) for other_m in names) >= _BETWEEN_STOPS_M
        if is_spaced and street >= 0 and city.road_names[street] not in names.values():
            names[along_m] = city.road_names[street]
    at_s, last_m = -_BUS_CALL_S, min(names)
    for along_m, name in sorted(names.items()):
        at_s += _whole((along_m - last_m) / _BUS_MPS)
        yield Visit(Stop(name, *kerbs[along_m]), at_s, at_s + _BUS_CALL_S)
        at_s, last_m = at_s + _BUS_CALL_S, along_m


def _kerbs_near(city: City, network: Network, x: float, y: float) -> list[Stop]:
    """On each side of the nearest road that can take a stop: no back street, and no dead end."""
    roads = city.roads.roads
    is_fit = (roads["main"] != 0) & (roads["rank"] >= 2) & (roads["length_m"] >= _SHORTEST_ROAD_M)
    kerbs = {
        way: Stop("", *_at_kerb(city, network, way, network.lengths_m[way] / 2))
        for way in np.flatnonzero(is_fit).tolist()
    }
    if not (through := [*filter(network.is_through, kerbs)]):
        return []
    nearest = min(through, key=lambda way: length(kerbs[way].x - x, kerbs[way].y - y))
    return [kerbs[way] for way in (nearest, int(roads["back"][nearest])) if way in kerbs]


def _at_kerb(city: City, network: Network, way: int, at_m: float) -> tuple[float, float]:
    steps = itertools.pairwise(network.line(way).tolist())
    (x0, y0, from_m, _), (x1, y1, to_m, _) = next(s for s in steps if s[1][2] >= at_m)
    share = (at_m - from_m) / (to_m - from_m)
    left = (_KERB_M if city.drive_on == "left" else -_KERB_M) / length(x1 - x0, y1 - y0)
    x, y = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
    return x - (y1 - y0) * left, y + (x1 - x0) * left
