"""Writes the network as ways, with its bridges, roundabout, signals and crossings."""

import itertools

import shapely

from vw_runtime.city.mapdata import Tags
from vw_runtime.city.town import network as grades
from vw_runtime.city.town.draft import Draft
from vw_runtime.city.town.geometry import Point, blend, distance, nearest, oval, snap
from vw_runtime.city.town.network import Line
from vw_runtime.city.town.plan import ROUNDABOUT_M, Plan

_BRIDGE = {"bridge": "yes", "layer": "1"}
_RIVER_SPAN_M = 21.5  # Each side of the middle of the river.
_ROAD_SPAN_M = 18.0


def write_roads(draft: Draft, plan: Plan) -> None:
    circle = oval(plan.roundabout, (1.0, 0.0), ROUNDABOUT_M, ROUNDABOUT_M, 24)
    streets_at = plan.network.streets_at()
    river = shapely.LineString(plan.river.points)
    for line in plan.network.lines:
        tags = line.grade.tags | ({"name": line.name} if line.name else {})
        if line.is_street:
            for points in _round_the_island(line.points, plan, circle):
                _write_spans(draft, _with_abutments(points, river), tags, river)
        elif line is plan.railway:
            _write_railway(draft, line, tags, river, streets_at)
        else:
            draft.way(line.points, tags)
    circus = {"junction": "roundabout", "lanes": "1", "name": "Northgate Circus"}
    draft.ring(circle, grades.SECONDARY.tags | circus)
    draft.ring(oval(plan.roundabout, (1.0, 0.0), 13.0, 13.0, 24), {"landuse": "grass"})
    for point, lines in streets_at.items():
        if point != plan.roundabout:
            _control_junction(draft, point, lines, streets_at, river)


def _round_the_island(points: list[Point], plan: Plan, circle: list[Point]) -> list[list[Point]]:
    """A street's stretches, once the roundabout has taken the place of its junction."""
    if plan.roundabout not in points:
        return [points]
    index = points.index(plan.roundabout)
    stretches = []
    for arm in (points[:index], points[:index:-1]):
        kept = [point for point in arm if distance(point, plan.roundabout) > ROUNDABOUT_M + 6.0]
        stretches += [[*kept, circle[nearest(circle, kept[-1])]]] if kept else []
    return stretches


def _with_abutments(points: list[Point], river: shapely.LineString) -> list[Point]:
    """Gives a bridge one leg, from bank to bank. It ends short of the quays, which stay below."""
    from_river_m = shapely.distance(river, shapely.points(points)).tolist()
    dry = [index for index, gap_m in enumerate(from_river_m) if gap_m > _RIVER_SPAN_M + 3.0]
    result = [points[dry[0]]]
    for before, after in itertools.pairwise(dry):
        a, b = points[before], points[after]
        if after > before + 1:
            across_m = from_river_m[before] + from_river_m[after]
            result.append(snap(blend(a, b, (from_river_m[before] - _RIVER_SPAN_M) / across_m)))
            result.append(snap(blend(b, a, (from_river_m[after] - _RIVER_SPAN_M) / across_m)))
        result.append(b)
    return result


def _write_spans(draft: Draft, points: list[Point], tags: Tags, river: shapely.LineString) -> None:
    legs = shapely.linestrings(list(itertools.pairwise(points)))
    _write_runs(draft, points, tags, shapely.intersects(legs, river).tolist())


def _write_railway(
    draft: Draft,
    line: Line,
    tags: Tags,
    river: shapely.LineString,
    streets_at: dict[Point, list[Line]],
) -> None:
    """The railway bridges whatever it meets, and so shares no node with it."""
    roads = shapely.MultiPoint([point for point in line.points if point in streets_at])
    points = [
        p for p in line.points if p not in streets_at and not river.intersects(shapely.Point(p))
    ]
    legs = shapely.linestrings(list(itertools.pairwise(points)))
    raised = shapely.dwithin(legs, roads, _ROAD_SPAN_M) | shapely.dwithin(legs, river, 30.0)
    _write_runs(draft, points, tags, raised.tolist())


def _write_runs(draft: Draft, points: list[Point], tags: Tags, raised: list[bool]) -> None:
    start = 0
    for is_bridge, run in itertools.groupby(raised):
        end = start + len(list(run))
        draft.way(points[start : end + 1], tags | _BRIDGE if is_bridge else tags)
        start = end


def _control_junction(
    draft: Draft,
    point: Point,
    lines: list[Line],
    streets_at: dict[Point, list[Line]],
    river: shapely.LineString,
) -> None:
    """Signals where main roads meet, with a crossing on each arm; a crossing where walkers do."""
    main = [line for line in dict.fromkeys(lines) if line.grade.rank > 1]
    if len(main) > 1:
        draft.node(point, {"highway": "traffic_signals"})
        for line in main:
            for index, arm in enumerate(line.points):
                is_next = point in line.points[max(index - 1, 0) : index + 2]
                if (
                    is_next
                    and len(streets_at[arm]) == 1
                    and river.distance(shapely.Point(arm)) > 30
                ):
                    draft.node(arm, {"highway": "crossing", "crossing": "traffic_signals"})
    elif main and any(line.grade.rank == 0 for line in lines):
        is_busy = any(line.grade in (grades.BOULEVARD, grades.PRECINCT) for line in lines)
        crossing = "traffic_signals" if is_busy else "marked"
        draft.node(point, {"highway": "crossing", "crossing": crossing})
