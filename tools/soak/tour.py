"""What the player does in a soak. It depends on the seed and the frame alone, so it can resume."""

import numpy as np

import vw

_STINT_S = 12
_MOVES = ("walk", "spin", "drive", "teleport", "shoot")
_DRIVING_MPS = (10.0, 25.0)
_TELEPORTS_WITHIN_M = 450.0


def direct(sim: vw.Simulation) -> None:
    """Give the commands for the next frame. Every five stints hold each move once."""
    draws = sim.world.draws
    stint, frame = divmod(sim.frame, _STINT_S * sim.world.clock.hz)
    round_, turn = divmod(stint, len(_MOVES))
    move = sorted(_MOVES, key=lambda each: draws.unit("soak order", each, round_))[turn]
    if frame == 0:
        sim.do("look")
        speed = draws.between(*_DRIVING_MPS, "soak speed", index=stint) if move == "drive" else None
        sim.do("wander", **({"speed": speed} if speed else {}))
        if move == "teleport":
            sim.do("teleport", to=_somewhere(sim, stint))
        elif move == "shoot":
            sim.do("explosion" if round_ % 3 == 2 else "gunshot")
    elif move == "spin":
        jerk = draws.between(0, 360, "soak facing", index=sim.frame)
        sim.do("look", facing=jerk if frame > 5 * sim.world.clock.hz else frame * 12.0)


def _somewhere(sim: vw.Simulation, stint: int) -> tuple[float, float]:
    nodes, (x, y) = sim.city.graph.nodes, sim.city.start
    central = np.hypot(nodes["x"] - x, nodes["y"] - y) < _TELEPORTS_WITHIN_M
    nodes = nodes[central & (nodes["component"] == 0) & (nodes["level"] == 0)]
    node = nodes[sim.world.draws.below(len(nodes), "soak place", index=stint)]
    return float(node["x"]), float(node["y"])
