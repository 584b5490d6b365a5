"""Where the pavement graph crosses lanes, and when signals let walkers go."""

from collections import defaultdict

import attrs
import numpy as np
import shapely

from vw_runtime.city.bake.geometry import Geometries, meeting, straight_lines
from vw_runtime.city.bake.lanes import curves
from vw_runtime.city.bake.lanes.carriageways import Arm
from vw_runtime.city.bake.lanes.curves import Path
from vw_runtime.city.bake.lanes.junctions import LONGEST_SETBACK
from vw_runtime.city.bake.lanes.layout import HOLDS_A_CAR, Layout
from vw_runtime.city.bake.lanes.room import Piece
from vw_runtime.city.graph import lowest_connected
from vw_runtime.city.model import Floats, Ints, PavementGraph, Surface, Table
from vw_runtime.city.roads.model import CROSSING, NONE, SIGNALS

_TOUCH_M = 1.0  # A link that comes this near to a lane's middle crosses it.
_HALF_WIDTH_M = 1.5
_WITH_JUNCTION = 22  # Stations from a node, within which a crossing obeys its signals.
_STOP_LINE = 3


@attrs.frozen(eq=False)
class Zebras:
    links: Ints
    lines: Geometries
    levels: Ints
    whole: Ints  # The same for the links that make up one crossing, from kerb to kerb.

    @classmethod
    def of(cls, graph: PavementGraph) -> "Zebras":
        every, nodes = graph.links, graph.nodes
        links = np.flatnonzero(
            (every["surface"] == Surface.CROSSING) & (np.arange(len(every)) < every["back"])
        )
        xy = np.column_stack([nodes["x"], nodes["y"]])
        ends = np.column_stack([every["start"][links], every["end"][links]])
        link, end = np.nonzero(nodes["link_count"][ends] == 2)
        joints = np.column_stack([link, len(links) + ends[link, end]])
        whole = lowest_connected(len(links) + len(nodes), joints)[: len(links)]
        lines = straight_lines(xy[ends[:, 0]], xy[ends[:, 1]])
        return cls(links, lines, every["level"][links], whole)

    def across(self, paths: list[Path], levels: list[Ints]) -> list[tuple[int, int, int, int]]:
        """Each path that a link crosses, the link's place here, and the first and last station."""
        found = []
        for path, zebra in zip(
            *meeting(curves.lines_along(paths), self.lines, _TOUCH_M), strict=True
        ):
            a, b = shapely.get_coordinates(self.lines[zebra]).view(np.complex128).ravel()
            local = (paths[path] - a) * curves.unit(b - a).conjugate()
            away_m = np.abs(local - np.clip(local.real, 0, abs(b - a)))
            near = np.flatnonzero(away_m < away_m.min() + 0.6)
            around = levels[path][max(0, near[0] - 7) : near[-1] + 8]
            if self.levels[zebra] in around:
                found.append((int(path), int(zebra), int(near[0]), int(near[-1])))
        return found


def stop_before_crossings(layout: Layout, arms: list[Arm], zebras: Zebras) -> None:
    """Moves the stop lines of signals back behind their crossings, where the road has room."""
    if not arms:
        return
    paths = [arm.way.middle[:: -1 if arm.end else 1][:_WITH_JUNCTION] for arm in arms]
    for index, _, _, last in zebras.across(paths, [arm.far.levels for arm in arms]):
        arm = arms[index]
        room = len(arm.way.middle) - 1 - layout.setbacks[arm.far] - HOLDS_A_CAR
        if last + _STOP_LINE <= min(room, LONGEST_SETBACK):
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
        from_m = max(0.0, at_m[lane][first] - _HALF_WIDTH_M)
        to_m = min(at_m[lane][-1], at_m[lane][last] + _HALF_WIDTH_M)
        crossings[row] = lane, from_m, to_m, zebras.links[zebra], NONE, 0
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
