"""The steering kernel. Everyone chooses from where the others were, and then everyone moves.

It works in stages. Within each of `SHARED_STAGES`, nobody reads what is written for another, so
two threads can take half of the people each, with the results of one.
"""

import math
from typing import Any, NamedTuple

from vw_runtime.city.model import Surface
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.avoidance import choose_velocity, crowd_speed_share, note_progress, take_step
from vw_runtime.motion.bodies import FAR, FLOW, FREE, MID, NEAR, PATH, STILL, Status
from vw_runtime.motion.graph_walk import Graph
from vw_runtime.motion.look_round import (
    SQUARE_M,
    bucket_of,
    is_hemmed_in,
    notice_people,
    notice_walls,
    square_of,
)
from vw_runtime.motion.route_steps import ends_at_target, has_next_point
from vw_runtime.motion.walkers import ACTIVE, ARRIVED, GOING_IN, GOING_OUT, LOST, NO_CELL, PASSIVE
from vw_runtime.motion.watchdog import needs_new_route, reset_watch, step_exactly
from vw_runtime.motion.wayfinding import (
    choose_berth,
    gap_to_target,
    is_on_level,
    move_target_on,
    set_wish,
    way_is_clear,
)
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import nearest_point

_HAS_ARRIVED = int(Status.ARRIVED)
_INDOORS = int(Surface.INTERIOR)
_LOOKS_PER_GLANCE = 3
_ON_MESH_M = 0.02
_HALTED_S = 0.2
_CLOSE_M = 0.6  # Nearer than this to its target, a walker checks its way in every frame.

ENLIST, AIM, CHOOSE, STEP, REPORT = (1 << stage for stage in range(5))
SHARED_STAGES = AIM, CHOOSE, STEP
EVERY_STAGE = ENLIST | AIM | CHOOSE | STEP | REPORT


class Scratch(NamedTuple):
    heads: Ints  # The neighbour grid's buckets; a power of two of them.
    listed: Ints  # Rows: the active from the start, and mid walkers who glance ahead from the end.
    counts: Ints  # Of those two.
    news: Ints  # (n, 2): a row, and a bit for each thing that happened to it.
    # Each thread has its own of the rest.
    kept: Ints
    queue: Ints
    scores: Floats
    planes: Floats


@inlined
def _looks(body: Row, frame: int, every: int) -> bool:
    return bool((frame + (body["key"] >> 8)) % every == 0)


@inlined
def _update_membership(
    body: Row, me: Row, mesh: Mesh, links: Table, settings: Row, frame: int, every: int
) -> None:
    """Bodies join steering only where they already stand on the mesh, so nobody jumps."""
    if me["cell"] == NO_CELL:
        body["steered"] = me["id"] = me["cell"] = 0
    wanted = body["pace"] <= settings["fastest"] and (
        body["tier"] == NEAR or (body["mode"] == PATH and not body["tier_forced"])
    )
    if body["steered"] and not wanted and (me["blind_looks"] == 0 or body["mode"] == STILL):
        body["steered"] = 0
        if body["link"] >= 0 and not body["route_end"]:
            body["level"] = links[body["link"]]["level"]
    elif wanted and not body["steered"] and (_looks(body, frame, every) or me["id"] != body["id"]):
        me["id"] = body["id"]
        cell, x, y = nearest_point(mesh, body["x"], body["y"], body["level"], _ON_MESH_M)
        if cell >= 0:
            body["steered"], body["x"], body["y"] = 1, x, y
            me["cell"], me["stride"], me["neighbour_count"] = cell, body["speed"], -1
            me["vx"], me["vy"] = body["facing_x"] * body["speed"], body["facing_y"] * body["speed"]
            me["stalled_s"] = me["blocked_s"] = me["waited_s"] = me["gained_m"] = 0.0
            me["blind_looks"], me["berth_m"], me["density"] = 0, 0.0, 0.0
            reset_watch(me)


@inlined
def _publish(body: Row, me: Row, row: int, heads: Ints) -> None:
    """Put a body where its neighbours will find it."""
    me["x"], me["y"] = body["x"], body["y"]
    if me["part"] == PASSIVE:
        moving = 1.0 if body["speed"] > 0.0 else 0.0
        me["wish_x"], me["wish_y"] = body["facing_x"] * moving, body["facing_y"] * moving
        me["onward_x"], me["onward_y"] = me["wish_x"], me["wish_y"]
        me["vx"], me["vy"] = me["wish_x"] * body["speed"], me["wish_y"] * body["speed"]
        me["stride"], me["blocked_s"], me["neighbour_count"] = body["speed"], 0.0, -1
    me["was_blocked_s"] = me["blocked_s"]
    column, line = math.floor(body["x"] / SQUARE_M), math.floor(body["y"] / SQUARE_M)
    me["square"] = square_of(column, line, body["level"])
    bucket = bucket_of(me["square"], len(heads))
    me["next_in_bucket"], heads[bucket] = heads[bucket], row


@inlined
def _is_lost(body: Row, me: Row, mesh: Mesh, routes: Floats, settings: Row, since_s: float) -> bool:
    clear = way_is_clear(body, me, mesh, routes, settings)
    me["blind_looks"] = 0 if clear else me["blind_looks"] + 1
    if body["route_end"] and needs_new_route(body, me, routes, settings, since_s):
        return True
    return bool(not clear and me["blind_looks"] % settings["lost_after_looks"] == 0)


@helper
def _has_arrived(rows: Table, body: Row, me: Row, settings: Row) -> bool:
    """Many cannot stand on one goal: to be halted by someone who is there is to be there.
    Those who have arrived stand still, so no other thread is moving them."""
    gap_m, touching_m = gap_to_target(body), 1.5 * settings["apart_m"]
    if gap_m <= body["arrive_within_m"] or (gap_m < touching_m and me["stalled_s"] > 1.0):
        return True
    if gap_m >= settings["sight_m"] or me["stalled_s"] < _HALTED_S:
        return False
    for index in range(me["neighbour_count"]):
        other = rows[me["neighbours"][index]]
        if other["status"] != _HAS_ARRIVED or other["arrive_within_m"] > body["arrive_within_m"]:
            continue
        between_goals_m = length(other["goal_x"] - body["goal_x"], other["goal_y"] - body["goal_y"])
        beside = length(other["x"] - body["x"], other["y"] - body["y"]) < touching_m
        nearer = length(other["x"] - body["target_x"], other["y"] - body["target_y"]) < gap_m
        if beside and nearer and between_goals_m < settings["apart_m"]:
            return True
    return False


@inlined
def _take_lead(me: Row, most_speed: float, vx: float, vy: float) -> None:
    share = min(most_speed / max(length(vx, vy), 1e-9), 1.0)
    me["next_vx"], me["next_vy"] = vx * share, vy * share


@inlined
def _step(
    rows: Table, row: int, walkers: Table, mesh: Mesh, routes: Floats, settings: Row, dt: float
) -> int:
    """Returns its news."""
    body, me, news = rows[row], walkers[row], 0
    before = mesh.cells[me["cell"]]
    if me["exact_m"]:
        step_exactly(body, me, mesh, routes, dt)
    else:
        take_step(me, mesh, dt)
    cell = mesh.cells[me["cell"]]
    body["x"], body["y"], body["level"] = me["x"], me["y"], cell["level"]
    body["speed"] = length(me["vx"], me["vy"])
    # Someone shuffling in a crowd keeps facing the way that they want to go.
    facing_x, facing_y = me["vx"] + 0.3 * me["wish_x"], me["vy"] + 0.3 * me["wish_y"]
    size = length(facing_x, facing_y)
    if size > 0.0:
        body["facing_x"], body["facing_y"] = facing_x / size, facing_y / size
    if cell["door"] >= 0 and cell["door"] != before["door"]:
        news |= GOING_OUT if before["surface"] == _INDOORS else GOING_IN
    on_last_leg = ends_at_target(body) and not has_next_point(body)
    if on_last_leg and _has_arrived(rows, body, me, settings):
        level = int(routes[body["route_at"], 2]) if body["route_end"] else body["level"]
        if is_on_level(mesh, me["cell"], me["x"], me["y"], level, gap_to_target(body)):
            news |= ARRIVED
    return news


@inlined
def _share(count: int, part: int, parts: int) -> tuple[int, int]:
    return count * part // parts, count * (part + 1) // parts


@lean_kernel
def steer(
    rows: Table,
    walkers: Table,
    mesh_parts: tuple[Any, ...],
    routes: Floats,
    graph: Graph,
    settings: Row,
    scratch_parts: tuple[Any, ...],
    leads: Floats,
    frame: int,
    dt: float,
    stages: int,
    part: int,
    parts: int,
) -> int:
    """Move the steered bodies by one frame, or do some `stages` of that for a `part` of them.
    Returns how many rows of the scratch's `news` were reported.

    Someone with a row in `leads` (the most of their stride, vx, vy) takes that velocity, and
    neither looks round nor avoids anyone. A first number of 0 is no lead.
    """
    mesh, scratch = Mesh(*mesh_parts), Scratch(*scratch_parts)  # Named tuples are slow to pass.
    heads, listed, news = scratch.heads, scratch.listed, scratch.news
    kept, scores = scratch.kept, scratch.scores
    look_every = max(int(settings["look_every_s"] / dt + 0.5), 1)
    if stages & ENLIST:
        for bucket in range(len(heads)):
            heads[bucket] = -1
        active = glancing = 0
        for row in range(len(rows)):
            body, me = rows[row], walkers[row]
            distant = body["tier"] == FAR and body["mode"] != PATH and body["mode"] != STILL
            if body["kind"] == FREE or (distant and not body["steered"]) or body["riding"]:
                continue
            has_walked = not body["steered"]  # Then `walk` has already moved it in this frame.
            _update_membership(body, me, mesh, graph[1], settings, frame, look_every)
            resting = body["speed"] == 0.0 and (body["held"] or body["pace"] == 0.0)
            steps = body["steered"] and body["mode"] != STILL and not (resting or has_walked)
            me["part"] = ACTIVE if steps else PASSIVE
            me["frame"] = frame
            _publish(body, me, row, heads)
            if not (steps and body["route_end"]):
                reset_watch(me)
            queues = body["tier"] == MID and body["mode"] != STILL and body["mode"] != FLOW
            if steps:
                listed[active] = row
                active += 1
            elif queues and _looks(body, frame, _LOOKS_PER_GLANCE * look_every):
                glancing += 1
                listed[-glancing] = row
        scratch.counts[0], scratch.counts[1] = active, glancing
    first, end = _share(scratch.counts[0], part, parts)

    for index in range(first, end if stages & AIM else 0):
        body, me = rows[listed[index]], walkers[listed[index]]
        looks = _looks(body, frame, look_every)
        if not me["exact_m"] and (looks or gap_to_target(body) < _CLOSE_M):
            move_target_on(body, me, mesh, routes, graph, settings)
        finds_way = looks and body["mode"] != FLOW and not me["exact_m"]
        is_lost = finds_way and _is_lost(body, me, mesh, routes, settings, look_every * dt)
        news[index, 1] = LOST if is_lost else 0
        if looks:
            choose_berth(body, me, mesh, routes, settings)
            me["neighbour_count"] = -1
        set_wish(body, me, routes, settings)

    first_glance, end_glance = _share(scratch.counts[1], part, parts)
    for index in range(first_glance, end_glance if stages & CHOOSE else 0):
        row = listed[-1 - index]
        notice_people(walkers, row, rows[row]["level"], heads, settings, kept, scores)
        rows[row]["slowed"] = 1.0 - crowd_speed_share(walkers[row]["density"], settings)

    for index in range(first, end if stages & CHOOSE else 0):
        row = listed[index]
        body, me = rows[row], walkers[row]
        is_led = row < len(leads) and leads[row, 0] > 0.0
        if is_led:
            me["neighbour_count"], me["density"], me["in_company"] = -1, 0.0, 1
        elif me["neighbour_count"] < 0:
            reach_m = max(body["pace"], 1.0) * (settings["wall_horizon_s"] + look_every * dt)
            notice_people(walkers, row, body["level"], heads, settings, kept, scores)
            notice_walls(me, mesh, reach_m, scratch.queue, kept, scores)
            me["hemmed_in"] = me["blocked_s"] > 0.0 and is_hemmed_in(me, mesh, settings["apart_m"])
        pace = body["pace"] * (1.0 - body["drag"])
        wanted = 0.0 if body["held"] else pace * crowd_speed_share(me["density"], settings)
        change = max(body["pace"], me["stride"], 1.0) * dt / graph[2]["reach_pace_s"]
        me["stride"] += clamp(wanted - me["stride"], -change, change)
        speed = min(me["stride"], gap_to_target(body) / dt)
        confronted = False
        if is_led:
            _take_lead(me, me["stride"] * leads[row, 0], leads[row, 1], leads[row, 2])
        else:
            confronted = choose_velocity(walkers, row, speed, mesh, settings, scratch.planes)
        if wanted > 0.0:
            note_progress(me, pace, confronted, settings, dt)
        elif speed == 0.0:
            me["next_vx"] = me["next_vy"] = 0.0

    for index in range(first, end if stages & STEP else 0):
        news[index, 1] |= _step(rows, listed[index], walkers, mesh, routes, settings, dt)

    told = 0
    for index in range(first, end if stages & REPORT else 0):
        news[told, 0], news[told, 1] = listed[index], news[index, 1]
        told += news[index, 1] != 0
    return told
