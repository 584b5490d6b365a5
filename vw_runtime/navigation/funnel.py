"""Pulls a path taut inside its corridor.

Where the cost of the ground changes the path is pinned, and the pin slides along its edge to the
cheapest place. So pulling never drags a path off a crossing and along the road.
"""

from vw_runtime.core.jit import Floats, Row, Table, helper, inlined, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.corridor import IN_LINE, point_on, turn

_HALVINGS = 10


@lean_kernel
def pull_taut(edges: Table, steps: Table, count: int) -> float:
    """Move the points of a corridor, and set their `cost` and `bend`. Returns the whole cost."""
    pinned = _pull_between_pins(edges, steps, count)
    if pinned:
        _slide_pins(edges, steps, count)
        _pull_between_pins(edges, steps, count)
    steps[0]["cost"] = 0.0
    for index in range(count):
        step, after = steps[index], steps[index + 1]
        gap_m = length(after["x"] - step["x"], after["y"] - step["y"])
        after["cost"] = step["cost"] + gap_m * step["rate"]
    return float(steps[count]["cost"])


@lean_kernel
def list_corners(cells: Table, steps: Table, count: int, corners: Floats) -> int:
    """Write x, y and level of both ends and each point where the path turns. Returns how many."""
    found, x, y = 0, 0.0, 0.0
    for index in range(count + 1):
        step = steps[index]
        if 0 < index < count:
            after = steps[index + 1]
            to_x, to_y = step["x"] - x, step["y"] - y
            on_x, on_y = after["x"] - step["x"], after["y"] - step["y"]
            off_line = abs(to_x * on_y - to_y * on_x) > IN_LINE * length(to_x + on_x, to_y + on_y)
            if not off_line and to_x * on_x + to_y * on_y >= -IN_LINE:
                continue
        x, y = step["x"], step["y"]
        corners[found, 0], corners[found, 1] = x, y
        corners[found, 2] = cells[steps[min(index, count - 1)]["cell"]]["level"]
        found += 1
    return found


@helper
def _pull_between_pins(edges: Table, steps: Table, count: int) -> bool:
    """Returns whether there are any pins."""
    apex, pins = 0, -1
    for pin in range(1, count + 1):
        if steps[pin]["rate"] == steps[pin - 1]["rate"]:
            continue
        pins += 1
        while apex < pin:
            corner = _next_corner(edges, steps, apex, pin)
            for between in range(apex + 1, corner):
                _put_in_line(
                    edges[steps[between]["edge"]], steps[between], steps[apex], steps[corner]
                )
            steps[corner]["bend"], apex = 1, corner
    return pins > 0


@inlined
def _next_corner(edges: Table, steps: Table, apex: int, pin: int) -> int:
    """The funnel: look on from the apex until the view closes. Puts that step on its vertex."""
    x, y = steps[apex]["x"], steps[apex]["y"]
    left_x, left_y, right_x, right_y, left, right = x, y, x, y, apex, apex
    for index in range(apex + 1, pin + 1):
        if index < pin:
            edge = edges[steps[index]["edge"]]
            x0, y0, x1, y1 = edge["x0"], edge["y0"], edge["x1"], edge["y1"]
        else:
            x0, y0, x1, y1 = steps[pin]["x"], steps[pin]["y"], steps[pin]["x"], steps[pin]["y"]
        if turn(x, y, right_x, right_y, x1, y1) < -IN_LINE:
            steps[right]["x"], steps[right]["y"] = right_x, right_y
            return right
        if turn(x, y, left_x, left_y, x0, y0) > IN_LINE:
            steps[left]["x"], steps[left]["y"] = left_x, left_y
            return left
        if turn(x, y, right_x, right_y, x0, y0) >= -IN_LINE:
            right_x, right_y, right = x0, y0, index
        if turn(x, y, left_x, left_y, x1, y1) <= IN_LINE:
            left_x, left_y, left = x1, y1, index
    return pin


@inlined
def _put_in_line(edge: Row, step: Row, before: Row, after: Row) -> None:
    x, y = before["x"], before["y"]
    right = turn(x, y, after["x"], after["y"], edge["x0"], edge["y0"])
    left = turn(x, y, after["x"], after["y"], edge["x1"], edge["y1"])
    if abs(right - left) > IN_LINE:
        share = right / (right - left)
    else:  # The path runs along the edge: cross it as early as can be.
        along_x, along_y = edge["x1"] - edge["x0"], edge["y1"] - edge["y0"]
        share = (x - edge["x0"]) * along_x + (y - edge["y0"]) * along_y
        share /= max(along_x * along_x + along_y * along_y, IN_LINE)
    step["x"], step["y"] = point_on(edge, share)
    step["bend"] = 0


@helper
def _slide_pins(edges: Table, steps: Table, count: int) -> None:
    """Move each pin to the cheapest point of its edge, given the bends on either side."""
    before = 0
    for index in range(1, count):
        step = steps[index]
        if step["rate"] != steps[index - 1]["rate"]:
            after = index + 1
            while not steps[after]["bend"]:
                after += 1
            edge = edges[step["edge"]]
            low, high = 0.0, 1.0
            for _ in range(_HALVINGS):
                share = (low + high) / 2.0
                slope = steps[index - 1]["rate"] * _receding(edge, share, steps[before])
                if slope + step["rate"] * _receding(edge, share, steps[after]) > 0.0:
                    high = share
                else:
                    low = share
            step["x"], step["y"] = point_on(edge, high if low > 0.0 else low)
        if step["bend"]:
            before = index


@inlined
def _receding(edge: Row, share: float, other: Row) -> float:
    """How fast a point that moves along the edge gets farther from another."""
    along_x, along_y = edge["x1"] - edge["x0"], edge["y1"] - edge["y0"]
    from_x = edge["x0"] + along_x * share - other["x"]
    from_y = edge["y0"] + along_y * share - other["y"]
    return float((from_x * along_x + from_y * along_y) / (length(from_x, from_y) + IN_LINE))
