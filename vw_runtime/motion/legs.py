"""The links of everyone's errands, end to end in one array, so that kernels can follow them."""

import attrs
import numpy as np

from vw_runtime.core.jit import Ints
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.route_steps import UNPLANNED

_LEAST_LINKS = 64


@attrs.define(eq=False)
class Legs:
    """A body takes `links[leg]` next. After its last link stands `~node`, for its goal's node."""

    links: Ints = attrs.Factory(lambda: np.zeros(_LEAST_LINKS, np.int64))
    used: int = 1  # 0 is `UNPLANNED`.

    def give(self, bodies: Bodies, row: int, links: Ints, goal_node: int) -> None:
        """`links` lead on from the end of the link that the body is on."""
        bodies.cells.leg[row] = UNPLANNED
        if self.used + len(links) >= len(self.links):
            self._repack(bodies, len(links) + 1)
        first, last = self.used, self.used + len(links)
        self.links[first:last], self.links[last] = links, ~goal_node
        bodies.cells.leg[row], self.used = first, last + 1

    def _repack(self, bodies: Bodies, spare: int) -> None:
        legs = bodies.rows["leg"]
        holders, lasts = np.flatnonzero(legs > 0), np.flatnonzero(self.links < 0)
        sizes = lasts[lasts.searchsorted(legs[holders])] + 1 - legs[holders]
        shifts = 1 + np.cumsum(sizes) - sizes - legs[holders]
        self.used = 1 + int(sizes.sum(dtype=np.int64))
        links = np.zeros(max(2 * (self.used + spare), _LEAST_LINKS), np.int64)
        links[1 : self.used] = self.links[np.arange(1, self.used) - np.repeat(shifts, sizes)]
        self.links = links
        legs[holders] += shifts
