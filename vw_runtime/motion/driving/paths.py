"""The few lanes that a vehicle means to take next: along its route, or else by chance."""

from vw_runtime.city.roads.model import PORTAL
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Row, helper
from vw_runtime.motion.driving.scene import PATH_STEPS, Scene

_LAST_RESORT = 1e-6


@helper
def drop_passed(scene: Scene, row: int) -> None:
    car, path = scene.vehicles[row], scene.paths[row]
    tail, rear_m = car["here"], car["at_m"] - car["length_m"]
    while tail > 0 and rear_m < 0.0:
        tail -= 1
        rear_m += scene.lanes[path[tail]["lane"]]["length_m"]
    if tail > 0:
        for step in range(tail, car["planned"] + 1):
            path[step - tail] = path[step]
        car["here"] -= tail
        car["cleared"] -= tail
        car["planned"] -= tail


@helper
def extend(scene: Scene, row: int) -> bool:
    """Adds a turn and the lane after it, if there is one and the path has room."""
    car, path = scene.vehicles[row], scene.paths[row]
    last = car["planned"]
    lane, leg = scene.lanes[path[last]["lane"]], path[last]["leg"]
    if last + 2 >= PATH_STEPS or lane["next_count"] == 0:
        return False
    turn = -1
    if leg >= 0 and car["route_first"] + leg + 1 < car["route_end"]:
        turn = _turn_for(scene, lane, scene.legs[car["route_first"] + leg + 1])
    leg = leg + 1 if turn >= 0 else -1
    if turn < 0:
        turn = _any_turn(scene, car, lane)
    path[last + 1]["lane"], path[last + 2]["lane"] = turn, scene.lanes[turn]["first_next"]
    path[last + 1]["leg"] = path[last + 2]["leg"] = leg
    car["planned"] = last + 2
    return True


@helper
def changes_needed(good: int, index: int) -> int:
    """From a road's lane to the nearest good one; negative toward the kerb."""
    for away in range(16):
        if away <= index and good >> (index - away) & 1:
            return -away
        if good >> (index + away) & 1:
            return away
    return 0


@helper
def _turn_for(scene: Scene, lane: Row, leg: Row) -> int:
    best, fewest = -1, 99
    for turn in range(lane["first_next"], lane["first_next"] + lane["next_count"]):
        if scene.lanes[turn]["road"] == leg["road"]:
            index = scene.lanes[turn]["first_next"] - scene.roads[leg["road"]]["first_lane"]
            changes = abs(changes_needed(leg["good"], index))
            if changes < fewest:
                best, fewest = turn, changes
    return best


@helper
def _any_turn(scene: Scene, car: Row, lane: Row) -> int:
    """Greater roads appeal more. Turning back, or leaving the map, is a last resort."""
    chosen, total = lane["first_next"], 0.0
    car["choices"] += 1
    for turn in range(lane["first_next"], lane["first_next"] + lane["next_count"]):
        onto = scene.lanes[turn]["road"]
        road = scene.roads[onto]
        appeal = 0.2 + road["rank"]
        if onto == scene.roads[lane["road"]]["back"]:
            appeal *= 0.01
        if scene.junctions[road["end"]]["control"] == PORTAL:
            appeal *= 0.001
        if road["buses_only"] and not car["is_bus"]:
            appeal *= _LAST_RESORT
        if scene.road_closed[onto] or not road["main"]:
            appeal *= _LAST_RESORT * _LAST_RESORT
        total += appeal
        if unit(scene.stream, car["key"], car["choices"] * 64 + turn % 64) * total < appeal:
            chosen = turn
    return int(chosen)
