"""A street with its lanes laid out side by side, further apart where it bends."""

import functools
import math
from typing import NamedTuple

import attrs
import numpy as np

from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.curves import CLEAR_M, Path, Sweep
from vw_runtime.city.bake.lanes.streets import Node, Street
from vw_runtime.city.model import Floats, Ints

_NARROWEST_M, _WIDEST_M = 2.85, 3.5
_OVER_THE_LINE_M = 0.3  # How far a lane's middle may be moved beyond the street's, as drawn.


@attrs.frozen(eq=False, slots=False)
class Carriageway:
    street: Street
    middle: Path
    kerb: complex  # Times a heading, it points at the kerb.
    shifts: int = 0  # How often it has been moved out of something's way,
    left_m: Floats | float = 0.0  # and how far, by station.

    @classmethod
    def along(cls, street: Street, kerb: complex) -> "Carriageway":
        return cls(street, curves.smoothed(curves.resampled(street.points), 4), kerb)

    @functools.cached_property
    def lane_count(self) -> int:
        return sum(self.street.kind.lanes)

    @functools.cached_property
    def lane_m(self) -> float:
        return min(max(self.street.kind.width_m / self.lane_count, _NARROWEST_M), _WIDEST_M)

    @property
    def half_m(self) -> float:
        return self.lane_m * self.lane_count / 2

    @property
    def worth(self) -> tuple[bool, bool, int, int]:
        """Where there is no room for all, the least is closed."""
        kind = self.street.kind
        return not kind.buses_only, not kind.is_slip, kind.rank, len(self.middle)

    @functools.cached_property
    def levels(self) -> Ints:
        street = self.street
        at_m = np.linspace(0, street.length_m, len(self.middle))
        return curves.outlasting(np.array(street.levels)[np.searchsorted(street.at_m[1:-1], at_m)])

    @functools.cached_property
    def lanes(self) -> tuple[list[Sweep], list[Sweep]]:
        """Those toward its start and those toward its end, as driven, from the kerb."""
        path, cut, _ = curves.sweep(self.middle)
        across = curves.tangents(path) * self.kerb
        apart_m = np.full(len(path), self.lane_m)
        wanted_m = CLEAR_M + 0.1 + 1.3 * np.abs(cut - path)
        if self.lane_count > 1 and wanted_m.max() > self.lane_m:
            widened = curves.spread(np.maximum(wanted_m, self.lane_m), 8)
            apart_m = curves.smoothed(widened, 5)
        both = np.array([path, cut])
        offsets = [
            across * apart_m * ((self.lane_count - 1) / 2 - i) for i in range(self.lane_count)
        ]
        back, on = self.street.kind.lanes
        return [(both - by)[:, ::-1] for by in offsets[:back]], [both + by for by in offsets[:on]]

    def narrowed(self) -> "Carriageway":
        back, on = self.street.kind.lanes
        lanes = (back - 1, on) if back > on else (back, on - 1)
        kind = attrs.evolve(self.street.kind, lanes=lanes, width_m=0.0)
        return attrs.evolve(self, street=attrs.evolve(self.street, kind=kind), shifts=1)

    def shifted(self, by: Path) -> "Carriageway":
        """Moved by at least so much at each station, and eased in and out.

        A two-way street stops short of putting a lane on the wrong side of the map's line."""
        across = curves.tangents(self.middle) * 1j
        left_m = (by * across.conj()).real
        left, right = (curves.spread(np.maximum(sign * left_m, 0), 10) for sign in (1, -1))
        most_m = self.lane_m / 2 + _OVER_THE_LINE_M if all(self.street.kind.lanes) else math.inf
        left_m = np.clip(self.left_m + curves.smoothed(left - right, 10), -most_m, most_m)
        middle = self.middle + across * (left_m - self.left_m)
        return attrs.evolve(self, middle=middle, shifts=self.shifts + 1, left_m=left_m)


class Arm(NamedTuple):
    """One end of a carriageway. It also stands for the road that arrives there."""

    way: Carriageway
    end: int

    @property
    def far(self) -> "Arm":
        return Arm(self.way, 1 - self.end)

    @property
    def node(self) -> Node:
        return self.way.street.nodes[self.end]

    @property
    def lane_count(self) -> int:
        return self.way.street.kind.lanes[self.end]

    @property
    def lanes(self) -> list[Sweep]:
        return self.way.lanes[self.end]

    @property
    def levels(self) -> Ints:
        return self.way.levels if self.end else self.way.levels[::-1]

    @property
    def map_ways(self) -> tuple[int, ...]:
        return self.way.street.ways if self.end else self.way.street.ways[::-1]

    def heading(self, back: int = 0) -> complex:
        """Of those who arrive, so many stations before the end."""
        middle = self.way.middle[::-1] if self.end else self.way.middle
        back = min(back, len(middle) - 2)
        return curves.unit(complex(middle[back] - middle[back + 1]))


def mouth(arm: Arm, meeting: list[Arm]) -> int:
    """How many stations short of its node an arm's turns begin to curve."""
    others = [other for other in meeting if other != arm]
    if not others:
        return 10  # Room to turn round.
    back_m = 2.0
    for other in others:
        between = other.heading(3) * arm.heading(3).conjugate()
        if between.real < -0.85:
            sidestep_m = abs(arm.way.half_m - other.way.half_m)
            back_m = max(back_m, 2.0 + 2 * sidestep_m + 6 * abs(between.imag))
        else:
            clear_m = other.way.half_m + arm.way.half_m * max(between.real, 0.0)
            back_m = max(back_m, 2.0 + clear_m / max(abs(between.imag), 0.7))
    return math.ceil(round(back_m, 3))
