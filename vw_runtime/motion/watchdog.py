"""Nobody stays stuck: a walker who gains nothing along its route plans again, and if that does
not help it follows the new route's points exactly, which lie on the mesh, until it is past."""

from vw_runtime.core.jit import Floats, Row, helper, inlined
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.route_steps import aim_at_route_point, has_next_point
from vw_runtime.motion.wayfinding import gap_to_target
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import ANY_LEVEL, nearest_point, raycast

_CHECK_EVERY_S = 1.0
_LEAST_GAIN_S = 0.5  # Less than is walked in this time is no progress.
_QUEUEING_PATIENCE = 25.0  # So many times as long is allowed to someone whom others may hold up.
_PAST_M = 3.0
_MOST_REGAINED_M = 20.0
_ON_MESH_M = 0.02
_UNMEASURED_M = 1e18


@inlined
def reset_watch(me: Row) -> None:
    me["least_left_m"], me["unchecked_s"], me["futile_s"] = _UNMEASURED_M, 0.0, 0.0
    me["exact_m"], me["awaits_route"] = 0.0, 0


@inlined
def _left_m(body: Row, routes: Floats) -> float:
    left_m = gap_to_target(body)
    for at in range(body["route_at"] + 1, body["route_end"]):
        left_m += length(routes[at, 0] - routes[at - 1, 0], routes[at, 1] - routes[at - 1, 1])
    return left_m


@helper
def needs_new_route(body: Row, me: Row, routes: Floats, settings: Row, elapsed_s: float) -> bool:
    """Progress is against the least that was ever left, so pacing to and fro is none."""
    me["unchecked_s"] += elapsed_s
    if me["unchecked_s"] < _CHECK_EVERY_S:
        return False
    end_x, end_y = routes[body["route_end"] - 1, 0], routes[body["route_end"] - 1, 1]
    left_m = _left_m(body, routes)
    gained = left_m < me["least_left_m"] - _LEAST_GAIN_S * body["pace"] * (1.0 - body["drag"])
    if gained or end_x != me["watched_x"] or end_y != me["watched_y"]:
        reset_watch(me)
        me["least_left_m"], me["watched_x"], me["watched_y"] = left_m, end_x, end_y
        return False
    before_s, limit_s = me["futile_s"], settings["replan_after_s"]
    me["futile_s"] += me["unchecked_s"] / (_QUEUEING_PATIENCE if me["in_company"] else 1.0)
    me["unchecked_s"] = 0.0
    if me["futile_s"] < 2.0 * limit_s:
        return bool(before_s < limit_s <= me["futile_s"])
    me["exact_m"] = _PAST_M + clamp(left_m - me["least_left_m"], 0.0, _MOST_REGAINED_M)
    me["awaits_route"] = 1
    return True


@helper
def step_exactly(body: Row, me: Row, mesh: Mesh, routes: Floats, dt: float) -> None:
    """In place of `take_step`. Only a route that begins where the walker stands is safe."""
    x, y, first = me["x"], me["y"], body["route_first"]
    if routes[first, 0] == x and routes[first, 1] == y and body["route_at"] <= first + 1:
        me["awaits_route"] = 0
    gap_m = gap_to_target(body)
    step_m = 0.0 if me["awaits_route"] else min(me["stride"] * dt, gap_m)
    share = step_m / max(gap_m, 1e-12)
    me["x"], me["y"] = x + (body["target_x"] - x) * share, y + (body["target_y"] - y) * share
    me["vx"], me["vy"] = (me["x"] - x) / dt, (me["y"] - y) / dt
    at_point = step_m == gap_m and not me["awaits_route"]
    _, cell, wall, _ = raycast(mesh, me["cell"], x, y, me["x"], me["y"])
    me["cell"] = cell
    if at_point or wall >= 0:  # A ray that grazes a corner may be stopped by it.
        level = int(routes[body["route_at"], 2]) if at_point else mesh.cells[cell]["level"]
        for wanted in (level, ANY_LEVEL):
            cell = nearest_point(mesh, me["x"], me["y"], wanted, _ON_MESH_M)[0]
            if cell >= 0:
                me["cell"] = cell
                break
    me["exact_m"] -= step_m
    if me["exact_m"] <= 0.0 or (at_point and not has_next_point(body)):
        reset_watch(me)
    if at_point and has_next_point(body):
        aim_at_route_point(body, routes, body["route_at"] + 1)
