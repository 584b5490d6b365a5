"""Fire alarms: a building that heat reaches is emptied, once."""

import contextlib
from bisect import bisect_left

import attrs
import numpy as np

from population.crowds.gates import Gateway, doors_of, gates_at
from population.crowds.manager import Crowds
from population.crowds.settings import CrowdSettings
from population.residents.addresses import HOME
from population.residents.asking import whereabouts
from population.residents.directory import Directory, name_of
from population.residents.manager import Residents
from vw_runtime import RefusalError, StoryEvent, System, World
from vw_runtime.city.model import City, Surface
from vw_runtime.city.sight import building_at
from vw_runtime.entities.fires_heat import HEAT, heat_at
from vw_runtime.entities.places import is_known
from vw_runtime.entities.venues import Venues
from vw_runtime.entities.venues_kinds import VENUE_KINDS, VenueSettings
from vw_runtime.fields.discs import discs_from
from vw_runtime.fields.system import Circle
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.overlay import gaps_m

ALARM_EVENTS = (
    StoryEvent(
        "building.alarmed",
        "Heat reached a building, and those inside set about leaving it.",
        ("building", "customers", "residents", "key"),
        reasons=(),
        says="heat reached building {building}: {customers} customers, {residents} residents",
        follows=("fire.started",),
    ),
    StoryEvent(
        "building.trapped",
        "Those inside have no way to anywhere safe.",
        ("building", "count"),
        reasons=("unreachable",),
        says="{count} people could not leave building {building}",
        instead_of=("crowd.released",),
    ),
)
_VENUES = tuple(kind.name for kind in VENUE_KINDS)
_LONGEST_STAY_S = 12 * 3600.0


@attrs.define(eq=False)
class Alarms(System):
    ringing: list[int] = attrs.Factory(list)  # Buildings, until there is no heat anywhere.

    def fingerprint(self) -> object:
        return len(self.ringing)  # Each is in the story already.

    def control(self, world: World) -> None:
        if world.frame % world.clock.hz:
            return
        discs = discs_from(world, HEAT, world.get(CrowdSettings).alarm_heat)
        if not discs:
            self.ringing.clear()
        for circle, _, cause in discs:
            for building in _buildings_in(world, circle):
                if building not in self.ringing:
                    self.ringing.append(building)
                    _empty(world, building, circle, cause)


def _buildings_in(world: World, circle: Circle) -> list[int]:
    """Those with a door."""
    (x, y, radius_m), sight = circle, world.get(Ground).sight
    reached = sight.owners[gaps_m(sight.walls.T, x, y) <= radius_m]
    reached = np.unique(np.append(reached, building_at(sight, x, y)))
    found: list[int] = reached[np.isin(reached, world.get(City).doors["building"])].tolist()
    return found


def _empty(world: World, building: int, circle: Circle, cause: int | None) -> None:
    inside, customers = _residents_in(world, building), world.get(Venues).inside(world, building)
    names = [name_of(resident) for resident in inside]
    counts = {"customers": customers, "residents": len(names), "key": "crowd.alarm_heat"}
    told = world.journal.story("building.alarmed", None, None, cause, building=building, **counts)
    world.get(Venues).empty(world, building, told)
    if not (count := customers + len(names)):
        return
    try:
        doors = doors_of(world, building, f"building {building}")
        world.get(Crowds).empty(world, doors, names, customers, _safety(world, circle), told)
    except RefusalError:
        world.journal.story(
            "building.trapped", None, "unreachable", told, building=building, count=count
        )
        return
    for resident, address in inside.items():
        world.get(Residents).turn_out(
            world, resident, address, world.get(VenueSettings).evacuated_s
        )


def _residents_in(world: World, building: int) -> dict[int, int]:
    """Those at home, at work or at school, with the address. A venue counts its own customers."""
    residents, owners = world.get(Residents), world.get(City).doors["building"]
    directory, now_s = residents.directory(world), residents.now_s(world)
    addresses = directory.addresses
    maybe: dict[int, int] = {}
    for address in np.flatnonzero(owners[addresses["door"]] == building).tolist():
        if addresses["kind"][address] == HOME:
            maybe |= dict.fromkeys(_living_at(directory, address), address)
        elif directory.has_walks and directory.describe(address)[0] not in _VENUES:
            x, y = addresses[address].item()[:2]
            trips = directory.trips_near(x, y, 0.0, now_s - _LONGEST_STAY_S, now_s)
            maybe |= dict.fromkeys(trips["resident"][trips["end"] == address].tolist(), address)
    found = {resident: whereabouts(world, name_of(resident)) for resident in maybe}
    return {
        resident: maybe[resident]
        for resident, at in found.items()
        if at.state == "indoors" and owners[at.address.door] == building
        if not is_known(world, name_of(resident))
    }


def _living_at(directory: Directory, home: int) -> range:
    everyone = range(directory.count)
    return range(*(bisect_left(everyone, each, key=directory.home_of) for each in (home, home + 1)))


def _safety(world: World, circle: Circle) -> list[Gateway]:
    """In each quarter of the compass, the pavement nearest to `muster_m` from the heat."""
    graph, (x, y, radius_m) = world.get(City).graph, circle
    ways = graph.links[np.isin(graph.links["surface"], (Surface.PAVEMENT, Surface.FOOTWAY))]
    nodes = graph.nodes[np.unique(ways["start"][ways["level"] == 0])]
    east, north = nodes["x"] - x, nodes["y"] - y
    away_m, muster_m = np.sqrt(east * east + north * north), world.get(CrowdSettings).muster_m
    is_safe = (heat_at(world, nodes["x"], nodes["y"]) == 0.0) & (away_m > radius_m)
    miss_m, quarters = np.abs(away_m - radius_m - muster_m), 2 * (east > 0.0) + (north > 0.0)
    gates = []
    for quarter in range(4):
        if len(found := np.flatnonzero(is_safe & (quarters == quarter))):
            node = nodes[found[np.argmin(miss_m[found])]]
            with contextlib.suppress(RefusalError):
                gates += gates_at(world, (float(node["x"]), float(node["y"])))
    if not gates:
        raise RefusalError("unreachable", "nowhere is safe")
    return gates
