"""The kernel that stops walkers at the kerb and lets them go.

It knows only where a body is and where it is heading, so it serves every tier and every intent.
"""

from vw_runtime.core.jit import Floats, Ints, Row, Table, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import AWAY, FLOW, HELD_AT_KERB, PLAYER, STILL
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
    IN_LANE,
    LETTING_VEHICLES_GO,
    LOOKS_A_RETHINK,
    RED_LIGHT,
    TRAFFIC,
    moved_since,
)
from vw_runtime.motion.driving.crossings_traffic import (
    Sharing,
    note_reaches,
    tell_vehicles,
    watch_traffic,
)
from vw_runtime.motion.driving.scene import LYING, Parts

_PULL_UP_S = 0.4  # A walker notices and stops within the distance of this much walking.
_BRINK_M = 0.35  # Nearer than this, it stops dead.
_BETWEEN_LANES_M = 0.6  # This near to a box of its span, it is still crossing.
_EXPOSED_M = 3.0  # A long vehicle's swing may reach this far beyond a box.
_LEAST_SLACK_M = 0.5  # With less before it would be exposed, it counts as exposed already.
_FORESEEN_M = 2.0  # Of a straight walk, beyond where it would have to pull up.
_QUEUE_M = 5.0
_QUEUEING_SHARE = 0.4  # Of its pace. Slower than this behind those who wait, it waits too.
_HOLD_UP_EVERY_LOOKS = 10
_NEVER_M = 1e9


@inlined
def _passage_m(
    box: Row, half_length_m: float, along: float, left: float, way_x: float, way_y: float
) -> tuple[float, float]:
    """How far a straight walk goes before it enters a box, and before it leaves."""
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
            return _NEVER_M, 0.0
    return (enters_m, leaves_m) if enters_m <= leaves_m else (_NEVER_M, 0.0)


@inlined
def _rule_against(crossing: Row, lights: Table, use: Row, last_start_s: float, now: int) -> int:
    """Why, traffic aside, nobody should start across; or 0."""
    junction, green = crossing["junction"], crossing["green"]
    if junction < 0 or not green or lights[junction]["aspect"] == DARK:
        return LETTING_VEHICLES_GO if now < use["vehicles_turn_until"] else 0
    light = lights[junction]
    theirs = light["aspect"] == GREEN and (green >> light["stage"]) & 1 != 0
    return 0 if theirs and light["left_s"] >= last_start_s else RED_LIGHT


@inlined
def _heeds_rules(body: Row, settings: Row, frame: int) -> bool:
    pours = body["mode"] == FLOW and (settings["stewarded"] or body["alarmed_until"] > frame)
    return not (pours or body["mode"] == AWAY or body["kind"] == PLAYER)


@inlined
def _take(sharing: Sharing, span: int, count: int, now: int) -> int:
    """List a span, unless it is listed from this look or the last."""
    use = sharing.use[span]
    if max(use["occupied"], use["wanted"]) >= max(now - 1, 1):
        return count
    sharing.taken[count] = span
    return count + 1


@lean_kernel
def mind_kerbs(
    rows: Table,
    glances: Table,
    kerbs: Table,
    vehicles: Table,
    reaches: Floats,
    lights: Table,
    ground_parts: Parts,
    sharing_parts: Parts,
    count: int,
    stirred: Ints,
    fastest: float,
    last_start_s: float,
    now: int,
    frame: int,
) -> tuple[int, int]:
    """Hold or free each body in `stirred`, and tell the vehicles. Returns how many spans are now
    in `taken`, and how many rows, now at the head of `stirred`, have a new reason to wait or none.
    """
    ground, told = CrossingMap(*ground_parts), 0
    sharing = Sharing(ground, *sharing_parts)
    least_m, depth_m = sharing.settings[0]["stand_back_m"], sharing.settings[0]["bunch_depth_m"]
    note_reaches(vehicles, sharing.settings[0], reaches)
    for row in stirred:
        body, glance, me = rows[row], glances[row], kerbs[row]
        lies = body["condition"] >= LYING  # An obstacle in its own lane, which holds no crossing.
        same_way = glance["free_m"] > moved_since(body, glance) and not (body["steered"] or lies)
        if same_way and body["target_x"] == me["target_x"] and body["target_y"] == me["target_y"]:
            if me["on"]:
                sharing.use[me["on"] - 1]["occupied"] = now
            continue
        x, y = body["x"], body["y"]
        square = ground.squares[square_at(x, y)]
        link = ground.links[max(body["link"], 0)]
        shares = square["by_shared"] != 0 and body["link"] >= 0 and link["in_lane"] != 0
        is_clear = square["first"] == square["end"] and not shares
        if is_clear and glance["slack_m"] > 0.0 and not glance["exposed"]:
            glance["x"], glance["y"] = x, y
            glance["slack_m"] = square["clear_m"] - _EXPOSED_M
            continue
        if me["id"] != body["id"]:
            me["id"], me["on"], me["waits"], glance["safe_until"] = body["id"], 0, 0, 0

        pace = max(body["pace"], body["speed"])
        on_foot = not (body["riding"] or lies) and body["pace"] <= fastest
        walks = body["mode"] != STILL and not body["held"] & ~HELD_AT_KERB
        way_x, way_y = body["target_x"] - x, body["target_y"] - y
        to_target_m = max(length(way_x, way_y), 1e-9)
        way_x, way_y = way_x / to_target_m, way_y / to_target_m
        me["step_up"] = 0
        if body["link"] >= 0 and to_target_m < SIGHT_M:
            me["step_up"] = link["next_level"] - body["level"]
        reach_m = least_m + depth_m * ((body["key"] >> 16) & 255) / 255.0 + pace * _PULL_UP_S
        queues = me["waits"] or (body["steered"] and body["speed"] < _QUEUEING_SHARE * pace)
        look_m = max(reach_m, _QUEUE_M) if queues else reach_m
        sight_m = min(max(look_m, reach_m + _FORESEEN_M), SIGHT_M)
        on, waits, waits_at, brink_m, clear_m = 0, 0, 0, _NEVER_M, SIGHT_M
        free_m, in_lane = sight_m - reach_m, False
        apron_m = APRON_M if body["steered"] or body["mode"] == FLOW else 0.0
        for entry in range(square["first"], square["end"] if on_foot else 0):
            index = ground.listed[entry]
            span, use = ground.spans[index], sharing.use[index]
            gap_m = gap_to_span(span, x, y)
            if gap_m > sight_m:
                clear_m = min(clear_m, gap_m)
                continue
            gap_m, entry_m, entered, exit_m = _NEVER_M, _NEVER_M, 0, 0.0
            for member in range(span["first"], span["end"]):
                box = ground.boxes[ground.members[member]]
                along, left = in_frame_of(box, x - box["x"], y - box["y"])
                half_m = box["half_length_m"] + box["stray_m"] + apron_m
                off_m = outside_m(half_m, along, left)
                clear_m = min(clear_m, off_m)
                if off_m > sight_m or box["level"] - body["level"] not in (0, me["step_up"]):
                    continue
                in_lane |= abs(left) < HALF_WIDTH_M and off_m < APRON_M
                ahead_m, beyond_m = _passage_m(box, half_m, along, left, way_x, way_y)
                gap_m, exit_m = min(gap_m, off_m), max(exit_m, beyond_m if off_m <= 0.0 else 0.0)
                if ahead_m < entry_m:
                    entry_m, entered = ahead_m, ground.members[member]
            was_on = me["on"] == index + 1
            is_on = gap_m <= 0.0 or (walks and was_on and gap_m < _BETWEEN_LANES_M)
            if is_on and walks and not was_on and gap_m > -_BRINK_M and use["occupied"] < now - 1:
                # It has turned a corner on to the very edge, and was not let go. It can still stop.
                watch_traffic(vehicles, reaches, sharing, index, now)
                is_on = use["threatened"] != now
            if is_on:
                count = _take(sharing, index, count, now)
                free_m = 0.0 if on else min(free_m, exit_m + _BETWEEN_LANES_M / 2.0)
                use["occupied"], on = now, index + 1
            elif walks and entry_m < to_target_m:
                free_m, at_kerb = min(free_m, entry_m - reach_m), entry_m < reach_m
                in_queue = entry_m < look_m and use["queued_at"] >= now - LOOKS_A_RETHINK
                if not (at_kerb or in_queue):
                    continue
                why, in_road = 0, me["on"] > 0  # To stop in the road would block it.
                if not in_road and _heeds_rules(body, sharing.settings[0], frame):
                    why = _rule_against(sharing.crossings[entered], lights, use, last_start_s, now)
                if not why:
                    watch_traffic(vehicles, reaches, sharing, index, now)
                    if use["threatened"] == now or (use["blocked"] == now and not in_road):
                        why = TRAFFIC
                    if at_kerb or why:
                        count = _take(sharing, index, count, now)
                        use["wanted"] = now
                    if at_kerb and not why:  # Let go: it has every lane, while all can still stop.
                        use["occupied"] = now
                if why:
                    use["queued_at"], brink_m = now, min(brink_m, entry_m)
                if why > waits:
                    waits, waits_at = why, entered

        if brink_m < _BRINK_M + pace * sharing.dt:
            body["speed"] = 0.0
        body["held"] = body["held"] | HELD_AT_KERB if waits else body["held"] & ~HELD_AT_KERB
        if waits != me["waits"]:
            stirred[told] = row
            told += 1
        if waits and not me["waits"]:
            me["waits_since"] = now
        exposed = shares or clear_m < _EXPOSED_M + _LEAST_SLACK_M
        slack_m = clear_m - (reach_m if exposed else max(reach_m, _EXPOSED_M))
        if on or waits or not on_foot:
            slack_m = 0.0 if waits > TRAFFIC and not on else -1.0
        glance["x"], glance["y"], glance["slack_m"], glance["exposed"] = x, y, slack_m, exposed
        glance["exposed"] |= IN_LANE * (in_lane and waits > 0)
        me["on"], me["waits"], me["waits_at"] = on, waits, waits_at
        me["target_x"], me["target_y"] = body["target_x"], body["target_y"]
        glance["free_m"] = max(free_m, 0.0) if exposed and walks and not waits else 0.0
    for entry in range(count):
        if (now + sharing.taken[entry]) % _HOLD_UP_EVERY_LOOKS == 0:
            watch_traffic(vehicles, reaches, sharing, sharing.taken[entry], now)
    return tell_vehicles(sharing, count, now), told
