"""Checks a lane graph by driving rectangles along it. It shares no code with the bake."""

import numpy as np
import shapely

from vw_runtime.city.roads.model import NONE, PORTAL, SIGNALS

CAR, BUS = (4.5, 1.8), (12.0, 2.5)


def rows(table, owner, what):
    first = owner[f"first_{what}"]
    return table[first : first + owner[f"{what}_count"]]


def points_of(graph, lane):
    return rows(graph.points, graph.lanes[lane], "point")


def bodies(graph, size, step_m=1.5):
    """Rectangles on every lane and through every turn; their lanes, fronts' places and levels."""
    (length_m, width_m), lanes, found = size, graph.lanes, []
    for number, lane in enumerate(lanes):
        is_turn = lane["source"] != NONE
        if is_turn and lane["road"] == graph.roads["back"][lanes["road"][lane["source"]]]:
            length_m, width_m = CAR  # Buses do not turn round in the street.
        else:
            length_m, width_m = size
        chain = [lane["source"], number, lane["first_next"]] if is_turn else [number]
        starts = np.cumsum([0, *lanes["length_m"][chain]])
        starts -= starts[chain.index(number)]
        parts = [points_of(graph, each) for each in chain]
        at_m = np.concatenate([p["at_m"] + s for p, s in zip(parts, starts, strict=False)])
        points = np.concatenate(parts)
        xy = points["x"] + 1j * points["y"]
        last_m = min(at_m[-1], lane["length_m"] + length_m)
        front_m = np.arange(max(0.1, at_m[0] + length_m), last_m, step_m)
        front = np.interp(front_m, at_m, xy)
        ahead = front - np.interp(front_m - length_m, at_m, xy)
        ahead /= np.abs(ahead)
        side, rear = ahead * 0.5j * width_m, front - ahead * length_m
        corners = np.stack([front + side, front - side, rear - side, rear + side], axis=1)
        level = points["level"][np.searchsorted(at_m, front_m - length_m / 2)]
        polygons = shapely.polygons(np.stack([corners.real, corners.imag], axis=2))
        found.append((polygons, np.full(len(front), number), front_m, front_m - length_m, level))
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def overlaps(graph, size):
    """The pairs of lanes on which bodies overlap with no rule to keep them apart, and where."""
    polygons, lane, front_m, rear_m, level = bodies(graph, size)
    lanes = graph.lanes
    is_turn = lanes["source"] != NONE
    before = np.where(is_turn, lanes["source"], np.arange(len(lanes)))[lane]
    after = np.where(is_turn, lanes["first_next"], np.arange(len(lanes)))[lane]
    on = [
        np.where(rear_m < 0, before, lane),
        np.where(front_m > lanes["length_m"][lane], after, lane),
    ]
    a, b = shapely.STRtree(polygons).query(polygons)
    wanted = (lane[a] < lane[b]) & (level[a] == level[b])
    a, b = a[wanted], b[wanted]
    in_file = (after[a] == before[b]) | (after[b] == before[a])
    for ours in on:
        for theirs in on:
            in_file |= ours[a] == theirs[b]
    a, b = a[~in_file], b[~in_file]
    owner = np.repeat(np.arange(len(lanes)), lanes["conflict_count"])
    keys = np.append(owner * len(lanes) + graph.conflicts["other"], len(lanes) ** 2)
    conflicts = np.append(graph.conflicts, np.zeros(1, graph.conflicts.dtype))
    pair = lane[a] * len(lanes) + lane[b]
    row = np.searchsorted(keys, pair)
    ruled, conflict = keys[row] == pair, conflicts[row]
    for body, prefix in ((a, ""), (b, "other_")):
        ruled &= front_m[body] >= conflict[f"{prefix}from_m"]
        ruled &= rear_m[body] <= conflict[f"{prefix}to_m"]
    a, b = a[~ruled], b[~ruled]
    hit = shapely.intersects(polygons[a], polygons[b])
    spots = shapely.get_coordinates(shapely.centroid(polygons[a[hit]])).round().tolist()
    return dict(
        zip(zip(lane[a[hit]].tolist(), lane[b[hit]].tolist(), strict=True), spots, strict=True)
    )


def assert_well_formed(graph):
    junctions, roads, lanes = graph.junctions, graph.roads, graph.lanes
    assert (np.diff(roads["start"]) >= 0).all()
    for number, lane in enumerate(lanes):
        points, road = points_of(graph, number), roads[lane["road"]]
        assert (np.diff(points["at_m"]) > 0).all()
        assert points["at_m"][[0, -1]].tolist() == [0, lane["length_m"]]
        following = range(lane["first_next"], lane["first_next"] + lane["next_count"])
        for each in following:
            assert points_of(graph, each)[["x", "y"]][0] == points[["x", "y"]][-1]
        if lane["junction"] == NONE:
            assert lane["length_m"] == road["length_m"]
            assert (lanes["source"][following] == number).all()
            if road["main"] and junctions["control"][road["end"]] != PORTAL:
                onward = roads[lanes["road"][following]]
                assert onward["main"].all()
                assert (onward["buses_only"] <= road["buses_only"]).any()
            continue
        assert bool(lane["green"]) == (junctions["control"][lane["junction"]] == SIGNALS)
        for conflict in rows(graph.conflicts, lane, "conflict"):
            other = lanes[conflict["other"]]
            theirs = rows(graph.conflicts, other, "conflict")
            (mirror,) = theirs[theirs["other"] == number]
            assert conflict["gives_way"] + mirror["gives_way"] == (
                lane["source"] != other["source"]
            )
