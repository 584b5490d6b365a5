"""Kernels for walking the pavement graph.

A walker always heads straight for a target: a point beside the end of its link, on its own side of
the pavement. So its position is continuous through junctions and changes of intent or tier.
"""

from vw_runtime.city.model import Surface
from vw_runtime.core.draws import mix, unit
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.bodies import AWAY, ERRAND, FLOW, MID, STILL
from vw_runtime.motion.route_steps import (
    LAST_LEG,
    UNPLANNED,
    aim_at_route_point,
    drop_route,
    ends_at_target,
    has_next_point,
)

_ROAD, _CROSSING, _BLOCKED = int(Surface.ROAD), int(Surface.CROSSING), int(Surface.BARRIER)

Graph = tuple[Table, Table, Row, int, Ints, Floats]
"""Nodes, links, the walking settings, the stream of draws for junctions, errands' legs, and each
node's allure (none where all are alike)."""


@helper
def link_direction(nodes: Table, link: Row) -> tuple[float, float]:
    start, end = nodes[link["start"]], nodes[link["end"]]
    return (end["x"] - start["x"]) / link["length_m"], (end["y"] - start["y"]) / link["length_m"]


@helper
def _aim_along(body: Row, nodes: Table, links: Table, index: int) -> None:
    link = links[index]
    along_x, along_y = link_direction(nodes, link)
    end = nodes[link["end"]]
    offset_m = body["side"] * end["room_m"]
    body["target_x"] = end["x"] + along_y * offset_m
    body["target_y"] = end["y"] - along_x * offset_m
    body["link"], body["level"], body["joining"] = index, link["level"], 0
    drop_route(body)


@helper
def _gain_from_threat(body: Row, along_x: float, along_y: float) -> float:
    """1 straight away from the threat, -1 straight at it."""
    away_x, away_y = body["x"] - body["threat_x"], body["y"] - body["threat_y"]
    return float((along_x * away_x + along_y * away_y) / max(length(away_x, away_y), 1e-9))


@helper
def _appeal(body: Row, nodes: Table, links: Table, index: int, settings: Row) -> float:
    """How much this walker would like to take a link next."""
    link, came_by = links[index], links[body["link"]]
    if link["surface"] == _BLOCKED and index != came_by["back"]:
        return 0.0
    along_x, along_y = link_direction(nodes, link)
    if body["mode"] == AWAY:
        liking = (1.0 + _gain_from_threat(body, along_x, along_y)) / 2.0
        liking *= liking * liking
    else:
        came_x, came_y = link_direction(nodes, came_by)
        liking = (1.0 + along_x * came_x + along_y * came_y) / 2.0
    appeal = liking * liking + settings["turn_appeal"] * settings["turn_appeal"]
    if index == came_by["back"]:
        appeal *= settings["dead_end_appeal"] * settings["dead_end_appeal"]
    elif nodes[link["end"]]["link_count"] == 1:
        appeal *= settings["dead_end_appeal"]
    if body["mode"] != AWAY and link["surface"] in (_ROAD, _CROSSING):
        appeal *= settings["crossing_appeal"]
    return float(appeal)


@helper
def _take_next_leg(body: Row, nodes: Table, links: Table, legs: Ints) -> None:
    """After the last link comes the goal. If the way on is lost or shut, the walk ends here."""
    index, node = legs[body["leg"]], links[body["link"]]["end"]
    if index < 0:
        body["leg"] = LAST_LEG
        if node == ~index:
            body["target_x"], body["target_y"] = body["goal_x"], body["goal_y"]
            drop_route(body)
    elif links[index]["surface"] == _BLOCKED or links[index]["start"] != node:
        body["leg"] = LAST_LEG
    else:
        body["leg"] += 1
        _aim_along(body, nodes, links, index)


@helper
def take_next_link(body: Row, graph: Graph) -> None:
    """The walker has reached its target, and needs another."""
    nodes, links, settings, stream, legs, allure = graph
    if body["joining"]:
        _aim_along(body, nodes, links, body["link"])
        return
    if body["mode"] == ERRAND and body["leg"] != UNPLANNED:
        _take_next_leg(body, nodes, links, legs)
        return
    node = nodes[links[body["link"]]["end"]]
    body["choices"] += 1
    junction = mix(body["key"], body["choices"])
    # Each link draws a ticket and the best wins: a weighted choice in one pass.
    best, best_ticket = node["first_link"], -1.0
    for index in range(node["first_link"], node["first_link"] + node["link_count"]):
        luck = unit(stream, junction, index)
        ticket = _appeal(body, nodes, links, index, settings) * luck / (1.0 - luck)
        if len(allure):
            ticket *= allure[links[index]["end"]]
        if ticket > best_ticket:
            best, best_ticket = index, ticket
    _aim_along(body, nodes, links, best)


@lean_kernel
def set_off(rows: Table, row: int, nodes: Table, links: Table) -> None:
    """Aim a body that is on a link, or joining one; a runner takes the end away from the threat."""
    body = rows[row]
    along_x, along_y = link_direction(nodes, links[body["link"]])
    if body["mode"] == AWAY and _gain_from_threat(body, along_x, along_y) < 0.0:
        body["link"] = links[body["link"]]["back"]
    if not body["joining"]:
        _aim_along(body, nodes, links, body["link"])
    if body["speed"] == 0.0 and body["choices"] == 0:
        body["facing_x"], body["facing_y"] = link_direction(nodes, links[body["link"]])


@lean_kernel
def walk(rows: Table, routes: Floats, graph: Graph, dt: float, arrived: Ints) -> int:
    """Move the unsteered by one frame. Lists in `arrived`, and counts, those at their goal."""
    count, settings = 0, graph[2]
    for row in range(len(rows)):
        body = rows[row]
        if body["mode"] == STILL or body["steered"]:
            continue
        pace = body["pace"] * (1.0 - body["drag"])
        if body["tier"] == MID:
            pace *= 1.0 - body["slowed"]
        wanted = 0.0 if body["held"] else pace
        if wanted != body["speed"]:
            change = max(wanted, body["speed"], 1.0) * dt / settings["reach_pace_s"]
            body["speed"] += clamp(wanted - body["speed"], -change, change)
        stride_m = body["speed"] * dt
        while stride_m > 0.0:
            to_x, to_y = body["target_x"] - body["x"], body["target_y"] - body["y"]
            gap_m = length(to_x, to_y)
            if gap_m > stride_m:
                body["facing_x"], body["facing_y"] = to_x / gap_m, to_y / gap_m
                body["x"] += body["facing_x"] * stride_m
                body["y"] += body["facing_y"] * stride_m
                break
            body["x"], body["y"] = body["target_x"], body["target_y"]
            stride_m -= max(gap_m, 1e-3)
            if has_next_point(body):
                aim_at_route_point(body, routes, body["route_at"] + 1)
                body["level"] = int(routes[body["route_at"], 2])
            elif ends_at_target(body):
                arrived[count] = row
                count += 1
                break
            elif body["mode"] == FLOW:
                break
            else:
                take_next_link(body, graph)
    return count
