"""Judges traffic from poses and the drawn map. It shares no code with the driving kernels.

It reads a vehicle's lane only to tell when it passes a stop line, and where any side is lawful.
"""

from collections import Counter

import numpy as np
import shapely

import vw
from vw_runtime.city.model import City, Floats, Surface, Table
from vw_runtime.city.roads.model import SIGNALS
from vw_runtime.entities.views import KINDS
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.conditions import AMBER, DARK, GREEN
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.driving.signals import Signals

_TOUCH_EVERY = 3  # Frames. At 30 m/s a vehicle moves less than its length in that time.
_GRAZE_M = 0.05
_SHOULDER_M = 0.2
_MOVING_MPS = 0.5
_ON_CROSSING_M = 2.0
_OVER_THE_LINE_M = 0.5
_BESIDE_ROAD_M = 3.0
_HARDEST_MPS2 = 10.0
_GRIDLOCK_S = 300.0
_AT_SPEED_MPS = 25.0


class TrafficWarden:
    """Call `look` after every frame. `offences` lists what must never happen."""

    def __init__(self, sim: vw.Simulation) -> None:
        self.offences: list[str] = []
        self.counts: Counter[str] = Counter()  # Of what was looked at, and of lesser faults.
        self.longest_stand_s = 0.0
        self.players_top_mps = 0.0  # In a vehicle.
        self._sim = sim
        self._streets = _Streets(sim.city)
        self._crossings = _crossings(sim.city)
        self._before = sim.world.get(Fleet).rows.copy()
        self._moved_s: dict[int, float] = {}
        self._reported: set[tuple[str, ...]] = set()

    def look(self, poses: Table, names: Table | list[str]) -> None:
        frame, hz = self._sim.frame, self._sim.world.clock.hz
        self._watch_lights_and_speeds()
        if frame % _TOUCH_EVERY and frame % hz:
            return
        indices = np.flatnonzero(poses["kind"] == KINDS.index("vehicle"))
        if not len(indices):
            return
        vehicles, called = poses.take(indices), [names[index] for index in indices.tolist()]
        for first, second in overlapping(vehicles):
            self._report("overlap", vehicles[first], called[first], called[second])
        people = np.flatnonzero(poses["kind"] == KINDS.index("ped"))
        for vehicle, person in struck(vehicles, poses.take(people)):
            self._note_struck(poses[people[person]], called[vehicle], names[people[person]])
        if frame % hz == 0:
            self._watch_sides(vehicles, called)
            self._watch_standing(vehicles, called)

    def _watch_lights_and_speeds(self) -> None:
        world, graph = self._sim.world, self._sim.city.roads
        fleet, before = world.get(Fleet), self._before
        now = fleet.rows[: len(before)]
        same = (now["id"] == before["id"]) & (now["guide"] == LANE) & (before["guide"] == LANE)
        jolted = np.abs(now["speed"] - before["speed"]) > _HARDEST_MPS2 * world.dt
        for row in np.flatnonzero(same & jolted).tolist():
            self._report("jolt in speed", now[row], fleet.names[row])
        self._note_tier_changes(int(np.count_nonzero(same & (now["tier"] != before["tier"]))))
        for row in np.flatnonzero(same & (now["lane"] != before["lane"])).tolist():
            turn = graph.lanes[now["lane"][row]]
            if turn["junction"] >= 0 and graph.junctions["control"][turn["junction"]] == SIGNALS:
                light = world.get(Signals).conditions(world).lights[turn["junction"]]
                may_go = light["aspect"] in (GREEN, AMBER) and turn["green"] >> light["stage"] & 1
                self.counts["signals passed"] += 1
                if light["aspect"] != DARK and not may_go:
                    self._report("red light run", now[row], fleet.names[row])
        self._before = fleet.rows.view(np.uint8).copy().view(before.dtype)

    def _note_tier_changes(self, count: int) -> None:
        """Their speeds were judged with all the rest. This says how hard a test that was."""
        if not count:
            return
        self.counts["vehicle tier changes"] += count
        bodies = self._sim.world.get(Bodies)
        for row in [bodies.row_of.get(camera.name) for camera in self._sim.cameras]:
            if row is not None and bodies.cells.riding[row]:
                self.players_top_mps = max(self.players_top_mps, bodies.cells.speed[row])
                self.counts["vehicle tier changes at speed"] += count * (
                    bodies.cells.speed[row] > _AT_SPEED_MPS
                )

    def _note_struck(self, pose: Table, vehicle: str, person: str) -> None:
        place = shapely.Point(float(pose["x"]), float(pose["y"]))
        if len(self._crossings.query(place, "dwithin", _ON_CROSSING_M)):
            self._report("hit on a crossing", pose, vehicle, person)
        elif ("brushed", vehicle, person) not in self._reported:
            self._reported.add(("brushed", vehicle, person))
            self.counts["people touched away from crossings"] += 1

    def _watch_sides(self, vehicles: Table, called: list[str]) -> None:
        fleet, lanes = self._sim.world.get(Fleet), self._sim.city.roads.lanes
        rows = fleet.rows[vehicles["index"]]
        on_lane = np.flatnonzero((rows["guide"] == LANE) & (rows["speed"] > _MOVING_MPS))
        rows = rows[on_lane]
        in_junction = (lanes["junction"][rows["lane"]] >= 0) | (rows["at_m"] < rows["length_m"])
        judged = on_lane[~in_junction & (rows["pass_to_m"] == 0)]  # Not going round an obstacle.
        self.counts["vehicle seconds"] += len(vehicles)
        near_road, lawful = self._streets.judge(vehicles[judged])
        self.counts["vehicle seconds off the drawn road"] += int(np.count_nonzero(~near_road))
        for index in judged[near_road & ~lawful].tolist():
            self._report("wrong way", vehicles[index], called[index])

    def _watch_standing(self, vehicles: Table, called: list[str]) -> None:
        time, earlier, self._moved_s = self._sim.time, self._moved_s, {}
        driven = self._sim.world.get(Fleet).rows[vehicles["index"]]
        for index in np.flatnonzero((driven["guide"] == LANE) & (driven["held"] == 0)).tolist():
            key, standing = int(vehicles["id"][index]), vehicles["speed"][index] < _MOVING_MPS
            self._moved_s[key] = earlier.get(key, time) if standing else time
            self.longest_stand_s = max(self.longest_stand_s, time - self._moved_s[key])
            if time - self._moved_s[key] > _GRIDLOCK_S:
                self._report("gridlock", vehicles[index], called[index])

    def _report(self, offence: str, where: Table, *names: str) -> None:
        if (offence, *names) not in self._reported:
            self._reported.add((offence, *names))
            self.counts[offence] += 1
            place = f"{where['x']:.1f},{where['y']:.1f}"
            self.offences.append(f"{offence}: {' and '.join(names)} at {place}")


def _axes(vehicles: Table) -> tuple[Floats, Floats]:
    radians = np.radians(vehicles["heading"])
    return np.cos(radians), np.sin(radians)


def _close_pairs(these: Table, those: Table, reach_m: Floats) -> tuple[Table, Table]:
    """Pairs on one level whose eastings and northings differ by less than the first's reach."""
    order = np.argsort(those["x"])
    eastings = those["x"][order]
    low, high = (np.searchsorted(eastings, these["x"] + sign * reach_m) for sign in (-1, 1))
    first = np.repeat(np.arange(len(these)), high - low)
    second = order[np.arange(len(first)) + np.repeat(high - np.cumsum(high - low), high - low)]
    near = np.abs(these["y"][first] - those["y"][second]) < reach_m[first]
    near &= these["level"][first] == those["level"][second]
    return first[near], second[near]


def overlapping(vehicles: Table) -> list[tuple[int, int]]:
    """Pairs of rectangles that no axis of either separates."""
    reach_m = (vehicles["length"] + vehicles["length"].max(initial=0.0)) / 2 + vehicles["width"]
    first, second = _close_pairs(vehicles, vehicles, reach_m)
    first, second = first[first < second], second[first < second]
    apart = np.zeros(len(first), bool)
    for one, other in ((vehicles[first], vehicles[second]), (vehicles[second], vehicles[first])):
        (east, north), turn = _axes(one), np.radians(other["heading"] - one["heading"])
        along, across = np.abs(np.cos(turn)), np.abs(np.sin(turn))
        to_x, to_y = other["x"] - one["x"], other["y"] - one["y"]
        lengthways = one["length"] + other["length"] * along + other["width"] * across
        sideways = one["width"] + other["length"] * across + other["width"] * along
        apart |= np.abs(to_x * east + to_y * north) > lengthways / 2 - _GRAZE_M
        apart |= np.abs(to_y * east - to_x * north) > sideways / 2 - _GRAZE_M
    return list(zip(first[~apart].tolist(), second[~apart].tolist(), strict=True))


def struck(vehicles: Table, people: Table) -> list[tuple[int, int]]:
    """Each moving vehicle, with each person whom it touches."""
    moving = np.flatnonzero(vehicles["speed"] > _MOVING_MPS)
    reach_m = vehicles["length"][moving] / 2 + vehicles["width"][moving]
    which, person = _close_pairs(vehicles[moving], people, reach_m)
    near = vehicles[moving[which]]
    (east, north) = _axes(near)
    to_x, to_y = people["x"][person] - near["x"], people["y"][person] - near["y"]
    inside = np.abs(to_x * east + to_y * north) < near["length"] / 2 + _SHOULDER_M
    inside &= np.abs(to_y * east - to_x * north) < near["width"] / 2 + _SHOULDER_M
    return list(zip(moving[which[inside]].tolist(), person[inside].tolist(), strict=True))


def _crossings(city: City) -> shapely.STRtree:
    nodes, links = city.graph.nodes, city.graph.links
    points = np.column_stack([nodes["x"], nodes["y"]])
    links = links[links["surface"] == Surface.CROSSING]
    ends = np.stack([points[links["start"]], points[links["end"]]], axis=1)
    return shapely.STRtree(np.asarray(shapely.linestrings(ends)))


class _Streets:
    """The straight pieces of the roads as the map draws them, with their one-way tags."""

    def __init__(self, city: City) -> None:
        pieces, facts = [np.zeros((0, 2, 2))], []
        for index in np.flatnonzero(city.lines.rows["surface"] == Surface.ROAD).tolist():
            (points,), tags = city.lines.rings(index), city.lines.tags[index]
            implied = tags.get("junction") in ("roundabout", "circular")
            implied |= tags.get("highway") == "motorway"
            way = tags.get("oneway", "yes" if implied else "no")
            sense = {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}.get(way, 0)
            pieces.append(np.stack([points[:-1], points[1:]], axis=1))
            facts += [(sense, city.lines.rows["width_m"][index])] * (len(points) - 1)
        self._ends = np.concatenate(pieces)
        self._sense, widths_m = np.array(facts).reshape(-1, 2).T
        lines = shapely.linestrings(self._ends)
        self._tree = shapely.STRtree(shapely.buffer(lines, widths_m / 2 + _BESIDE_ROAD_M))
        self._kerb_side = 1.0 if city.drive_on == "left" else -1.0

    def judge(self, vehicles: Table) -> tuple[Table, Table]:
        """Whether each is by a road at all, and whether one there lets it go as it does."""
        places = np.column_stack([vehicles["x"], vehicles["y"]])
        which, piece = self._tree.query(shapely.points(places), "intersects")
        along = self._ends[piece, 1] - self._ends[piece, 0]
        along /= np.maximum(np.hypot(*along.T), 1e-9)[:, None]
        east, north = _axes(vehicles[which])
        going = np.sign(along[:, 0] * east + along[:, 1] * north)
        offset = places[which] - self._ends[piece, 0]
        to_left_m = going * (along[:, 0] * offset[:, 1] - along[:, 1] * offset[:, 0])
        own_side = to_left_m * self._kerb_side > -_OVER_THE_LINE_M
        lawful = np.where(self._sense[piece] == 0, own_side, self._sense[piece] == going)
        every = np.arange(len(vehicles))
        return np.isin(every, which), np.isin(every, which[lawful])
