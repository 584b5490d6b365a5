"""What heat does to bodies and pavements, whatever made it."""

import attrs
import numpy as np

from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.jit import Floats, Ints
from vw_runtime.core.world import World
from vw_runtime.entities.fires import FireSettings
from vw_runtime.entities.harm import hurt
from vw_runtime.fields.discs import discs_from
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import FREE, Bodies
from vw_runtime.navigation.ground import Ground

HEAT = "heat"


def heat_at(world: World, xs: Floats, ys: Floats) -> Floats:
    """The heat at many points."""
    patches, heats = world.get(Fields).field(world, HEAT).patches, np.zeros(len(xs))
    for patch in patches:
        east, north = xs - patch["x"], ys - patch["y"]
        out = np.sqrt(east * east + north * north) / patch["radius_m"]
        heats = np.maximum(heats, patch["value"] * (out <= 1.0) * (1.0 - out * patch["fades"]))
    return heats


@attrs.define(eq=False)
class Heat(System):
    """Once a second, it burns whoever is in it and closes the ways into it."""

    def control(self, world: World) -> None:
        if world.frame % world.clock.hz:
            return
        discs = discs_from(world, HEAT, world.get(FireSettings).shunned_heat)
        world.get(Ground).close_ways(HEAT, [each.circle for each in discs])
        if len(world.get(Fields).field(world, HEAT).patches):
            _burn(world)


def _burn(world: World) -> None:
    rows, settings = world.get(Bodies).rows, world.get(FireSettings)
    heats = heat_at(world, rows["x"], rows["y"])
    exposed = (rows["kind"] != FREE) & (rows["level"] == 0) & (rows["riding"] == 0)
    burnt: Ints = np.flatnonzero(exposed & (heats >= settings.burning_heat))
    for row in burnt.tolist():
        cause = world.get(Fields).cause_at(world, HEAT, rows["x"][row], rows["y"][row])
        numbers = compared(float(heats[row]), settings.burning_heat, "fire.burning_heat")
        hurt(world, row, settings.damage_per_s, None, cause, "fire", **numbers)
