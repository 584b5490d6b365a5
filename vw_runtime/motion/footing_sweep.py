"""Kernels that read the ground under people's feet from the fields."""

from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Floats, Ints, Row, Table, helper, lean_kernel
from vw_runtime.core.maths import exp, length
from vw_runtime.fields.kinds import Field, sample
from vw_runtime.motion.bodies import FREE, STILL

BALKS, SLIPS = 0, 1
_SPARE_M, _PULL_UP_S = 0.4, 0.5  # How much short of deep water someone begins to stop.
_FARTHEST_WADE_M = 500.0  # Beyond this, `exp` could not tell nodes apart.


@lean_kernel
def feel_ground(
    rows: Table, water: Field, ice: Field, settings: Row, draw: tuple[int, int], news: Ints
) -> int:
    """Sets everyone's drag. Lists in `news`, and counts, those who balk or slip, and which."""
    count, deep_m, sweep_s = 0, settings["deep_m"], settings["every_s"]
    for row in range(len(rows)):
        body = rows[row]
        body["drag"] = 0.0
        if body["kind"] == FREE or body["riding"] or body["condition"] or body["level"] < 0:
            continue
        x, y, aground = body["x"], body["y"], body["level"] == 0
        depth_m, glaze = sample(water, x, y) if aground else 0.0, sample(ice, x, y)
        wading = settings["deep_drag"] * min(depth_m / deep_m, 1.0)
        body["drag"] = max(wading, settings["ice_drag"] * glaze)
        if body["mode"] == STILL or body["held"]:
            continue
        to_x, to_y = body["target_x"] - x, body["target_y"] - y
        ahead_m = body["pace"] * (sweep_s + _PULL_UP_S) + _SPARE_M
        ahead = min(ahead_m / max(length(to_x, to_y), 1e-9), 1.0)
        slips = glaze * settings["slips_per_min"] / 60.0 * sweep_s
        if aground and depth_m <= deep_m < sample(water, x + to_x * ahead, y + to_y * ahead):
            body["drag"] = 1.0
            news[count, 0], news[count, 1] = row, BALKS
            count += 1
        elif slips and unit(draw[0], body["key"], draw[1]) < slips * body["speed"] * body["speed"]:
            news[count, 0], news[count, 1] = row, SLIPS
            count += 1
    return count


@lean_kernel
def rate_nodes(
    graph: tuple[Table, Table], people: Field, water: Field, settings: Row, allure: Floats
) -> None:
    """How much wanderers like each node of the pavement graph: 1 for an ordinary one. In deep
    water it falls with the walk to dry ground, which leads them out."""
    nodes, links = graph
    for index in range(len(nodes)):
        node = nodes[index]
        is_deep = node["level"] == 0 and sample(water, node["x"], node["y"]) > settings["deep_m"]
        allure[index] = _FARTHEST_WADE_M if is_deep else 0.0
    _shorten_wades(nodes, links, allure)
    for index in range(len(nodes)):
        x, y = nodes[index]["x"], nodes[index]["y"]
        dread = allure[index] + settings["shuns_water"] * min(sample(water, x, y), 1.0)
        share = max(sample(people, x, y), 1e-3) / max(people.usual, 1e-3)
        allure[index] = share * share * (exp(-dread) if dread else 1.0)


@helper
def _shorten_wades(nodes: Table, links: Table, wade_m: Floats) -> None:
    changed = True
    while changed:
        changed = False
        for index in range(len(nodes)):
            first = nodes[index]["first_link"]
            for link in range(first, first + nodes[index]["link_count"] * (wade_m[index] > 0.0)):
                by_m = wade_m[links[link]["end"]] + links[link]["length_m"]
                if by_m < wade_m[index]:
                    wade_m[index], changed = by_m, True
