"""The vehicles' keyhole. It runs ahead of a moving player, and says which roads are driven.

Whether one place can be seen is judged from the camera itself, never from ahead of it.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from population.control_point import ControlPoint, control_points
from population.keyhole import (
    TOO_FAR,
    USABLE_OUT_OF_VIEW,
    Keyhole,
    as_table,
    keyhole_for,
    would_show,
    zone_of,
)
from population.manager import Population
from population.ranges import ranges_for
from population.settings import PopulationSettings
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.ground import Ground


def _view_from(world: World, point: ControlPoint) -> Keyhole:
    """The pedestrians' keyhole, with the vehicles' ranges and margins."""
    settings, people = world.get(TrafficSettings), world.get(PopulationSettings)
    ranges = ranges_for(point, world.get(Population).direction, people)
    theirs, more_m = keyhole_for(point, ranges, people, world.dt), settings.view_margin_m
    return theirs._replace(
        in_view_inner_m=max(theirs.in_view_inner_m, settings.spawn_in_view_m) + more_m,
        in_view_outer_m=settings.range_m + settings.extra_frustum_m,
        out_of_view_inner_m=0.0 if point.faded else settings.spawn_out_of_view_m,
        out_of_view_outer_m=settings.range_m,
        sidewall_m=theirs.sidewall_m + more_m,
        margin_m=max(theirs.margin_m, more_m),
    )


def keyhole_ahead(world: World, point: ControlPoint) -> Keyhole:
    settings, view = world.get(TrafficSettings), _view_from(world, point)
    # Never so far ahead that a glance back would see the keyhole's edge.
    most_m = max(settings.range_m - view.in_view_inner_m, 0.0) / 2.0
    ahead_s = min(settings.look_ahead_s, most_m / max(length(*point.velocity), 1e-9))
    east, north = point.velocity
    return view._replace(x=view.x + east * ahead_s, y=view.y + north * ahead_s)


@attrs.define(eq=False)
class Sight:
    """What the cameras would notice in this frame."""

    world: World
    points: Sequence[ControlPoint]
    _views: Table | None = None

    @classmethod
    def now(cls, world: World) -> "Sight":
        opening_s = world.get(PopulationSettings).opening_s
        return cls(world, world.get(Population).points or control_points(world, None, opening_s))

    def nearest(self, x: float, y: float) -> tuple[float, str]:
        """The distance to the nearest player, and their name."""
        return min((length(x - p.centre[0], y - p.centre[1]), p.player) for p in self.points)

    def cause_at(self, x: float, y: float) -> int | None:
        """The command, if any, that is moving the player nearest to there."""
        return self.world.get(Population).newest_command(self.world, self.nearest(x, y)[1])

    def would_notice(self, x: float, y: float) -> bool:
        """Whether a vehicle that came or went with its middle there would be seen, or too near."""
        if self._views is None:
            self._views = as_table([_view_from(self.world, point) for point in self.points])
        return _would_notice(self._views, self.world.get(Ground).sight, x, y)


@lean_kernel
def _would_notice(views: Table, sight: SightGrid, x: float, y: float) -> bool:
    for index in range(len(views)):
        view = views[index]
        to_x, to_y = x - view["x"], y - view["y"]
        distance_m = length(to_x, to_y)
        if distance_m < view["out_of_view_inner_m"]:
            return True
        # A little nearer too, in case it is about to come out from under an arch.
        for end in range(2):
            share = 1.0 - end * view["margin_m"] / max(distance_m, view["margin_m"])
            if would_show(view, sight, view["x"] + to_x * share, view["y"] + to_y * share):
                return True
    return False


@attrs.define(eq=False)
class LinkClasses:
    """Each road's `Zone`, kept until a keyhole has moved or turned enough to change it."""

    zones: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))
    poses: list[tuple[float, float, float, float]] = attrs.Factory(list)  # When they were classed.

    def are_stale(self, points: Sequence[ControlPoint], settings: TrafficSettings) -> bool:
        return len(points) != len(self.poses) or any(
            length(x - was[0], y - was[1]) > settings.reclassify_m
            or east * was[2] + north * was[3] < settings.reclassify_cosine
            for (x, y, east, north), was in zip(_poses(points, settings), self.poses, strict=True)
        )

    def classify(
        self, world: World, points: Sequence[ControlPoint], links: Table, cells: Table
    ) -> None:
        settings = world.get(TrafficSettings)
        keyholes = as_table([keyhole_ahead(world, point) for point in points])
        # Faded or not, the same roads are wanted.
        keyholes["sees"], keyholes["out_of_view_inner_m"] = 1.0, settings.spawn_out_of_view_m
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
