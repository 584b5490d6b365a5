"""Priority at signals, for a late bus or a car on a call."""

from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.system import Driving


def hurry_signals(world: World, row: int, within_m: float, least_green_s: float) -> list[int]:
    """Have the signals ahead of a vehicle on a lane come round to it. Returns those that did."""
    cells, hurried = world.get(Fleet).cells, []
    path = world.get(Driving).paths["lane"][row, cells.here[row] : cells.planned[row] + 1]
    ahead_m = -cells.at_m[row]
    for lane in world.get(City).roads.lanes[path]:
        junction, stages = int(lane["junction"]), int(lane["green"])
        is_near = 0.0 <= ahead_m <= within_m and junction >= 0 and stages
        if is_near and world.get(Signals).favour(world, junction, stages, least_green_s):
            hurried.append(junction)
        ahead_m += lane["length_m"]
    return hurried
