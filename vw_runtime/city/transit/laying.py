"""Lays journeys on a city. One that leaves the map and comes back becomes a trip for each part."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vw_runtime.city.model import City
from vw_runtime.city.transit.feed import Journey, Mode, Stop, Visit
from vw_runtime.city.transit.gtfs import is_within
from vw_runtime.city.transit.network import Chain, Network, cheapest, road_network
from vw_runtime.city.transit.rails import rail_network
from vw_runtime.city.transit.timetable import Call, Course, Timetable, Trip
from vw_runtime.core.maths import length

_BODILESS = {
    Mode.BUS: "no_road",
    Mode.TRAIN: "no_rails",
    Mode.TRAM: "shares_street",
    Mode.OTHER: "no_way",
}
_LONGEST_ABSENCE_S = 240  # Between two calls on the map, with others off it in between.
_DETOUR_S = 120  # How much longer than the timetable allows a way may take, and still be the one.
_LONGEST_DELAY_S = 3600

_Part = tuple[list[int], Course]  # With the index of the visit for each call.


class Trace(NamedTuple):
    """The last four fields of a `Course`."""

    ways: list[int]
    way_starts_m: list[float]
    marks_m: list[float]
    points: list[tuple[float, float, int]]


def lay(journeys: Sequence[Journey], city: City) -> Timetable:
    laid: dict[object, list[_Part]] = {}
    runs = []
    for journey in journeys:
        calling = tuple((visit.stop, visit.picks_up, visit.sets_down) for visit in journey.visits)
        key = journey.line, journey.mode, journey.headsign, calling
        if key not in laid:
            laid[key] = [*_with_body(journey, city)] or [*_as_counts(journey, city)]
        for (indices, course), start_s in itertools.product(laid[key], journey.starts_s):
            arrives_s = [start_s + journey.visits[index].arrives_s for index in indices]
            departs_s = [start_s + journey.visits[index].departs_s for index in indices]
            if departs_s[-1] > -_LONGEST_DELAY_S:
                runs.append((arrives_s, departs_s, (key, indices[0]), course))
    timetable, numbers = Timetable(), dict[object, int]()
    for arrives_s, departs_s, part, course in sorted(runs, key=lambda run: run[0][0]):
        if part not in numbers:
            numbers[part] = len(timetable.courses)
            timetable.courses.append(course)
        timetable.trips.append(Trip(numbers[part], arrives_s, departs_s))
    return timetable


def _with_body(journey: Journey, city: City) -> Iterator[_Part]:
    if journey.mode not in (Mode.BUS, Mode.TRAIN):
        return
    network = city.derived(road_network if journey.mode is Mode.BUS else rail_network)
    visits, indices, chains = journey.visits, list[int](), list[Chain]()
    for index, visit in enumerate(visits):
        if not network.berths(visit.stop):
            continue
        further = []
        if chains and not _is_away(visits, indices[-1], index):
            allowed_s = visit.arrives_s - visits[indices[-1]].departs_s
            further = network.extend(chains, visit.stop, allowed_s + _DETOUR_S)
        if chains and not further:
            yield _part(journey, network, indices, cheapest(chains))
            indices = []
        indices, chains = [*indices, index], further or network.begin(visit.stop)
    if chains:
        yield _part(journey, network, indices, cheapest(chains))


def _is_away(visits: Sequence[Visit], before: int, after: int) -> bool:
    absence_s = visits[after].arrives_s - visits[before].departs_s
    return after > before + 1 and absence_s > _LONGEST_ABSENCE_S


def unwound(chain: Chain) -> list[Chain]:
    links = [chain]
    while (before := links[-1].before) is not None:
        links.append(before)
    return links[::-1]


def _part(journey: Journey, network: Network, indices: list[int], chain: Chain) -> _Part:
    links = unwound(chain)
    lead_in = network.lead(links[0].berth, _stop(journey, indices[0] - 1), onward=False)
    ways, berthed = [*lead_in[::-1], links[0].berth.way], []
    for link in links:
        ways += link.ways
        berthed.append(len(ways) - 1)
    ways += network.lead(chain.berth, _stop(journey, indices[-1] + 1), onward=True)
    traced = trace(network, ways)
    places = [
        (round(traced.way_starts_m[way] + link.berth.at_m, 2), link.berth.side)
        for way, link in zip(berthed, links, strict=True)
    ]
    return indices, _course(journey, indices, places, "", traced)


def _stop(journey: Journey, index: int) -> Stop | None:
    return journey.visits[index].stop if 0 <= index < len(journey.visits) else None


def trace(network: Network, ways: list[int]) -> Trace:
    """Junctions are crossed in a straight line."""
    traced = Trace(ways, [], [], [])
    for way in ways:
        line, start_m = network.line(way).tolist(), 0.0
        if traced.points:
            x, y, _ = traced.points[-1]
            start_m = round(traced.marks_m[-1] + length(line[0][0] - x, line[0][1] - y), 2)
        traced.way_starts_m.append(start_m)
        traced.marks_m.extend(round(start_m + at_m, 2) for _, _, at_m, _ in line)
        traced.points.extend((round(x, 2), round(y, 2), level) for x, y, _, level in line)
    return traced


def _as_counts(journey: Journey, city: City) -> Iterator[_Part]:
    visits = journey.visits
    for within, run in itertools.groupby(
        range(len(visits)), lambda index: is_within(city, visits[index].stop)
    ):
        if within:
            indices = [*run]
            points = [(visits[index].stop.x, visits[index].stop.y, 0) for index in indices]
            points.append(points[-1])  # Even one call makes a line.
            steps_m = (length(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(points))
            marks_m = [0.0, *itertools.accumulate(steps_m)]
            places = [(along_m, 0) for along_m in marks_m[:-1]]
            traced = Trace([], [], marks_m, points)
            yield indices, _course(journey, indices, places, _BODILESS[journey.mode], traced)


def _course(
    journey: Journey,
    indices: list[int],
    places: list[tuple[float, int]],
    bodiless: str,
    traced: Trace,
) -> Course:
    last, calls = len(journey.visits) - 1, []
    for index, place in zip(indices, places, strict=True):
        visit = journey.visits[index]
        allowed = visit.picks_up and index < last, visit.sets_down and index > 0
        calls.append(Call(visit.stop.name, *place, *allowed))
    line, mode, headsign, *_ = journey
    comes_from_afar, goes_on = indices[0] > 0, indices[-1] < last
    return Course(line, mode, headsign, calls, comes_from_afar, goes_on, bodiless, *traced)
