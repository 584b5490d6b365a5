"""The kernel that stops walkers at the kerb and lets them go.

It knows only where a body is and where it is heading, so it serves every tier and every intent.
"""

from vw_runtime.core.jit import Ints, Row, Table, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import AWAY, FLOW, FREE, PLAYER, STILL
from vw_runtime.motion.driving.conditions import DARK, GREEN
from vw_runtime.motion.driving.crossings_map import (
    APRON_M,
    HALF_WIDTH_M,
    SIGHT_M,
    CrossingMap,
    gap_to_span,
    in_frame_of,
    outside_m,
    square_at,
)
from vw_runtime.motion.driving.crossings_state import (
    AT_KERB,
    JUMP_M,
    LETTING_VEHICLES_GO,
    RED_LIGHT,
    TRAFFIC,
)
from vw_runtime.motion.driving.crossings_traffic import Sharing, tell_vehicles

_PULL_UP_S = 0.4  # A walker notices and stops within the distance of this much walking.
_BRINK_M = 0.35  # Nearer than this, it stops dead.
_BETWEEN_LANES_M = 0.6  # This near to a box of its span, it is still crossing.
_EXPOSED_M = 3.0  # A long vehicle's swing may reach this far beyond a box.
_QUEUE_M = 5.0
_QUEUEING_SHARE = 0.4  # Of its pace. Slower than this behind those who wait, it waits too.
_LOOKS_A_RETHINK = 4  # For someone who stands at a red light.
_NEVER_M = 1e9

Rules = tuple[Table, Table, Row, float, int, int]
"""The lane graph's crossings, the lights, the settings, the green in which nobody starts, and
the numbers of this look and this frame."""


@inlined
def _entry_m(
    box: Row, half_length_m: float, along: float, left: float, way_x: float, way_y: float
) -> float:
    """How far a straight walk goes before it enters a box."""
    way_along, way_left = in_frame_of(box, way_x, way_y)
    enters_m, leaves_m = 0.0, _NEVER_M
    for at, way, half_m in (
        (along, way_along, half_length_m),
        (left, way_left, HALF_WIDTH_M),
    ):
        if abs(way) > 1e-9:
            middle_m, within_m = -at / way, half_m / abs(way)
            enters_m, leaves_m = (
                max(enters_m, middle_m - within_m),
                min(leaves_m, middle_m + within_m),
            )
        elif abs(at) > half_m:
            return _NEVER_M
    return enters_m if enters_m <= leaves_m else _NEVER_M


@inlined
def _wait_for(body: Row, in_road: bool, box: int, use: Row, rules: Rules) -> int:
    """Why a body may not step onto a box, or 0. To stop in the road would block it."""
    crossings, lights, _, last_start_s, now, frame = rules
    flees = body["mode"] == AWAY or (body["mode"] == FLOW and body["alarmed_until"] > frame)
    if not (in_road or flees or body["kind"] == PLAYER):
        junction, green = crossings[box]["junction"], crossings[box]["green"]
        if junction >= 0 and green and lights[junction]["aspect"] != DARK:
            light = lights[junction]
            theirs = light["aspect"] == GREEN and (green >> light["stage"]) & 1 != 0
            if not theirs or light["left_s"] < last_start_s:
                return RED_LIGHT
        elif now < use["vehicles_turn_until"]:
            return LETTING_VEHICLES_GO
    return TRAFFIC if use["threatened"] == now or (use["blocked"] == now and not in_road) else 0


@inlined
def _take(use: Row, span: int, taken: Ints, count: int, now: int) -> int:
    """List a span, unless it is listed from this look or the last."""
    if max(use["occupied"], use["wanted"]) >= max(now - 1, 1):
        return count
    taken[count] = span
    return count + 1


@lean_kernel
def mind_kerbs(
    rows: Table,
    kerbs: Table,
    ground: CrossingMap,
    sharing: Sharing,
    rules: Rules,
    taken: Ints,
    count: int,
    news: Ints,
    fastest: float,
    dt: float,
) -> tuple[int, int]:
    """Hold or free each body, and tell the vehicles. Returns how many spans are now in `taken`,
    and how many rows are in `news`, whose reason to wait has changed. `dt` is between looks."""
    settings, now, told = rules[2], rules[4], 0
    least_m, depth_m = settings["stand_back_m"], settings["bunch_depth_m"]
    for row in range(len(rows)):
        body, me = rows[row], kerbs[row]
        x, y, pace = body["x"], body["y"], max(body["pace"], body["speed"])
        clear_m = me["clear_m"] - abs(x - me["x"]) - abs(y - me["y"])
        look_m = _QUEUE_M if body["steered"] else least_m + depth_m + pace * _PULL_UP_S
        if clear_m > max(look_m, _EXPOSED_M) or body["kind"] == FREE:
            continue
        if me["id"] != body["id"]:
            me["id"], me["on"], me["waits"], me["safe_until"] = body["id"], 0, 0, 0
        unmoved = me["waits"] and not me["on"] and x == me["x"] and y == me["y"]
        if unmoved and body["held"] == AT_KERB and (now + row) % _LOOKS_A_RETHINK:
            use = sharing.use[ground.boxes[me["waits_at"]]["span"]]
            if TRAFFIC < me["waits"] == _wait_for(body, False, me["waits_at"], use, rules):
                use["queued_at"] = now
                continue

        on_foot = not body["riding"] and body["pace"] <= fastest
        walks = body["mode"] != STILL and not body["held"] & ~AT_KERB
        way_x, way_y = body["target_x"] - x, body["target_y"] - y
        to_target_m = max(length(way_x, way_y), 1e-9)
        way_x, way_y = way_x / to_target_m, way_y / to_target_m
        reach_m = least_m + depth_m * ((body["key"] >> 16) & 255) / 255.0 + pace * _PULL_UP_S
        queues = me["waits"] or (body["steered"] and body["speed"] < _QUEUEING_SHARE * pace)
        look_m = max(reach_m, _QUEUE_M) if queues else reach_m
        on, waits, waits_at, brink_m, clear_m = 0, 0, 0, _NEVER_M, SIGHT_M
        apron_m = APRON_M if body["steered"] or body["mode"] == FLOW else 0.0
        square = square_at(x, y)
        for entry in range(ground.starts[square], ground.starts[square + 1] if on_foot else 0):
            index = ground.listed[entry]
            span, use = ground.spans[index], sharing.use[index]
            gap_m = gap_to_span(span, x, y)
            if gap_m > look_m:
                clear_m = min(clear_m, gap_m)
                continue
            gap_m, entry_m, entered = _NEVER_M, _NEVER_M, 0
            for member in range(span["first"], span["end"]):
                box = ground.boxes[ground.members[member]]
                along, left = in_frame_of(box, x - box["x"], y - box["y"])
                half_m = box["half_length_m"] + box["stray_m"] + apron_m
                off_m = outside_m(half_m, along, left)
                clear_m = min(clear_m, off_m)
                if box["level"] != body["level"] or off_m > look_m:
                    continue
                gap_m, ahead_m = min(gap_m, off_m), _entry_m(box, half_m, along, left, way_x, way_y)
                if ahead_m < entry_m:
                    entry_m, entered = ahead_m, ground.members[member]
            if gap_m <= 0.0 or (walks and me["on"] == index + 1 and gap_m < _BETWEEN_LANES_M):
                count = _take(use, index, taken, count, now)
                use["occupied"], on = now, index + 1
            elif walks and entry_m < min(look_m, to_target_m):
                at_kerb = entry_m < reach_m
                if not at_kerb and use["queued_at"] < now - 1:
                    continue
                why = _wait_for(body, me["on"] > 0, entered, use, rules)
                if why <= TRAFFIC and (at_kerb or why):
                    count = _take(use, index, taken, count, now)
                    use["wanted"] = now
                if why:
                    use["queued_at"], brink_m = now, min(brink_m, entry_m)
                if why > waits:
                    waits, waits_at = why, entered

        if brink_m < _BRINK_M + pace * dt:
            body["speed"] = 0.0
        body["held"] = body["held"] | AT_KERB if waits else body["held"] & ~AT_KERB
        if waits != me["waits"]:
            news[told] = row
            told += 1
        if waits and not me["waits"]:
            me["waits_since"] = now
        if abs(x - me["x"]) + abs(y - me["y"]) > JUMP_M:
            me["safe_until"] = 0
        me["exposed"] = clear_m < _EXPOSED_M
        me["on"], me["waits"], me["waits_at"] = on, waits, waits_at
        me["x"], me["y"] = x, y
        me["clear_m"] = 0.0 if on or waits or not on_foot else clear_m
    return tell_vehicles(ground, sharing, taken, count, now), told
