"""How kernels step along a body's route: `routes[route_first:route_end]`, aiming at `route_at`."""

from vw_runtime.core.jit import Floats, Row, inlined


@inlined
def has_next_point(body: Row) -> bool:
    return bool(body["route_at"] + 1 < body["route_end"])


@inlined
def aim_at_route_point(body: Row, routes: Floats, index: int) -> None:
    body["route_at"], body["target_x"], body["target_y"] = index, routes[index, 0], routes[index, 1]


@inlined
def drop_route(body: Row) -> None:
    body["route_first"] = body["route_at"] = body["route_end"] = 0
