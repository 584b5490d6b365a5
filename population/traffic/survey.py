"""What each cycle needs to know of the fleet and of the awake roads, without Python for each."""

from population.traffic.transmission import next_road, trip_ends
from vw_runtime.city.roads.model import NONE
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Ints, Row, Table, lean_kernel
from vw_runtime.motion.bodies import AMBIENT, Status
from vw_runtime.motion.driving.fleet import LANE

_MOVING = int(Status.MOVING)
_LONGEST_TRIP_ROADS = 200


@lean_kernel
def survey_fleet(
    rows: Table,
    own_ids: Ints,
    lanes: Table,
    loads: Table,
    awake_roads: Ints,
    stuck_s: float,
    driven: Ints,
    found: Ints,
) -> int:
    """Writes `driven`, and into `found` the rows of our own that need a decision; says how many."""
    for road in awake_roads:
        driven[road] = 0
    count = 0
    for row in range(len(rows)):
        vehicle, awake = rows[row], False
        if vehicle["guide"] == LANE:
            road = lanes[vehicle["lane"]]["road"]
            awake = loads[road]["awake"] != 0
            driven[road] += awake
        ours = vehicle["id"] == own_ids[row] and vehicle["owner"] == AMBIENT
        going = vehicle["status"] == _MOVING and vehicle["stood_s"] < stuck_s
        if own_ids[row] and not (ours and awake and going):
            found[count] = row
            count += 1
    return count


@lean_kernel
def waiting_cells(links: Table, loads: Table, counts: Ints, awake_roads: Ints, found: Ints) -> int:
    """Writes into `found` the cells with vehicles in them, on the awake roads, and says how many.
    The foremost of each road comes first, so that a follower finds its leader there."""
    count = 0
    for road in awake_roads:
        if loads[road]["vehicles"]:
            first = links[road]["first_cell"]
            for cell in range(first + links[road]["cell_count"] - 1, first - 1, -1):
                found[count] = cell
                count += counts[cell] > 0
    return count


@lean_kernel
def end_of_trip(
    links: Table, turns: Table, closed: Ints, road: int, settings: Row, stream: int, subject: int
) -> int:
    """Where a vehicle would have come to in the cell model, at least one road on."""
    for step in range(_LONGEST_TRIP_ROADS):
        if step and trip_ends(links[road], settings, unit(stream, subject, 2 * step)):
            break
        to = next_road(links[road], turns, closed, unit(stream, subject, 2 * step + 1))
        if to == NONE:
            break
        road = to
    return road
