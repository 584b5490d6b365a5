"""Reads a GTFS feed. Only the trips that run on the days wanted, and touch the map, are held."""

import datetime
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from vw_runtime.city import limits
from vw_runtime.city.model import City
from vw_runtime.city.projection import all_to_metres
from vw_runtime.city.transit.feed import DAY_S, Journey, Mode, Stop, Visit
from vw_runtime.city.transit.ids import list_once, refuse_blank, refuse_respelt, unlisted
from vw_runtime.city.transit.services import Services, read_services
from vw_runtime.city.transit.tables import Tables
from vw_runtime.core.errors import InputError
from vw_runtime.core.maths import length

_TIME = re.compile(r"(\d{1,3}):([0-5]?\d)(?::([0-5]?\d))?(?:\s?([ap])m)?", re.IGNORECASE)
_LONGEST_TRIP_DAYS = 3
_VERGE_M = 30.0  # A stop beside the outermost road is on the map.
_BASIC_MODES = {0: Mode.TRAM, 1: Mode.TRAIN, 2: Mode.TRAIN, 3: Mode.BUS, 5: Mode.TRAM, 11: Mode.BUS}
_MODES_BY_HUNDRED = {
    **dict.fromkeys((1, 3, 4, 5, 6), Mode.TRAIN),
    **dict.fromkeys((2, 7, 8), Mode.BUS),
    9: Mode.TRAM,
}
_NOT_AVAILABLE = 1  # As a pickup_type or drop_off_type.


class _Trip(NamedTuple):
    line: str
    mode: Mode
    headsign: str
    days: list[int]  # Counted from the run's first.


class _StopTime(NamedTuple):
    stop: Stop
    arrives_s: int | None
    departs_s: int | None
    picks_up: bool
    sets_down: bool


def read_journeys(tables: Tables, city: City, first_day: datetime.date, days: int) -> list[Journey]:
    """Trips of earlier days are among them, since they may still be running."""
    offsets = range(-min(_LONGEST_TRIP_DAYS, first_day.toordinal() - 1), days)
    wanted = [first_day + datetime.timedelta(offset) for offset in offsets]
    services = read_services(tables, wanted)
    stops, trips = _stops(tables, city), _trips(tables, services, first_day)
    touching = _touching(tables, city, stops, trips)
    frequencies = _frequencies(tables, trips)
    running = {key: trips[key] for key in touching if trips[key].days}
    _refuse_if_too_busy(tables, running, frequencies)
    journeys = []
    for key, times in _stop_times(tables, stops, running).items():
        trip, (start_s, visits) = running[key], _timed(tables, key, times)
        own = sorted({at_s for span in frequencies.get(key, ()) for at_s in span}) or [start_s]
        starts = tuple(day * DAY_S + at_s for day in trip.days for at_s in own)
        headsign = trip.headsign or visits[-1].stop.name
        journeys.append(Journey(trip.line, trip.mode, headsign, visits, starts))
    runs_on = any(each.starts_s[-1] + each.visits[-1].departs_s > 0 for each in journeys)
    if first_day < services.first or (first_day > services.last and not runs_on):
        raise InputError(
            f"{tables.path}: the slice starts on {first_day}, but this feed is valid from "
            f"{services.first} to {services.last}; set start within those dates, "
            f"such as start = {services.first}T08:00:00"
        )
    if not touching:
        raise InputError(
            f"{tables.path}: no trip stops on this map; "
            "is the feed for another place, or is radius_m too small?"
        )
    return journeys


def is_within(city: City, stop: Stop) -> bool:
    west, south, east, north = city.bounds
    return max(west - stop.x, stop.x - east, south - stop.y, stop.y - north) <= _VERGE_M


def _stops(tables: Tables, city: City) -> dict[str, Stop | None]:
    """A stop takes what it lacks from its station. None stands for one that is nowhere."""
    columns = ("stop_id", "stop_lat", "stop_lon"), ("stop_name", "parent_station")
    names, parents = {}, {}
    places: dict[str, tuple[float, float]] = {}
    for key, lat, lon, name, parent in tables.rows("stops", *columns):
        names[key], parents[key] = _shown(name), parent
        if lat or lon:
            place = _degrees(tables, "stop_lat", lat, 90), _degrees(tables, "stop_lon", lon, 180)
            list_once(tables, places, "stop_id", key, place)
    assert city.origin is not None
    metres = all_to_metres(city.origin, np.array([*places.values()]).reshape(-1, 2)).tolist()
    points = dict(zip(places, metres, strict=True))
    stops: dict[str, Stop | None] = {}
    for key, name in names.items():
        point = points.get(key) or points.get(parents[key])
        stops[key] = Stop(name or names.get(parents[key]) or _shown(key), *point) if point else None
    return stops


def _shown(text: str) -> str:
    """A name as it is typed and printed: one line, composed, with no control characters."""
    plain = (" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
    return unicodedata.normalize("NFC", " ".join("".join(plain).split()))


def _degrees(tables: Tables, column: str, text: str, most: int) -> float:
    try:
        if abs(degrees := float(text.replace(",", "."))) <= most:
            return degrees
    except ValueError:
        pass
    raise tables.error(f"{column} is {text!r}; write decimal degrees, from -{most} to {most}")


def _whole(tables: Tables, column: str, text: str) -> int:
    digits = text.removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 18:
        raise tables.error(f"{column} is {text!r}; write a whole number, 0 or more")
    return int(digits)


def _seconds(tables: Tables, column: str, text: str) -> int:
    parts = _TIME.fullmatch(text)
    if not parts or (parts[4] and not 1 <= int(parts[1]) <= 12):
        raise tables.error(f"{column} is {text!r}; write HH:MM:SS, such as 25:10:00 for 1:10 a.m.")
    hours = int(parts[1])
    if parts[4]:  # A spreadsheet's twelve-hour clock.
        hours = hours % 12 + 12 * (parts[4] in "pP")
    return hours * 3600 + int(parts[2]) * 60 + int(parts[3] or 0)


def _trips(tables: Tables, services: Services, first_day: datetime.date) -> dict[str, _Trip]:
    lines: dict[str, tuple[str, Mode]] = {}
    columns = ("route_id", "route_type"), ("route_short_name", "route_long_name")
    for key, kind, short, long in tables.rows("routes", *columns):
        number = _whole(tables, "route_type", kind)
        mode = _BASIC_MODES.get(number) or _MODES_BY_HUNDRED.get(number // 100, Mode.OTHER)
        list_once(tables, lines, "route_id", key, (_shown(short or long or key), mode))
    days = {key: sorted((d - first_day).days for d in own) for key, own in services.days.items()}
    trips: dict[str, _Trip] = {}
    used: dict[str, None] = {}
    required = ("trip_id", "route_id", "service_id")
    for key, route, service, headsign in tables.rows("trips", required, ("trip_headsign",)):
        if route not in lines:
            raise unlisted(tables, "route_id", route, "routes.txt")
        refuse_blank(tables, "service_id", service)
        # Agencies trim their calendars and leave the trips behind, so an unknown service is idle.
        trip = _Trip(*lines[route], _shown(headsign), days.get(service, []))
        list_once(tables, trips, "trip_id", key, trip)
        used[service] = None
    refuse_respelt(tables, "service_id", "the calendar", days, used)
    if trips and days.keys().isdisjoint(used):
        raise tables.error("no service_id is in calendar.txt or calendar_dates.txt; add them")
    return trips


def _touching(
    tables: Tables, city: City, stops: dict[str, Stop | None], trips: Collection[str]
) -> dict[str, None]:
    on_map = {key for key, stop in stops.items() if stop and is_within(city, stop)}
    touching: dict[str, None] = {}
    for trip, stop in tables.rows("stop_times", ("trip_id", "stop_id")):
        if trip not in trips:
            raise unlisted(tables, "trip_id", trip, "trips.txt")
        if stop in on_map:
            touching[trip] = None
        elif stop and stop not in stops:  # It is blank for a ride on demand.
            raise unlisted(tables, "stop_id", stop, "stops.txt")
    return touching


def _frequencies(tables: Tables, trips: Collection[str]) -> dict[str, set[range]]:
    """By trip, the spans of its departures."""
    spans: dict[str, set[range]] = {}
    columns = ("trip_id", "start_time", "end_time", "headway_secs")
    for trip, start, end, every in tables.rows("frequencies", columns):
        first_s, end_s = _seconds(tables, "start_time", start), _seconds(tables, "end_time", end)
        if not (headway_s := _whole(tables, "headway_secs", every)):
            raise tables.error("headway_secs is 0; write the seconds between departures")
        end_s += DAY_S * (end_s < first_s)
        spans.setdefault(trip, set()).add(range(first_s, max(end_s, first_s + 1), headway_s))
    refuse_respelt(tables, "trip_id", "frequencies.txt", sorted(spans.keys() - trips), trips)
    return spans


def _refuse_if_too_busy(
    tables: Tables, running: dict[str, _Trip], frequencies: dict[str, set[range]]
) -> None:
    departures = 0
    for key, trip in running.items():
        a_day = sum(map(len, frequencies.get(key, ())))  # portable: whole numbers
        departures += len(trip.days) * (a_day or 1)
    if departures > limits.MOST_DEPARTURES:
        raise InputError(
            f"{tables.path}: {departures:,} trips cross this map on the days of the slice, and a "
            f"timetable holds {limits.MOST_DEPARTURES:,}; check that headway_secs is in seconds, "
            "or lower duration or radius_m"
        )


def _stop_times(
    tables: Tables, stops: dict[str, Stop | None], trips: Collection[str]
) -> dict[str, list[_StopTime]]:
    found: dict[str, dict[int, _StopTime]] = {}
    required = ("trip_id", "stop_id", "stop_sequence", "arrival_time", "departure_time")
    rows = tables.rows("stop_times", required, ("pickup_type", "drop_off_type"))
    for trip, key, sequence, arrival, departure, pickup, drop_off in rows:
        if trip not in trips or not key:
            continue
        if (stop := stops[key]) is None:
            raise tables.error(f"stop {key!r} has no stop_lat and stop_lon in stops.txt; add them")
        arrives_s = _seconds(tables, "arrival_time", arrival) if arrival else None
        departs_s = _seconds(tables, "departure_time", departure) if departure else arrives_s
        arrives_s = departs_s if arrives_s is None else arrives_s
        allowed = (
            _whole(tables, "pickup_type", pickup or "0") != _NOT_AVAILABLE,
            _whole(tables, "drop_off_type", drop_off or "0") != _NOT_AVAILABLE,
        )
        time = _StopTime(stop, arrives_s, departs_s, *allowed)
        number = _whole(tables, "stop_sequence", sequence)
        if found.setdefault(trip, {}).setdefault(number, time) != time:
            raise tables.error(
                f"trip {trip!r} has two stops with stop_sequence {number}; number them in order"
            )
    return {trip: [own[number] for number in sorted(own)] for trip, own in sorted(found.items())}


def _timed(tables: Tables, trip: str, times: list[_StopTime]) -> tuple[int, tuple[Visit, ...]]:
    """When the trip first departs, and its visits as offsets from then."""
    if times[0].departs_s is None or times[-1].departs_s is None:
        raise InputError(
            f"{tables.path}: stop_times.txt: trip {trip!r} has no time at its first or last stop; "
            "only the stops between may be left blank"
        )
    start_s = times[0].departs_s
    pairs = zip(times, _filled(times), strict=True)
    return start_s, tuple(
        Visit(time.stop, arrives_s - start_s, departs_s - start_s, time.picks_up, time.sets_down)
        for time, (arrives_s, departs_s) in pairs
    )


def _filled(times: list[_StopTime]) -> Iterator[tuple[int, int]]:
    """Blank times are shared out by distance, and none runs backwards."""
    steps = (length(b.stop.x - a.stop.x, b.stop.y - a.stop.y) for a, b in itertools.pairwise(times))
    along_m = [0.0, *itertools.accumulate(steps)]
    before, left_s = 0, 0
    for index, time in enumerate(times):
        if time.arrives_s is None or time.departs_s is None:
            continue
        arrives_s = _not_before(time.arrives_s, left_s)
        for blank in range(before + 1, index):
            share = (along_m[blank] - along_m[before]) / (along_m[index] - along_m[before] or 1.0)
            at_s = left_s + round((arrives_s - left_s) * share)
            yield at_s, at_s
        before, left_s = index, _not_before(time.departs_s, arrives_s)
        yield arrives_s, left_s


def _not_before(time_s: int, earlier_s: int) -> int:
    """Some feeds write 00:10 for 24:10."""
    return max(time_s + DAY_S * (earlier_s - time_s > DAY_S // 2), earlier_s)
