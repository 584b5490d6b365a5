"""An explosion hurts those who are very near it, with no wall between."""

import attrs
import numpy as np

from vw_runtime.city.sight import is_clear
from vw_runtime.core.decisions import compared
from vw_runtime.core.entity import System
from vw_runtime.core.maths import length
from vw_runtime.core.world import World
from vw_runtime.entities.harm import HarmSettings, hurt
from vw_runtime.entities.stimuli import Stimuli, Stimulus
from vw_runtime.motion.bodies import FREE, PLAYER, Bodies
from vw_runtime.navigation.ground import Ground

_TRACED_RADII = 3.0


@attrs.define(eq=False)
class Blasts(System):
    last_record: int = 0  # Of the newest stimulus that has been looked at.

    def fingerprint(self) -> object:
        return self.last_record

    def control(self, world: World) -> None:
        active = world.get(Stimuli).active
        if active and active[-1].record > self.last_record:
            fresh = [each for each in active if each.record > self.last_record]
            self.last_record = active[-1].record
            for stimulus in fresh:
                if stimulus.kind == "explosion":
                    _blast(world, stimulus)


def _blast(world: World, blast: Stimulus) -> None:
    bodies, settings, at = world.get(Bodies), world.get(HarmSettings), blast.at
    rows, cells, radius_m = bodies.rows, bodies.cells, settings.blast_radius_m
    reach_m = radius_m * (_TRACED_RADII if world.journal.tracing else 1.0)
    near = (np.abs(rows["x"] - at.x) <= reach_m) & (np.abs(rows["y"] - at.y) <= reach_m)
    if (watched := bodies.row_of.get(world.journal.watched or "")) is not None:
        near[watched] = True
    for row in np.flatnonzero(near & (rows["kind"] != FREE)).tolist():
        name, x, y = bodies.names[row], cells.x[row], cells.y[row]
        distance_m = length(x - at.x, y - at.y)
        numbers = compared(distance_m, radius_m, "harm.blast_radius_m")
        if name == blast.source:
            world.journal.trace("person.spared", name, "its_source", blast.record)
        elif distance_m >= radius_m:
            world.journal.trace("person.spared", name, "too_far", blast.record, **numbers)
        elif cells.level[row] != at.level or (
            at.level == 0 and not is_clear(world.get(Ground).sight, at.x, at.y, x, y)
        ):
            world.journal.trace("person.spared", name, "behind_wall", blast.record)
        else:
            damage = settings.blast_damage * (1.0 - distance_m / radius_m)
            damage *= settings.player_blast_share if cells.kind[row] == PLAYER else 1.0
            damage *= settings.rider_blast_share if cells.riding[row] else 1.0
            hurt(world, row, damage, blast.source, blast.record, "blast", **numbers)
