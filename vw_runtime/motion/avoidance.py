"""One walker's choice of velocity, and the step that keeps it on the mesh."""

from vw_runtime.core.jit import Floats, Row, Table, inlined
from vw_runtime.core.maths import clamp, length
from vw_runtime.motion.orca import escape, permitted_velocity
from vw_runtime.motion.walkers import ACTIVE
from vw_runtime.navigation.mesh import Mesh
from vw_runtime.navigation.mesh_queries import raycast

_ALONGSIDE = 0.3  # The cosine between two wishes above which they go the same way.
_TOUCHING_M = 0.15
_SHUFFLE_MPS = 0.5  # Even someone who is waiting can step aside this fast.
_MOST_SLIDES = 3
_STALLED_SHARE = 0.25  # Of its own pace: someone very slow is not stuck.


@inlined
def crowd_speed_share(density: float, settings: Row) -> float:
    """The share of their free speed at which people walk, at a density in people per m2."""
    ratio = density / settings["half_speed_density"]
    return float(max(1.0 / (1.0 + ratio * ratio * ratio * ratio), settings["least_speed_share"]))


@inlined
def _add_plane(
    planes: Floats, count: int, me: Row, x: float, y: float, offset: float, turn_cost: float
) -> int:
    """Planes are kept in the walker's own frame, with the sideways axis stretched, so that the
    nearest permitted velocity changes speed before it changes direction."""
    ahead = x * me["wish_x"] + y * me["wish_y"]
    left = (y * me["wish_x"] - x * me["wish_y"]) / turn_cost
    scale = 1.0 / max(length(ahead, left), 1e-9)
    planes[count, 0], planes[count, 1], planes[count, 2] = (
        ahead * scale,
        left * scale,
        offset * scale,
    )
    return count + 1


@inlined
def _add_walls(planes: Floats, me: Row, mesh: Mesh, settings: Row) -> int:
    count = 0
    for index in range(me["wall_count"]):
        edge = mesh.edges[me["walls"][index]]
        along_x, along_y = edge["x1"] - edge["x0"], edge["y1"] - edge["y0"]
        from_x, from_y = me["x"] - edge["x0"], me["y"] - edge["y0"]
        # Past its end a wall is no constraint, or every corner would slow people down.
        if 0.0 <= from_x * along_x + from_y * along_y <= along_x * along_x + along_y * along_y:
            wall_m = max(length(along_x, along_y), 1e-9)
            x, y = -along_y / wall_m, along_x / wall_m
            offset = -max(from_x * x + from_y * y, 0.0) / settings["wall_horizon_s"]
            count = _add_plane(planes, count, me, x, y, offset, settings["turn_cost"])
    return count


@inlined
def _goes_alongside(me: Row, other: Row) -> bool:
    """Now, or after the corner that they are converging on."""
    now = other["wish_x"] * me["wish_x"] + other["wish_y"] * me["wish_y"]
    later = other["onward_x"] * me["onward_x"] + other["onward_y"] * me["onward_y"]
    return bool(max(now, later) > _ALONGSIDE)


@inlined
def _apart_from_opponent_m(blocked_s: float, settings: Row) -> float:
    """People turn their shoulders to get by; and where even that fails, nobody waits for ever."""
    turned = min(blocked_s / settings["patience_s"], 1.0)
    apart_m = settings["apart_m"] + (settings["squeeze_apart_m"] - settings["apart_m"]) * turned
    return float(apart_m * clamp(2.0 - blocked_s / settings["last_resort_s"], 0.0, 1.0))


@inlined
def _courtesy(waited_s: float, settings: Row) -> float:
    """The share of the usual distance that someone still keeps, after waiting in one spot."""
    waits = waited_s / settings["longest_wait_s"]
    least = settings["squeeze_apart_m"] / settings["apart_m"] * clamp(4.0 - waits, 0.0, 1.0)
    return float(clamp(2.0 - waits, least, 1.0))


@inlined
def choose_velocity(
    walkers: Table, row: int, speed: float, mesh: Mesh, settings: Row, planes: Floats
) -> bool:
    """Writes `next_vx` and `next_vy`. Returns whether someone who will not follow is in the way."""
    me = walkers[row]
    wish_x, wish_y, turn_cost = me["wish_x"], me["wish_y"], settings["turn_cost"]
    count = _add_walls(planes, me, mesh, settings)
    wanted, confronted = speed, False
    courtesy = _courtesy(me["waited_s"], settings)
    for index in range(me["neighbour_count"] if courtesy > 0.0 else 0):
        other = walkers[me["neighbours"][index]]
        if other["frame"] != me["frame"]:
            continue
        to_x, to_y = other["x"] - me["x"], other["y"] - me["y"]
        if to_x == 0.0 and to_y == 0.0:
            to_x = 1e-3 if me["neighbours"][index] > row else -1e-3
        distance_m = length(to_x, to_y)
        ahead, left = to_x * wish_x + to_y * wish_y, to_y * wish_x - to_x * wish_y
        apart_m, share = settings["apart_m"] * courtesy, 0.5 if other["part"] == ACTIVE else 1.0
        if not _goes_alongside(me, other):
            confronted = confronted or (ahead > 0.0 and distance_m < apart_m + _TOUCHING_M)
            blocked_s = max(me["blocked_s"], other["was_blocked_s"])
            apart_m = _apart_from_opponent_m(blocked_s, settings) * courtesy
            if apart_m <= 0.0:
                continue
        elif ahead + to_x * other["wish_x"] + to_y * other["wish_y"] > 0.0:
            share = 1.0
            if ahead > 0.0 and abs(left) < apart_m / 2.0:
                wanted = min(wanted, max(distance_m - apart_m, 0.0) / settings["headway_s"])
        else:
            # A leader only keeps from bumping into a follower, so a queue's head is always free.
            least_m = min(settings["squeeze_apart_m"], apart_m)
            offset = min(least_m - distance_m, 0.0) / settings["parting_s"]
            if -offset < max(speed, _SHUFFLE_MPS):
                x, y = -to_x / distance_m, -to_y / distance_m
                count = _add_plane(planes, count, me, x, y, offset, turn_cost)
            continue
        horizon_s = settings["horizon_s"] if distance_m > apart_m else settings["parting_s"]
        closing_x, closing_y = me["vx"] - other["vx"], me["vy"] - other["vy"]
        x, y, change = escape(to_x, to_y, closing_x, closing_y, apart_m, horizon_s)
        offset = x * me["vx"] + y * me["vy"] + share * change
        count = _add_plane(planes, count, me, x, y, offset, turn_cost)
    forward = wanted / length(1.0, me["sidestep"])
    sideways = me["sidestep"] * speed / length(1.0, me["sidestep"]) * turn_cost
    most = max(length(speed, sideways), _SHUFFLE_MPS)
    forward, sideways = permitted_velocity(planes, count, most, forward, sideways)
    sideways /= turn_cost
    scale = min(max(speed, _SHUFFLE_MPS) / max(length(forward, sideways), 1e-9), 1.0)
    forward, sideways = forward * scale, sideways * scale
    me["next_vx"] = forward * wish_x - sideways * wish_y
    me["next_vy"] = forward * wish_y + sideways * wish_x
    return confronted


@inlined
def take_step(me: Row, mesh: Mesh, dt: float) -> None:
    """Move by the chosen velocity, sliding along any wall that is met: nobody leaves the mesh."""
    x, y, cell = me["x"], me["y"], me["cell"]
    step_x, step_y = me["next_vx"] * dt, me["next_vy"] * dt
    for _ in range(_MOST_SLIDES):
        share, cell, wall, _surfaces = raycast(mesh, cell, x, y, x + step_x, y + step_y)
        x, y = x + step_x * share, y + step_y * share
        if wall < 0:
            break
        edge = mesh.edges[wall]
        along_x, along_y = edge["x1"] - edge["x0"], edge["y1"] - edge["y0"]
        slide = (step_x * along_x + step_y * along_y) * (1.0 - share)
        slide /= max(along_x * along_x + along_y * along_y, 1e-18)
        step_x, step_y = along_x * slide, along_y * slide
    me["vx"], me["vy"] = (x - me["x"]) / dt, (y - me["y"]) / dt
    me["x"], me["y"], me["cell"] = x, y, cell


@inlined
def note_progress(me: Row, pace: float, confronted: bool, settings: Row, dt: float) -> None:
    """Being stuck wears down the distance that a walker keeps, which is what bounds its waits."""
    progress = me["vx"] * me["wish_x"] + me["vy"] * me["wish_y"]
    stuck = progress < min(settings["stalled_speed"], _STALLED_SHARE * pace)
    patience_s = settings["patience_s"]
    me["stalled_s"] = clamp(me["stalled_s"] + (dt if stuck else -2.0 * dt), 0.0, patience_s)
    me["gained_m"], me["waited_s"] = me["gained_m"] + progress * dt, me["waited_s"] + dt
    if me["gained_m"] > settings["apart_m"]:
        me["gained_m"] = me["waited_s"] = 0.0
    change = dt if stuck and confronted else -dt if confronted else -4.0 * dt
    if confronted and me["hemmed_in"]:
        change = dt * settings["narrow_haste"] if stuck else 0.0
    me["blocked_s"] = clamp(
        me["blocked_s"] + change, 0.0, patience_s + settings["last_resort_s"] * 2.0
    )
