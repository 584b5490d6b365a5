"""How transit shows itself: its lines and stops, its trips, doors and riders."""

from collections.abc import Iterator

from population.transit.doors import mesh_of, open_doors, to_world
from population.transit.passengers import Passengers
from population.transit.run import NO_BODY, Run
from population.transit.system import Transit
from population.transit.track_walks import TrackWalks
from population.transit.vehicles import is_lost
from vw_runtime import Inspector, Overlay, Shape, StoryRow, World
from vw_runtime.city.transit.feed import Mode
from vw_runtime.city.transit.timetable import Timetable
from vw_runtime.navigation.cabin_mesh import Point


def _lines(world: World) -> Iterator[Shape]:
    courses = world.get(Timetable).courses
    for course in courses:
        style = "bus line" if course.mode is Mode.BUS else "other line"
        yield Shape("line", style, [(x, y) for x, y, _ in course.points])
    named = []
    stops = {(call.stop, c.point_at(call.along_m)[:2]): None for c in courses for call in c.calls}
    for name, point in stops:
        yield Shape("dot", "stop", [point], label="" if name in named else name)
        named.append(name)


def _trips(world: World) -> Iterator[Shape]:
    for run in world.get(Transit).runs.values():
        if run.row == NO_BODY:
            point = run.course(world).point_at(run.along_m(world))[:2]
            yield Shape("cross", "far trip", [point], label=run.name)
        elif not is_lost(world, run):
            yield from _cabin(world, run)


def _cabin(world: World, run: Run) -> Iterator[Shape]:
    def placed(*points: Point) -> list[Point]:
        return [(at.x, at.y) for at in (to_world(world, run, point) for point in points)]

    if doors := open_doors(world, run):
        yield Shape("dot", "open door", placed(*map(mesh_of(world, run).step_of, doors)))
    for passenger in world.get(Passengers).by_name.values():
        if passenger.is_aboard and passenger.vehicle == run.name:
            yield Shape("dot", "rider", placed(passenger.at), label=passenger.name)


def _rows(world: World) -> dict[str, dict[str, str]]:
    rows = {}
    for run in world.get(Transit).runs.values():
        if run.row != NO_BODY:
            rows[run.name] = {
                "line": f"{run.course(world).line} to {run.course(world).headsign}",
                "stop": f"{'at' if run.is_calling else 'next'}: {run.stop(world) or 'none'}",
                "doors": "open" if run.open_side else "shut",
                "passengers": f"{run.load} of {run.places(world)}",
            }
    for name, passenger in world.get(Passengers).by_name.items():
        rows[name] = {"trip": f"{passenger.stage.value}: {passenger.vehicle}"}
    for name, walker in world.get(TrackWalks).walkers.items():
        rows[name] = {"trip": f"led from {walker.vehicle} to {walker.stop}"}
    return rows


DISPLAY = (
    Overlay(
        "transit",
        "Bus and train lines, and their stops.",
        {"bus line": "red", "other line": "purple", "stop": "ink"},
        _lines,
        version=lambda world: 0,
    ),
    Overlay(
        "trips",
        "Trips that have no vehicle, and the open doors and riders of those that have.",
        {"far trip": "red", "open door": "green", "rider": "ink"},
        _trips,
    ),
    Inspector(
        "transit",
        _rows,
        story=[
            StoryRow(f"transit.{what}", "late", "{late_s} s") for what in ("arrived", "departed")
        ],
    ),
)
