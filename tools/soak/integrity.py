"""What must hold of the world's books, whatever commands it has been given."""

import json
from collections.abc import Iterator

import numpy as np

import vw
from population.transit.doors import to_world
from population.transit.passengers import Passengers
from population.transit.system import Transit
from soak.slots import misheld_slots
from vw_runtime import Record, World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.call_outs import CallOuts
from vw_runtime.entities.ped import Ped
from vw_runtime.entities.people import Activity
from vw_runtime.entities.props import REAL, Prop, Props
from vw_runtime.entities.vehicle_models import model_of
from vw_runtime.motion.bodies import PED, SCRIPT, Bodies
from vw_runtime.motion.driving.fleet import LANE, Fleet
from vw_runtime.motion.named_rows import NamedRows
from vw_runtime.motion.ownership import Ownership

_FINITE = ("x", "y", "speed", "facing_x", "facing_y", "pace")
_CARRIED_WITHIN_M = 3.0  # Riders are moved with their vehicle, up to a frame after it.


class Integrity:
    """Call `look` after every frame. Each breach reads `kind: details`."""

    def __init__(self, sim: vw.Simulation) -> None:
        self._world = sim.world
        self._heard: list[str] = []
        sim.journal.subscribe(self._hear)

    def look(self) -> list[str]:
        found, self._heard = self._heard, []
        for check in (_tables, _entities, _cabins, _leases, _props, _units, misheld_slots):
            found += check(self._world)
        return found

    def _hear(self, record: Record) -> None:
        if record.event == "traffic.counted" and record.reason != "balanced":
            self._heard.append(f"the ledger of vehicles does not balance: {record.fields}")
        elif record.event == "entity.removed" and not record.reason:
            self._heard.append(f"removed with no reason: {record.entity}")
        if record.id is not None and (record.cause or 0) >= record.id:
            self._heard.append(f"a cause comes after its effect: {record}")
        try:
            json.dumps(dict(record.fields), allow_nan=False)
        except (TypeError, ValueError):
            self._heard.append(f"{record.event} is not JSON: {record}")


def _tables(world: World) -> Iterator[str]:
    bodies, fleet = world.get(Bodies), world.get(Fleet)
    yield from _rows(bodies, "person")
    yield from _rows(fleet, "vehicle")
    for name in sorted(fleet.row_of.keys() & bodies.row_of.keys()):
        yield f"a person and a vehicle share a name: {name}"
    idle = (bodies.rows["kind"] == PED) & (bodies.rows["activity"] == Activity.NONE)
    for row in np.flatnonzero(idle).tolist():
        yield f"someone has no task: {bodies.names[row]}"
    for row in np.flatnonzero((fleet.rows["guide"] == LANE) & (fleet.rows["lane"] < 0)).tolist():
        yield f"a vehicle follows no lane: {fleet.names[row]}"


def _rows(table: NamedRows, what: str) -> Iterator[str]:
    rows = table.rows
    for column in _FINITE:
        for row in np.flatnonzero(~np.isfinite(rows[column])).tolist():
            yield f"a {what}'s {column} is not finite: {table.names[row]}"
    used = np.count_nonzero(rows["id"])
    if not used == len(table.row_of) == len(rows) - len(table.free_rows):
        yield f"{what} rows leaked: {used} are in use, for {len(table.row_of)} names"
    free = rows[table.free_rows]
    if "target_cell" in (rows.dtype.names or ()):
        free["target_cell"] = 0  # A change to the ground resets this whole column.
    if np.frombuffer(free, np.uint8).any():
        for column in rows.dtype.names or ():
            if free[column].any():
                yield f"a free {what} row's {column} was written: {free[column].max()}"


def _entities(world: World) -> Iterator[str]:
    bodies, with_brains = world.get(Bodies), set()
    for entity in world.entities():
        if world.named(entity.name) != entity.handle:
            yield f"a name leads to another handle: {entity.name}"
        if isinstance(entity, Ped):
            if bodies.row_of.get(entity.name) != entity.row:
                yield f"an entity has lost its body: {entity.name}"
            if entity.brain is not None:
                with_brains.add(entity.row)
    for row in np.flatnonzero(bodies.rows["owner"] == SCRIPT).tolist():
        if row not in with_brains:
            yield f"someone script-owned has no brain: {bodies.names[row]}"


def _cabins(world: World) -> Iterator[str]:
    bodies, fleet, cabins = world.get(Bodies), world.get(Fleet), world.get(Cabins)
    seated = {}
    for vehicle, cabin in cabins.by_row.items():
        if not (name := fleet.names[vehicle]):
            yield f"a cabin outlived its vehicle: {cabin}"
            continue
        if cabin.driver is not None and cabin.driver not in cabin.riders:
            yield f"a driver is not aboard: {cabin.driver} of {name}"
        if len(cabin.riders) + len(cabin.pretend) > model_of(world, vehicle).seats:
            yield f"more occupants than seats: {name} holds {cabin.riders + cabin.pretend}"
        for rider in cabin.riders:
            row = bodies.row_of.get(rider)
            if row is None or row in seated or bodies.cells.riding[row] != fleet.cells.id[vehicle]:
                yield f"a rider is not in their vehicle: {rider} of {name}"
                continue
            seated[row] = vehicle
            x, y = _place_aboard(world, rider, vehicle)
            east, north = bodies.cells.x[row] - x, bodies.cells.y[row] - y
            if max(abs(east), abs(north)) > _CARRIED_WITHIN_M:
                yield f"a rider was left behind: {rider} of {name}"
    if seated != cabins.vehicle_of or len(seated) != np.count_nonzero(bodies.rows["riding"]):
        yield f"someone rides with no seat: {cabins.vehicle_of}, but {seated} are seated"


def _place_aboard(world: World, rider: str, vehicle: int) -> tuple[float, float]:
    """The vehicle's middle, unless they are a passenger with a place in its cabin."""
    passenger = world.get(Passengers).by_name.get(rider)
    run = world.get(Transit).runs.get(passenger.vehicle) if passenger else None
    if passenger and passenger.is_aboard and run and run.row == vehicle:
        at = to_world(world, run, passenger.at)
        return at.x, at.y
    cells = world.get(Fleet).cells
    return cells.x[vehicle], cells.y[vehicle]


def _leases(world: World) -> Iterator[str]:
    ownership = world.get(Ownership)
    held = sorted((row, peer.number) for peer in ownership.peers.values() for row in peer.rows())
    rows = np.flatnonzero(ownership.leases["peer"])
    leased = list(zip(rows.tolist(), ownership.leases["peer"][rows].tolist(), strict=True))
    if held != leased:
        yield f"peers' slots and leases disagree: {sorted(set(held) ^ set(leased))}"


def _props(world: World) -> Iterator[str]:
    props = world.get(Props)
    rows = props.rows[: props.count]
    real = sorted(rows["site"][rows["representation"] == REAL].tolist())
    with_entities = sorted(each.site for each in world.entities() if isinstance(each, Prop))
    if real != with_entities or len(real) != props.real:
        yield f"real props and their entities disagree: {sorted(set(real) ^ set(with_entities))}"
    if not np.array_equal(props.row_of[rows["site"]], np.arange(props.count)):
        yield "a prop is not in its row: see Props.row_of"


def _units(world: World) -> Iterator[str]:
    members = [name for unit in world.get(CallOuts).units.values() for name in unit.members]
    if len(set(members)) < len(members):
        yield f"someone is in two units: {members}"
