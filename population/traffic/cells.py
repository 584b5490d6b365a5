"""The state of the cell model, and its ledger."""

import math

import attrs
import numpy as np

from population.traffic.layout import Layout, LayoutMaker, cell_at
from population.traffic.settings import TrafficSettings
from population.traffic.transmission import ENTERED, LEFT, LOAD, room_on, transmit
from vw_runtime import System, World, derived
from vw_runtime.city.model import City
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Ints, Table
from vw_runtime.core.maths import clamp
from vw_runtime.motion.driving.scene import UNLIMITED
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.motion.driving.system import Driving


@attrs.define(eq=False)
class Cells(System):
    """Empty until `fill`. `Traffic` steps it, and is the only one to move vehicles in and out."""

    counts: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))  # By cell.
    loads: Table = attrs.Factory(lambda: np.zeros(0, LOAD))
    ledger: Ints = attrs.Factory(lambda: np.zeros(2, np.int64))
    awake_roads: Ints = attrs.Factory(lambda: np.zeros(0, np.int64))
    blocked_at_m: dict[int, float] = attrs.Factory(dict)  # By road.
    stepped: int = 0  # Roads, counting on round after round.
    materialised: int = 0  # Less those that came back.

    layout: Layout = derived()
    driven: Ints = derived()  # By awake road; counted afresh in each cycle.
    _usual: float = derived(float)  # Vehicles, at a demand of 1.
    _stream: int = derived(int)

    def attach(self, world: World) -> None:
        self._stream = world.draws.stream("cell model")
        if len(self.loads):
            self._lay_out(world)

    def fingerprint(self) -> object:
        return self.stepped, self.materialised, self.ledger

    @property
    def entered(self) -> int:
        return int(self.ledger[ENTERED])

    @property
    def left(self) -> int:
        return int(self.ledger[LEFT])

    @property
    def vehicles(self) -> int:
        return int(self.counts.sum(dtype=np.int64))

    def fill(self, world: World, demand: float) -> None:
        """With the traffic that this demand would have built up."""
        self._lay_out(world)
        links, cells = self.layout.links, self.layout.cells
        wanted = links["per_s"] * demand * links["cell_m"] / links["limit_mps"]
        wanted *= world.get(TrafficSettings).delay_scale
        draws = unit(world.draws.stream("first traffic"), np.arange(len(cells)), 0)  # type: ignore[arg-type]
        wanted = np.minimum(wanted, links["holds"] // 2)[cells["road"]]
        self.counts, self.loads = (wanted + draws).astype(np.int64), np.zeros(len(links), LOAD)
        self.loads["vehicles"] = np.add.reduceat(self.counts, links["first_cell"])
        self.ledger[ENTERED] = self.vehicles
        self.skip_to_now(world)

    def skip_to_now(self, world: World) -> None:
        settings = world.get(TrafficSettings)
        slices_due = int(world.time / settings.step_s * settings.slices)
        self.stepped = slices_due * len(self.loads) // settings.slices

    def advance(self, world: World, demand: float) -> None:
        """Steps the roads whose turn has come since the last call."""
        first = self.stepped
        self.skip_to_now(world)
        if first == self.stepped:
            return
        conditions = world.get(Signals).conditions(world)
        first = max(first, self.stepped - len(self.loads))  # After a time with no player.
        transmit(
            self.layout.links,
            self.layout.turns,
            self.loads,
            self.counts,
            self.driven,
            conditions.road_closed,
            conditions.lights,
            world.get(Driving).room,
            self.ledger,
            world.tuning.row(world.get(TrafficSettings)),
            self._undeterred(world.get(TrafficSettings), demand),
            self._stream,
            first,
            self.stepped,
        )

    def wake(self, world: World, roads: Ints) -> None:
        """These and no others."""
        room, were = world.get(Driving).room, self.awake_roads
        self.loads["awake"][were], self.loads["awake"][roads] = 0, 1
        self.awake_roads, room[roads] = roads, UNLIMITED
        for road in were[self.loads["awake"][were] == 0].tolist():
            self.driven[road] = 0
            room[road] = room_on(self.layout.links[road], self.loads[road], self.counts)

    def block(self, blocked_at_m: dict[int, float]) -> None:
        self.loads["blocked"][list(self.blocked_at_m)] = 0
        self.blocked_at_m = blocked_at_m
        for road, at_m in blocked_at_m.items():
            self.loads["blocked"][road] = cell_at(self.layout.links[road], at_m) + 1

    def take_from(self, cell: int) -> None:
        self.counts[cell] -= 1
        self.loads["vehicles"][self.layout.cells["road"][cell]] -= 1
        self.materialised += 1

    def put_in(self, world: World, cell: int) -> None:
        road = self.layout.cells["road"][cell]
        self.counts[cell] += 1
        self.loads["vehicles"][road] += 1
        self.materialised -= 1
        room = room_on(self.layout.links[road], self.loads[road], self.counts)
        world.get(Driving).room[road] = room

    def note_left(self) -> None:
        """An awake vehicle has parked, driven off the map, or passed to another owner."""
        self.ledger[LEFT] += 1
        self.materialised -= 1

    def _lay_out(self, world: World) -> None:
        self.layout = world.get(City).derived(LayoutMaker(world.get(TrafficSettings)))
        links = self.layout.links
        self.driven = np.zeros(len(links), np.int64)
        crossing_s = links["cell_m"] * links["cell_count"] / links["limit_mps"]
        flowing = math.fsum((links["per_s"] * crossing_s).tolist())
        self._usual = flowing * world.get(TrafficSettings).delay_scale

    def _undeterred(self, settings: TrafficSettings, demand: float) -> float:
        """Fewer set out into a town that is clogged, which keeps any map short of gridlock."""
        times_usual = (self.entered - self.left) / max(self._usual * demand, 1.0)
        deterred = (times_usual - settings.deterred_from) / settings.deterred_over
        return demand * (1.0 - clamp(deterred, 0.0, 1.0))
