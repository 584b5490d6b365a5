"""Which roads are driven: those that the vehicles' keyholes do not find too far."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from population.control_point import ControlPoint
from population.keyhole import TOO_FAR, USABLE_OUT_OF_VIEW, Keyhole, as_table, zone_of
from population.traffic.cells import Cells
from population.traffic.keyhole import keyhole_ahead
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.motion.driving.fleet import LANE, Fleet


@attrs.define(eq=False)
class LinkClasses:
    """Each road's `Zone`, kept until a keyhole has moved or turned enough to change it."""

    zones: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))
    ranges_m: list[float] = attrs.Factory(list)  # By player.
    poses: list[tuple[float, float, float, float]] = attrs.Factory(list)  # When they were classed.

    def are_stale(self, points: Sequence[ControlPoint], settings: TrafficSettings) -> bool:
        return len(points) != len(self.poses) or any(
            length(x - was[0], y - was[1]) > settings.reclassify_m
            or east * was[2] + north * was[3] < settings.reclassify_cosine
            for (x, y, east, north), was in zip(_poses(points, settings), self.poses, strict=True)
        )

    def fit_ranges(self, world: World, points: Sequence[ControlPoint], wanted: int) -> None:
        """So that each keyhole takes in about that many vehicles: its cost is then much the same
        on any map, and in a jam."""
        settings, cells, rows = world.get(TrafficSettings), world.get(Cells), world.get(Fleet).rows
        used, on_lanes = cells.counts.nonzero()[0], rows["guide"] == LANE
        xs, ys = (
            np.concatenate(
                [cells.layout.cells[axis][used].repeat(cells.counts[used]), rows[axis][on_lanes]]
            )
            for axis in "xy"
        )
        ranges_m = []
        for x, y, _, _ in _poses(points, settings):
            squares = (xs - x) * (xs - x) + (ys - y) * (ys - y)
            squares = np.sort(squares[squares < settings.range_m * settings.range_m])
            range_m = math.sqrt(squares[wanted]) if len(squares) > wanted else math.inf
            ranges_m.append(min(max(range_m, settings.least_range_m), settings.range_m))
        if len(ranges_m) != len(self.ranges_m) or any(
            abs(new - old) > settings.reclassify_m
            for new, old in zip(ranges_m, self.ranges_m, strict=True)
        ):
            self.ranges_m, self.poses = ranges_m, []

    def keyholes(self, world: World, points: Sequence[ControlPoint]) -> list[Keyhole]:
        return [keyhole_ahead(world, *each) for each in zip(points, self.ranges_m, strict=False)]

    def classify(self, world: World, points: Sequence[ControlPoint]) -> None:
        settings, (links, cells, _) = world.get(TrafficSettings), world.get(Cells).layout
        keyholes = as_table(self.keyholes(world, points))
        _classify(keyholes, links, cells, settings.hysteresis_m, self.zones)
        self.poses = _poses(points, settings)


def _poses(
    points: Sequence[ControlPoint], settings: TrafficSettings
) -> list[tuple[float, float, float, float]]:
    ahead_s = settings.look_ahead_s
    return [
        (
            point.centre[0] + point.velocity[0] * ahead_s,
            point.centre[1] + point.velocity[1] * ahead_s,
            *point.facing,
        )
        for point in points
    ]


@lean_kernel
def _classify(keyholes: Table, links: Table, cells: Table, slack_m: float, zones: Ints) -> None:
    """A road takes the most guarded zone of any of its cells. One that was in range stays so, as
    out of view, until it is `slack_m` beyond it."""
    for road in range(len(links)):
        link, zone = links[road], -1
        keep_m = slack_m if zones[road] != TOO_FAR else -np.inf
        for index in range(link["first_cell"], link["first_cell"] + link["cell_count"]):
            x, y = cells[index]["x"], cells[index]["y"]
            for each in range(len(keyholes)):
                keyhole = keyholes[each]
                to_x, to_y = x - keyhole["x"], y - keyhole["y"]
                reach_m = keyhole["in_view_outer_m"] + slack_m
                if to_x * to_x + to_y * to_y <= reach_m * reach_m:
                    found = zone_of(keyhole, x, y)
                    if found != TOO_FAR:
                        zone = max(zone, found)
                    elif length(to_x, to_y) <= keyhole["out_of_view_outer_m"] + keep_m:
                        zone = max(zone, USABLE_OUT_OF_VIEW)
        zones[road] = TOO_FAR if zone < 0 else zone
