"""What the walking network is laid out around: the streets, the ground, and what bars the way."""

import functools
from collections import defaultdict
from collections.abc import Callable

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake.geometry import Segments, flags, steps_of
from vw_runtime.city.bake.ground import Ground, is_river
from vw_runtime.city.bake.runs import Run, lines_of
from vw_runtime.city.bake.tags import Role
from vw_runtime.city.mapdata import Tags
from vw_runtime.city.model import Flags, Floats, Ints, Surface


@attrs.frozen(eq=False)
class Steps:
    """The straight steps of some of the runs."""

    segments: Segments
    run: Ints
    width_m: Floats


@attrs.frozen(eq=False, slots=False)
class Site:
    runs: list[Run]
    ground: Ground

    def steps(self, wanted: Callable[[Run], bool]) -> Steps:
        chosen = np.flatnonzero([wanted(run) for run in self.runs])
        a, b, line = steps_of(lines_of(self.runs)[chosen])
        run = chosen[line]
        level = np.array([each.level for each in self.runs], np.int64)[run]
        width_m = np.array([each.width_m for each in self.runs])[run]
        return Steps(Segments(a, b, level), run, width_m)

    @functools.cached_property
    def streets(self) -> Steps:
        return self.steps(lambda run: run.role == Role.STREET)

    @functools.cached_property
    def hazards(self) -> Segments:
        """What no invented link crosses: railways and motorways."""
        return self.steps(
            lambda run: (
                run.tags.get("highway") == "motorway"
                or (run.surface == Surface.RAIL and run.tags["railway"] != "tram")
            )
        ).segments

    @functools.cached_property
    def fences(self) -> Segments:
        return self.steps(is_fence).segments

    @functools.cached_property
    def ramps(self) -> dict[tuple[float, float], list[int]]:
        """The spots where routes of different levels meet, and the runs that meet there."""
        routes = np.flatnonzero([run.role != Role.OTHER for run in self.runs])
        xy, line = shapely.get_coordinates(lines_of(self.runs)[routes], return_index=True)
        spots = xy.view(np.complex128).ravel()
        level = np.array([self.runs[index].level for index in routes], np.int64)[line]
        shared = np.isin(spots, spots[level != 0])
        at = defaultdict(list)
        for (x, y), run in zip(xy[shared].tolist(), routes[line[shared]].tolist(), strict=True):
            at[x, y].append(run)
        return {
            spot: runs for spot, runs in at.items() if len({self.runs[r].level for r in runs}) > 1
        }

    @property
    def ramp_spots(self) -> Floats:
        return np.array(list(self.ramps)).reshape(-1, 2)

    def flags_by_run(self, test: Callable[[Tags], bool]) -> Flags:
        return np.array([test(run.tags) for run in self.runs], bool)

    def bars(self, a: Floats, b: Floats, level: Ints) -> Flags:
        """Which straight links, each starting in the open, must not be invented."""
        barred = self.ground.blocks(a, b, level)
        for lines in (self.hazards, self.fences):
            barred |= flags(len(a), lines.crossed(a, b, level).query)
        return barred

    def in_carriageway(self, xy: Floats, level: Ints) -> Flags:
        half_m = self.streets.width_m / 2
        near = self.streets.segments.near(xy, level, half_m.max(initial=0.0))
        return flags(len(xy), near.query[near.distance_m < half_m[near.segment]])

    def crosses_street(self, a: Floats, b: Floats, level: Ints) -> Flags:
        return flags(len(a), self.streets.segments.crossed(a, b, level).query)


def is_fence(run: Run) -> bool:
    """Whether a run is a barrier or a stream: thin, and crossed only where a way is known to."""
    return run.surface == Surface.BARRIER or (run.surface == Surface.WATER and not is_river(run))
