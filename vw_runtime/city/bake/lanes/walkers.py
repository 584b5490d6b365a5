"""Where the pavement graph crosses lanes, and when signals let walkers go."""

from collections import defaultdict
from collections.abc import Iterator

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake.geometry import Geometries, meeting, straight_lines
from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.carriageways import Arm
from vw_runtime.city.bake.lanes.curves import BUS_M, Path
from vw_runtime.city.bake.lanes.junctions import LONGEST_SETBACK
from vw_runtime.city.bake.lanes.layout import HOLDS_A_CAR, Layout
from vw_runtime.city.bake.lanes.room import Piece
from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import Flags, Floats, Ints, PavementGraph, Surface, Table, on_grid
from vw_runtime.city.roads.model import CROSSING, NONE, SIGNALS

_HALF_CAR_M = 0.9
_ALONGSIDE = 10  # Stations. A path that is this long beside a lane does not cross it.
_BODY_M = 0.3
_AS_NEAR_M = 0.8
_WITH_JUNCTION = 22  # Stations from a node, within which a crossing obeys its signals.
_STOP_LINE = 3


@attrs.frozen(eq=False)
class Zebras:
    """The links on which walkers may cross a lane."""

    links: Ints
    lines: Geometries
    levels: Ints
    half_m: Floats  # How far to each side walkers may reach.
    marked: Flags
    whole: Ints  # The same for the links that make up one crossing, from kerb to kerb.

    @classmethod
    def of(cls, graph: PavementGraph) -> "Zebras":
        every, nodes = graph.links, graph.nodes
        links = np.flatnonzero(
            (every["surface"] != Surface.ROAD) & (np.arange(len(every)) < every["back"])
        )
        xy = np.column_stack([nodes["x"], nodes["y"]])
        ends = np.column_stack([every["start"][links], every["end"][links]])
        marked = every["surface"][links] == Surface.CROSSING
        link, end = np.nonzero((nodes["link_count"][ends] == 2) & marked[:, None])
        joints = np.column_stack([link, len(links) + ends[link, end]])
        whole = lowest_connected(len(links) + len(nodes), joints)[: len(links)]
        lines = straight_lines(xy[ends[:, 0]], xy[ends[:, 1]])
        half_m = on_grid(nodes["room_m"][ends].max(axis=1) + _BODY_M)
        return cls(links, lines, every["level"][links], half_m, marked, whole)

    def across(self, paths: list[Path], levels: list[Ints]) -> list[tuple[int, int, int, int]]:
        """For each time a path crosses a link: their places, and the first and last station."""
        lines = curves.lines_along(paths)
        reach_m = self.half_m + _HALF_CAR_M
        pairs = np.array(meeting(lines, self.lines, reach_m.max(initial=0.0)))
        pairs = pairs[:, shapely.dwithin(lines[pairs[0]], self.lines[pairs[1]], reach_m[pairs[1]])]
        tips = shapely.get_coordinates(self.lines[pairs[1]]).view(np.complex128).reshape(-1, 2)
        found = []
        for (path, zebra), (a, b) in zip(pairs.T.tolist(), tips.tolist(), strict=True):
            local = (paths[path] - a) * curves.unit(b - a).conjugate()
            away_m = np.abs(local - np.minimum(np.maximum(local.real, 0), abs(b - a)))
            for near in _passes(away_m, reach_m[zebra]):
                around = levels[path][max(0, near[0] - BUS_M // 2) : near[-1] + BUS_M // 2 + 1]
                least = near[away_m[near].argmin()]
                beyond = least in (0, len(away_m) - 1) and away_m[least] > self.half_m[zebra]
                alongside = not self.marked[zebra] and len(near) > _ALONGSIDE
                if self.levels[zebra] in around.tolist() and not (beyond or alongside):
                    found.append((path, zebra, near[0], near[-1]))
        return found


def _passes(away_m: Floats, reach_m: float) -> Iterator[list[int]]:
    """The nearest stations of each approach to a link. A hairpin may cross one link twice."""
    for within in _runs((away_m < max(reach_m, away_m.min() + _AS_NEAR_M)).nonzero()[0]):
        own_m = away_m[within]
        yield from (run.tolist() for run in _runs(within[own_m < own_m.min() + _AS_NEAR_M]))


def _runs(stations: Ints) -> list[Ints]:
    if stations[-1] - stations[0] < len(stations):
        return [stations]
    return np.split(stations, np.flatnonzero(np.diff(stations) > 1) + 1)


def stop_before_crossings(layout: Layout, arms: list[Arm], zebras: Zebras) -> None:
    """Moves the stop lines of signals back behind their crossings, where the road has room."""
    if not arms:
        return
    paths = [arm.way.middle[:: -1 if arm.end else 1][:_WITH_JUNCTION] for arm in arms]
    for index, zebra, _, last in zebras.across(paths, [arm.far.levels for arm in arms]):
        arm = arms[index]
        room = len(arm.way.middle) - 1 - layout.setbacks[arm.far] - HOLDS_A_CAR
        if zebras.marked[zebra] and last + _STOP_LINE <= min(room, LONGEST_SETBACK):
            layout.setbacks[arm] = max(layout.setbacks[arm], last + _STOP_LINE)


def find_crossings(
    pieces: list[Piece], at_m: list[Floats], lanes: Table, junctions: Table, zebras: Zebras
) -> Table:
    """The table of crossings. Adds a stage to the signals that leave walkers none."""
    found = zebras.across([p.sweep[0] for p in pieces], [p.levels for p in pieces])
    found.sort(key=lambda each: (each[0], each[2]))
    crossings = np.zeros(len(found), CROSSING)
    rows_of = defaultdict(list)
    for row, (lane, zebra, first, last) in enumerate(found):
        from_m = max(0.0, at_m[lane][first] - zebras.half_m[zebra])
        to_m = min(at_m[lane][-1], at_m[lane][last] + zebras.half_m[zebra])
        crossings[row] = lane, from_m, to_m, zebras.links[zebra], NONE, 0
        if zebras.marked[zebra]:
            rows_of[zebras.whole[zebra]].append(row)
    for_traffic = junctions["stages"].copy()
    for rows in rows_of.values():
        owners = lanes["junction"][crossings["lane"][rows]].tolist()
        owners = [j for j in owners if j != NONE and junctions["control"][j] == SIGNALS]
        if not owners:
            continue
        junction = owners[0]
        green = (1 << for_traffic[junction]) - 1
        for lane, _, first, _ in (found[row] for row in rows):
            turn = pieces[lane].turn
            if turn and lanes["junction"][lane] == junction:
                # Those who have turned a corner give way to walkers; the rest must have red.
                has_turned = not turn.movement.is_straight and 2 * first > len(at_m[lane])
                if not has_turned or for_traffic[junction] == 1:
                    green &= ~lanes["green"][lane]
        if not green:
            junctions["stages"][junction] = for_traffic[junction] + 1
        crossings["junction"][rows], crossings["green"][rows] = junction, green
    signalled = np.flatnonzero(crossings["junction"] != NONE)
    owner = crossings["junction"][signalled]
    own_stage = junctions["stages"][owner] > for_traffic[owner]
    crossings["green"][signalled] |= own_stage.astype(np.int64) << for_traffic[owner]
    return crossings
