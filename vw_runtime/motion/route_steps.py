"""How kernels step along a body's route: `routes[route_first:route_end]`, aiming at `route_at`."""

from vw_runtime.core.jit import Floats, Row, inlined
from vw_runtime.motion.bodies import ERRAND, PATH

# A body's `leg`, when it is no index into the legs of errands.
UNPLANNED, LAST_LEG = 0, -1


@inlined
def ends_at_target(body: Row) -> bool:
    """Whether the move intent is over once the route, if there is one, has been walked."""
    return bool(body["mode"] == PATH or (body["mode"] == ERRAND and body["leg"] == LAST_LEG))


@inlined
def has_next_point(body: Row) -> bool:
    return bool(body["route_at"] + 1 < body["route_end"])


@inlined
def aim_at_route_point(body: Row, routes: Floats, index: int) -> None:
    body["route_at"], body["target_x"], body["target_y"] = index, routes[index, 0], routes[index, 1]


@inlined
def drop_route(body: Row) -> None:
    body["route_first"] = body["route_at"] = body["route_end"] = 0
