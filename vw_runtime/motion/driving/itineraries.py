"""Every vehicle's route, end to end in one table, so that kernels can follow them."""

import attrs
import numpy as np

from vw_runtime.core.jit import Table
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.scene import LEG

_LEAST_LEGS = 64


@attrs.define(eq=False)
class Itineraries:
    legs: Table = attrs.Factory(lambda: np.zeros(_LEAST_LEGS, LEG))
    used: int = 0

    def give(self, fleet: Fleet, row: int, legs: Table) -> None:
        if self.used + len(legs) > len(self.legs):
            self._repack(fleet.rows, len(legs))
        first, self.used = self.used, self.used + len(legs)
        self.legs[first : self.used] = legs
        fleet.cells.route_first[row], fleet.cells.route_end[row] = first, self.used

    def _repack(self, rows: Table, spare: int) -> None:
        holders = np.flatnonzero(rows["route_end"])
        firsts = rows["route_first"][holders]
        sizes = rows["route_end"][holders] - firsts
        shifts = np.cumsum(sizes) - sizes - firsts
        self.used = int(sizes.sum(dtype=np.int64))
        legs = np.zeros(max(2 * (self.used + spare), _LEAST_LEGS), LEG)
        legs[: self.used] = self.legs[np.arange(self.used) - np.repeat(shifts, sizes)]
        self.legs = legs
        for column in ("route_first", "route_end"):
            rows[column][holders] += shifts
