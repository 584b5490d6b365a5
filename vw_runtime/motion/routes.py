"""Everyone's routes, end to end in one array, so that kernels can follow them."""

import attrs
import numpy as np

from vw_runtime.core.jit import Floats
from vw_runtime.motion.bodies import Bodies

_LEAST_POINTS = 64


@attrs.define(eq=False)
class Routes:
    """A body's route is `points[route_first:route_end]`. Point 0 is unused, so 0 means none."""

    points: Floats = attrs.Factory(lambda: np.zeros((_LEAST_POINTS, 3)))  # x, y, level
    used: int = 1

    def give(self, bodies: Bodies, row: int, points: Floats) -> None:
        """Set a body on a route that begins where it stands."""
        self.drop(bodies, row)
        if self.used + len(points) > len(self.points):
            self._repack(bodies, len(points))
        cells, first = bodies.cells, self.used
        self.used += len(points)
        self.points[first : self.used] = points
        cells.route_first[row], cells.route_end[row] = first, self.used
        cells.route_at[row] = min(first + 1, self.used - 1)
        cells.target_x[row], cells.target_y[row], _ = self.points[cells.route_at[row]].tolist()

    def drop(self, bodies: Bodies, row: int) -> None:
        cells = bodies.cells
        cells.route_first[row] = cells.route_at[row] = cells.route_end[row] = 0

    def _repack(self, bodies: Bodies, spare: int) -> None:
        rows = bodies.rows
        holders = np.flatnonzero(rows["route_end"])
        firsts = rows["route_first"][holders]
        sizes = rows["route_end"][holders] - firsts
        shifts = 1 + np.cumsum(sizes) - sizes - firsts
        self.used = 1 + int(sizes.sum())  # portable: integers
        points = np.zeros((max(2 * (self.used + spare), _LEAST_POINTS), 3))
        points[1 : self.used] = self.points[np.arange(1, self.used) - np.repeat(shifts, sizes)]
        self.points = points
        for column in ("route_first", "route_at", "route_end"):
            rows[column][holders] += shifts
