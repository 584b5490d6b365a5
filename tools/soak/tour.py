"""What the player does in a soak. It keeps no state of its own, so it can resume."""

import numpy as np

import vw
from population.traffic.places import place_on
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.system import Driving

_ROUND_S = 60
_STINTS_S = {"walk": 7, "spin": 8, "drive": 32, "teleport": 6, "shoot": 7}
_CAR = "tourer"
_DRIVING_MPS = 30.0
_TELEPORTS_WITHIN_M = 450.0
_CUT_M = 60.0  # A jump this long fades the camera, so the car comes and goes unseen.
_FASTEST_ROADS = 8
_ROOM_M = 12.0  # Of lane, for the car to start in.
_TRIES = 50


def direct(sim: vw.Simulation) -> None:
    """Give the commands for the next frame. Every minute holds each move once."""
    draws, hz = sim.world.draws, sim.world.clock.hz
    round_, frame = divmod(sim.frame, _ROUND_S * hz)
    for move in sorted(_STINTS_S, key=lambda each: draws.unit("soak order", each, round_)):
        if frame < _STINTS_S[move] * hz:
            break
        frame -= _STINTS_S[move] * hz
    if frame == 0:
        _begin(sim, move, round_)
    elif move == "spin":
        jerk = draws.between(0, 360, "soak facing", index=sim.frame)
        sim.do("look", facing=jerk if frame > 5 * hz else frame * 12.0)


def stand(sim: vw.Simulation) -> None:
    """Go back to where the map starts, and stay, so that no jam there is dissolved by leaving."""
    if _is_driving(sim):
        _cut(sim)
    sim.do("teleport", to=sim.city.start)
    sim.do("stand")


def _begin(sim: vw.Simulation, move: str, round_: int) -> None:
    sim.do("look")
    if move == "drive" and (_is_driving(sim) or _drive(sim, is_fast=round_ % 2 == 0)):
        return
    if move == "teleport" or _is_driving(sim):
        _cut(sim)
    sim.do("wander")
    if move == "shoot":
        sim.do("explosion" if round_ % 3 == 2 else "gunshot")


def _is_driving(sim: vw.Simulation) -> bool:
    return _CAR in sim.world.get(Fleet).row_of


def _cut(sim: vw.Simulation) -> None:
    sim.do("teleport", to=_somewhere(sim))
    if _is_driving(sim):
        sim.do("remove", target=_CAR)


def _drive(sim: vw.Simulation, *, is_fast: bool) -> bool:
    """From any road of the map, or from one of the longest and fastest. False if none has room."""
    graph = sim.city.roads
    roads = graph.roads[(graph.roads["main"] != 0) & (graph.roads["buses_only"] == 0)]
    roads = roads[roads["length_m"] > 2 * _ROOM_M]
    if is_fast:
        best = np.argsort(-roads["length_m"] * roads["limit_mps"], kind="stable")
        roads = roads[best[:_FASTEST_ROADS]]
    for attempt in range(_TRIES if len(roads) else 0):
        road = roads[sim.world.draws.below(len(roads), "soak road", str(attempt), sim.frame)]
        lane = int(road["first_lane"] + road["lane_count"] - 1)
        at, driving = place_on(graph, lane, _ROOM_M), sim.world.get(Driving)
        if at.level == 0 and driving.fits(sim.world, lane, 1.5 * _ROOM_M, 0, _ROOM_M):
            _cut(sim)
            sim.do("add_vehicle", name=_CAR, at=(at.x, at.y), driver=sim.camera.name)
            sim.do("cruise", speed=_DRIVING_MPS)
            return True
    return False


def _somewhere(sim: vw.Simulation) -> tuple[float, float]:
    nodes, (x, y) = sim.city.graph.nodes, sim.city.start
    central = np.hypot(nodes["x"] - x, nodes["y"] - y) < _TELEPORTS_WITHIN_M
    central &= np.hypot(nodes["x"] - sim.camera.x, nodes["y"] - sim.camera.y) > _CUT_M
    nodes = nodes[central & (nodes["component"] == 0) & (nodes["level"] == 0)]
    node = nodes[sim.world.draws.below(len(nodes), "soak place", index=sim.frame)]
    return float(node["x"]), float(node["y"])
