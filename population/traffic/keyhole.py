"""The vehicles' keyhole. It runs ahead of a moving player, and says which roads are driven.

Whether one place can be seen is judged from the camera itself, never from ahead of it.
"""

from collections.abc import Sequence

import attrs

from population.control_point import ControlPoint, control_points
from population.keyhole import (
    Keyhole,
    as_table,
    keyhole_for,
    would_show,
)
from population.manager import Population
from population.ranges import ranges_for
from population.settings import PopulationSettings
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.city.sight import SightGrid
from vw_runtime.core.jit import Table, helper, lean_kernel
from vw_runtime.core.maths import length
from vw_runtime.navigation.ground import Ground


def _view_from(world: World, point: ControlPoint) -> Keyhole:
    """The pedestrians' keyhole, with the vehicles' ranges and margins."""
    settings, people = world.get(TrafficSettings), world.get(PopulationSettings)
    ranges = ranges_for(point, world.get(Population).direction, people)
    theirs, more_m = keyhole_for(point, ranges, people, world.dt), settings.view_margin_m
    return theirs._replace(
        in_view_inner_m=max(theirs.in_view_inner_m, settings.spawn_in_view_m) + more_m,
        sidewall_m=theirs.sidewall_m + more_m,
        margin_m=max(theirs.margin_m, more_m),
    )


def keyhole_ahead(world: World, point: ControlPoint, range_m: float) -> Keyhole:
    settings, view = world.get(TrafficSettings), _view_from(world, point)
    # Never so far ahead that a glance back would see the keyhole's edge.
    most_m = max(range_m - view.in_view_inner_m, 0.0) / 2.0
    ahead_s = min(settings.look_ahead_s, most_m / max(length(*point.velocity), 1e-9))
    east, north = point.velocity
    return view._replace(
        x=view.x + east * ahead_s,
        y=view.y + north * ahead_s,
        in_view_outer_m=range_m + settings.extra_frustum_m,
        out_of_view_inner_m=settings.spawn_out_of_view_m,
        out_of_view_outer_m=range_m,
        sees=1.0,  # Faded or not, the same roads are wanted.
    )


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

    @property
    def views(self) -> Table:
        if self._views is None:
            self._views = as_table([_view_from(self.world, point) for point in self.points])
        return self._views

    def would_notice(self, x: float, y: float) -> bool:
        """Whether a vehicle that came or went with its middle there would be seen, or too near."""
        nearest_m = float(self.world.get(TrafficSettings).spawn_out_of_view_m)
        return _is_noticed(self.views, self.world.get(Ground).sight, x, y, nearest_m)

    def would_see(self, x: float, y: float) -> bool:
        return _is_noticed(self.views, self.world.get(Ground).sight, x, y, 0.0)


@helper
def is_noticed(views: Table, sight: SightGrid, x: float, y: float, nearest_m: float) -> bool:
    for index in range(len(views)):
        view = views[index]
        to_x, to_y = x - view["x"], y - view["y"]
        distance_m = length(to_x, to_y)
        if view["sees"] and distance_m < nearest_m:
            return True
        # A little nearer too, in case it is about to come out from under an arch.
        for end in range(2):
            share = 1.0 - end * view["margin_m"] / max(distance_m, view["margin_m"])
            if would_show(view, sight, view["x"] + to_x * share, view["y"] + to_y * share):
                return True
    return False


@lean_kernel
def _is_noticed(views: Table, sight: SightGrid, x: float, y: float, nearest_m: float) -> bool:
    return is_noticed(views, sight, x, y, nearest_m)
