"""One walk of a resident's day, and where along it they are at a given time."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.jit import Floats, Ints, Row
from vw_runtime.core.maths import length


@attrs.frozen
class Trip:
    """A row of `planning.TRIP`."""

    resident: int
    start: int
    end: int
    leave_s: float
    by_s: float
    speed: float


@attrs.frozen(eq=False)
class Way:
    """From one threshold to another. Stretch 0 and the last are the steps to and from the doors;
    stretch `n` between them is `links[n - 1]`."""

    links: Ints
    xs: Floats
    ys: Floats
    along_m: Floats  # To each point.
    length_m: float
    work: int  # Of the search.

    def pace(self, trip: Trip) -> float:
        """Someone whose way is longer than their day allows for hurries."""
        return max(trip.speed, self.length_m / (trip.by_s - trip.leave_s))

    def arrival_s(self, trip: Trip) -> float:
        return trip.leave_s + self.length_m / self.pace(trip)

    def point_at(self, walked_m: float) -> tuple[float, float, int]:
        """With its stretch. `walked_m` is less than the length."""
        stretch = int(self.along_m.searchsorted(walked_m, "right")) - 1
        from_m, to_m = self.along_m[stretch : stretch + 2].tolist()
        (x, next_x), (y, next_y) = (v[stretch : stretch + 2].tolist() for v in (self.xs, self.ys))
        share = (walked_m - from_m) / (to_m - from_m)
        return x + (next_x - x) * share, y + (next_y - y) * share, stretch

    def link_of(self, stretch: int) -> int:
        return int(self.links[min(max(stretch - 1, 0), len(self.links) - 1)])

    def nearest_m(self, x: float, y: float) -> float:
        """How far along the way its nearest point to (x, y) is."""
        off_x, off_y = self.xs - x, self.ys - y
        return float(self.along_m[np.argmin(off_x * off_x + off_y * off_y)])


def way_along(city: City, start: Row, end: Row, links: Ints, work: int) -> Way:
    nodes, passed = city.graph.nodes, city.graph.links["end"][links]
    xs, ys, steps_m = np.empty((3, len(links) + 3))
    for axis, values in (("x", xs), ("y", ys)):
        values[0], values[1], values[-1] = start[axis], nodes[axis][start["node"]], end[axis]
        values[2:-1] = nodes[axis][passed]
    steps_m[0], steps_m[2:-1] = 0.0, city.graph.links["length_m"][links]
    steps_m[1] = length(xs[1] - xs[0], ys[1] - ys[0])
    steps_m[-1] = length(xs[-1] - xs[-2], ys[-1] - ys[-2])
    along_m = steps_m.cumsum()
    return Way(links, xs, ys, along_m, float(along_m[-1]), work)
