"""A tiny GTFS feed, for a street with three stops and a railway with two."""

from tests.roads import CENTRE, straight
from vw_runtime.city.mapdata import Way
from vw_runtime.city.projection import to_degrees

STOPS = {
    "w": ("West End", -150, -5),
    "m": ("Café", 0, -5),
    "e": ("East End", 150, -5),
    "far": ("Elsewhere", 9000, 0),
    "p": ("Park Halt", -120, 56),
    "q": ("Quay Halt", 120, 56),
}
TIMES = "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
WEEK = "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"


def street(level_crossing=False):
    plan = straight(700)
    rails = [plan.node((x, 60)) for x in (-350, 0, 350)]
    plan.data.ways.append(Way(50, tuple(rails), {"railway": "rail"}))
    plan.way((-160, 56), (-20, 56), (160, 56), highway="footway", width=4)
    plan.way((-20, 56), (-20, 0), highway="footway")
    if level_crossing:
        plan.way((0, 0), (0, 60), (0, 120))
    return plan


def tables(**changed):
    stops = "".join(
        "{},{},{:.7f},{:.7f}\n".format(key, name, *to_degrees(CENTRE, x, y))
        for key, (name, x, y) in STOPS.items()
    )
    usual = {
        "stops": "stop_id,stop_name,stop_lat,stop_lon\n" + stops,
        "routes": "route_id,route_short_name,route_type\nr,7,3\n",
        "trips": "route_id,service_id,trip_id\nr,daily,t\n",
        "stop_times": TIMES + "t,12:00:10,12:00:20,w,1\nt,12:01:00,12:01:00,m,2\n"
        "t,12:01:30,12:01:30,e,3\n",
        "calendar": WEEK + "daily,1,1,1,1,1,1,1,20260101,20261231\n",
    }
    return {name: text for name, text in (usual | changed).items() if text is not None}


def write_feed(folder, encoding="utf-8", **changed):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables(**changed).items():
        (folder / f"{name}.txt").write_bytes(text.encode(encoding))
    return folder
